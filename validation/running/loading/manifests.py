"""Finds an unpacked FMU's manifest."""

from collections.abc import Mapping
from pathlib import Path

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.manifest import MANIFEST_PATH, Manifest


def read_manifest(
    folder: Path, name: str, description: str, declared: Mapping[str, tuple[str, str]]
) -> Manifest:
    """`description` is the TOML that the FMU carries, and `declared` each variable's causality and unit."""
    if not (folder / MANIFEST_PATH).exists():
        from halfshaft.model.derivation.rebuilt_manifest import rebuilt_manifest  # it needs SymPy

        return rebuilt_manifest(description, f"{name}'s description.toml", declared)
    try:
        return Manifest.from_json((folder / MANIFEST_PATH).read_bytes())
    except (OSError, ValueError):
        cause = f"has a {MANIFEST_PATH} that is damaged, or from a later release; build it again"
        raise InputError(Place(name), cause) from None

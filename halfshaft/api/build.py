from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source, load, output_path
from halfshaft.fmu.package import build_fmu
from halfshaft.fmu.variant import choose_variant
from halfshaft.model.derivation.derive import derive


def build(
    source: Source,
    output: str | Path | None = None,
    *,
    vehicle: bool = False,
    platform: str | Sequence[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    fmi: int | str = 2,
    interface: str = "co-simulation",
) -> Path:
    """Builds the FMU and returns its path.

    `vehicle` includes the straight-line body and tires. `platform` is "linux64", "win64", "darwin64",
    several of them, or "all"; the default is this machine's.
    """
    variant = choose_variant(fmi, interface)
    description = load(source, overrides=overrides)
    path = output_path(description, output, ".fmu")
    platforms = [platform] if isinstance(platform, str) else list(platform or ())
    build_fmu(derive(description, vehicle=vehicle), path, platforms, variant)
    return path

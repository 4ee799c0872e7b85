"""From a model to the packed FMU."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from halfshaft.fmu.compiler import choose_platforms, compile_library
from halfshaft.fmu.interface import list_entries, model_identifier
from halfshaft.fmu.model_description import model_description
from halfshaft.fmu.sources import MAIN_SOURCE, assemble_sources
from halfshaft.model.derivation import Model
from halfshaft.model.files import replacing

_ZIP_EPOCH = (1980, 1, 1, 0, 0, 0)
_ZIP_UNIX = 3


def build_fmu(model: Model, path: Path, platforms: Sequence[str] = ()) -> None:
    """Writes the FMU. `platforms` holds "linux64", "win64", "darwin64" or "all"; none means this machine's."""
    destinations = choose_platforms(platforms)
    system = model.system
    identifier = model_identifier(system.name)
    sources = assemble_sources(system)
    max_substep = float(next(iter(system.parameters)).start)

    files = {
        "modelDescription.xml": model_description(
            system.name, sources.guid, list_entries(system), max_substep
        )
    }
    files |= {f"sources/{name}": text.encode() for name, text in sorted(sources.files.items())}
    for destination in destinations:
        library = compile_library(sources.files, MAIN_SOURCE, identifier, destination)
        files[f"binaries/{destination.name}/{identifier}{destination.suffix}"] = library
    with replacing(path) as scratch:
        _pack(files, scratch)


def _pack(files: Mapping[str, bytes], path: Path) -> None:
    """Nothing of the clock or of this machine goes in, so the same input gives the same bytes."""
    with zipfile.ZipFile(path, "w", allowZip64=False) as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, _ZIP_EPOCH)
            member.create_system = _ZIP_UNIX
            member.external_attr = (0o100755 if name.startswith("binaries/") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)

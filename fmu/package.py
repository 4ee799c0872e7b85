"""From a model to the packed FMU."""

import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from halfshaft.fmu.compiler import choose_platforms, compile_library
from halfshaft.fmu.documentation import documentation
from halfshaft.fmu.interface import list_entries, model_identifier
from halfshaft.fmu.model_description import model_description
from halfshaft.fmu.sources import MAIN_SOURCE, assemble_sources
from halfshaft.model.base.files import replacing
from halfshaft.model.derivation.derive import Model

_ZIP_EPOCH = (1980, 1, 1, 0, 0, 0)
_ZIP_UNIX = 3


def build_fmu(model: Model, path: Path, platforms: Sequence[str] = ()) -> None:
    """Writes the FMU. `platforms` holds "linux64", "win64", "darwin64" or "all"; the default is this one."""
    destinations = choose_platforms(platforms)
    system = model.system
    identifier = model_identifier(system.name)
    sources = assemble_sources(system)

    # The rest is written while the compiler works. One compiler at a time keeps memory low.
    with ThreadPoolExecutor(max_workers=1) as compiler:
        libraries = compiler.map(
            lambda to: compile_library(sources.files, MAIN_SOURCE, identifier, to), destinations
        )
        step_size = float(model.description.max_substep)
        files = {
            "modelDescription.xml": model_description(
                system.name, sources.guid, list_entries(system), step_size
            )
        }
        manual = documentation(model, sources.guid, [destination.name for destination in destinations])
        files |= {f"documentation/{name}": text.encode() for name, text in manual.items()}
        files |= {f"sources/{name}": text.encode() for name, text in sorted(sources.files.items())}
        for destination, library in zip(destinations, libraries, strict=True):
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

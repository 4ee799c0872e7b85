"""From a model to the packed FMU."""

import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from halfshaft.fmu.binaries import universal
from halfshaft.fmu.documentation import documentation
from halfshaft.fmu.interface import list_entries
from halfshaft.fmu.model_description import model_description
from halfshaft.fmu.platforms import Target, choose_targets
from halfshaft.fmu.sources import Sources
from halfshaft.model.base.files import replacing
from halfshaft.model.derivation.derive import Model
from halfshaft.model.derivation.manifest import derive_manifest
from halfshaft.model.manifest import MANIFEST_PATH

_ZIP_EPOCH = (1980, 1, 1, 0, 0, 0)
_ZIP_UNIX = 3


def build_fmu(model: Model, path: Path, platforms: Sequence[str] = ()) -> None:
    """Writes the FMU. `platforms` are those of `choose_targets`."""
    targets = choose_targets(platforms)
    system = model.system
    sources, entries = Sources(system), list_entries(system)
    stamp = sources.stamp(entries)

    # The rest is written while the compiler works. One compiler at a time keeps memory low.
    with ThreadPoolExecutor(max_workers=1) as compiler:
        libraries = compiler.map(lambda target: sources.library(stamp, target), targets)
        step_size = float(model.description.max_substep)
        files = {
            "modelDescription.xml": model_description(system.name, stamp.guid, entries, step_size),
            MANIFEST_PATH: derive_manifest(model).to_json().encode(),
        }
        manual = documentation(model, stamp.guid, list(dict.fromkeys(target.platform for target in targets)))
        files |= {f"documentation/{name}": text.encode() for name, text in manual.items()}
        files |= {f"sources/{n}": text.encode() for n, text in sorted((sources.files | stamp.as_c()).items())}
        files |= _binaries(sources.identifier, dict(zip(targets, libraries, strict=True)))
    with replacing(path) as scratch:
        _pack(files, scratch)


def _binaries(identifier: str, libraries: Mapping[Target, bytes]) -> dict[str, bytes]:
    """On Apple's processors some importers look in darwin64, so that holds a library for both."""
    files = {}
    for target, library in libraries.items():
        together = [each for other, each in libraries.items() if other.platform == target.platform]
        name = identifier + target.suffix
        files[f"binaries/{target.platform}/{name}"] = universal(together) if together[1:] else library
        if target.name.startswith("aarch64"):
            files[f"binaries/{target.name}/{name}"] = library
    return files


def _pack(files: Mapping[str, bytes], path: Path) -> None:
    """Nothing of the clock or of this machine goes in, so the same input gives the same bytes."""
    with zipfile.ZipFile(path, "w", allowZip64=False) as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, _ZIP_EPOCH)
            member.create_system = _ZIP_UNIX
            member.external_attr = (0o100755 if name.startswith("binaries/") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)

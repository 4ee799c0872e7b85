"""From a model to the packed FMU."""

import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from halfshaft.fmu.code.sources import Sources, Stamp, bare_step
from halfshaft.fmu.code.step_code import step_code
from halfshaft.fmu.documents.companions import build_description, terminals, wheel_members
from halfshaft.fmu.documents.model_description import model_description
from halfshaft.fmu.toolchain.binaries import universal
from halfshaft.fmu.toolchain.platforms import Target, choose_targets, this_target
from halfshaft.fmu.variables.interface import Entry, list_entries
from halfshaft.fmu.variables.variant import USUAL, Variant
from halfshaft.model.base.building import begin_stage
from halfshaft.model.base.files import replacing
from halfshaft.model.derivation.derive import Model
from halfshaft.model.derivation.manifest import derive_manifest
from halfshaft.model.manifest import MANIFEST_PATH

_ZIP_EPOCH = (1980, 1, 1, 0, 0, 0)
_ZIP_UNIX = 3


class Package:
    """What a model's structure settles of its FMU."""

    def __init__(self, model: Model, variant: Variant = USUAL) -> None:
        self._model, self._variant = model, variant
        begin_stage("generating the C code")
        self._step = step_code(model.system)
        self._sources = Sources(model.system, self._step.files, variant)
        self._entries = list_entries(model.system, variant)
        self._manifest = derive_manifest(model).to_json().encode()

    def whole(self, targets: Sequence[Target]) -> dict[str, bytes]:
        """Each file, by its path in the FMU."""
        from halfshaft.fmu.documents.documentation import documentation  # an FMU that is only run has none

        sources, stamp = self._sources, self._sources.stamp(self._entries)
        # The rest is written while the compiler works. One compiler at a time keeps memory low.
        with ThreadPoolExecutor(max_workers=1) as compiler:
            libraries = compiler.map(lambda target: sources.library(stamp, target), targets)
            files = self._described(self._entries, stamp)
            if members := wheel_members(self._model):
                files["terminalsAndIcons/terminalsAndIcons.xml"] = terminals(members)
            platforms = list(dict.fromkeys(target.platform for target in targets))
            manual = documentation(self._model, stamp.guid, platforms, self._variant)
            files |= {f"documentation/{name}": text.encode() for name, text in manual.items()}
            files["sources/buildDescription.xml"] = build_description(sources.identifier)
            code = sources.files | stamp.as_c() | bare_step(self._model.system)
            files |= {f"sources/{name}": text.encode() for name, text in sorted(code.items())}
            return files | self._binaries(dict(zip(targets, libraries, strict=True)))

    def runnable(self, numbers: Mapping[str, float]) -> dict[str, bytes]:
        """Only what it takes to run on this machine, with these parameters starting at other numbers."""
        entries = list(self._entries)
        for entry in self._entries:
            if (number := numbers.get(entry.variable.name)) is not None:
                entries[entry.reference] = replace(entry, variable=replace(entry.variable, start=number))
        stamp, here = self._sources.stamp(entries), this_target()
        return self._described(entries, stamp) | self._binaries({here: self._sources.library(stamp, here)})

    def _described(self, entries: Sequence[Entry], stamp: Stamp) -> dict[str, bytes]:
        name, followed = self._model.system.name, self._step.first_dependencies
        return {
            "modelDescription.xml": model_description(name, stamp.guid, entries, followed, self._variant),
            MANIFEST_PATH: self._manifest,
        }

    def _binaries(self, libraries: Mapping[Target, bytes]) -> dict[str, bytes]:
        files = {}
        for target, library in libraries.items():
            name = self._sources.identifier + target.suffix
            if self._variant.version == 3 or target.name.startswith("aarch64"):
                files[f"binaries/{target.name}/{name}"] = library
            if self._variant.version == 2:
                # On Apple's processors some importers look in darwin64, so that holds a library for both.
                together = [each for other, each in libraries.items() if other.platform == target.platform]
                files[f"binaries/{target.platform}/{name}"] = universal(together) if together[1:] else library
        return files


def build_fmu(model: Model, path: Path, platforms: Sequence[str] = (), variant: Variant = USUAL) -> None:
    """Writes the FMU. `platforms` are those of `choose_targets`."""
    targets = choose_targets(platforms)
    pack(Package(model, variant).whole(targets), path)


def pack(files: Mapping[str, bytes], path: Path, compression: int = zipfile.ZIP_DEFLATED) -> None:
    """Nothing of the clock or of this machine goes in, so the same input gives the same bytes."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w", allowZip64=False) as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, _ZIP_EPOCH)
            member.create_system = _ZIP_UNIX
            member.external_attr = (0o100755 if name.startswith("binaries/") else 0o100644) << 16
            archive.writestr(member, data, compression)

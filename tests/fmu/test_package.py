import re
import zipfile
from pathlib import Path

import pytest
from fmpy.validation import validate_fmu

import halfshaft
from halfshaft.fmu.toolchain.compiler import compile_c
from tests.fmu.conformance import co_simulation_functions, exports, problems
from tests.fmu.programs import binary, need_linux_gcc, source_files

XML = "modelDescription.xml"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def in_xml(pattern, replacement):
    def plant(files):
        files[XML], count = re.subn(
            pattern.encode(), replacement.encode(), files[XML], count=1, flags=re.DOTALL
        )
        assert count == 1

    return plant


def without(prefix):
    def plant(files):
        for name in [name for name in files if name.startswith(prefix)]:
            del files[name]

    return plant


def with_file(name):
    return lambda files: files.update({name: b"stray"})


def renamed_export(files):
    for name in [name for name in files if name.startswith("binaries/")]:
        files[name] = files[name].replace(b"fmi2CancelStep\0", b"fmi2CancelStop\0")


FAULTS = {
    "there is no binary": without("binaries/"),
    "fmi.c is missing": without("sources/fmi.c"),
    "index.html is missing": without("documentation/index.html"),
    "fmi.txt is missing": without("documentation/licenses/"),
    "is a stray binary": with_file("binaries/win64/stray.lib"),
    "must not be packed": with_file("sources/fmi2Functions.h"),
    "is not a portable path": with_file("sources/a:b.h"),
    "has the wrong exports": renamed_export,
    "the GUID is": in_xml(r'guid="\{', 'guid="{0'),
    "not the sorted list": in_xml(r"(<Unknown [^>]*>)\s*(<Unknown [^>]*>)", r"\2\1"),
    "does not rule out dependencies": in_xml(' dependencies=""', ""),
    "rpm has the wrong BaseUnit": in_xml(r'(<BaseUnit s="-1" rad="1") factor="[^"]*"', r"\1"),
    "N.m has no BaseUnit": in_xml(r'(<Unit name="N.m">)\s*<BaseUnit[^>]*>', r"\1"),
    "valueReference 0 is used twice": in_xml('valueReference="1"', 'valueReference="0"'),
    "starts at another value": in_xml('(name="MaxSubstep".*?start=")[^"]*', r"\g<1>0.0123"),
    "starts outside its range": in_xml('(name="MaxSubstep".*?start=")[^"]*', r"\g<1>-1"),
    "has the wrong initial": in_xml(' initial="exact"', ""),
    "needs a variability": in_xml(' variability="discrete"', ""),
    "has no description": in_xml('(<ScalarVariable[^>]*?) description="[^"]*"', r"\1"),
    "log category": in_xml("<LogCategories>.*</LogCategories>", ""),
    "canNotUseMemoryManagementFunctions": in_xml(' canNotUseMemoryManagementFunctions="true"', ""),
    "seems to follow an input": in_xml(r'(<InitialUnknowns>.*?dependencies=")', r"\g<1>1 "),
    "license.txt is missing": without("documentation/licenses/license.txt"),
    "breaks its schema": lambda files: files.update({"sources/buildDescription.xml": b"<other/>"}),
    "a terminal has the unknown": in_xml('name="WheelSpeed_FL"', 'name="Renamed"'),
    "not a C identifier": in_xml('modelIdentifier="', 'modelIdentifier="4'),
}


@pytest.mark.parametrize("fmu", ["car", "drivetrain", "everywhere"])
def test_the_package_breaks_no_rule(fmu, request, tmp_path):
    path = request.getfixturevalue(fmu).path
    assert validate_fmu(str(path)) == []
    assert problems(path, tmp_path) == []


@pytest.mark.parametrize("problem", FAULTS)
def test_a_planted_fault_is_found(problem, car, tmp_path):
    files = members(car.path)
    FAULTS[problem](files)
    with zipfile.ZipFile(tmp_path / "faulty.fmu", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    assert any(problem in found for found in problems(tmp_path / "faulty.fmu", tmp_path / "unpacked"))


def test_exactly_the_34_functions_are_exported(everywhere):
    assert len(co_simulation_functions()) == 34
    for platform, processors in (("linux64", 1), ("win64", 1), ("darwin64", 2)):
        assert exports(binary(everywhere.folder, platform)) == [co_simulation_functions()] * processors


def test_the_sources_have_no_writable_static(car, tmp_path):
    import lief

    need_linux_gcc()
    (tmp_path / "fmi.o").write_bytes(
        compile_c(source_files(car.folder), ["-O0", "-fPIC", "-c", "fmi.c"], "fmi.o", ["gcc"])
    )
    compiled = lief.ELF.parse(tmp_path / "fmi.o")
    writable = [
        s.name for s in compiled.sections if s.size and re.match(r"\.(t?bss|t?data)(?!\.rel\.ro)", s.name)
    ]
    assert writable == []


def test_the_packed_description_builds_the_same_fmu(car, tmp_path):
    rebuilt = halfshaft.build(
        car.folder / "documentation/description.toml", tmp_path / "again.fmu", vehicle=True
    )
    assert members(rebuilt) == members(car.path)


def test_the_licences_are_packed(everywhere):
    licences = {
        path.name: path.read_text("utf-8") for path in everywhere.folder.glob("documentation/licenses/*")
    }
    assert licences["halfshaft.txt"] == (Path(__file__).parents[2] / "LICENSE").read_text("utf-8")
    assert "Modelica Association" in licences["fmi.txt"]
    assert "POSSIBILITY OF SUCH DAMAGE" in licences["fmi.txt"]
    assert "mingw-w64" in licences["mingw-w64.txt"]

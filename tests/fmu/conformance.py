"""The rules of FMI 2.0 and of real importers that FMPy's `validate_fmu` does not check."""

import math
import re
import zipfile
from collections import Counter

import lief
from lxml import etree

from halfshaft.fmu.compiler import fmi_headers
from tests.fmu.importer import Library, Unit

SUFFIXES = {"linux64": ".so", "win64": ".dll", "darwin64": ".dylib"}
SUFFIXES |= {"aarch64-linux": ".so", "aarch64-darwin": ".dylib"}

# From the SI's definitions, not from the product's parser.
TORQUE = {"kg": 1, "m": 2, "s": -2}
BASE_UNITS = {
    "N.m": TORQUE,
    "J": TORQUE,
    "W": TORQUE | {"s": -3},
    "N": {"kg": 1, "m": 1, "s": -2},
    "N.s/m": {"kg": 1, "s": -1},
    "N.m/rad": TORQUE | {"rad": -1},
    "N.m.s/rad": TORQUE | {"s": -1, "rad": -1},
    "N.m.s2/rad2": {"kg": 1, "m": 2, "rad": -2},
    "rad/s": {"rad": 1, "s": -1},
    "rpm": {"rad": 1, "s": -1, "factor": 2 * math.pi / 60},
    "kg.m2": {"kg": 1, "m": 2},
    "kg/m3": {"kg": 1, "m": -3},
    "m/s": {"m": 1, "s": -1},
    "m/s2": {"m": 1, "s": -2},
    "m2": {"m": 2},
    "Hz": {"s": -1},
    "1/s": {"s": -1},
} | {base: {base: 1} for base in ("kg", "m", "s", "rad")}


def co_simulation_functions():
    """The standard header's list, less its section on model exchange."""
    header = (fmi_headers() / "fmi2Functions.h").read_text()
    header = re.sub(r"for Model Exchange.*?for Co-Simulation", "", header, flags=re.DOTALL)
    return set(re.findall(r"FMI2_Export +fmi2\w+TYPE +(fmi2\w+);", header))


def exports(path):
    """The names that a library exports: one set for each processor in it."""
    library = {".dll": lief.PE, ".so": lief.ELF, ".dylib": lief.MachO}[path.suffix].parse(path)
    if path.suffix == ".dll":
        return [{entry.name for entry in library.get_export().entries}]
    if path.suffix == ".so":
        return [{symbol.name for symbol in library.exported_symbols}]
    of_the_linker = {"__mh_dylib_header", "___dso_handle"}  # the address of the image itself
    return [
        {
            symbol.name.removeprefix("_")
            for symbol in image.exported_symbols
            if symbol.name not in of_the_linker
        }
        for image in library
    ]


def problems(path, scratch):
    """One line for each broken rule. The FMU is unpacked into `scratch`."""
    with zipfile.ZipFile(path) as archive:
        found = list(_archive_problems(archive))
        archive.extractall(scratch)
    root = etree.parse(scratch / "modelDescription.xml").getroot()
    variables = root.findall("ModelVariables/ScalarVariable")
    found += _variable_problems(variables)
    found += _structure_problems(root, variables)
    found += _unit_problems(root)
    found += _file_problems(root, scratch)
    return found or list(_binary_problems(scratch))


def _archive_problems(archive):
    for member in archive.infolist():
        if member.compress_type != zipfile.ZIP_DEFLATED or member.extract_version > 20:
            yield f"{member.filename} is not plainly deflated"
        if not re.fullmatch(r"[\w-]+(/[\w-]+)*\.\w+", member.orig_filename, re.ASCII):
            yield f"{member.orig_filename} is not a portable path"


def _variable_problems(variables):
    for attribute in ("name", "valueReference"):
        counts = Counter(variable.get(attribute) for variable in variables)
        yield from (f"{attribute} {value} is used twice" for value, count in counts.items() if count > 1)
    for variable in variables:
        name, typed = variable.get("name"), variable[0]
        wanted = {"input": (None, True), "parameter": ("exact", True), "output": ("calculated", False)}
        if (variable.get("initial"), "start" in typed.attrib) != wanted[variable.get("causality")]:
            yield f"{name} has the wrong initial or start"
        if typed.tag not in ("Real", "Integer", "Boolean"):
            yield f"{name} is of a type that importers drop"
        if typed.tag != "Real" and variable.get("variability", "continuous") == "continuous":
            yield f"{name} needs a variability"
        if not variable.get("description"):
            yield f"{name} has no description"
        if typed.tag != "Boolean" and "start" in typed.attrib:
            low, start, high = (
                float(typed.get(*pair)) for pair in (("min", "-inf"), ("start",), ("max", "inf"))
            )
            if not low <= start <= high:
                yield f"{name} starts outside its range"


def _structure_problems(root, variables):
    outputs = [
        str(index) for index, variable in enumerate(variables, 1) if variable.get("causality") == "output"
    ]
    for tag in ("Outputs", "InitialUnknowns"):
        unknowns = root.findall(f"ModelStructure/{tag}/Unknown")
        if [unknown.get("index") for unknown in unknowns] != outputs:
            yield f"{tag} is not the sorted list of outputs"
        if any(unknown.get("dependencies") != "" for unknown in unknowns):
            yield f"{tag} does not rule out dependencies"
    if root.find("LogCategories/Category[@name='logStatusError']") is None:
        yield "the log category of errors is not declared"
    for flag in (
        "canNotUseMemoryManagementFunctions",
        "canHandleVariableCommunicationStepSize",
        "canSerializeFMUstate",
    ):
        if root.find("CoSimulation").get(flag) != "true":
            yield f"{flag} is not declared"


def _unit_problems(root):
    defined = {unit.get("name"): unit.find("BaseUnit") for unit in root.findall("UnitDefinitions/Unit")}
    for name in set(root.xpath("//Real/@unit")):
        if defined.get(name) is None:
            yield f"{name} has no BaseUnit"
        elif name in BASE_UNITS and {key: float(v) for key, v in defined[name].items()} != BASE_UNITS[name]:
            yield f"{name} has the wrong BaseUnit"


def _file_problems(root, folder):
    identifier = root.find("CoSimulation").get("modelIdentifier")
    if not re.fullmatch(r"[A-Za-z]\w*", identifier, re.ASCII):
        yield "modelIdentifier is not a C identifier"
    expected = ["documentation/index.html", "documentation/licenses/fmi.txt"]
    expected += [f"sources/{name}" for name in root.xpath("//SourceFiles/File/@name")]
    yield from (f"{name} is missing" for name in expected if not (folder / name).is_file())
    yield from (f"{path.name} must not be packed" for path in folder.glob("sources/fmi2*.h"))
    binaries = list(folder.glob("binaries/*/*"))
    if not binaries:
        yield "there is no binary"
    for path in binaries:
        if path.name != identifier + SUFFIXES[path.parent.name]:
            yield f"{path.name} is a stray binary"
        elif any(names != co_simulation_functions() for names in exports(path)):
            yield f"{path.name} has the wrong exports"


def _binary_problems(folder):
    library = Library(folder)
    unit = Unit(library)
    if not unit.component:
        yield f"it cannot be instantiated: {unit.log[-1][2]}"
        return
    for name, variable in library.variables.items():
        start = {"true": 1, "false": 0}.get(variable.start, variable.start)
        if start is not None and unit[name] != float(start):
            yield f"{name} starts at another value in the binary"

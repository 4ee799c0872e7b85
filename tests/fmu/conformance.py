"""The rules of FMI and of real importers that FMPy's `validate_fmu` does not check."""

import math
import re
import zipfile
from collections import Counter

import lief
import numpy as np
from lxml import etree

from halfshaft.fmu.toolchain.compiler import fmi_headers
from tests.fmu.importer import Library, Unit

# Each folder's suffix and processors. Importers on Apple's processors look in darwin64 too.
FOLDERS = {
    "2.0": {
        "linux64": (".so", ["x86"]),
        "aarch64-linux": (".so", ["arm"]),
        "win64": (".dll", ["x86"]),
        "darwin64": (".dylib", ["x86", "arm"]),
        "aarch64-darwin": (".dylib", ["arm"]),
    },
    "3.0": {
        "x86_64-linux": (".so", ["x86"]),
        "aarch64-linux": (".so", ["arm"]),
        "x86_64-windows": (".dll", ["x86"]),
        "x86_64-darwin": (".dylib", ["x86"]),
        "aarch64-darwin": (".dylib", ["arm"]),
    },
}
SCHEMAS = {
    "sources/buildDescription.xml": "fmi3BuildDescription.xsd",
    "terminalsAndIcons/terminalsAndIcons.xml": "fmi3TerminalsAndIcons.xsd",
}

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


def standard_functions(version, interfaces):
    """The header's list. In 2.0 an FMU leaves out the section of an interface that it lacks."""
    header = (fmi_headers() / f"fmi{version[0]}Functions.h").read_text()
    header = header[header.index(f"fmi{version[0]}GetVersionTYPE") - 200 :]
    if version == "2.0" and "ModelExchange" not in interfaces:
        header = re.sub(r"for Model Exchange.*?for Co-Simulation", "", header, flags=re.DOTALL)
    if version == "2.0" and "CoSimulation" not in interfaces:
        header = header.partition("for Co-Simulation")[0]
    return set(re.findall(r"FMI\d_Export +fmi\d\w+TYPE +(fmi\d\w+);", header))


def co_simulation_functions():
    return standard_functions("2.0", ["CoSimulation"])


def processors(path):
    images = lief.MachO.parse(path) if path.suffix == ".dylib" else [lief.parse(path)]
    return [{"X86_64": "x86", "ARM64": "arm"}[image.abstract.header.architecture.name] for image in images]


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
    variables = root.xpath("ModelVariables/*[@causality != 'independent']")
    found += _variable_problems(variables)
    found += _structure_problems(root, variables)
    found += _unit_problems(root)
    found += _file_problems(root, scratch)
    found += _companion_problems(variables, scratch)
    return found or list(_binary_problems(variables, scratch))


def _archive_problems(archive):
    for member in archive.infolist():
        if member.compress_type != zipfile.ZIP_DEFLATED or member.extract_version > 20:
            yield f"{member.filename} is not plainly deflated"
        if not re.fullmatch(r"[\w-]+(/[\w-]+)*\.\w+", member.orig_filename, re.ASCII):
            yield f"{member.orig_filename} is not a portable path"


def _typed(variable):
    return variable[0] if variable.tag == "ScalarVariable" else variable


def _starts(variable):
    return [
        float({"true": 1, "false": 0}.get(word, word)) for word in _typed(variable).get("start", "").split()
    ]


def _variable_problems(variables):
    for attribute in ("name", "valueReference"):
        counts = Counter(variable.get(attribute) for variable in variables)
        yield from (f"{attribute} {value} is used twice" for value, count in counts.items() if count > 1)
    for variable in variables:
        name, typed = variable.get("name"), _typed(variable)
        wanted = {"input": (None, True), "parameter": ("exact", True), "output": ("calculated", False)}
        if (variable.get("initial"), "start" in typed.attrib) != wanted[variable.get("causality")]:
            yield f"{name} has the wrong initial or start"
        if typed.tag not in ("Real", "Float64", "Integer", "Int32", "Boolean"):
            yield f"{name} is of a type that importers drop"
        if typed.tag not in ("Real", "Float64") and variable.get("variability", "continuous") == "continuous":
            yield f"{name} needs a variability"
        if not variable.get("description"):
            yield f"{name} has no description"
        if any(
            not float(typed.get("min", "-inf")) <= x <= float(typed.get("max", "inf"))
            for x in _starts(variable)
        ):
            yield f"{name} starts outside its range"


def _structure_problems(root, variables):
    is_2 = root.get("fmiVersion") == "2.0"
    key, paths = (
        ("index", ("Outputs/*", "InitialUnknowns/*"))
        if is_2
        else ("valueReference", ("Output", "InitialUnknown"))
    )
    causalities = {
        str(index) if is_2 else variable.get(key): variable.get("causality")
        for index, variable in enumerate(variables, 1)
    }
    running, initial = (root.findall(f"ModelStructure/{path}") for path in paths)
    for path, unknowns in zip(paths, (running, initial), strict=True):
        if [unknown.get(key) for unknown in unknowns] != [
            k for k, kind in causalities.items() if kind == "output"
        ]:
            yield f"{path} is not the sorted list of outputs"
    # Model Exchange takes parameters late, which only FMI 3.0 can declare.
    allowed = {"parameter"} if root.xpath("self::*[@fmiVersion='3.0']/ModelExchange") else set()
    if any(set(map(causalities.get, each.get("dependencies", "all").split())) - allowed for each in running):
        yield "the list of outputs does not rule out dependencies"
    if any(
        "input" in map(causalities.get, each.get("dependencies", " ".join(causalities)).split())
        for each in initial
    ):
        yield "a first output seems to follow an input"
    if root.find("LogCategories/Category[@name='logStatusError']") is None:
        yield "the log category of errors is not declared"
    for interface in root.xpath("CoSimulation | ModelExchange"):
        flags = (
            ["canNotUseMemoryManagementFunctions", "canSerializeFMUstate"]
            if is_2
            else ["canSerializeFMUState"]
        )
        flags += ["canHandleVariableCommunicationStepSize"] * (interface.tag == "CoSimulation")
        yield from (f"{flag} is not declared" for flag in flags if interface.get(flag) != "true")


def _unit_problems(root):
    defined = {unit.get("name"): unit.find("BaseUnit") for unit in root.findall("UnitDefinitions/Unit")}
    for name in set(root.xpath("ModelVariables//@unit")):
        if defined.get(name) is None:
            yield f"{name} has no BaseUnit"
        elif name in BASE_UNITS and {key: float(v) for key, v in defined[name].items()} != BASE_UNITS[name]:
            yield f"{name} has the wrong BaseUnit"


def _file_problems(root, folder):
    identifier = root.xpath("*/@modelIdentifier")[0]
    version, interfaces = root.get("fmiVersion"), [child.tag for child in root]
    if not re.fullmatch(r"[A-Za-z]\w*", identifier, re.ASCII):
        yield "modelIdentifier is not a C identifier"
    expected = ["documentation/index.html", "documentation/licenses/fmi.txt"]
    expected += ["documentation/licenses/license.txt", "sources/buildDescription.xml"]
    expected += [f"sources/{name}" for name in root.xpath("//SourceFiles/File/@name")]
    yield from (f"{name} is missing" for name in expected if not (folder / name).is_file())
    yield from (f"{path.name} must not be packed" for path in folder.glob("sources/fmi[23]*.h"))
    binaries = list(folder.glob("binaries/*/*"))
    if not binaries:
        yield "there is no binary"
    for path in binaries:
        suffix, built_for = FOLDERS[version].get(path.parent.name, ("", []))
        if path.name != identifier + suffix:
            yield f"{path.name} is a stray binary"
        elif processors(path) != built_for:
            yield f"{path.parent.name} holds a library for another processor"
        elif any(names != standard_functions(version, interfaces) for names in exports(path)):
            yield f"{path.name} has the wrong exports"


def _companion_problems(variables, folder):
    names = {variable.get("name") for variable in variables}
    for file, schema in SCHEMAS.items():
        if (folder / file).is_file():
            tree = etree.parse(folder / file)
            if not etree.XMLSchema(file=str(fmi_headers().parent / "schema/fmi3" / schema)).validate(tree):
                yield f"{file} breaks its schema"
            yield from (
                f"a terminal has the unknown {name}" for name in set(tree.xpath("//@variableName")) - names
            )
            yield from (
                f"{n} is missing"
                for n in tree.xpath("//SourceFile/@name")
                if not (folder / "sources" / n).is_file()
            )


def _binary_problems(variables, folder):
    unit = Unit(Library(folder))
    if not unit.component:
        yield f"it cannot be instantiated: {unit.log[-1][2]}"
        return
    for variable in variables:
        if _starts(variable) and list(np.ravel(unit[variable.get("name")])) != _starts(variable):
            yield f"{variable.get('name')} starts at another value in the binary"

"""The cars that are timed, and the header through which the drivers know one."""

import re

import fmpy

import halfshaft
from halfshaft.model.description.description import Description, Part

GEAR = 2
_AUTOMATIC_ONLY = ("shiftUpAt", "shiftDownAt", "shiftLightFactor", "shiftProgression")
_FUEL = (
    "indicatedEfficiency",
    "idleFuelRate",
    "fullLoadPenalty",
    "heatingValue",
    "fuelDensity",
    "carbonDioxide",
)


def manual_4x4():
    """The `4x4` preset with a manual gearbox and the laws of Chrono's car: a stated bite, and no crawl, fuel or gear losses."""
    laws = {"clutch.clutchBiteRpm": 1100, "engine.crawlTorque": 0}
    car = halfshaft.load("4x4", overrides={"gearbox.mode": "manual", "gearbox.inputShaft": "carried", **laws})
    for key in (*_AUTOMATIC_ONLY, "efficiency"):
        car.parts["gearbox"].values.pop(key, None)
    for key in _FUEL:
        car.parts["engine"].values.pop(key, None)
    return car


def many_wheeled(count):
    """That car's parts, with a balanced tree of limited slip differentials over `count` driven wheels."""
    base, car, scale = manual_4x4().parts, Description(f"wheels{count}"), count / 4

    def add(name, like, **changes):
        car.parts[name] = Part(base[like].type, base[like].values | changes)

    def drive(flange, wheels):
        name = f"W{wheels[0]}" if len(wheels) == 1 else f"diff{wheels[0]}to{wheels[-1]}"
        if len(wheels) == 1:
            add(name, "FL" if wheels[0] < count / 2 else "RL")
            add(f"tire{name}", "tireFL", position=wheels[0] // 2 / (count / 2 - 1))
            car.connect(flange, f"{name}.hub")
            car.connect(f"{name}.rim", f"tire{name}.hub")
            return
        half = max(len(wheels) // 4 * 2, 1)
        add(name, "front" if len(wheels) == 2 else "center", diffTorqueSplit=half / len(wheels))
        car.connect(flange, f"{name}.input")
        drive(f"{name}.output1", wheels[:half])
        drive(f"{name}.output2", wheels[half:])

    engine = base["engine"].values
    add("engine", "engine", torqueScale=scale, inertia=engine["inertia"] * scale)
    add("clutch", "clutch", maxTorque=base["clutch"].values["maxTorque"] * scale)
    add("gearbox", "gearbox")
    add("body", "body", mass=base["body"].values["mass"] * scale)
    car.connect("engine.shaft", "clutch.a")
    car.connect("clutch.b", "gearbox.input")
    drive("gearbox.output", range(count))
    car.connect("body.road", *(f"tireW{i}.road" for i in range(count)))
    return car


def car_header(fmu):
    """The value references of an FMU's inputs and of the outputs that are read."""
    description = fmpy.read_model_description(str(fmu), validate=False)
    variables = {variable.name: variable for variable in description.modelVariables}
    wheels = [name.removeprefix("WheelSpeed_") for name in variables if name.startswith("WheelSpeed_")]
    tires = [f"Tire{kind}_{wheel}" for kind in ("Torque", "Damping") for wheel in wheels]
    inputs = [name for name in ("Throttle", "Brake", *tires) if name in variables]
    inputs += [name for name, each in variables.items() if each.causality == "input" and name not in inputs]
    reals, integers, booleans = (
        [name for name in inputs if variables[name].type == kind] for kind in ("Real", "Integer", "Boolean")
    )

    def references(names):
        return ", ".join(str(variables[name].valueReference) for name in names)

    def values(names):
        return ", ".join(str(GEAR) if name == "GearRequest" else variables[name].start for name in names)

    macros = {
        "GUID": f'"{description.guid}"',
        "GEAR": GEAR,
        "N_WHEELS": len(wheels),
        "HAS_OWN_TIRES": int(tires[0] not in variables),
        "N_REAL_INPUTS": len(reals),
        "REAL_STARTS": values(reals),
    }
    arrays = {
        "unsigned INITIAL_GEAR": references(["InitialGear"]),
        "unsigned REALS": references(reals),
        "unsigned INTEGERS": references(integers),
        "unsigned BOOLEANS": references(booleans),
        "unsigned OUTPUTS": references([*(f"WheelSpeed_{wheel}" for wheel in wheels), "EngineRpm"]),
        "int INTEGER_VALUES": values(integers),
        "int BOOLEAN_VALUES": values(booleans).replace("true", "1").replace("false", "0"),
    }
    lines = [f"#define {name} {value}\n" for name, value in macros.items()]
    return "".join(lines + [f"static const {name}[] = {{{entries}}};\n" for name, entries in arrays.items()])


def peer_constants(fmu):
    """The 4x4's parameters as C++ constants, so that the peer is given the very same numbers."""
    description = fmpy.read_model_description(str(fmu), validate=False)
    starts = {each.name: each.start for each in description.modelVariables if each.causality == "parameter"}
    groups = {
        "gearbox_gears": r"gearbox\.gears\[\d+\]",
        "engine_curveRpm": r"engine\.torqueCurve\[\d+,1\]",
        "engine_curveTorque": r"engine\.torqueCurve\[\d+,2\]",
        **{f"wheel_{key}": rf"[FR][LR]\.{key}" for key in ("inertia", "brakeTorque")},
        **{
            f"diff_{key}": rf"(center|front|rear)\.{key}"
            for key in ("diffTorqueSplit", "lsdPreload", "biasDrive", "biasCoast")
        },
    }
    lines = [
        f"{name.replace('.', '_')} = {value}"
        for name, value in starts.items()
        if re.fullmatch(r"(engine|clutch|gearbox)\.\w+", name)
    ]
    for array, pattern in groups.items():
        members = (value for name, value in starts.items() if re.fullmatch(pattern, name))
        lines.append(f"{array}[] = {{{', '.join(members)}}}")
    return "".join(f"constexpr double {line};\n" for line in lines)

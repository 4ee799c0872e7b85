"""Writes docs/components.md from the components' declarations. `pytest --refresh` runs it."""

import inspect
import re
from dataclasses import replace
from pathlib import Path

import halfshaft
from halfshaft import Description
from halfshaft.model.derivation.energy import book_energy
from halfshaft.model.derivation.stating import state_all
from halfshaft.model.description.connections import graph_of
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Choice, Flag, Grid, Number, Numbers, Table
from halfshaft.model.library.catalogue import component_types

GROUPS = {
    "Power units": "combustionEngine mapEngine electricMotor tableMotor directDrive",
    "Launch devices": "clutch torqueConverter centrifugalClutch viscousClutch",
    "Transmissions": "gearbox automaticGearbox dualClutchGearbox transmissionControl cvt rangeBox",
    "Torque distribution": "differential splitShaft disconnect",
    "Shafts and gears": "inertia gear planetary springDamper backlash freewheel plainClutch synchronizer dogClutch brake drag",
    "Torsional vibration": "cylinder ripple pendulumAbsorber roundShaft",
    "Electricity": "battery dcMachine auxiliaryLoad currentLoad",
    "Heat": "heatCapacity thermalConductor ambient",
    "Boundaries": "torqueSource speedSource ground",
    "Signals and control": "sine ramp lookup powerSplitControl parallelHybridControl antiLockBrakes tractionControl driver",
    "Wheels and vehicle": "wheel tire coupledTire body trailer",
}
_INTRODUCTION = Path(__file__).with_name("reference_introduction.md.in")
_CARS = {
    "parallelHybridControl": "p2",
    "antiLockBrakes": "coupe",
    "tractionControl": "coupe",
    "transmissionControl": "eight-speed",
    "powerSplitControl": "hybrid",
    "driver": "coupe",
}
#: The types that have more outputs when they corner.
_CORNERING = ("body", "tire")
_NEIGHBOURS = {
    "rad/s": ("torqueSource", "shaft", {}),
    "m/s": ("body", "road", {}),
    "V": ("battery", "terminal", {"voltage": 48, "resistance": 1, "capacity": 1}),
    "K": ("ambient", "port", {}),
}
_NAME = "<name>"
_ENERGY = ("power", "storedEnergy", "powerLoss", "lossEnergy")


def built_in_types():
    return {
        name: kind for name, kind in component_types().items() if kind.__module__.startswith("halfshaft.")
    }


def reference():
    types = built_in_types()
    index = [
        (group, ", ".join(f"[{name}](#{name.lower()})" for name in names.split()))
        for group, names in GROUPS.items()
    ]
    blocks = [
        _INTRODUCTION.read_text(encoding="utf-8").replace("INDEX", _table(("Group", "Types"), index)).strip()
    ]
    for group, names in GROUPS.items():
        blocks.append(f"## {group}")
        for name in names.split():
            blocks += _section(types[name])
    return "\n\n".join(block for block in blocks if block) + "\n"


def _section(kind):
    statement = _statement_in_a_car(kind, _CARS[kind.type]) if kind.type in _CARS else _statement(kind)
    if kind.type in _CORNERING:
        cornering = _statement_in_a_car(kind, "coupe", cornering=True)
        added = [v for v in cornering.outputs if v not in statement.outputs]
        statement.outputs |= {replace(v, meaning=f"Cornering. {v.meaning}"): None for v in added}
    flanges = [(f"`{f.name}`", _flange(f)) for f in kind.flanges]
    signals = [(f"`{s.name}`", s.unit, _source(s, statement), s.meaning) for s in kind.signals]
    inputs = [v for v in statement.inputs if _NAME in v.name]
    outputs = [v for v in statement.outputs if v.name.removeprefix(f"{_NAME}.") not in _ENERGY]
    energy = [f"`{name}`" for name in _ENERGY if any(v.name == f"{_NAME}.{name}" for v in statement.outputs)]
    return [
        f"### {kind.type}",
        inspect.getdoc(kind),
        _table(("Flange", ""), flanges),
        _table(("Parameter", "Default", "Unit", "Range", ""), map(_parameter, kind.parameters)),
        _table(("Signal", "Unit", "Unwired", ""), signals),
        _table(("Input", "Unit", ""), map(_variable, inputs)),
        _table(("Output", "Unit", ""), map(_variable, outputs)),
        f"Energy outputs: {', '.join(energy)}." if energy else "",
    ]


def _statement(kind):
    """What a component says with every option that adds variables, with a plain neighbour on each flange."""
    description = Description("reference")
    description.add(_NAME, kind, **{parameter.key: _sample(parameter) for parameter in kind.parameters})
    for flange in kind.flanges:
        if not flange.optional or flange.domain != "mechanical":
            neighbour, port, values = _NEIGHBOURS[flange.unit]
            description.add(flange.name, neighbour, **values)
            description.connect(f"{_NAME}.{flange.name}", f"{flange.name}.{port}")
    return _stated(description)


def _statement_in_a_car(kind, preset, cornering=False):
    """For a controller, which has nothing to say by itself."""
    car = halfshaft.load(preset)
    name = next((name for name, part in car.parts.items() if part.type == kind.type), _NAME)
    part = car.parts.pop(name, None)
    car.add(_NAME, kind, getattr(part, "signals", None), **getattr(part, "values", {}))
    car.connections = [
        [re.sub(rf"^{name}\.", f"{_NAME}.", text) for text in each] for each in car.connections
    ]
    return _stated(car, cornering)


def _stated(description, cornering=False):
    parts = state_all(graph_of(description, True, cornering))
    book_energy(parts[_NAME])
    return parts[_NAME].statement


def _sample(parameter):
    if isinstance(parameter, Choice) and parameter.several:
        return list(parameter.choices)
    if parameter.default not in (REQUIRED, ABSENT):
        return parameter.default
    if isinstance(parameter, Choice):
        return parameter.choices[0]
    if isinstance(parameter, Table) and parameter.units[1] == "Pa":
        return [[0, 1e5], [720, 1e5]]
    if isinstance(parameter, Flag):
        return True
    if isinstance(parameter, Grid):
        return [[0, 0.5, 1], [0.5, 1, 1], [1, 1, 1]]
    return (
        [[0.5, 1], [1, 1]]
        if isinstance(parameter, Table)
        else [1, 1]
        if isinstance(parameter, Numbers)
        else min(1, parameter.range.high)
    )


def _flange(flange):
    kind = "" if flange.domain == "mechanical" else f". {flange.domain.capitalize()}"
    return flange.meaning + kind + (". Optional" if flange.optional else "")


def _parameter(parameter):
    key = f"`{parameter.key}`{' †' if getattr(parameter, 'tunable', False) else ''}"
    return key, _default(parameter), getattr(parameter, "unit", ""), _accepted(parameter), parameter.meaning


def _default(parameter):
    if parameter.default in (REQUIRED, ABSENT):
        return "required" if parameter.default is REQUIRED else "none"
    if isinstance(parameter, Number) and parameter.range.may_follow:
        return "follows"
    return str(parameter.default).lower() if isinstance(parameter, Flag) else str(parameter.default)


def _accepted(parameter):
    if isinstance(parameter, Grid):
        x, y, value = parameter.units
        return f"a map of {value or 'a number'} by {x or 'x'} and {y or 'y'}"
    if isinstance(parameter, Table):
        x, y = parameter.units
        return f"rows [{x or 'x'}, {y or 'y'}{', ...' if parameter.wide else ''}]"
    text = parameter.accepts().partition(", or -1")[0].removeprefix("one of ")
    return text.replace("a finite number", "any")


def _source(signal, statement):
    default = statement.signals.get(signal.name, (None, None))[1]
    if signal.anywhere:
        return "found anywhere in the model"
    if signal.meaning.startswith("Cornering"):
        return "from the body"
    if signal.via:
        return f"found beyond `{signal.via}`"
    return "FMU input" if default is None else "built in"


def _variable(variable):
    # A differential's list of types differs from one description to the next.
    meaning = "Index into diffType, from 0" if variable.meaning.startswith("0 open, ") else variable.meaning
    unit = variable.unit if variable.type == "Real" else variable.type
    return f"`{variable.name.removeprefix(f'{_NAME}.')}`".replace(_NAME, "<W>"), unit, meaning


def _table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines]) if lines else ""

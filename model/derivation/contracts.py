"""Holds each component to its role's contract, and adds what follows from the parts that it has provided."""

from collections.abc import Collection

from sympy import Add, Expr

from halfshaft.model.base.definitions import reached_from
from halfshaft.model.base.errors import InputError
from halfshaft.model.derivation.custom import source_of
from halfshaft.model.language import roles
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import RPM, Value, select
from halfshaft.model.language.parts import Clutch, Gearbox, Part, PowerUnit, Tire, Wheel

#: Of the outputs that a role requires. Controllers and reports take their numbers to be in these.
_UNITS = {
    "rad/s": "slip inputSpeed pumpSpeed turbineSpeed",
    "N.m": "torque capacity crossTorque turbineTorque",
    "rad": "twist",
    "W": "terminalPower",
    "J": "energyDrawn usableEnergy combustionLoss",
    "kg": "fuelUsed",
    "kg/s": "fuelRate",
    "": "charge engagement",
}


def check_declarations(m: Equations) -> None:
    """Before any component states its equations, since others read these."""
    role, part = m.component.role, Part(m)
    least = max(roles.ROLES[each].shafts for each in roles.lineage(role))
    if len(part.shafts) < least:
        raise _broken(m, f"which needs {least} or more shafts among its flanges; it has {len(part.shafts)}")
    _demand(part, [member for member in roles.required(role) if member[0] != "output"])
    if m.component.plays("gearbox") and part.has("key", "gears") and not isinstance(m.option("gears"), list):
        raise _broken(m, "whose key gears is the list of its ratios; declare it with Numbers, or rename it")


def fulfil(m: Equations) -> None:
    """Once the component has stated its equations."""
    if any(each.holds == 0 for _, each in m.statement.requirements):
        return  # it has refused its description, which is the error to give
    _demand(Part(m), roles.required(m.component.role))
    if m.component.plays("commandedFriction") and not m.statement.rows:
        raise _broken(m, "but states no m.row for its friction")
    if m.component.plays("powerUnit"):
        _complete_power_unit(PowerUnit(m))
    elif m.component.plays("gearbox"):
        _complete_gearbox(Gearbox(m))
    elif m.component.plays("clutch"):
        _complete_clutch(Clutch(m))
    elif m.component.plays("wheel"):
        wheel = Wheel(m)
        _offer(wheel, wheel.hub, wheelSpeed=wheel.speed)
        _share(m, f"WheelSpeed_{m.name}", m.speed_after(wheel.hub), "rad/s")
    elif m.component.plays("tire") and (tire := Tire(m)).shafts[1:]:
        _offer(tire, next(each for each in tire.shafts if each != "road"), rollingSpeed=tire.rolling_speed)
    elif m.component.plays("body"):
        _share(m, "Speed", m.speed_after("road"), "m/s")
        if not Part(m).has("output", "acceleration"):
            gained = m.rate(m.speed("road"), m.speed_after("road"))
            m.output("acceleration", gained, "m/s2", "In the last substep")
    elif m.component.plays("spring") and not Part(m).has("output", "shaftSpeed"):
        m.output("shaftSpeed", m.speed_after(m.component.shafts[0]), "rad/s", "Of its first end")
    elif m.component.plays("store"):
        if not m.statement.stored_energy:
            raise _broken(m, "but does not state its energy with m.stores")
        m.fact("battery", True)


def report_totals(parts: Collection[Equations]) -> None:
    """The car's fuel and charge. Several stores' states of charge are weighted by their energies when full."""
    units = (Part(m) for m in parts if m.component.plays("powerUnit"))
    if engines := [unit for unit in units if unit.has("fact", "fuel")]:
        rate, used = (Add(*(each.output(name) for each in engines)) for name in ("fuelRate", "fuelUsed"))
        engines[-1].m.output("FuelRate", rate, "kg/s", "Of all engines", shared=True)
        engines[-1].m.output("FuelUsed", used, "kg", "By all engines since the start", shared=True)
    if stores := [Part(m) for m in parts if m.component.plays("store") and m.statement.outputs]:
        power = Add(*(each.output("terminalPower") for each in stores))
        sizes = [each.offer("fullEnergy", each.output("usableEnergy")) for each in stores]
        charge = Add(*(size * each.output("charge") for size, each in zip(sizes, stores, strict=True)))
        meaning = "At all batteries' terminals; positive when discharging"
        stores[-1].m.output("BatteryPower", power, "W", meaning, shared=True)
        stores[-1].m.output("StateOfCharge", charge / Add(*sizes), "", "0 to 1", shared=True)


def _broken(m: Equations, cause: str) -> InputError:
    return InputError(source_of(m), f"{m.component.type} has the role {m.component.role!r}, {cause}")


def _demand(part: Part, needed: Collection[tuple[roles.Kind, str]]) -> None:
    if missing := [f"the {kind} {name}" for kind, name in needed if not part.has(kind, name)]:
        raise _broken(
            part.m, f"but lacks {' and '.join(missing)}; add what is missing, or claim another role"
        )
    for wanted, names in _UNITS.items():
        for name in names.split():
            if ("output", name) in needed and (unit := _other_unit(part, name, wanted)):
                advice = f"in {wanted}" if wanted else "from 0 to 1"
                raise _broken(part.m, f"but its output {name} is in {unit}; give it {advice}")


def _other_unit(part: Part, output: str, wanted: str) -> str:
    """The output's unit if it makes the numbers differ, as rpm does from rad/s, and else ""."""
    unit = next(each.unit for each in part.m.statement.outputs if each.name == f"{part.name}.{output}")
    if unit in ("", wanted):
        return ""
    import numpy as np

    from halfshaft.model.base.tables.units import UnitError, converted  # few builds need Pint

    try:
        return "" if np.allclose(converted(np.ones(1), unit, wanted), 1) else unit
    except UnitError:  # such as N, of a part that travels
        return ""


def _offer(part: Part, towards: str | None, *, fallback: bool = False, **values: Value | None) -> None:
    for name, value in values.items():
        if value is not None and not part.has("offer", name):
            part.m.publish(name, value, towards, fallback=fallback)


def _share(m: Equations, name: str, speed: Expr, unit: str) -> None:
    if all(each.name != name for each in m.statement.outputs):
        m.output(name, speed, unit, "Positive forwards", shared=True)


def _complete_power_unit(unit: PowerUnit) -> None:
    m, shaft, is_motor = unit.m, unit.shaft, unit.kind == "motor"
    if unit.takes_changes and not unit.has("offer", "driverTorque"):
        raise _broken(
            m, "and reads torqueChange, so it must publish driverTorque: what it gives without that"
        )
    statement, port, speed = m.statement, m.port(shaft), m.speed_after(shaft)
    torque = Add(
        *(each.applied for each in statement.torques if each.port == port),
        *(row.terms[port] * row.torque for row in statement.rows if port in row.terms),
    )
    taken = {variable.name.rpartition(".")[2] for variable in (*statement.outputs, *statement.inputs)}
    taken |= {*m.component.values, *statement.signals}
    for name, value, si_unit in (("speed", speed, "rad/s"), ("torque", torque, "N.m")):
        if name not in taken:
            m.output(name, value, si_unit, "Of the shaft")
        elif not unit.has("output", name) or _other_unit(unit, name, si_unit):
            m.output(f"shaft{name.title()}", value, si_unit, "Of the shaft")
    for channel, value in (("EngineRpm", speed / RPM), ("EngineTorque", torque)):
        statement.telemetry.setdefault(channel, (value, is_motor))

    if unit.has("fact", "fuel"):
        _demand(unit, roles.FUEL)
        used = unit.output("fuelUsed")
        if "fuelVolume" not in taken:
            m.output("fuelVolume", used / m["fuelDensity"], "m3", "Used since the start")
        if "carbonDioxideMass" not in taken:
            m.output("carbonDioxideMass", used * m["carbonDioxide"], "kg", "Emitted since the start")

    # A clutch or gearbox that reads one of these as a signal hears an engine before a motor.
    idle = None if is_motor else unit.idle_speed
    _offer(unit, shaft, fallback=is_motor, gearing=1, idleSpeed=idle, redlineSpeed=unit.top_speed)
    _offer(unit, shaft, fallback=is_motor, unitTorque=unit.at_start(torque))
    _offer(unit, shaft, fallback=is_motor, driverTorque=unit.torque)


def _complete_gearbox(box: Gearbox) -> None:
    m = box.m
    m.statement.telemetry.setdefault("Gear", (box.output("gear"), False))
    if not box.has("offer", "engagedGear"):
        gear, engagement = (box.at_start(box.output(name)) for name in ("gear", "engagement"))
        _offer(box, box.input, engagedGear=select(engagement < 1, 0, gear))
        _offer(box, None, carGear=None if gear.is_number else gear)
    asked = box.at_start(box.output("inputSpeed"))
    # The input cannot start at a speed that follows from its own.
    if box.speed_of(box.input) not in reached_from([asked], m.statement.definitions):
        _offer(box, box.input, startSpeed=asked)


def _complete_clutch(clutch: Clutch) -> None:
    for channel, value in (("ClutchSlip", clutch.slip_after), ("ClutchTorque", clutch.torque)):
        clutch.m.statement.telemetry.setdefault(channel, (value, False))
    if clutch.opens_for_shifts:
        _offer(clutch, clutch.shafts[-1], clutchCapacity=clutch.capacity)

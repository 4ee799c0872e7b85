"""Where the model ends at a wheel: the variables that every component of that role gets."""

from collections.abc import Iterable

from sympy import Expr, S

from halfshaft.model.base.variables import Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum
from halfshaft.model.language.parts import Tire, Wheel
from halfshaft.model.library.vehicle.hosted_wheels import follow_host


def end_wheels(parts: Iterable[Equations], for_host: bool) -> list[str]:
    """Gives the wheels that a host has."""
    wheels = [Wheel(m) for m in parts if m.component.plays("wheel")]
    hosted = [wheel for wheel in wheels if for_host and _is_bare(wheel)]
    follow_host(hosted)
    for wheel in wheels:
        m, speed = wheel.m, wheel.m.speed_after(wheel.hub)
        is_taken = any(each.name == f"{m.name}.angle" for each in m.statement.states)
        angle = m.state("hub:angle" if is_taken else "angle", unit="rad", kind="continuous")
        angle.update = angle.before + m.step * m.mean_speed(wheel.hub)
        capacity = wheel.output("brakeCapacity") if wheel.has("output", "brakeCapacity") else None
        if wheel in hosted:
            _withdraw(m, "WheelSpeed", "WheelAngle", "TireTorqueApplied")
            of_the_tire = (f"TireTorque_{m.name}", f"TireDamping_{m.name}")
            m.statement.supplied |= {each: S.Zero for each in m.statement.inputs if each.name in of_the_tire}
            m.statement.wired_as |= {f"WheelSpeed_{m.name}": speed, f"WheelAngle_{m.name}": angle.after}
            _share(
                m,
                Variable("BrakeCapacity", "N.m", "The most that the brake can apply"),
                S.Zero if capacity is None else capacity,
            )
        else:
            _share(m, Variable("WheelAngle", "rad", "Turned since the start"), angle.after)
        if capacity is not None:
            locked = Variable("WheelLocked", "", "Held at exactly 0 by the brake", "Boolean")
            _share(m, locked, (speed == 0) & (capacity > 0))
        drive = Variable("DriveTorque", "N.m", "In the half-shaft, as the mean over the step")
        _withdraw(m, drive.name)
        _share_mean(m, drive, m.flange_torque(wheel.hub))
        if wheel not in hosted and (tire_torque := _tire_torque(wheel)) is not None:
            felt = Variable("TireTorqueApplied", "N.m", "Mean tire torque over the step, damping included")
            _share_mean(m, felt, tire_torque)
    return [wheel.name for wheel in hosted]


def _is_bare(wheel: Wheel) -> bool:
    return not wheel.m.neighbours("rim") if wheel.has("flange", "rim") else not Tire.on(wheel.m, wheel.hub)


def _tire_torque(wheel: Wheel) -> Expr | None:
    m = wheel.m
    if not _is_bare(wheel):
        return m.flange_torque("rim") if wheel.has("flange", "rim") else None
    given = Variable(f"TireTorque_{m.name}", "N.m", "On the wheel, at its speed at the step's start")
    if any(each.name == given.name for each in m.statement.inputs):
        return None
    meaning = "Fall of the tire torque per wheel speed gained; below 0 counts as 0"
    torque = m.input(given, shared=True)
    damping = maximum(m.input(Variable(f"TireDamping_{m.name}", "N.m.s/rad", meaning), shared=True), 0)
    gained = wheel.speed - m.at_step_start("referenceSpeed", wheel.speed)
    return m.torque(wheel.hub, torque - damping * gained, damping, exact=True, supplies=True)


def _withdraw(m: Equations, *outputs: str) -> None:
    names = [f"{output}_{m.name}" for output in outputs]
    m.statement.outputs = {
        each: value for each, value in m.statement.outputs.items() if each.name not in names
    }


def _share(m: Equations, variable: Variable, value: Expr) -> None:
    name = f"{variable.name}_{m.name}"
    if all(each.name != name for each in m.statement.outputs):
        m.output(name, value, variable.unit, variable.meaning, variable.type, shared=True)


def _share_mean(m: Equations, variable: Variable, value: Expr) -> None:
    """A wire reads each substep's value, so that the model does not hang on the importer's step."""
    _share(m, variable, m.step_mean(f"sumOf{variable.name}", value))
    m.statement.wired_as[f"{variable.name}_{m.name}"] = value

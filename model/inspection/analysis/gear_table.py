"""What each gear adds to the mass that a car has to accelerate."""

from dataclasses import dataclass

from halfshaft.model.inspection.analysis.inertia import Gear, Reflection, usual_flange


@dataclass(frozen=True)
class GearRow:
    """Straight ahead with nothing slipping. Inertias are in kg·m² at the first driven wheel."""

    gear: int
    #: The speed of the first power unit over the wheel's.
    ratio: float
    #: Of all that rotates.
    inertia: float
    #: The part of it that is engines and motors,
    power_units: float
    #: and that over the wheel's own inertia. None without wheels.
    times_a_wheel: float | None
    #: kg. None without a body and tires.
    equivalent_mass: float | None
    #: That over the body's mass.
    mass_factor: float | None


def gear_row(gear: Gear) -> GearRow:
    numbers, road = gear.numbers, gear.notation.points.road
    model, port = numbers.model, usual_flange(numbers)
    seen = Reflection(gear, port, gear.locks.driving(numbers.speed(model.graph.shaft_of[port])))
    order = [name for name, component in model.components.items() if component.role == "powerUnit"]
    units = sorted((p for p in seen.parts if p.component in order), key=lambda p: order.index(p.component))
    power = sum((part.value for part in units), 0.0)
    wheel = sum(part.own for part in seen.parts if part.component == port.component)
    times = power / wheel if model.wheels and wheel else None
    mass = equivalent = None
    if road.masses:
        mass = sum(road.parameters[symbol].start for symbol in road.masses.values())
        equivalent = mass + seen.value / road.parameters[road.radii[port.component]].start ** 2
    factor = equivalent / mass if mass and equivalent else None
    return GearRow(
        gear.number, units[0].speed if units else 0.0, seen.value, power, times, equivalent, factor
    )

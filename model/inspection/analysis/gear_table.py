"""What each gear adds to the mass that a car has to accelerate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sympy import Add, S

from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.inspection.analysis.boxes import Box
from halfshaft.model.inspection.analysis.efficiency import Efficiency
from halfshaft.model.inspection.analysis.inertia import Gear, Reflection, usual_flange
from halfshaft.model.inspection.analysis.locks import Span
from halfshaft.model.language.graph import Port
from halfshaft.model.library.friction.losses import mesh_of


@dataclass(frozen=True)
class GearRow:
    """Straight ahead with nothing slipping. Inertias are in kg·m² at the first driven wheel."""

    gear: int
    #: The speed of the first power unit over the wheel's, with no slip in a converter; 0 if nothing ties them.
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
    #: The gearbox's input speed over its output speed. None in neutral, and without a gearbox.
    transmission_ratio: float | None
    #: Of a box of gear sets, by element: each closed one's torque over the input torque,
    torque_factors: dict[str, float]
    #: each open one's slip over the input speed,
    slip_factors: dict[str, float]
    #: and the box's own inertia, seen at its input.
    transmission_inertia: float | None
    #: The gearbox's, without drag and maps, while its input drives,
    efficiency: float = 1.0
    #: and while its output does.
    back_efficiency: float = 1.0
    #: False in a gear that drives through a freewheel.
    engine_braking: bool = True


def gear_row(
    gear: Gear, boxes: Sequence[Box], efficiencies: Mapping[str, Mapping[int, Efficiency]]
) -> GearRow:
    numbers, road = gear.numbers, gear.notation.points.road
    model, port = numbers.model, usual_flange(numbers)
    seen = Reflection(gear, port, _locked(gear))
    order = [name for name, component in model.components.items() if component.role == "powerUnit"]
    power = sum((part.value for part in seen.parts if part.component in order), 0.0)
    wheel = sum(part.own for part in seen.parts if part.component == port.component)
    times = power / wheel if model.wheels and wheel else None
    mass = equivalent = None
    if road.masses:
        mass = sum(road.parameters[symbol].start for symbol in road.masses.values())
        equivalent = mass + seen.value / road.parameters[road.radii[port.component]].start ** 2
    factor = equivalent / mass if mass and equivalent else None
    tied = _tied(gear, seen.locked)
    rotors = [rotor for name in order for rotor in numbers.shaft_of if rotor.component == name]
    ratio = next(filter(None, (_ratio(gear, tied, rotor, port) for rotor in rotors)), 0.0)
    row = GearRow(gear.number, ratio, seen.value, power, times, equivalent, factor, None, {}, {}, None)
    return _with_gearbox(row, gear, tied, boxes, efficiencies)


def over_the_wheel(gear: Gear, flange: Port) -> float | None:
    """A flange's speed over the first driven wheel's, if something ties them."""
    return _ratio(gear, _tied(gear, _locked(gear)), flange, usual_flange(gear.numbers))


def _locked(gear: Gear) -> list[str]:
    numbers = gear.numbers
    return gear.locks.driving(numbers.speed(numbers.shaft_of[usual_flange(numbers)])).locked


def _tied(gear: Gear, locked: Sequence[str]) -> Span:
    return Span(gear.locks.rows([*locked, *gear.locks.lockups()], gear.numbers))


def _with_gearbox(
    row: GearRow,
    gear: Gear,
    tied: Span,
    boxes: Sequence[Box],
    efficiencies: Mapping[str, Mapping[int, Efficiency]],
) -> GearRow:
    """The first one that drives a wheel, or else the first."""
    points, form = gear.notation.points, gear.numbers.form
    names = sorted(
        (box.name for box in points.boxes), key=lambda n: not points.model.graph.reaches_a_wheel(n)
    )
    if not names or not row.gear:
        return row
    mesh = mesh_of(names[0], points.model.statements[names[0]])
    if ways := efficiencies.get(names[0], {}).get(row.gear, mesh and (mesh.efficiency, mesh.back_efficiency)):
        row = replace(row, efficiency=float(form(ways[0])), back_efficiency=float(form(ways[1])))
    box = next((box for box in boxes if box.name == names[0] and row.gear in box.gears), None)
    if box is None:
        ends = [port for port in gear.numbers.shaft_of if port.component == names[0]]
        named = [Port(names[0], flange) for flange in ("input", "output")]
        return replace(
            row, transmission_ratio=_ratio(gear, tied, *named) if set(named) <= set(ends) else None
        )
    sets = box.gears[row.gear]
    return replace(
        row,
        transmission_ratio=float(form(sets.ratio)),
        torque_factors={name: float(form(factor)) for name, factor in sets.torque_factors.items()},
        slip_factors={name: float(form(factor)) for name, factor in sets.slip_factors.items()},
        transmission_inertia=float(Add(*map(form, box.reflected(row.gear)))),
        engine_braking=not box.freewheels[row.gear],
    )


def _ratio(gear: Gear, tied: Span, driving: Port, driven: Port) -> float | None:
    """Of two flanges' speeds, if it is the same in every motion that is left."""
    above, below = (tied.remainder(gear.numbers.speed(gear.numbers.shaft_of[p])) for p in (driving, driven))
    if not below or above.keys() != below.keys():
        return None
    ratio = next(above[i] / below[i] for i in below)
    return None if weighted_sum([(ratio, below), (-S.One, above)]) else float(ratio)

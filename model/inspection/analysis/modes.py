"""Natural frequencies: the springs against the inertias, with everything else that is closed held rigid."""

import math
from dataclasses import dataclass

import numpy as np

from halfshaft.model.inspection.analysis.elasticity import springs
from halfshaft.model.inspection.analysis.inertia import Gear, speeds_in, usual_flange
from halfshaft.model.inspection.analysis.locks import road_speed

_RIGID_MOTION = 1e-13  # of the highest squared frequency: below this, a mode twists nothing
_NOTABLE = 0.1  # of a mode's energy


@dataclass(frozen=True)
class Mode:
    gear: int
    frequency: float  # Hz, undamped
    damping_ratio: float  # from the springs' own dampers and loss factors
    #: Shares of the elastic and the kinetic energy, by component, largest first. Small ones are left out.
    springs: dict[str, float]
    inertias: dict[str, float]


def natural_modes(gear: Gear) -> list[Mode]:
    """Lowest first. The wheels roll without slip and carry the body, if the description has one."""
    elastic = springs(gear)
    if not elastic:
        return []
    numbers, points = gear.numbers, gear.notation.points
    moving = [(s.component, s.reflected, lump.speed) for lump in numbers.lumps for s in lump.shares]
    if not numbers.model.vehicle:
        for body, mass in points.road.masses.items():
            moving.append((body, numbers.form(mass), road_speed(points, numbers, numbers.model.wheels[0])))
    tires = {name for name, component in numbers.model.components.items() if component.role == "tire"}
    sprung = {
        spring.constraint.component for spring in elastic
    }  # their friction does not hold the spring still
    soft = [
        c.name
        for c in numbers.constraints
        if c.component in sprung or (c.yields and c.component not in tires)
    ]
    reference = numbers.speed(numbers.model.graph.shaft_of[usual_flange(numbers)])
    locked = [*gear.locks.driving(reference, on_tires=True, without=soft).locked, *gear.locks.holding()]
    basis, size = gear.motions(gear.locks.rows(locked, numbers)), len(numbers.coordinates)

    speeds = speeds_in([speed for _, _, speed in moving], basis, size)
    twists = speeds_in([spring.constraint.jacobian for spring in elastic], basis, size)
    inertias = np.array([float(inertia) for _, inertia, _ in moving])
    stiffness, damping = np.array([(spring.stiffness, spring.damping) for spring in elastic]).T
    lossy = stiffness * [spring.loss_factor for spring in elastic]
    to_unit_mass = np.linalg.inv(np.linalg.cholesky(speeds.T * inertias @ speeds)).T
    squares, shapes = np.linalg.eigh((twists @ to_unit_mass).T * stiffness @ (twists @ to_unit_mass))

    modes = []
    for square, shape in zip(squares, (to_unit_mass @ shapes).T, strict=True):
        if square > _RIGID_MOTION * squares[-1] > 0:
            angular, twist = math.sqrt(square), (twists @ shape) ** 2
            modes.append(
                Mode(
                    gear.number,
                    angular / math.tau,
                    round(float((damping + lossy / angular) @ twist) / (2 * angular), 9),
                    _notable([spring.constraint.component for spring in elastic], list(stiffness * twist)),
                    _notable([name for name, _, _ in moving], list(inertias * (speeds @ shape) ** 2)),
                )
            )
    return modes


def _notable(names: list[str], energies: list[float]) -> dict[str, float]:
    shares, total = dict.fromkeys(names, 0.0), sum(energies)
    for name, energy in zip(names, energies, strict=True):
        shares[name] += float(energy / total)
    ranked = sorted(shares.items(), key=lambda item: -round(item[1], 9))
    return {name: share for name, share in ranked if share >= min(_NOTABLE, 0.99 * ranked[0][1])}

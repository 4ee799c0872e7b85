"""Chooses a substep that follows the pulses, and finds the springs that vibrate faster than it can follow."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from sympy import Expr, S

from halfshaft.model.base.errors import located, notices
from halfshaft.model.derivation.kinematics import Kinematics
from halfshaft.model.derivation.nominal import Nominal
from halfshaft.model.derivation.stating import SMALL_INERTIA
from halfshaft.model.description.description import Description
from halfshaft.model.language.primitives import Statement

# Radians of a vibration in one substep. The trapezoidal rule lowers its frequency by 7 % and by 0.3 % there.
_TOO_FAST = 1.0
_FOLLOWED = 0.2
# The same for the highest order that matters, at the top speed. Its amplitude is then within 1 %.
_PULSE_FOLLOWED = 0.33
_SHORTEST = 1e-6  # s; a shorter one must be asked for


def following_pulses(
    description: Description, statements: Mapping[str, Statement], nominal: Nominal
) -> Description:
    """With a substep that follows them. One that is stated is kept, with a notice if it is far too long."""

    def needs() -> dict[str, float]:
        paces = {
            name: max(float(nominal(each.fastest)) for each in statement.pulsations)
            for name, statement in statements.items()
            if statement.pulsations
        }
        return {name: max(_rounded_down(_PULSE_FOLLOWED / pace), _SHORTEST) for name, pace in paces.items()}

    if not (needed := nominal.decide(needs)):
        return description
    name = min(needed, key=lambda name: needed[name])
    if not description.states_substep:
        return replace(
            description, max_substep=min(needed[name], description.max_substep), coarse_substep=None
        )
    stated = description.max_substep
    if isinstance(stated, int | float) and stated > needed[name] * _TOO_FAST / _PULSE_FOLLOWED:
        remark = (
            f"pulses faster at its top speed than a substep of {stated:g} s can follow, so its higher orders "
            f"may be far off; leave maxSubstep out, or set it to {needed[name]:g} s or less"
        )
        notices.warning(located(description.place(name), remark))
    return description


def coarsened(
    description: Description, kinematics: Kinematics, statements: Mapping[str, Statement], nominal: Nominal
) -> Description:
    """Its `coarse_substep`, or what the springs need, but no less than the usual one."""
    if (coarse := description.coarse_substep) is None or description.states_substep:
        return description
    too_fast = nominal.decide(partial(_too_fast, kinematics, statements, nominal, coarse))
    needed = min((seconds for _, seconds in too_fast.values()), default=coarse)
    return replace(description, max_substep=max(needed, description.max_substep))


def remark_on_fast_springs(
    description: Description, kinematics: Kinematics, statements: Mapping[str, Statement], nominal: Nominal
) -> None:
    """Gives a notice, and the fact `neededSubstep`, for each."""
    substep = float(description.max_substep)
    for name, (hertz, needed) in nominal.decide(
        partial(_too_fast, kinematics, statements, nominal, substep)
    ).items():
        statements[name].facts["neededSubstep"] = needed
        remark = (
            f"vibrates at {hertz:g} Hz, which a substep of {substep:g} s cannot follow, so its torques and losses "
            f"may be far off; set MaxSubstep to {needed:g} s or less, or make the joint softer or rigid"
        )
        notices.warning(located(description.place(name), remark))


def _too_fast(
    kinematics: Kinematics, statements: Mapping[str, Statement], nominal: Nominal, substep: float
) -> dict[str, tuple[float, float]]:
    """Each spring by itself, between the inertias that it moves when every clutch is open."""
    if not any(statement.vibrations for statement in statements.values()):
        return {}
    import numpy as np

    def vector(weights: Mapping[int, Expr]) -> tuple[list[int], list[float]]:
        numbers = kinematics.numeric(weights)
        return list(numbers), [float(value) for value in numbers.values()]

    mass = np.zeros((len(kinematics.free),) * 2)
    for inertia in (inertia for statement in statements.values() for inertia in statement.inertias):
        # What stands in for no inertia gives no real vibration.
        if not inertia.value.has(SMALL_INERTIA):
            where, weights = vector(kinematics.jacobian({inertia.port: S.One}))
            mass[np.ix_(where, where)] += float(nominal(inertia.value)) * np.outer(weights, weights)
    mobility = np.linalg.pinv(mass, rcond=1e-13, hermitian=True)

    found: dict[str, tuple[float, float]] = {}
    for name, spring in ((name, each) for name, s in statements.items() for each in s.vibrations):
        stiffness, damping = nominal(spring.stiffness), nominal(spring.damping)
        where, weights = vector(kinematics.jacobian(spring.row.terms))
        if not stiffness.is_number or not mass[where, where].all():
            continue
        give = float(np.array(weights) @ mobility[np.ix_(where, where)] @ weights)
        squared = float(stiffness) * give - (float(damping if damping.is_number else 0) * give / 2) ** 2
        pace = math.sqrt(max(squared, 0))
        if pace * substep > _TOO_FAST and pace > 2 * math.pi * found.get(name, (0, 0))[0]:
            found[name] = float(f"{pace / (2 * math.pi):.2g}"), _rounded_down(_FOLLOWED / pace)
    return found


def _rounded_down(seconds: float) -> float:
    exponent = math.floor(math.log10(seconds))
    return next(value for digit in (5, 2, 1) if (value := float(f"{digit}e{exponent}")) <= seconds)

"""Finds the state of a car that passes through a speed with its inputs held, once its transients have faded."""

from dataclasses import replace

import numpy as np

from halfshaft.codegen.derivatives.local import Local, Point

# s. A long substep fades a vibration quickly, and the last ones, of the model's own length, remove its bias.
_FADING_TIME, _FADING_SUBSTEP, _LAST_SUBSTEPS = 8.0, 0.01, 100


def trimmed(local: Local, point: Point) -> Point:
    """After each substep all shafts are slowed in proportion, so that the body keeps its speed.

    What settles is the state in which every shaft gains speed in proportion to its own.
    """
    units = [speed.unit for speed in local.system.speeds]
    shafts, body = [i for i, unit in enumerate(units) if unit in ("rad/s", "m/s")], units.index("m/s")
    speed, own = point.state[body], point.length
    lengths = [_FADING_SUBSTEP] * round(_FADING_TIME / _FADING_SUBSTEP) + [own] * _LAST_SUBSTEPS
    for length in lengths:
        state = local.damped(replace(point, length=length))
        if not (np.all(np.isfinite(state)) and state[body] * speed > 0):
            raise ArithmeticError("the car does not hold that speed")
        state[shafts] *= speed / state[body]
        point = replace(point, state=state)
    return point

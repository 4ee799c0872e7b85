from collections.abc import Mapping
from functools import partial
from typing import Any

from halfshaft.api.load import Source, load
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.variables import FRACTION, Range
from halfshaft.model.derivation.derive import derive
from halfshaft.model.inspection.render.report import Inspection
from halfshaft.validation.running.instances.settings import number_at

_SPEEDS = Range(-200, 200, nonzero=True)  # m/s
_USUAL_PEDAL = 0.3


def inspect(
    source: Source,
    gear: int | None = None,
    *,
    vehicle: bool = False,
    cornering: bool = False,
    inputs: Mapping[str, float] | None = None,
    overrides: Mapping[str, Any] | None = None,
    speed: float | None = None,
    pedal: float | None = None,
) -> Inspection:
    """Derives the equations, and returns them as SymPy objects with their proofs. Nothing is compiled.

    Without `gear` they are in symbols; with it (-1 reverse, 0 neutral) they are numbers. `vehicle` includes
    the body and tires, and `cornering` their sideways and yaw motion too.
    `inputs` holds FMU inputs at a value, such as {"range.mode": 1} for low range.
    With a `speed` (m/s), and a `pedal` from 0 to 1, it adds the damped modes and the Bode plot of the car there.
    """
    description = load(source, overrides=overrides)
    if speed is None:
        if pedal is not None:
            raise InputError(Place(key="--pedal"), "needs --speed too")
        return Inspection(
            derive(description, vehicle=vehicle or cornering, cornering=cornering), gear, inputs
        )
    from halfshaft.api.under_way import under_way  # it imports CasADi

    speed = number_at(Place(key="--speed"), speed, _SPEEDS)
    pedal = number_at(Place(key="--pedal"), _USUAL_PEDAL if pedal is None else pedal, FRACTION)
    return Inspection(
        derive(description, vehicle=True, cornering=cornering),
        gear,
        inputs,
        partial(under_way, gear=gear, speed=speed, pedal=pedal),
    )

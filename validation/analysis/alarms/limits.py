"""A power unit past its speed, a battery past its charge, and a body past tipping over."""

from collections.abc import Iterator

import numpy as np

from halfshaft.model.base.constants import RPM
from halfshaft.model.manifest import PowerUnit
from halfshaft.validation.analysis.alarms.alarm import Alarm, gear_is_given
from halfshaft.validation.analysis.ratings import gearing, redline_rpm
from halfshaft.validation.analysis.rows import first, row_at, spans
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Results

OVERSPEED = 1.05  # of the top speed; an engine's limiter has cut fully at 1.02
_SHIFTING = 2.0  # s after a downshift in which an overspeed is that shift's doing
_NEXT_TO_NOTHING = 1e-4  # of a full charge. The power tapers off, so a limit is never quite reached
_TIPPING = 0.2  # s with the inner wheels in the air; a real body takes about this long to roll


def overspeeds(results: Results, fmu: Instance) -> Iterator[Alarm]:
    for name, unit in fmu.manifest.power_units.items():
        if not (unit.speed and (top := redline_rpm(fmu, unit))):
            continue
        rpm = np.abs(results[unit.speed]) / RPM
        if (row := first(rpm > OVERSPEED * top)) is not None:
            finding = f"{name} passes its top speed of {top:,.0f} rpm, and reaches {rpm.max():,.0f}"
            yield Alarm(
                "overspeed", float(results.time[row]), name, finding, _is_forced(results, fmu, unit, row)
            )


def _is_forced(results: Results, fmu: Instance, unit: PowerUnit, row: int) -> bool:
    """The road drives it, and no gear could help, or none may be chosen."""
    manifest, box = fmu.manifest, fmu.manifest.gearbox
    if not manifest.wheels or unit.turns_with_wheels or unit.torque_request:
        return True
    if box is None:
        return not (manifest.engines and manifest.motors)  # between them, a supervisor chooses the speeds
    if abs(results[box.asked_speed][row]) / gearing(fmu, box) < redline_rpm(fmu, unit) * RPM:
        return False
    gear, earlier = (
        results[box.gear][row],
        results[box.gear][row_at(results.time, results.time[row] - _SHIFTING)],
    )
    if gear_is_given(results, fmu)[row]:  # an automatic should still have put the shift off
        return not manifest.automatic or bool(earlier == gear)
    return bool(gear < 0 or gear >= len(box.ratios))


def rollovers(results: Results, fmu: Instance) -> Iterator[Alarm]:
    """The flat body drives on, so what follows is not what a real one would do."""
    if not fmu.manifest.load_transfer:
        return
    lifted = spans(results.time, np.abs(results[fmu.manifest.load_transfer]) > 1)
    for start in [start for start, end in lifted if end - start > _TIPPING][:1]:
        body = fmu.manifest.with_role("body")[0]
        yield Alarm("rollover", start, body, f"{body} lifts all its inner wheels, and would tip over", True)


def charges(results: Results, fmu: Instance) -> Iterator[Alarm]:
    for name, store in fmu.manifest.stores.items():
        charge, lowest, highest = results[store.charge], fmu.get(store.lowest, 0), fmu.get(store.highest, 1)
        is_empty = (charge < lowest + _NEXT_TO_NOTHING) & (np.diff(charge, prepend=-np.inf) <= 0)
        if (row := first(is_empty)) is not None:
            yield Alarm("empty", float(results.time[row]), name, f"{name} runs out", not fmu.manifest.engines)
        # It may start above its limit, but must not be charged there.
        if (
            row := first(charge > np.maximum(highest, np.minimum.accumulate(charge)) + _NEXT_TO_NOTHING)
        ) is not None:
            finding = (
                f"{name} is charged past {highest * 100:g} %, and reaches {charge[row:].max() * 100:.1f}"
            )
            yield Alarm("overfull", float(results.time[row]), name, finding)

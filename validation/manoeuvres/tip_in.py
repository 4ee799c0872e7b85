"""A step of the throttle from coasting, which crosses the lash and sets the driveline swinging."""

import math
from collections.abc import Iterator

from halfshaft.validation.analysis import shuffle
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.metrics import KMH
from halfshaft.validation.analysis.observed import Observed
from halfshaft.validation.manoeuvres.driver import Driver
from halfshaft.validation.manoeuvres.scenario import CAR, Finding, Headline, Need, scenario
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.runner import Steps, run

_THROTTLE = 0.3
_ANSWER = 1.5  # s for which it is held
_ENGINE_SHARE = 0.5  # of the redline, from which a geared car coasts
_SPEED = 40 * KMH  # and any other
_FREQUENCY_TOLERANCE, _DAMPING_TOLERANCE = 0.1, 0.05  # a share, and of critical damping
_ELASTIC = Need("a spring or a backlash in the driveline", lambda fmu: bool(fmu.manifest.springs))


def _tip_in(seen: Observed) -> Iterator[Finding]:
    lashes = {spring.twist: seen.fmu[spring.gap] for spring in seen.manifest.springs.values() if spring.gap}
    found = shuffle.tip_in(seen.results, float(seen.results.time[-1]) - _ANSWER, lashes)
    yield found
    if found.crossing:
        yield Headline("lash crossing", f"{(found.crossing[1] - found.crossing[0]) * 1000:.0f} ms")
    elif lashes:
        yield "The lash is not crossed"
    yield Headline("overshoot", f"{found.overshoot * 100:.0f} %")
    if found.ringing:
        yield from _beside_the_linear_model(seen.fmu, found.ringing)
    else:
        yield "The acceleration shows no single, free swing to compare with the linear model"


def _beside_the_linear_model(fmu: Instance, ringing: shuffle.Ringing) -> Iterator[Finding]:
    """The linear model is taken one period into the swing, by driving there again."""
    from halfshaft.validation.running.instances.states import shuffle_mode  # it needs CasADi

    substep, until = fmu["MaxSubstep"], ringing.start + 1 / ringing.frequency
    run(fmu, tip_in.script(fmu), step=substep, duration=until, parameters={"MaxSubstep": substep}, record=[])
    yield Headline("shuffle", f"{ringing.frequency:.2f} Hz")
    yield Headline("damping ratio", f"{ringing.damping_ratio:.3f}")
    if (mode := shuffle_mode(fmu)) is None:
        yield "The linear model has no swinging mode there"
        return
    yield Headline("linear model's shuffle", f"{mode.frequency:.2f} Hz")
    yield Headline("linear model's damping ratio", f"{mode.damping_ratio:.3f}")
    yield Check(
        f"The shuffle's frequency is within {_FREQUENCY_TOLERANCE * 100:.0f} % of the linear model's",
        abs(ringing.frequency / mode.frequency - 1) <= _FREQUENCY_TOLERANCE,
        f"{ringing.frequency:.2f} Hz beside {mode.frequency:.2f}",
    )
    # Dry friction damps a swing too, and a linear model cannot show that.
    yield Check(
        f"Its damping ratio is no more than {_DAMPING_TOLERANCE} below the linear model's, and above 0",
        ringing.damping_ratio > max(0, mode.damping_ratio - _DAMPING_TOLERANCE),
        f"{ringing.damping_ratio:.3f} beside {mode.damping_ratio:.3f}",
    )


@scenario(_tip_in, *CAR, worth=_ELASTIC, shows=())
def tip_in(driver: Driver) -> Steps:
    """Coasting in second gear, then a step to 30 % throttle"""
    driver.keep_gear(min(2, max(1, driver.top_gear)))
    if driver.top_gear > 1 and driver.redline:
        yield from driver.run_up(
            math.inf, 0.5, 30, until=lambda: driver.input_speed > _ENGINE_SHARE * driver.redline
        )
    else:
        yield from driver.run_up(_SPEED, 0.5, 30)
    yield from driver.drive(2)
    yield from driver.drive(_ANSWER, throttle=_THROTTLE)

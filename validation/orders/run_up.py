"""A slow run-up of the FMU on a dynamometer, with its outputs tracked by the crank's angle."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval

from halfshaft.model.base.constants import FOLLOW_REQUEST
from halfshaft.model.base.errors import HalfshaftError
from halfshaft.model.description.description import Description, unused_name
from halfshaft.model.inspection.torsion.response import Response
from halfshaft.model.inspection.torsion.steady import Array
from halfshaft.model.language.functions import RPM
from halfshaft.model.language.graph import Port
from halfshaft.validation.orders.spectrum import RunUp
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import Instance, opened
from halfshaft.validation.running.loading.building import build_runnable
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import Steps, run

_RPM = float(RPM)
_SECONDS = 80  # at least; a crankshaft's resonance then reaches its steady height within 1 %
_RISE = 0.012  # of the speed, in a second; as slow as a resonance with a damping ratio of 2 % at 20 Hz needs
_SETTLING = 6  # s at the first speed
_TURNS = 16  # in a window, which then tells half orders apart with room to spare
_SAMPLES = 5  # in a period of the highest order, at least
_LINES = 400  # of a waterfall, each way
# The dynamometer acts once in two turns, so that it damps no order. Shares of the error that it then mends:
_GAIN, _LEARNING = 0.12, 0.12
_REACHED = 0.05  # of the speed asked for


class Dynamometer:
    """It works a description's own speed source. Without one it brakes the chain, and adds no inertia."""

    def __init__(self, description: Description, response: Response, rpm: Array) -> None:
        self._chain = chain = response.chain
        self._low, self._high = rpm.min() * _RPM, rpm.max() * _RPM
        self._seconds = max(_SECONDS, math.log(self._high / self._low) / _RISE)
        self._surplus = np.sort(rpm) * _RPM, response.surplus[np.argsort(rpm)]
        self._bench = bench = description.copy()
        for part in bench.parts.values():
            if part.type == "inertia":
                part.values.pop("initialSpeed", None)
        start = {} if self._body and chain.ratio(self._body) else {"initialSpeed": self._low}
        self._angle = f"{self._add('tachometer', 'inertia', 'a', chain.reference, inertia=0, **start)}.angle"
        self._brakes = [
            f"{self._add('brake', 'torqueSource', 'shaft', port)}.torque" for port in chain.brakes
        ]
        self._encoders = [
            f"{self._add('encoder', 'inertia', 'a', port, inertia=0)}.angle" for port in chain.brakes
        ]
        times = np.linspace(0, _SETTLING + 1.1 * self._seconds, 200)
        for source in chain.imposed:
            ratio = chain.ratio(next(iter(source.row.terms)))
            sweep = unused_name(bench, "sweep")
            bench.add(sweep, "lookup", table=[[time, ratio * self._speed(time)] for time in times.tolist()])
            bench.parts[source.component].signals["speed"] = f"{sweep}.value"

    def run_up(
        self,
        outputs: Sequence[str],
        orders: Array,
        inputs: Mapping[str, float],
        progress: Callable[[float], None],
    ) -> RunUp:
        """`progress` takes the share that is done."""
        with scratch_folder() as scratch:
            build_runnable(self._bench, scratch / "bench.fmu")
            with opened(scratch / "bench.fmu") as fmu:
                substep = fmu["MaxSubstep"]
                step = substep * max(1, int(math.tau / (_SAMPLES * orders[-1] * self._high) / substep))
                script = self._script(fmu, inputs, progress)
                results = run(fmu, lambda _: script, step=step, record=[self._angle, *outputs])
        return self._tracked(results, outputs, orders)

    @property
    def _body(self) -> Port | None:
        components = self._chain.model.components.values()
        return next((Port(each.name, "road") for each in components if each.role == "body"), None)

    def _add(self, name: str, kind: str, flange: str, port: Port, **values: float) -> str:
        self._bench.add(name := unused_name(self._bench, name), kind, None, **values)
        self._bench.connect(str(port), f"{name}.{flange}")
        return name

    def _speed(self, time: float) -> float:
        """It rises by the same share in each second."""
        return float(self._low * (self._high / self._low) ** (max(time - _SETTLING, 0) / self._seconds))

    def _script(self, fmu: Instance, inputs: Mapping[str, float], progress: Callable[[float], None]) -> Steps:
        chain, gear = self._chain, self._chain.gear.number
        start = {"InitialGear": gear, "GearRequest": gear, "Selector": FOLLOW_REQUEST, **inputs}
        start["InitialSpeed"] = self._low * chain.ratio(self._body) if self._body else 0
        for name in (name for name in start if name in fmu):
            fmu[name] = start[name]
        inertia, gearing = chain.motion @ chain.mass @ chain.motion, sum(map(chain.ratio, chain.brakes))
        # The torque beyond the linear model's surplus, and the part of that which the speed is seen to need.
        torque, needed, time, angle, speed = 0.0, 0.0, 0.0, 0.0, self._low
        end = _SETTLING + self._seconds + _TURNS * math.tau / self._high
        while time < end:
            for brake in self._brakes:
                fmu[brake] = (torque - np.interp(self._speed(time), *self._surplus)) / gearing
            yield 2 * math.tau / self._speed(time)
            tick, time = fmu.time - time, fmu.time
            progress(min(time / end, 1))
            if self._brakes:
                turned = sum(fmu[encoder] for encoder in self._encoders) / gearing - angle
                needed += _LEARNING * (torque - inertia * (turned / tick - speed) / tick - needed)
                angle, speed = angle + turned, turned / tick
                now = self._speed(time - tick / 2)
                torque = (
                    needed + inertia * (self._speed(time + tick / 2) - now + _GAIN * (now - speed)) / tick
                )

    def _tracked(self, results: Results, outputs: Sequence[str], orders: Array) -> RunUp:
        time, angle = results.time, np.maximum.accumulate(results[self._angle])
        window = _TURNS * math.tau
        middles = np.interp(np.linspace(_SETTLING, _SETTLING + self._seconds, _LINES), time, angle)
        spans = np.searchsorted(angle, np.column_stack([middles - window / 2, middles + window / 2]))
        hertz = np.linspace(0, 1.1 * orders[-1] * self._high / math.tau, _LINES)
        speeds, terms, waterfalls = [], [], []
        for rows in (slice(*span) for span in spans if span[1] - span[0] > _SAMPLES * _TURNS):
            # The crank's own vibration is taken out of its angle, as a tachometer with one mark does.
            elapsed = time[rows] - time[rows].mean()
            fit = polyfit(elapsed, angle[rows], 2, w=np.hanning(len(elapsed)))
            smooth = polyval(elapsed, fit)
            weights = np.hanning(len(elapsed))
            weights /= weights.sum()
            values = np.array([results[name][rows] for name in outputs], float)
            trends = polyval(elapsed, polyfit(elapsed, values.T, 2, w=np.sqrt(weights)))
            values = 2 * weights * (values - trends)
            speeds.append(fit[1])
            terms.append(values @ np.exp(-1j * np.outer(smooth, orders)))
            waterfalls.append(_binned(values, time[1] - time[0], hertz))
        if not speeds or max(speeds) < self._low * (1 - _REACHED):
            raise HalfshaftError(
                "the run-up never reached its speeds; check that the engine runs in this gear"
            )
        rpm = np.array(speeds) / _RPM
        by_output = (dict(zip(outputs, np.swapaxes(each, 0, 1), strict=True)) for each in (terms, waterfalls))
        return RunUp(rpm, orders, next(by_output), hertz, next(by_output))


def _binned(values: Array, step: float, hertz: Array) -> Array:
    """The highest amplitude near each of the frequencies, so that no peak falls between two."""
    count = 1 << math.ceil(math.log2(max(2 * values.shape[1], 1 / (step * hertz[1]))))
    edges = np.searchsorted(np.fft.rfftfreq(count, step), [*(hertz - hertz[1] / 2), hertz[-1] + hertz[1] / 2])
    return np.asarray(
        np.maximum.reduceat(abs(np.fft.rfft(values, count))[:, : edges[-1]], edges[:-1], axis=1)
    )

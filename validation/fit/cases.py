"""One log as a run of the model, and the errors of that run."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from halfshaft.model.base.errors import HalfshaftError
from halfshaft.model.base.tables.units import Values
from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.analysis.alarms.alarms import alarms, recording
from halfshaft.validation.fit.unknowns import Term, resolved
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.instance import Instance, opened
from halfshaft.validation.running.runs.playback import Drive
from halfshaft.validation.running.runs.results import Results

_ALARM_PACE = 0.02  # s between rows, however far apart the log's are


@dataclass(frozen=True)
class Trace:
    """A measured column, in its own unit, and the output that it is compared with."""

    name: str
    output: str
    unit: str
    times: Values
    measured: Values
    #: From the output's unit to the column's.
    factor: float
    offset: float
    delays: tuple[Term, ...]
    lag: Term
    #: What each row's error, and the error of the total over its measured value, count in the cost.
    weight: float = 0.0
    total_weight: float = 0.0
    #: Whether each row is compared with the output's mean over its span, so that their total is the run's own.
    holds_means: bool = False

    @cached_property
    def spans(self) -> Values:
        """The seconds that each row stands for in a total."""
        halves = np.diff(self.times, prepend=self.times[0], append=self.times[-1]) / 2
        return halves[:-1] + halves[1:]

    @cached_property
    def total(self) -> float:
        return float(self.spans @ self.measured)

    @cached_property
    def total_row(self) -> Values:
        """Times the errors, it is the total's residual."""
        return self.spans * (self.total_weight and self.total_weight / self.total)

    def sensed(self, results: Results, values: Mapping[str, float]) -> Values:
        """What the sensor would have read."""
        signal = np.asarray(results[self.output], float)
        if (lag := resolved(self.lag, values)) > 0 and len(signal) > 1:
            signal = _lagged(signal, float(results.time[1]), lag)
        delay = sum(resolved(each, values) for each in self.delays)
        read = np.interp(self.times - delay, results.time, signal)
        if self.holds_means:
            edges = self.times[0] - delay + np.append(0, self.spans.cumsum())
            sums = np.diff(_integral(edges, results.time, signal))
            np.divide(sums, self.spans, out=read, where=self.spans > 0)
        return np.asarray(read * self.factor + self.offset)

    def residuals(self, sensed: Values) -> Values:
        """The weighted error of each row, and then that of the total."""
        errors = sensed - self.measured
        return np.append(self.weight * errors, self.total_row @ errors)


def _integral(ends: Values, times: Values, signal: Values) -> Values:
    """From the first time to each end. Outside its times a signal holds its nearest value."""
    sums = np.append(0, np.cumsum(np.diff(times) * (signal[1:] + signal[:-1]) / 2))
    beyond = signal[0] * np.minimum(ends - times[0], 0) + signal[-1] * np.maximum(ends - times[-1], 0)
    return np.asarray(np.interp(ends, times, sums) + beyond)


def _lagged(signal: Values, step: float, lag: float) -> Values:
    """A first-order lag that starts settled, exact for a signal that is linear between its rows."""
    from scipy.signal import lfilter

    kept = math.exp(-step / lag)
    newer = 1 + math.expm1(-step / lag) * lag / step
    return np.asarray(lfilter([newer, 1 - kept - newer], [1, -kept], signal - signal[0]) + signal[0])


@dataclass(frozen=True)
class Case:
    name: str
    is_check: bool
    start: float  # s: where in the log the run begins
    model: int  # which FMU
    drive: Drive
    every: float  # s between recorded rows
    settings: Mapping[str, Term]
    traces: Sequence[Trace]

    def run(self, fmu: Instance, values: Mapping[str, float]) -> Results:
        outputs = [trace.output for trace in self.traces]
        return self.drive.run(fmu, self._settings(values), record=outputs, every=self.every)

    def alarms(self, fmu: Instance, values: Mapping[str, float]) -> list[Alarm]:
        """Takes a run of its own, so that the trials pay nothing for them."""
        [results] = self.drive.run_recording(fmu, [recording(fmu, every=_ALARM_PACE)], self._settings(values))
        return alarms(results, fmu)

    def _settings(self, values: Mapping[str, float]) -> dict[str, float]:
        return {name: resolved(term, values) for name, term in self.settings.items()}


@dataclass(frozen=True)
class Outcome:
    """Of one case at one set of values."""

    cost: float
    sensed: Sequence[Values] = ()  # for each trace, if asked for
    failure: str = ""
    misses: int = 0
    seconds: float = 0.0  # of processor time in the run itself


#: The case's index, the values, and whether the traces are wanted back.
Request = tuple[int, Mapping[str, float], bool]


@contextmanager
def loaded(models: Sequence[bytes]) -> Iterator[list[Instance]]:
    with scratch_folder() as folder, ExitStack() as stack:
        fmus = []
        for number, model in enumerate(models):
            (path := folder / f"{number}.fmu").write_bytes(model)
            fmus.append(stack.enter_context(opened(path)))
        yield fmus


@contextmanager
def running(models: Sequence[bytes], cases: Sequence[Case]) -> Iterator[Callable[[Request], Outcome]]:
    """What a worker does. A run that fails is an outcome like any other."""
    with loaded(models) as fmus:

        def outcome(request: Request) -> Outcome:
            index, values, whole = request
            case, started = cases[index], time.thread_time()
            try:
                results = case.run(fmus[case.model], values)
            except HalfshaftError as error:
                return Outcome(math.inf, failure=str(error))
            seconds = time.thread_time() - started
            with np.errstate(all="ignore"):
                sensed = [trace.sensed(results, values) for trace in case.traces]
                cost = sum(
                    float(np.square(t.residuals(s)).sum()) for t, s in zip(case.traces, sensed, strict=True)
                )
            if not math.isfinite(cost):
                return Outcome(math.inf, failure="an output is not a finite number", seconds=seconds)
            return Outcome(cost, sensed if whole else (), "", results.misses, seconds)

        yield outcome

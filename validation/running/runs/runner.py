"""Runs an FMU under a script and played inputs, and records it. The stepping itself is in c/run.h."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from ctypes import addressof, c_void_p

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.limits import MAX_SUBSTEPS_PER_STEP
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.loading import native
from halfshaft.validation.running.runs.channels import Channel, Odometer, Player
from halfshaft.validation.running.runs.recording import Recorder, Recording
from halfshaft.validation.running.runs.results import Results, Swing

#: Sets inputs, then yields how long to hold them, s; 0 means one step. What it sets before its first
#: yield, parameters included, is the initial condition.
Steps = Iterator[float]
Script = Callable[[Instance], Steps]
#: Called now and then with the time reached and the duration, which may be infinite.
Progress = Callable[[float, float], None]

USUAL_STEP = 0.01  # s
MAX_SUBSTEPS_PER_RUN = 1_000_000_000  # 11 days at 1 ms
_UNWATCHED = 120  # substeps between two bursts of looks for chatter


def check_seconds(option: str, seconds: float | None) -> None:
    if seconds is not None and not 1e-9 <= seconds < math.inf:
        raise InputError(Place(key=option), f"is {seconds:g}; it must be a finite time of at least 1e-09 s")


def check_step(fmu: Instance, step: float) -> None:
    if step > MAX_SUBSTEPS_PER_STEP * fmu["MaxSubstep"]:
        cause = f"a step of {step:g} s takes over {MAX_SUBSTEPS_PER_STEP} substeps; shorten the step"
        raise InputError(Place(fmu.name), cause)


def substep_of(fmu: Instance, settings: Mapping[str, float]) -> float:
    """The FMU may still hold another run's."""
    fmu.restart({name: value for name, value in settings.items() if name == "MaxSubstep"})
    return fmu["MaxSubstep"]


def whole_substeps(length: float, substep: float) -> float:
    """The step nearest to `length` that the FMU divides into substeps of just that size."""
    return substep * max(1, round(length / substep))


def steps_in(duration: float, step: float) -> float:
    """How many cover it. A last one that only rounding asks for is left out."""
    return math.ceil(duration / step - 1e-6) if math.isfinite(duration) else math.inf


def run(
    fmu: Instance,
    script: Script | None = None,
    *,
    step: float | None = None,
    duration: float = math.inf,
    parameters: Mapping[str, float] | None = None,
    record: Iterable[str] | None = None,
    inputs: Sequence[Channel] = (),
    every: float | None = None,
    progress: Progress | None = None,
) -> Results:
    """`run_recording` with one recording: the variables `record`, `every` so many seconds."""
    return run_recording(
        fmu,
        [Recording(record, every)],
        script,
        step=step,
        duration=duration,
        parameters=parameters,
        inputs=inputs,
        progress=progress,
    )[0]


def run_recording(
    fmu: Instance,
    recordings: Sequence[Recording],
    script: Script | None = None,
    *,
    step: float | None = None,
    duration: float = math.inf,
    parameters: Mapping[str, float] | None = None,
    inputs: Sequence[Channel] = (),
    odometer: Odometer | None = None,
    progress: Progress | None = None,
) -> list[Results]:
    """Runs from the start until the script ends or `duration` has passed. An instance can be run again.

    `step` is the communication step: by default about 10 ms, or one substep where `inputs` are played.
    What is recorded, and how often, changes nothing in the run.
    """
    fmu.restart(parameters)
    substep = fmu["MaxSubstep"]
    step = step or (substep if inputs else whole_substeps(USUAL_STEP, substep))
    _check_substeps(fmu, step, duration)
    last = steps_in(duration, step)
    loop = _Loop(fmu, step, inputs, [Recorder(fmu, each, step, last) for each in recordings], odometer)
    steps = script(fmu) if script else iter([duration])
    hold = next(steps, None)
    loop.start()
    while hold is not None and loop.taken < last:
        until = min(last, loop.taken + (max(1, round(hold / step)) if hold < math.inf else math.inf))
        if until > loop.room:
            loop.make_room(until)
        while loop.advance(until):
            if progress:
                progress(fmu.time, duration)
        hold = next(steps, None)
    return loop.finish()


def _check_substeps(fmu: Instance, step: float, duration: float) -> None:
    substep = fmu["MaxSubstep"]
    if MAX_SUBSTEPS_PER_RUN * substep < duration < math.inf:
        raise _endless(fmu, duration)
    check_step(fmu, step)
    if MAX_SUBSTEPS_PER_RUN * step < duration < math.inf:
        cause = f"the run takes over {MAX_SUBSTEPS_PER_RUN} steps; shorten it or use a longer step"
        raise InputError(Place(fmu.name), cause)


def _endless(fmu: Instance, seconds: float) -> InputError:
    cause = f"a run of {seconds:g} s takes over {MAX_SUBSTEPS_PER_RUN} substeps"
    return InputError(Place(fmu.name), f"{cause}; shorten it, and check that times are in seconds")


class _Loop:
    """The Python side of one run in c/run.h."""

    def __init__(
        self,
        fmu: Instance,
        step: float,
        inputs: Sequence[Channel],
        recorders: list[Recorder],
        odometer: Odometer | None,
    ) -> None:
        self.taken = self.room = 0
        self._fmu, self._step, self._recorders, self._c = fmu, step, recorders, native.loop()
        self._run = native.Run(fmu.library.for_the_loop, fmu.pointer, step)
        self._address = addressof(self._run)
        self._player, self._odometer = Player(fmu, inputs, self._run, odometer), odometer
        self._pointers = (c_void_p * len(recorders))(*(addressof(each.native) for each in recorders))
        self._run.recorders, self._run.n_recorders = addressof(self._pointers), len(recorders)
        self._substeps = max(1.0, step / fmu["MaxSubstep"])  # in a step
        self._pause = 0  # the step at which the loop next comes back to Python, at the latest
        fmu.check(self._c.play_inputs(self._address))

    def start(self) -> None:
        self._fmu.start()
        self._watch()
        for recorder in self._recorders:
            self._record(recorder)

    def make_room(self, steps: float) -> None:
        """For the rows of so many steps in all. A run that they would make too long is refused now."""
        if steps * self._substeps > 1.01 * MAX_SUBSTEPS_PER_RUN:
            raise _endless(self._fmu, steps * self._step)
        for recorder in self._recorders:
            recorder.make_room(int(steps))
        self.room = min((recorder.room for recorder in self._recorders), default=MAX_SUBSTEPS_PER_RUN)

    def advance(self, until: float) -> bool:
        """Steps towards `until`. True means that it only paused, and is to be called again."""
        if self.taken >= self._pause:
            self._plan_pause(until)
        if self.taken >= until:
            return False
        status = self._c.advance(self._address, int(min(until, self._pause)))
        self.taken = int(self._run.taken)
        self._fmu.time = self.taken * self._step
        if self._odometer:
            self._odometer.delay, self._odometer.waits = (
                self._run.odometer.delay,
                bool(self._run.odometer.waits),
            )
        self._fmu.check(status)
        return self.taken == self._pause

    def finish(self) -> list[Results]:
        for recorder in self._recorders:
            if recorder.last_time < self._fmu.time:
                self._record(recorder)
        first_miss = self._run.first_miss * self._step if self._run.misses else None
        chatter = {name: Swing(w.time, w.low, w.high) for name, w in self._watches.items() if w.time}
        return [recorder.results(self._run.misses, first_miss, chatter) for recorder in self._recorders]

    def _watch(self) -> None:
        """In short bursts, which cost little. A run that has a row for each substep is watched throughout."""
        watchers, run = [each for each in self._recorders if each.watched], self._run
        least = {name: swing for each in watchers for name, swing in each.watched.items()}
        table = (native.Watch * len(least))()
        self._watches = dict(zip(least, table, strict=True))
        for name, watch in self._watches.items():
            variable = self._fmu.variables[name]
            watch.type, watch.reference = native.TYPES.index(variable.type), variable.reference
            watch.least = least[name]
        run.watches, run.n_watches = addressof(table), len(least)
        run.substeps = max(1, int(steps_in(self._step, self._fmu["MaxSubstep"])))
        is_dense = any(each.native.every * run.substeps == 1 for each in watchers)
        run.pause = 0 if is_dense else math.ceil(_UNWATCHED / run.substeps)

    def _plan_pause(self, until: float) -> None:
        self.make_room(min(until, self.taken + 1))
        stretch = math.ceil(native.SUBSTEPS_PER_CALL / self._substeps)
        self._pause = min(self.taken + stretch, self.room)

    def _record(self, recorder: Recorder) -> None:
        self._fmu.check(self._c.record_row(self._address, addressof(recorder.native)))

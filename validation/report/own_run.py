"""The user's own run, which may be too long to hold every substep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from halfshaft.validation.analysis.alarms.alarm import Alarm
from halfshaft.validation.analysis.alarms.alarms import recording
from halfshaft.validation.analysis.observed import Observed, worth_recording
from halfshaft.validation.analysis.observer import Observer
from halfshaft.validation.analysis.tie_ups import Holds
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.playback import Drive
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Column, Results, joined

Span = tuple[float, float]


@dataclass(frozen=True)
class OwnRun:
    fmu: Instance
    drive: Drive
    settings: Mapping[str, float]
    duration: float | None

    def observed(self, holds: Holds, *others: Recording) -> tuple[Observed, list[Alarm], list[Results]]:
        """What is found in all its substeps, and the results of the `others`."""
        observer = Observer(self.fmu, holds)
        own = replace(recording(self.fmu, worth_recording(self.fmu)), reader=observer.take)
        last, *rest = self.drive.run_recording(
            self.fmu, [own, *others], self.settings, duration=self.duration
        )
        return *observer.finish(last), rest

    def in_detail(self, seen: Observed, spans: Sequence[Span]) -> Observed:
        """With every substep in the spans. If rows were left out, the run is repeated as far as the last span."""
        kept, time = seen.results, seen.results.time
        step = float(time[1] - time[0])
        if not spans or len(time) > time[-1] / step + 0.5:
            return seen

        def is_within(times: Column) -> Column:
            within: Column = np.any([(start <= times) & (times < end) for start, end in spans], axis=0)
            return within

        pieces = [kept.rows(~is_within(time))]

        def read(stretch: Results) -> None:
            is_new = is_within(stretch.time) & (stretch.time > (stretch.time[0] or -1))
            pieces.extend([stretch.rows(is_new)] if is_new.any() else [])

        again = replace(recording(self.fmu, worth_recording(self.fmu)), reader=read)
        until = min(float(time[-1]), max(end for _, end in spans))
        self.drive.run_recording(self.fmu, [again], self.settings, duration=until)
        merged = joined(pieces)
        order = np.argsort(merged.time)
        for name in merged:  # one at a time, so that the rows are not held twice
            merged[name] = merged[name][order]
        return replace(seen, results=merged)

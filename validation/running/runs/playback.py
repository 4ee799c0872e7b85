"""A whole drive by played inputs, as a file, a table or a cycle gives it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.channels import Channel as Channel
from halfshaft.validation.running.runs.channels import Odometer
from halfshaft.validation.running.runs.recording import Recording
from halfshaft.validation.running.runs.results import Results
from halfshaft.validation.running.runs.runner import Progress, Script, run_recording


@dataclass(frozen=True)
class Drive:
    name: str  # for titles and files' names
    note: str
    channels: Sequence[Channel] = field(repr=False)
    duration: float  # s
    script: Script | None = None
    #: Start values, such as the first gear. The user's settings win over them.
    parameters: Mapping[str, float] = field(default_factory=dict)
    odometer: Odometer | None = None  # for the channels that go by place

    def first_inputs(self) -> dict[str, float]:
        """Those that would hold the first row's conditions."""
        return {
            each.name: each.values[max(int(each.times.searchsorted(0, "right")) - 1, 0)]
            for each in self.channels
        }

    def run(
        self,
        fmu: Instance,
        settings: Mapping[str, float] | None = None,
        *,
        record: Iterable[str] | None = None,
        every: float | None = None,
        duration: float | None = None,
        step: float | None = None,
    ) -> Results:
        return self.run_recording(fmu, [Recording(record, every)], settings, duration=duration, step=step)[0]

    def run_recording(
        self,
        fmu: Instance,
        recordings: Sequence[Recording],
        settings: Mapping[str, float] | None = None,
        *,
        duration: float | None = None,
        step: float | None = None,
        progress: Progress | None = None,
    ) -> list[Results]:
        """The inputs are set anew in every substep, unless `step` says otherwise."""
        return run_recording(
            fmu,
            recordings,
            self.script,
            step=step,
            duration=duration or self.duration,
            parameters={**self.parameters, **(settings or {})},
            inputs=self.channels,
            odometer=self.odometer,
            progress=progress,
        )

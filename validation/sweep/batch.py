"""Runs variants on one instance of the FMU. This is all that a worker does, and it keeps nothing."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from halfshaft.model.base.errors import HalfshaftError
from halfshaft.validation.analysis import metrics
from halfshaft.validation.analysis.parts import parts_of
from halfshaft.validation.manoeuvres.scenarios import SCENARIOS
from halfshaft.validation.running import runner
from halfshaft.validation.running.instance import Instance, opened
from halfshaft.validation.running.settings import check_left_alone
from halfshaft.validation.sweep.variants import Variant

# FMPy changes the process's folder to load a library, and a Dask worker runs batches in threads.
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Job:
    """What all variants share. It holds the FMU itself, so a worker needs no shared disk."""

    fmu: bytes = field(repr=False)
    scenario: str
    duration: float
    settings: dict[str, float]  # the same in every variant
    targets: dict[str, list[str]]  # by axis, the variables that it sets
    finals: list[str]  # outputs whose last values are wanted

    def settings_for(self, variant: Variant) -> dict[str, float]:
        varied = zip(self.targets.values(), variant, strict=True)
        return self.settings | {name: value for names, value in varied for name in names}


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, float]
    failure: str = ""


def check_free_inputs(job: Job, fmu: Instance, variant: Variant) -> None:
    """Tries one variant, to refuse an input that the scenario drives before all of them are run."""
    settings = job.settings_for(variant)
    if inputs := [name for name in settings if fmu.ports[name].causality == "input"]:
        with suppress(HalfshaftError):  # its row will say so
            runner.run(
                fmu,
                SCENARIOS[job.scenario].script(fmu),
                duration=job.duration,
                parameters=settings,
                record=[],
            )
        for name in inputs:
            option = "--set" if name in job.settings else "--vary"
            check_left_alone([name], fmu, option, f"the scenario {job.scenario}")


def run_batch(job: Job, variants: Sequence[Variant]) -> dict[Variant, Outcome]:
    with running(job) as run:
        return {variant: run(variant) for variant in variants}


@contextmanager
def running(job: Job) -> Iterator[Callable[[Variant], Outcome]]:
    with ExitStack() as cleanup:
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="halfshaft-")), "sweep.fmu")
        path.write_bytes(job.fmu)
        with _LOADING:
            fmu = cleanup.enter_context(opened(path))
        script, couplings = SCENARIOS[job.scenario].script(fmu), parts_of(fmu).couplings
        recorded = [name for name in metrics.needed(couplings) if name in fmu]

        def run(variant: Variant) -> Outcome:
            settings = job.settings_for(variant)
            try:
                results = runner.run(fmu, script, duration=job.duration, parameters=settings, record=recorded)
                figures = metrics.measure(results, couplings) | {name: fmu[name] for name in job.finals}
            except HalfshaftError as error:
                return Outcome({}, str(error).removeprefix(f"{fmu.name} failed ").removeprefix("at 0 s: "))
            if changed := [name for name in settings if name in fmu.scripted]:
                return Outcome({}, f"the scenario {job.scenario} sets {changed[0]} itself")
            return Outcome(figures)

        yield run

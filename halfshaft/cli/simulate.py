import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from halfshaft.cli.options import (
    Cold,
    Columns,
    Configuration,
    Cornering,
    Cycles,
    InputFile,
    Plugins,
    Settings,
    Taps,
    Wheels,
    described,
    parsed_columns,
    parsed_cycles,
    parsed_settings,
)
from halfshaft.model.base.errors import InputError, Place

if TYPE_CHECKING:
    from halfshaft.api.load import Source

_QUIET_CALLS = 5  # each comes after about a tenth of a second


def simulate(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE_OR_FMU", help="Anything that build takes, or a ready .fmu.")
    ],
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of those that presets lists. Default for a car: drive."),
    ] = None,
    inputs: InputFile = None,
    cycles: Cycles = None,
    cold: Cold = False,
    columns: Columns = None,
    steady: Annotated[
        bool, typer.Option("--steady", help="Start settled at InitialSpeed, with the pedal that holds it.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="The folder to write to. Default: NAME-simulation."
        ),
    ] = None,
    duration: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="When to end. Default: when the scenario or file does."),
    ] = None,
    step: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="The time between rows."),
    ] = None,
    record: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Keep only these variables; * matches any text. Repeatable."),
    ] = None,
    plot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Add a variable to the figure; * matches any text. Repeatable."),
    ] = None,
    cornering: Cornering = False,
    wheels: Wheels = "fmu",
    taps: Taps = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Build the FMU, drive it, and write a CSV file and a plot."""
    from halfshaft.api.simulate import simulate as run

    subject, stem = runnable(source, settings, configuration, plugins, bool(cycles))
    names = parsed_cycles(cycles)
    with _shown_progress() as progress:
        simulation = run(
            subject,
            output or Path(f"{stem}-simulation"),
            scenario=scenario,
            input=inputs,
            columns=parsed_columns(columns),
            cycle=names if len(names) > 1 else next(iter(names), None),
            cold=cold,
            steady=steady,
            duration=duration,
            step=step,
            record=record or None,
            plot=plot or (),
            cornering=cornering,
            wheels=wheels,
            taps=taps or (),
            overrides=parsed_settings(settings),
            progress=progress,
        )
    typer.echo(simulation)
    for path in simulation.files:
        typer.echo(f"wrote {path}")


@contextmanager
def _shown_progress() -> Iterator[Callable[[float, float], None]]:
    """On a terminal, a bar appears once a run has lasted a while."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task, calls = bar.add_task("simulating", total=None), itertools.count()

    def show(done: float, total: float) -> None:
        bar.update(task, completed=done, total=total if math.isfinite(total) else None)
        if next(calls) == _QUIET_CALLS:
            bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def runnable(
    source: str,
    settings: list[str] | None,
    configuration: str | None,
    plugins: list[Path] | None,
    adds_driver: bool = False,
) -> "tuple[Source, str]":
    """A ready FMU or a description, and a name for its files. Settings that only an FMU takes are passed over."""
    from halfshaft.api.load import file_stem
    from halfshaft.api.runnable import is_fmu, is_the_drivers
    from halfshaft.validation.running.instances.settings import may_be_described

    if is_fmu(source):
        if configuration or plugins:
            raise InputError(Place(source), "is already built; --config and --plugin apply to a source")
        return source, Path(source).stem
    early = [setting for setting in settings or () if may_be_described(setting.partition("=")[0].strip())]
    early = [setting for setting in early if not (adds_driver and is_the_drivers(setting.strip()))]
    description = described(source, early, configuration, plugins)
    return description, file_stem(description)

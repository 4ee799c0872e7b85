from pathlib import Path
from typing import Annotated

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
    Source,
    Taps,
    Wheels,
    only_cycle,
    pairs,
    parsed_columns,
    parsed_settings,
)
from halfshaft.cli.progress import resumable_progress
from halfshaft.cli.simulate import runnable
from halfshaft.model.base.errors import HalfshaftError


def sweep(
    source: Source,
    vary: Annotated[
        list[str],
        typer.Option(
            "--vary",
            metavar="COMPONENT.PARAMETER=VALUES",
            help="A list 1,2,3, or a range LOW:HIGH or LOW:HIGH:COUNT. * in a name moves several together. "
            "A diffType takes a list of types. Repeatable.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="DIR",
            help="The folder to write to and resume from. Default: NAME-sweep.",
        ),
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option("--samples", metavar="N", help="Draw N variants at random, in place of the grid."),
    ] = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Of the random sample.")] = 0,
    scenario: Annotated[
        str | None,
        typer.Option("--scenario", metavar="NAME", help="How to drive; see `presets`. Default: drive."),
    ] = None,
    inputs: InputFile = None,
    cycles: Cycles = None,
    cold: Cold = False,
    columns: Columns = None,
    duration: Annotated[
        float | None, typer.Option("--duration", metavar="SECONDS", help="End each run at this time.")
    ] = None,
    final: Annotated[
        list[str] | None,
        typer.Option(
            "--final", metavar="OUTPUT", help="Add an output's last value to the table. Repeatable."
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", help="Processes to run in. Default: one for each core."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    cornering: Cornering = False,
    wheels: Wheels = "fmu",
    taps: Taps = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Build once, run many parameter values, and write a table and a plot."""

    from halfshaft.api.sweep import sweep as run

    values = pairs("--vary", vary, "gearbox.finalDrive=3:5:11", twice="put all its values in one list")
    subject, stem = runnable(source, settings, configuration, plugins, bool(cycles))
    folder = output or Path(f"{stem}-sweep")
    with resumable_progress(
        "running", f"the finished rows are in {folder}, and the same command resumes"
    ) as progress:
        result = run(
            subject,
            values,
            folder,
            samples=samples,
            seed=seed,
            scenario=scenario,
            input=inputs,
            columns=parsed_columns(columns),
            cycle=only_cycle(cycles),
            cold=cold,
            duration=duration,
            final=final or (),
            jobs=jobs,
            scheduler=scheduler,
            cornering=cornering,
            wheels=wheels,
            taps=taps or (),
            overrides=parsed_settings(settings),
            progress=progress,
        )
    typer.echo(result)
    typer.echo(f"wrote {', '.join(map(str, result.files))}")
    if len(result.failed) == len(result.rows):
        raise HalfshaftError("every variant failed")

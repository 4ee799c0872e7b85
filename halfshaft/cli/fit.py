from pathlib import Path
from typing import Annotated, Any

import typer

from halfshaft.cli.options import (
    Columns,
    Configuration,
    Cornering,
    Plugins,
    Settings,
    described,
    pairs,
    parsed_columns,
    parsed_settings,
)
from halfshaft.cli.progress import resumable_progress
from halfshaft.model.base.errors import InputError, Place


def _option(name: str, metavar: str, text: str, *short: str) -> Any:
    return typer.Option(name, *short, metavar=metavar, help=text)


def fit(
    source: Annotated[
        str,
        typer.Argument(metavar="SOURCE", help="A job file, or a preset, a description or any other source."),
    ],
    logs: Annotated[
        list[Path] | None, _option("--log", "FILE", "A CSV or MDF log to fit to. Repeatable.")
    ] = None,
    checks: Annotated[
        list[Path] | None, _option("--check", "FILE", "A log that is scored but never fitted. Repeatable.")
    ] = None,
    free: Annotated[
        list[str] | None,
        _option("--free", "NAME=LOW:HIGH", "A parameter to fit, with its bounds. Repeatable."),
    ] = None,
    drive: Annotated[
        list[str] | None,
        _option(
            "--drive", "INPUT=COLUMN", "A column to play; speed=COLUMN has a driver follow it. Repeatable."
        ),
    ] = None,
    compare: Annotated[
        list[str] | None, _option("--compare", "OUTPUT=COLUMN", "A column to compare with. Repeatable.")
    ] = None,
    columns: Columns = None,
    job: Annotated[Path | None, _option("--job", "FILE", "A job file to use with this SOURCE.")] = None,
    log_folder: Annotated[
        Path | None, _option("--logs", "DIR", "Where the job's logs are. Default: beside the job.")
    ] = None,
    output: Annotated[
        Path | None,
        _option("--output", "DIR", "The folder to write to and resume from. Default: NAME-fit.", "-o"),
    ] = None,
    trials: Annotated[int | None, _option("--trials", "N", "About how many sets of values to try.")] = None,
    seed: Annotated[int | None, _option("--seed", "N", "Of the global search. Default: 0.")] = None,
    jobs: Annotated[
        int | None, _option("--jobs", "N", "Processes to run in. Default: one for each core.", "-j")
    ] = None,
    scheduler: Annotated[str | None, _option("--scheduler", "ADDRESS", "Run on this Dask cluster.")] = None,
    cornering: Cornering = False,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Fit parameters to measured logs, and write fitted.toml and a report."""

    from halfshaft.api.fit import fit as run
    from halfshaft.api.load import load_plugin

    for plugin in plugins or ():
        load_plugin(plugin)
    folder = output or Path(f"{Path(source).stem or 'drivetrain'}-fit")
    with resumable_progress("trials", f"the same command resumes from {folder}") as progress:
        result = run(
            described(source, None, configuration, None) if configuration else source,
            logs or (),
            folder,
            free={
                name: _bounds(name, text)
                for name, text in pairs("--free", free, "body.mass=1200:1800").items()
            },
            drive=pairs("--drive", drive, "Throttle=Pedal"),
            compare=pairs("--compare", compare, "EngineRpm=Engine_Speed"),
            columns=parsed_columns(columns),
            checks=checks or (),
            job=job,
            log_folder=log_folder,
            trials=trials,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            overrides=parsed_settings(settings),
            cornering=cornering,
            progress=progress,
        )
    typer.echo(result)
    typer.echo(f"\nwrote {', '.join(map(str, result.files))}")


def _bounds(name: str, text: str) -> list[float]:
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        raise InputError(Place("--free", key=name), f"is {text}; write its bounds as LOW:HIGH") from None
    return [low, high]

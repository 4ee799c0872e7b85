from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from halfshaft.cli.options import Configuration, Plugins, Settings, described, parsed_settings
from halfshaft.model.base.errors import InputError, Place

if TYPE_CHECKING:
    from halfshaft.api.load import Source


def simulate(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE_OR_FMU", help="Anything that build takes, or a ready .fmu.")
    ],
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of those that presets lists. Default for a car: drive."),
    ] = None,
    inputs: Annotated[
        Path | None,
        typer.Option("--input", metavar="X.csv", help="Inputs over time, in place of a scenario."),
    ] = None,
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
        typer.Option(metavar="SECONDS", help="The communication step, and the time between rows."),
    ] = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Build the FMU, drive it, and write a CSV file and a plot."""
    from halfshaft.api.simulate import simulate as run

    subject, stem = runnable(source, settings, configuration, plugins)
    overrides = parsed_settings(settings)
    folder = output or Path(f"{stem}-simulation")
    simulation = run(
        subject, folder, scenario=scenario, input=inputs, duration=duration, step=step, overrides=overrides
    )
    typer.echo(simulation)
    for path in simulation.files:
        typer.echo(f"wrote {path}")


def runnable(
    source: str, settings: list[str] | None, configuration: str | None, plugins: list[Path] | None
) -> "tuple[Source, str]":
    """A ready FMU or a description, and a name for its files. Settings that only an FMU takes are passed over."""
    from halfshaft.api.load import file_stem
    from halfshaft.api.simulate import is_fmu
    from halfshaft.validation.running.settings import may_be_described

    if is_fmu(source):
        if configuration or plugins:
            raise InputError(Place(source), "is already built; --config and --plugin apply to a source")
        return source, Path(source).stem
    early = [setting for setting in settings or () if may_be_described(setting.partition("=")[0].strip())]
    description = described(source, early, configuration, plugins)
    return description, file_stem(description)

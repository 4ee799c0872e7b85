from pathlib import Path
from typing import Annotated

import typer

from halfshaft.cli.options import Configuration, Plugins, Settings, Source, described


def build(
    source: Source,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="X.fmu", help="The file to write.")
    ] = None,
    vehicle: Annotated[
        bool, typer.Option("--vehicle", help="Include the straight-line body and tires.")
    ] = False,
    platform: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="linux64, win64, darwin64 or all. Repeatable. Default: this one."),
    ] = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Build the FMU."""
    from halfshaft.api.build import build as build_fmu

    description = described(source, settings, configuration, plugins)
    typer.echo(f"wrote {build_fmu(description, output, vehicle=vehicle, platform=platform)}")

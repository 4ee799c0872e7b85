from pathlib import Path
from typing import Annotated

import typer

from halfshaft.cli.options import Configuration, Cornering, Plugins, Settings, Source, Taps, Wheels, described
from halfshaft.model.base.building import building


@building()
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
        typer.Option(
            metavar="NAME",
            help="linux64, aarch64-linux, win64, darwin64, all of those, wasm32, or native for this very processor. "
            "Repeatable. Default: this one.",
        ),
    ] = None,
    fmi: Annotated[str, typer.Option(metavar="2|3", help="The version of FMI.")] = "2",
    interface: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="co-simulation, model-exchange or both. Default: co-simulation."),
    ] = None,
    modelica: Annotated[
        bool,
        typer.Option(
            "--modelica", help="Offer Model Exchange too, and write X.mo with a flange for each wheel."
        ),
    ] = False,
    cornering: Cornering = False,
    wheels: Wheels = "fmu",
    taps: Taps = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Build the FMU."""
    from halfshaft.api.build import build as build_fmu

    description = described(source, settings, configuration, plugins)
    path = build_fmu(
        description,
        output,
        vehicle=vehicle,
        cornering=cornering,
        wheels=wheels,
        taps=taps or (),
        platform=platform,
        fmi=fmi,
        interface=interface,
        modelica=modelica,
    )
    typer.echo(f"wrote {path}" + f" and {path.with_suffix('.mo')}" * modelica)

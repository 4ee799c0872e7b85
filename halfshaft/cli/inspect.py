from enum import StrEnum
from typing import Annotated

import typer

from halfshaft.cli.options import Configuration, Cornering, Plugins, Settings, Source, described, pairs, typed
from halfshaft.model.base.errors import HalfshaftError, InputError, Place


class Format(StrEnum):
    text = "text"
    latex = "latex"
    json = "json"
    html = "html"
    svg = "svg"


def inspect(
    source: Source,
    gear: Annotated[
        int | None,
        typer.Option(
            "--gear", metavar="N", help="Numbers for this gear: -1 reverse, 0 neutral. Default: symbols."
        ),
    ] = None,
    format: Annotated[
        Format, typer.Option("--format", help="svg is the layout alone, or with --speed the Bode plot.")
    ] = Format.text,
    vehicle: Annotated[bool, typer.Option("--vehicle", help="Include the body and tires.")] = False,
    cornering: Cornering = False,
    speed: Annotated[
        float | None,
        typer.Option(
            "--speed", metavar="M/S", help="Add the damped modes and the Bode plot of the car at this speed."
        ),
    ] = None,
    pedal: Annotated[
        float | None,
        typer.Option("--pedal", metavar="0..1", help="The throttle at that speed. Default: 0.3."),
    ] = None,
    flange: Annotated[
        str | None,
        typer.Option("--inertia", metavar="FLANGE", help="Show only the inertia seen at this flange."),
    ] = None,
    locked: Annotated[
        list[str] | None,
        typer.Option(
            "--lock",
            metavar="NAME",
            help="Lock just these for that inertia: constraints, components, 'wheels' or 'none'. Repeatable.",
        ),
    ] = None,
    expected: Annotated[
        str | None,
        typer.Option(
            "--expect", metavar="FORMULA", help="Compare that inertia with a formula; exit 1 if it differs."
        ),
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input", metavar="NAME=VALUE", help="Hold an FMU input, such as range.mode=1. Repeatable."
        ),
    ] = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Show the derived equations and reflected inertias, and prove them."""
    from halfshaft.api.inspect import inspect as run

    asks_inertia = flange is not None or locked is not None or expected is not None
    if asks_inertia and format is Format.svg:
        raise InputError(
            Place("--format"), "svg is the layout alone; for an inertia choose text, latex, json or html"
        )
    if asks_inertia and speed is not None:
        raise InputError(Place(key="--speed"), "has no bearing on an inertia; leave it out")
    description = described(source, settings, configuration, plugins)
    inspection = run(
        description,
        gear,
        vehicle=vehicle,
        inputs=held_inputs(inputs or []),
        cornering=cornering,
        speed=speed,
        pedal=pedal,
    )
    names = [] if locked == ["none"] else locked
    seen = inspection.inertia(flange, names, expected=expected) if asks_inertia else None
    shown = inspection if seen is None else seen
    writer = "bode" if format is Format.svg and speed is not None else format
    typer.echo(shown if format is Format.text else getattr(shown, writer)())
    if failed := next((check for check in inspection.checks if not check.passed), None):
        raise HalfshaftError(f"a check failed: {failed.claim}: {failed.detail}")
    if seen is not None and expected is not None and not seen.comparison:
        raise typer.Exit(1)


def held_inputs(inputs: list[str]) -> dict[str, float]:
    values = typed(pairs("--input", inputs, "name=value"))
    return {name: int(value) if isinstance(value, bool) else value for name, value in values.items()}

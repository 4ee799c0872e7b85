import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from halfshaft.model.base.errors import InputError


def _option(metavar: str, words: str) -> Any:
    return typer.Option(metavar=metavar, help=words)


def new(
    power: Annotated[str | None, _option("POWER", 'The peak, such as "203 hp" or "150 kW". It must be given.')] = None,
    mass: Annotated[str | None, _option("MASS", 'With the driver and the load, such as "1500 kg".')] = None,
    torque: Annotated[str | None, _option("TORQUE", 'The peak, such as "250 Nm" or "184 lb-ft".')] = None,
    displacement: Annotated[str | None, _option("VOLUME", 'Such as "2.5 L" or "1998 cc".')] = None,
    cylinders: Annotated[int | None, _option("N", "How many.")] = None,
    fuel: Annotated[str | None, _option("petrol|diesel", "What the engine burns.")] = None,
    turbo: Annotated[bool | None, typer.Option(help="Whether the engine is boosted.")] = None,
    stop_start: Annotated[bool | None, typer.Option(help="Whether the engine stops while the car stands.")] = None,
    battery: Annotated[str | None, _option("ENERGY", 'The usable energy, such as "60 kWh". It makes the car electric.')] = None,
    transmission: Annotated[str | None, _option("KIND", "automatic, dual-clutch, manual, cvt or single.")] = None,
    gears: Annotated[str | None, _option("N_OR_RATIOS", "A count, or the ratios, such as 3.6,2.1,1.4,1.0,0.8.")] = None,
    final_drive: Annotated[str | None, _option("RATIO", "The axle's ratio.")] = None,
    rpm_per_mph: Annotated[str | None, _option("N/V", "In top gear, as EPA lists it.")] = None,
    top_speed: Annotated[str | None, _option("SPEED", 'It sets a single ratio, such as "160 km/h".')] = None,
    drive: Annotated[str | None, _option("front|rear|all", "The driven wheels.")] = None,
    tire: Annotated[str | None, _option("SIZE", "Such as 225/45R17, or the rolling radius.")] = None,
    drag_coefficient: Annotated[str | None, _option("CD", "On the frontal area.")] = None,
    frontal_area: Annotated[str | None, _option("AREA", 'Such as "2.2 m2".')] = None,
    epa_test_weight: Annotated[str | None, _option("LB", "In place of --mass.")] = None,
    epa_road_load: Annotated[str | None, _option("A,B,C", "In lbf and mph, in place of the drag.")] = None,
    wltp_road_load: Annotated[str | None, _option("F0,F1,F2", "Or in N and km/h.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="X.toml", help="The file to write; car.toml by default.")] = None,
) -> None:  # fmt: skip
    """Write a description of a car from its spec sheet, with estimates for the rest."""
    sheet = {key: value for key, value in locals().items() if key != "output"}
    from halfshaft.api.convert import convert
    from halfshaft.api.new import new as describe

    try:
        car = describe(**sheet, name=output.stem if output else "car")
    except InputError as error:
        cause = re.sub(r"\b(?:epa|wltp)_\w+", lambda key: _flag(key[0]), error.cause)
        raise InputError(replace(error.place, key=_flag(error.place.key)), cause) from None
    typer.echo("\n".join([f"wrote {convert(car, output)}", *car.notes]))


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"

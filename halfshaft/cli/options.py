"""The arguments that several commands share."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from halfshaft.model.base.errors import InputError, Place

if TYPE_CHECKING:
    from halfshaft.model.description.description import Description

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A preset's name, a .toml description, a Skidpad .json, or a BeamNG .pc, .jbeam, folder or .zip.",
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="COMPONENT.PARAMETER=VALUE", help="Change one value. Repeatable."),
]
Configuration = Annotated[
    str | None, typer.Option("--config", metavar="NAME", help="Which .pc of a BeamNG folder or .zip to read.")
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option(
        "--plugin", metavar="FILE.py", help="Run a Python file that defines components. Repeatable."
    ),
]
Cornering = Annotated[
    bool,
    typer.Option(
        "--cornering", help="Include a body that also moves sideways and yaws, and the input Steer."
    ),
]
Wheels = Annotated[
    str,
    typer.Option(
        "--wheels",
        metavar="fmu|host",
        help="With host, each wheel's speed is an input, and its torque an output.",
    ),
]
Taps = Annotated[
    list[str] | None,
    typer.Option(
        "--tap",
        metavar="COMPONENT.SIGNAL",
        help="Let a signal be read, forced or offset; * matches any text. Repeatable.",
    ),
]
InputFile = Annotated[
    Path | None, typer.Option("--input", metavar="X.csv", help="Inputs over time, in place of a scenario.")
]
Cold = Annotated[bool, typer.Option("--cold", help="Start with the engine at AmbientTemperature.")]
Cycles = Annotated[
    list[str] | None,
    typer.Option(
        "--cycle",
        metavar="NAME_OR_CSV",
        help="A speed for a driver to follow: wltc, udds, ftp75, hwfet, us06, nedc, or a file. simulate takes several.",
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=COLUMN",
        help='Which column of the file is the time, the speed or an input, as in "speed=v (km/h)". Repeatable.',
    ),
]


def described(
    source: str, settings: list[str] | None, configuration: str | None, plugins: list[Path] | None
) -> "Description":
    """The description that the shared arguments name."""
    from halfshaft.api.load import load, load_plugin

    for plugin in plugins or ():
        load_plugin(plugin)
    return load(source, overrides=parsed_settings(settings), configuration=configuration)


def parsed_settings(settings: list[str] | None) -> dict[str, Any]:
    return typed(pairs("--set", settings, "component.parameter=value"))


def typed(texts: dict[str, str]) -> dict[str, Any]:
    """Values are written as in TOML; a bare word is text."""
    return {name: _value(text) for name, text in texts.items()}


def parsed_cycles(cycles: list[str] | None) -> list[str]:
    """Commas part several, unless a file has that name."""
    parted = ([each] if Path(each).exists() else each.split(",") for each in cycles or ())
    return [name.strip() for names in parted for name in names]


def only_cycle(cycles: list[str] | None) -> str | None:
    if len(names := parsed_cycles(cycles)) > 1:
        raise InputError(
            Place(key="--cycle"), f"names {len(names)} cycles; give one, as only simulate takes several"
        )
    return next(iter(names), None)


def parsed_columns(columns: list[str] | None) -> dict[str, str | None]:
    """Nothing after the = leaves a column out."""
    named = pairs("--column", columns, '"speed=Speed (OBD)"', may_be_empty=True)
    return {name: text or None for name, text in named.items()}


def pairs(
    option: str, given: list[str] | None, example: str, *, twice: str = "keep one", may_be_empty: bool = False
) -> dict[str, str]:
    """The values of an option that is written NAME=TEXT, by name."""
    found: dict[str, str] = {}
    for each in given or ():
        name, equals, text = (part.strip() for part in each.partition("="))
        if not (name and equals and (text or may_be_empty)):
            raise InputError(Place(option, key=each), f"is incomplete; write it as {example}")
        if found.setdefault(name, text) != text:
            raise InputError(Place(option, key=name), f"is given twice; {twice}")
    return found


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        try:
            return float(text)  # TOML refuses ".5" and "5."
        except ValueError:
            return text

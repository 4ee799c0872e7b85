import math
from pathlib import Path
from typing import Annotated

import typer

from halfshaft.cli.inspect import held_inputs
from halfshaft.cli.options import Configuration, Plugins, Settings, Source, described
from halfshaft.model.base.errors import InputError, Place


def orders(
    source: Source,
    rpm: Annotated[
        str | None,
        typer.Option(
            "--rpm", metavar="LOW:HIGH[:STEP]", help="The speeds. Default: from idle to the redline."
        ),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "--outputs",
            metavar="NAME,...",
            help="FMU outputs; * matches any text. Default: the springs' torques and the main speeds.",
        ),
    ] = None,
    gear: Annotated[
        int | None, typer.Option("--gear", metavar="N", help="-1 reverse, 0 neutral. Default: the highest.")
    ] = None,
    throttle: Annotated[float, typer.Option("--throttle", metavar="0..1", help="The engine's load.")] = 1.0,
    run_up: Annotated[
        bool, typer.Option("--run-up", help="Also sweep the speeds in the FMU, and draw its waterfall.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="The folder to write to. Default: NAME-orders."),
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input", metavar="NAME=VALUE", help="Hold an FMU input, such as engine.misfire=3. Repeatable."
        ),
    ] = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Find the critical speeds and the amplitude of each order, and write an HTML report."""
    from rich.console import Console
    from rich.progress import Progress

    from halfshaft.api.load import file_stem
    from halfshaft.api.orders import orders as run

    speeds = None if rpm is None else _speeds(rpm)
    description = described(source, settings, configuration, plugins)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("reading", total=1)
        found = run(
            description,
            speeds,
            [name.strip() for each in outputs for name in each.split(",")] if outputs else None,
            gear=gear,
            throttle=throttle,
            inputs=held_inputs(inputs or []),
            run_up=run_up,
            output=output or f"{file_stem(description)}-orders",
            progress=lambda name, share: bar.update(task, description=f"{name:<12}", completed=share),
        )
    typer.echo(found)
    typer.echo(f"wrote {found.report}")


def _speeds(text: str) -> list[float]:
    from halfshaft.api.orders import MAX_SPEEDS, USUAL_SPEEDS

    def refused(cause: str) -> InputError:
        return InputError(Place(key="--rpm"), f"is {text!r}; {cause}, as in 800:6000 or 800:6000:25")

    try:
        numbers = [float(each) for each in text.split(":")]
    except ValueError:
        numbers = []
    if not 0 < len(numbers) <= 3 or not all(map(math.isfinite, numbers)):
        raise refused("write the lowest speed, the highest, and a step if you like")
    if len(numbers) == 1:
        return numbers
    low, high = numbers[:2]
    step = numbers[2] if numbers[2:] else (high - low) / (USUAL_SPEEDS - 1)
    if not 0 < low < high or step <= 0:
        raise refused("the speeds must be above 0, and rise")
    if (high - low) / step >= MAX_SPEEDS:
        raise refused(f"that is over {MAX_SPEEDS} speeds; take a longer step")
    return [low + index * step for index in range(math.floor((high - low) / step + 1e-9) + 1)]

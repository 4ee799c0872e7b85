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
    only_cycle,
    parsed_columns,
    parsed_settings,
)
from halfshaft.cli.simulate import runnable


def validate(
    source: Source,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="The folder to write to. Default: NAME-validation."
        ),
    ] = None,
    inputs: InputFile = None,
    cycles: Cycles = None,
    cold: Cold = False,
    columns: Columns = None,
    duration: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="When to end --input, --cycle, or a model with no driver (default: 10)."
        ),
    ] = None,
    cornering: Cornering = False,
    taps: Taps = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Run every scenario that applies, or your own run, check the results, and write an HTML report."""
    from rich.console import Console
    from rich.progress import Progress

    from halfshaft.api.validate import validate as run

    description, _ = runnable(source, settings, configuration, plugins, bool(cycles))
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("building", total=None)

        def advance(name: str, done: int, total: int) -> None:
            bar.update(task, description=f"{name:<20}", completed=done, total=total)

        validation = run(
            description,
            output,
            input=inputs,
            columns=parsed_columns(columns),
            cycle=only_cycle(cycles),
            cold=cold,
            duration=duration,
            cornering=cornering,
            taps=taps or (),
            overrides=parsed_settings(settings),
            progress=advance,
        )
    typer.echo(validation)
    typer.echo(f"wrote {validation.report}")
    if not validation.passed:
        raise typer.Exit(1)

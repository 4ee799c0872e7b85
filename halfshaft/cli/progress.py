"""The progress bar of a command that can be interrupted and resumed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

_INTERRUPTED = 130  # as a shell reports Ctrl-C


@contextmanager
def resumable_progress(counted: str, on_interrupt: str) -> Iterator[Callable[[int, int], None]]:
    """Gives the function that takes how many are done, and how many there are."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("building", total=None)
            yield lambda done, total: bar.update(task, description=counted, completed=done, total=total)
    except KeyboardInterrupt:
        typer.echo(f"interrupted; {on_interrupt}", err=True)
        raise typer.Exit(_INTERRUPTED) from None

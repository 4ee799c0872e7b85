"""The command line. Each command is a thin call of a public function, and imports it only when run."""

import atexit
import gc
import importlib
import logging
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from halfshaft.model.base.errors import HalfshaftError, InputError, Place, notices
from halfshaft.model.base.files import sparing_inputs
from halfshaft.validation.running.files.scratch import is_out_of_room, tidy_on_termination

#: Each is a module of this package with a function of the same name.
COMMANDS = ("new", "build", "simulate", "inspect", "orders", "validate", "sweep", "fit", "convert", "presets")


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of an option that is given twice, Typer would drop the first value."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if (
                isinstance(option, TyperOption)
                and not (option.multiple or option.is_flag)
                and given.count(option) > 1
            ):
                cause = "is given more than once, and takes one value; run the command once for each"
                raise InputError(Place(key=option.opts[0]), cause)
        return super().parse_args(ctx, args)


def application() -> typer.Typer:
    app = typer.Typer(
        help="Turn a description of a drivetrain into a fast, exact FMU.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_general_options)
    for name in COMMANDS:
        app.command(cls=_Command)(getattr(importlib.import_module(f"{__name__}.{name}"), name))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib import metadata  # slow to import

        typer.echo(f"halfshaft {metadata.version('halfshaft')}")
        raise typer.Exit


def _general_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Only declares them: each acts through its callback."""


def main(arguments: list[str] | None = None) -> None:
    """Runs one command and exits: 0 done, 1 a check or run failed, 2 bad input."""
    if arguments is None:  # the process is ours
        # Imports and equations make many objects that last, and searching those for garbage takes a third of a build.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        if sys.argv[1:2] == ["build"]:  # it ends before any garbage matters
            gc.disable()
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe cannot hold every character of a unit or a name.
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("notice: %(message)s"))
    notices.addHandler(handler)
    try:
        with tidy_on_termination(), sparing_inputs():
            application()(arguments, prog_name="halfshaft")
    except HalfshaftError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if not is_out_of_room(error):
            raise
        file = error.filename or "a file"
        print(f"error: {file} cannot be written: {error.strerror}; make room on its disk", file=sys.stderr)
        sys.exit(1)
    finally:
        notices.removeHandler(handler)

from pathlib import Path
from typing import Annotated

import typer

from halfshaft.cli.options import Configuration, Plugins, Settings, Source, described


def convert(
    source: Source,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="X.toml", help="The file to write.")
    ] = None,
    settings: Settings = None,
    configuration: Configuration = None,
    plugins: Plugins = None,
) -> None:
    """Write the same drivetrain as an editable description."""
    from halfshaft.api.convert import convert as convert_source

    typer.echo(f"wrote {convert_source(described(source, settings, configuration, plugins), output)}")

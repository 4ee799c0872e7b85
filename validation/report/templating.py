"""Fills the templates of a validation's page and a fit's, which share their look."""

from importlib import metadata
from pathlib import Path

import jinja2


def write_page(path: Path, template: str, **values: object) -> None:
    """`template` is a path within this layer. Values are escaped."""
    loader = jinja2.PackageLoader("halfshaft.validation", "")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.get_template(template).render(values, version=metadata.version("halfshaft"))
    path.write_text(page, encoding="utf-8", errors="replace")

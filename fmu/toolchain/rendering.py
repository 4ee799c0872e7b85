"""Filling the templates. Jinja takes longer to compile one than to fill it, so that is cached."""

import marshal
import sys
from collections.abc import Callable, Mapping
from importlib import resources
from typing import Any

import jinja2

from halfshaft.fmu.toolchain.cache import cached, digest


def render(name: str, filters: Mapping[str, Callable[..., str]], /, **values: Any) -> str:
    """In an HTML template, values are escaped."""
    is_html = name.endswith(".html.j2")
    options: dict[str, Any] = {"trim_blocks": True, "keep_trailing_newline": not is_html}
    options |= {"autoescape": is_html, "lstrip_blocks": is_html}
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, optimized=False, **options)
    environment.filters.update(filters)
    text = resources.files("halfshaft.fmu").joinpath("templates", name).read_text("utf-8")
    key = digest("template", text, sorted(options.items()), jinja2.__version__, sys.version)
    code = marshal.loads(cached(key, lambda: marshal.dumps(environment.compile(text, name))))
    return jinja2.Template.from_code(environment, code, environment.globals).render(values)

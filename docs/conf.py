"""Sphinx's settings. docs/development.md says how to build the site."""

import sys
import tomllib
from pathlib import Path

from pygments.lexers import TextLexer
from sphinx.highlighting import lexers

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE / "_extensions"))

project = "Halfshaft"
release = tomllib.loads((HERE.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "command_line", "python_api"]

myst_heading_anchors = 4  # the anchors that GitHub gives, so that a link works in both
default_role = "literal"  # docstrings put names between single backticks
smartquotes = False  # it would make a dash of the -- in a flag
highlight_language = "text"
lexers["csv"] = TextLexer()
suppress_warnings = ["ref.python"]  # it cannot tell the built-in `type` from the attributes of that name

add_module_names = False  # the paths of inner modules are no part of the API
autodoc_default_options = {"members": True, "undoc-members": True, "exclude-members": "finish, registry"}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
maximum_signature_line_length = 90
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_copy_source = False
html_static_path = ["_static"]
html_css_files = ["tables.css"]

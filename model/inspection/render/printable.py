"""What every result of `inspect` can be written as."""

import json
from abc import ABC, abstractmethod
from html import escape
from typing import Any

from halfshaft.model.inspection.render.document import Block, Heading, as_html, as_latex, as_text

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
</head>
<body style="font:15px/1.5 system-ui,sans-serif;color:#222;max-width:70em;margin:2em auto;padding:0 1em">
{body}
</body>
</html>"""


class Printable(ABC):
    """Prints as text, and renders in a notebook."""

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def latex(self) -> str:
        """A whole document."""
        return as_latex(self._blocks())

    def html(self) -> str:
        """A whole page, which needs no network. It is ASCII, so it survives any pipe."""
        blocks = self._blocks()
        title = next(block.text for block in blocks if isinstance(block, Heading))
        page = _PAGE.format(title=escape(title), body=as_html(blocks, level=2))
        return page.encode("ascii", "xmlcharrefreplace").decode()

    def json(self) -> str:
        """A formula is a string that `sympy.sympify` reads."""
        return json.dumps(self._data(), indent=1)

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    @abstractmethod
    def _blocks(self) -> list[Block]: ...

    @abstractmethod
    def _data(self) -> dict[str, Any]: ...

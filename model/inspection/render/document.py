"""A few kinds of block, and how each is set in text, HTML and LaTeX."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import zip_longest
from typing import TypeAlias

from sympy import Expr

from halfshaft.model.base.errors import notices
from halfshaft.model.inspection.analysis.formulas import HTML, LATEX, TEXT, Style, number_text, written

WIDTH = 110  # letters in a line of text
_ROWS_ON_A_PAGE = 20
_LEAST_ROOM = 40  # for a table's last column
_LATEX_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$"},
    **{"·": r"$\cdot$", "²": "$^2$", "±": r"$\pm$", "ω": r"$\omega$", "ᵀ": "$^T$"},
}
_LATEX_HEAD = r"""\documentclass[10pt]{article}
\usepackage[a4paper,landscape,margin=18mm]{geometry}
\usepackage{amsmath,longtable}
\setlength{\parindent}{0pt}
\setlength{\LTleft}{0pt}
\renewcommand{\arraystretch}{1.4}"""
_LAST_LATIN = "ž"
_OTHER_SCRIPTS = r"""
% Some names are not in Latin letters. Run lualatex or xelatex, not pdflatex, and name a font that has them.
\usepackage{fontspec}
\setmainfont{DejaVu Sans}
\setmonofont{DejaVu Sans Mono}"""
# Text is ASCII, so that it survives any terminal and pipe.
_SIGNS = {
    "m/s2": "m/s²",
    "kg.m2": "kg·m²",
    "N.m": "N·m",
    "+-": "±",
    "dw/dt": "dω/dt",
    "J^T": "Jᵀ",
    "J w": "J ω",
}
_CELL_STYLE = "padding:2px 18px 2px 0;border-bottom:1px solid #8884;vertical-align:top;text-align:"

#: Text, a number, a formula, or the terms of a sum in the order in which to show them.
Cell: TypeAlias = str | float | Expr | tuple[Expr, ...]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Picture:
    text: str
    draw: Callable[[], str]  # gives the SVG, which only a page needs


@dataclass(frozen=True)
class Table:
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]

    def is_numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.rows if row[column] != ""]
        return any(map(_is_number, cells)) and all(_is_number(c) or c in ("R", "N") for c in cells)


def _is_number(cell: Cell) -> bool:
    if isinstance(cell, str):
        return re.fullmatch(r"[\d.]+%", cell) is not None
    return isinstance(cell, float | int)


#: A string is a paragraph.
Block: TypeAlias = str | Heading | Picture | Table


@lru_cache(maxsize=4096, typed=True)
def cell_text(cell: Cell, style: Style = TEXT) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | int):
        return style.number(number_text(cell))
    return written(cell if isinstance(cell, tuple) else [cell], style)


def as_text(blocks: Sequence[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"\n{block.text}\n{'-' * len(block.text)}")
        elif isinstance(block, Picture):
            parts.append(textwrap.indent(block.text, "  ") + "\n")
        elif isinstance(block, Table):
            parts.append("\n".join(_table_lines(block)) + "\n")
        else:
            parts.append(textwrap.fill(block, WIDTH, break_on_hyphens=False) + "\n")
    return "\n".join(parts).strip("\n")


def text_width(table: Table) -> int:
    return sum(2 + width for width in _widths(table))


def _widths(table: Table) -> list[int]:
    columns = zip(table.header, *table.rows, strict=True)
    return [max(len(line) for cell in column for line in cell_text(cell).split("\n")) for column in columns]


def _table_lines(table: Table) -> list[str]:
    """The last column wraps; the others are as wide as they need."""
    widths = _widths(table)
    numeric = [table.is_numeric(column) for column in range(len(widths))]
    room = max(WIDTH - sum(widths[:-1]) - 2 * len(widths), _LEAST_ROOM)
    lines = []
    for row in (table.header, *table.rows):
        cells = [cell_text(cell).split("\n") for cell in row]
        cells[-1] = [line for text in cells[-1] for line in _wrapped(text, room)]
        for texts in zip_longest(*cells, fillvalue=""):
            padded = (
                t.rjust(w) if right else t.ljust(w)
                for t, w, right in zip(texts, widths, numeric, strict=True)
            )
            lines.append("  ".join(["", *padded]).rstrip())
    return lines


def _wrapped(text: str, room: int) -> list[str]:
    """Breaks outside brackets where it can, and before a sign, never after it."""
    lines = []
    while len(text) > room:
        spaces = [
            space.start() for space in re.finditer(r"(?<![-+ ]) (?=\S)", text) if space.start() > room // 3
        ]
        if not spaces:
            break
        fitting = [at for at in spaces if at <= room] or spaces[:1]
        at = min(fitting, key=lambda at: (text.count("(", 0, at) - text.count(")", 0, at), -at))
        lines.append(text[:at])
        text = f" {text[at:]}"
    return [*lines, text]


def as_html(blocks: Sequence[Block], level: int = 3) -> str:
    """A fragment that needs no script or style sheet. Its headings are of the given level."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"<h{level}>{escape(block.text)}</h{level}>")
        elif isinstance(block, Picture):
            parts.append(block.draw())
        elif isinstance(block, Table):
            sides = ["right" if block.is_numeric(i) else "left" for i in range(len(block.header))]
            parts.append(
                '<div style="overflow-x:auto;margin:1em 0"><table style="border-collapse:collapse;width:auto">'
            )
            for tag, row in [("th", block.header), *(("td", row) for row in block.rows)]:
                cells = zip(sides, map(_cell_html, row), strict=True)
                line = "".join(f'<{tag} style="{_CELL_STYLE}{side}">{cell}</{tag}>' for side, cell in cells)
                parts.append(f"<tr>{line}</tr>")
            parts.append("</table></div>")
        else:
            parts.append(f"<p>{_cell_html(block)}</p>")
    return "\n".join(parts)


def _cell_html(cell: Cell) -> str:
    return escape(_typeset(cell)).replace("\n", "<br>") if isinstance(cell, str) else cell_text(cell, HTML)


def _typeset(text: str) -> str:
    for plain, sign in _SIGNS.items():
        text = text.replace(plain, sign)
    return text


def as_latex(blocks: Sequence[Block]) -> str:
    """A whole document."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"\\section*{{{_cell_latex(block.text)}}}")
        elif isinstance(block, Picture):
            lines = (_typewritten(line) for line in block.text.splitlines())
            parts.append("{\\ttfamily\n" + "\\\\\n".join(f"\\mbox{{{line}}}" for line in lines) + "\\par}")
        elif isinstance(block, Table):
            parts.append(_table_latex(block))
        else:
            parts.append(_cell_latex(block))
    body = "\n\n".join(parts)
    is_latin = max(body, default="") <= _LAST_LATIN
    if not is_latin:
        notices.warning("pdflatex cannot set some of these names; see the top of the document")
    head = _LATEX_HEAD + _OTHER_SCRIPTS * (not is_latin)
    return "\n\n".join([head, r"\begin{document}", body, r"\end{document}"])


def _typewritten(line: str) -> str:
    return "".join(
        f"{{\\char{ord(c)}}}" if c.isascii() and c in _LATEX_ESCAPES else "~" if c == " " else c for c in line
    )


def _table_latex(table: Table) -> str:
    sides = ["r" if table.is_numeric(column) else "l" for column in range(len(table.header))]
    if sides[-1] == "l" and text_width(table) > WIDTH:
        before = text_width(Table(table.header[:-1], [row[:-1] for row in table.rows]))
        sides[-1] = f"p{{{max(0.9 - before / 150, 0.25):.2f}\\linewidth}}"
    header, *rows = (" & ".join(map(_cell_latex, row)) + r" \\" for row in (table.header, *table.rows))
    columns = f"{{@{{}}{''.join(sides)}}}"
    if len(rows) <= _ROWS_ON_A_PAGE:  # a longtable's columns line up only after a second run of LaTeX
        return "\n".join(
            [r"\medskip\begin{tabular}" + columns, header + r" \hline", *rows, r"\end{tabular}\medskip"]
        )
    start = r"\begin{longtable}" + columns
    return "\n".join([start, header + r" \hline\endhead", *rows, r"\end{longtable}"])


def _cell_latex(cell: Cell) -> str:
    if isinstance(cell, str) and "\n" in cell:
        lines = r" \\ ".join(map(_cell_latex, cell.split("\n")))
        return f"\\begin{{tabular}}[t]{{@{{}}l@{{}}}}{lines}\\end{{tabular}}"
    if isinstance(cell, str):
        return "".join(_LATEX_ESCAPES.get(letter, letter) for letter in _typeset(cell))
    return f"${cell_text(cell, LATEX)}$"

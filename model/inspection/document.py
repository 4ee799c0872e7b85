"""A few kinds of block, and how each is set in text, HTML and LaTeX."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import TypeAlias

from sympy import Expr, Symbol, latex, sstr

WIDTH = 110  # letters in a line of text
_LATEX_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$"},
}
_LATEX_HEAD = r"""\documentclass[10pt]{article}
\usepackage[a4paper,landscape,margin=18mm]{geometry}
\usepackage{amsmath,longtable}
\setlength{\parindent}{0pt}
\setlength{\LTleft}{0pt}
\renewcommand{\arraystretch}{1.4}
\begin{document}"""
_CELL_STYLE = "padding:2px 18px 2px 0;border-bottom:1px solid #8884;vertical-align:top;text-align:"

#: Text, a number, a formula, or the terms of a sum in the order in which to show them.
Cell: TypeAlias = str | float | Expr | tuple[Expr, ...]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Picture:
    text: str
    svg: str


@dataclass(frozen=True)
class Table:
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]

    def is_numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.rows if row[column] != ""]
        return all(isinstance(c, float | int) or (isinstance(c, Expr) and c.is_number) for c in cells)


#: A string is a paragraph.
Block: TypeAlias = str | Heading | Picture | Table


def number_text(number: float) -> str:
    return f"{number + 0.0:.0f}" if 1e4 <= abs(number) < 1e9 else f"{number + 0.0:.4g}"


@lru_cache(maxsize=4096, typed=True)
def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | int):
        return number_text(cell)
    if isinstance(cell, tuple):
        return _sum([cell_text(term) for term in cell])
    return re.sub(r"\b1\.0\*", "", str(sstr(cell, full_prec=False))).replace("**", "^")


def _sum(terms: list[str]) -> str:
    signed = (f" - {term[1:].lstrip()}" if term.startswith("-") else f" + {term}" for term in terms[1:])
    return terms[0] + "".join(signed) if terms else "0"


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
    columns = zip(table.header, *table.rows, strict=True)
    return sum(2 + max(len(cell_text(cell)) for cell in column) for column in columns)


def _table_lines(table: Table) -> list[str]:
    """The last column wraps; the others are as wide as they need."""
    rows = [[cell_text(cell) for cell in row] for row in (table.header, *table.rows)]
    columns = list(zip(*rows, strict=True))
    widths = [max(map(len, column)) for column in columns]
    numeric = [table.is_numeric(column) for column in range(len(columns))]
    lines = []
    for row in rows:
        cells = [
            c.rjust(w) if right else c.ljust(w) for c, w, right in zip(row, widths, numeric, strict=True)
        ]
        start = "  ".join(["", *cells[:-1], ""])
        if numeric[-1]:
            lines.append((start + cells[-1]).rstrip())
            continue
        # A sum breaks before a sign, never after it.
        room, glued = max(WIDTH - len(start), 40), re.sub(r" ([-+]) ", " \\1\0", row[-1])
        first, *rest = textwrap.wrap(glued, room, break_long_words=False, break_on_hyphens=False) or [""]
        wrapped = [start + first, *(" " * (len(start) + 2) + line for line in rest)]
        lines += [line.replace("\0", " ").rstrip() for line in wrapped]
    return lines


def as_html(blocks: Sequence[Block], level: int = 3) -> str:
    """A fragment that needs no script or style sheet. Its headings are of the given level."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"<h{level}>{escape(block.text)}</h{level}>")
        elif isinstance(block, Picture):
            parts.append(block.svg)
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
            parts.append(f"<p>{escape(block)}</p>")
    return "\n".join(parts)


def _cell_html(cell: Cell) -> str:
    text = escape(cell_text(cell))
    if isinstance(cell, str):
        return text

    def symbol(match: re.Match[str]) -> str:
        return f"<i>{'ω' if match[1] == 'w' else match[1]}</i><sub>{match[2].replace('_', ',')}</sub>"

    text = re.sub(r"\b([^\W_]+)_(\w+)", symbol, text)
    return re.sub(r"\^(\d+)", r"<sup>\1</sup>", text).replace("*", "·").replace("-", "−")


def as_latex(blocks: Sequence[Block]) -> str:
    """A whole document."""
    parts = [_LATEX_HEAD]
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"\\section*{{{_cell_latex(block.text)}}}")
        elif isinstance(block, Picture):
            lines = (_cell_latex(line).replace(" ", "~") for line in block.text.splitlines())
            parts.append("{\\ttfamily\n" + "\\\\\n".join(f"\\mbox{{{line}}}" for line in lines) + "\\par}")
        elif isinstance(block, Table):
            parts.append(_table_latex(block))
        else:
            parts.append(_cell_latex(block))
    return "\n\n".join([*parts, r"\end{document}"])


def _table_latex(table: Table) -> str:
    sides = ["r" if table.is_numeric(column) else "l" for column in range(len(table.header))]
    if sides[-1] == "l" and text_width(table) > WIDTH:
        before = text_width(Table(table.header[:-1], [row[:-1] for row in table.rows]))
        sides[-1] = f"p{{{max(0.9 - before / 150, 0.25):.2f}\\linewidth}}"
    header, *rows = (" & ".join(map(_cell_latex, row)) + r" \\" for row in (table.header, *table.rows))
    start = f"\\begin{{longtable}}{{@{{}}{''.join(sides)}}}"
    return "\n".join([start, header + r" \hline\endhead", *rows, r"\end{longtable}"])


def _cell_latex(cell: Cell) -> str:
    if isinstance(cell, str):
        return "".join(_LATEX_ESCAPES.get(letter, letter) for letter in cell)
    if isinstance(cell, float | int):
        return "$" + re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", number_text(cell)) + "$"
    terms = cell if isinstance(cell, tuple) else (cell,)
    names = {symbol: _symbol_latex(symbol) for term in terms for symbol in term.free_symbols}
    return f"${_sum([latex(term, symbol_names=names) for term in terms])}$"


def _symbol_latex(symbol: Symbol) -> str:
    letter, _, subscript = symbol.name.partition("_")
    letter = r"\omega" if letter == "w" else f"\\mathit{{{letter}}}" if letter[1:] else letter
    return f"{letter}_{{\\text{{{subscript.replace('_', ',')}}}}}" if subscript else letter

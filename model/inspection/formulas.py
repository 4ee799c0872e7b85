"""Sets a sum as an engineer would write it: common factors pulled out, and the terms left in their order."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from sympy import Add, Expr, Mul, S

#: What a term is a multiple of: an inertia, a lump of them, a mass, a stiffness or a speed.
_QUANTITY = re.compile(r"[ILmkw]_")


def number_text(number: float) -> str:
    return f"{number + 0.0:.0f}" if 1e4 <= abs(number) < 1e9 else f"{number + 0.0:.4g}"


@dataclass(frozen=True)
class Style:
    number: Callable[[str], str]
    symbol: Callable[[str, str], str]  # from a letter and its subscript
    power: str
    times: str
    minus: str


def _html_symbol(letter: str, subscript: str) -> str:
    below = f"<sub>{subscript.replace('_', ',')}</sub>" if subscript else ""
    return f"<i>{'ω' if letter == 'w' else letter}</i>{below}"


def _latex_symbol(letter: str, subscript: str) -> str:
    letter = r"\omega" if letter == "w" else f"\\mathit{{{letter}}}" if letter[1:] else letter
    return f"{letter}_{{\\text{{{subscript.replace('_', ',')}}}}}" if subscript else letter


TEXT = Style(
    str, lambda letter, subscript: f"{letter}_{subscript}" if subscript else letter, "{}^{}", "*", "-"
)
HTML = Style(lambda text: text.replace("-", "−"), _html_symbol, "{}<sup>{}</sup>", "·", "−")
LATEX = Style(
    lambda text: re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text),
    _latex_symbol,
    "{}^{{{}}}",
    r"\,",
    "-",
)


class _Term(NamedTuple):
    """`number` times each base to its power. A base is an expression, or the terms of a sum."""

    number: Expr
    powers: dict[Expr | tuple["_Term", ...], int]

    def __hash__(self) -> int:
        return hash((self.number, *self.powers.items()))


def written(terms: Sequence[Expr], style: Style) -> str:
    parts = [_term(part) for term in terms for part in _addends(term) if part != 0]
    return _sum(_grouped(parts), style) if parts else "0"


def _addends(expression: Expr) -> list[Expr]:
    """With what is added ahead of what is taken away, as in 1 - s."""
    return sorted(Add.make_args(expression), key=lambda term: (term.could_extract_minus_sign(), str(term)))


def _term(product: Expr) -> _Term:
    number, powers = S.One, Counter[Expr]()
    for factor in Mul.make_args(product):
        base, power = factor.as_base_exp() if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
        if base.is_Add:
            content, base = base.primitive()
            constant = base.as_coeff_Add()[0]
            if constant < 0 or all(term.could_extract_minus_sign() for term in base.args):
                content, base = -content, -base
            number *= content**power
        if base.is_Number:
            number *= base**power
        else:
            powers[base] += int(power)
    return _Term(number, {base: power for base, power in powers.items() if power})


def _grouped(terms: list[_Term]) -> list[_Term]:
    """Each term in turn gathers the later ones that share its most widespread factor."""
    groups = []
    while terms:
        first = terms[0]
        sharing = [
            [i for i, term in enumerate(terms) if term.powers.get(base, 0) * power > 0]
            for base, power in first.powers.items()
        ]
        if abs(first.number) != 1:
            sharing.append([i for i, term in enumerate(terms) if abs(term.number) == abs(first.number)])
        chosen = max(sharing, key=len, default=[0])
        groups.append(_factored([terms[i] for i in chosen]) if chosen[1:] else first)
        terms = [term for i, term in enumerate(terms) if i not in chosen]
    return groups


def _factored(terms: list[_Term]) -> _Term:
    first = terms[0]
    number = abs(first.number) if all(abs(term.number) == abs(first.number) for term in terms) else S.One
    number *= -1 if all(term.number < 0 for term in terms) else 1
    common = {
        base: min((term.powers[base] for term in terms), key=abs)
        for base, power in first.powers.items()
        if all(term.powers.get(base, 0) * power > 0 for term in terms)
    }
    rest = [
        _Term(
            S(1 if term.number == number else -1)
            if abs(term.number) == abs(number)
            else term.number / number,
            {base: left for base, power in term.powers.items() if (left := power - common.get(base, 0))},
        )
        for term in terms
    ]
    return _Term(number, {**common, tuple(_grouped(rest)): 1})


def _sum(terms: Sequence[_Term], style: Style) -> str:
    text = style.minus if terms[0].number < 0 else ""
    text += _product(terms[0], style)
    for term in terms[1:]:
        text += f" {style.minus if term.number < 0 else '+'} {_product(term, style)}"
    return text


def _product(term: _Term, style: Style) -> str:
    """Without its sign."""
    size, above, below = abs(term.number), [], []
    if size.is_Rational and size.q < 10_000:
        above, below = [str(size.p)] * (size.p != 1), [str(size.q)] * (size.q != 1)
    else:
        above = [style.number(number_text(float(size)))]
    for base, power in sorted(term.powers.items(), key=lambda item: _place(item[0])):
        text = _base(base, style)
        (above if power > 0 else below).append(
            text if abs(power) == 1 else style.power.format(text, abs(power))
        )
    text, divisor = style.times.join(above or ["1"]), style.times.join(below)
    return f"{text}/({divisor})" if below[1:] else f"{text}/{divisor}" if below else text


def _place(base: Expr | tuple[_Term, ...]) -> tuple[int, str]:
    """Ratios come first, and the quantity that they scale last."""
    if isinstance(base, tuple):
        return 3, ""
    scaled = any(_QUANTITY.match(symbol.name) for symbol in base.free_symbols)
    return 2 if scaled else 0 if base.is_Symbol else 1, str(base)


def _base(base: Expr | tuple[_Term, ...], style: Style) -> str:
    if isinstance(base, tuple):
        return f"({_sum(base, style)})"
    if base.is_Symbol:
        letter, _, subscript = base.name.partition("_")
        return style.symbol(letter, subscript)
    if base.is_Add:
        return f"({written([base], style)})"
    return f"({escape(str(base)) if style is HTML else base})"

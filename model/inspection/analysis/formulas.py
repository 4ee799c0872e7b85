"""Sets a sum as an engineer would write it: common factors pulled out, and the terms left in their order."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import NamedTuple, TypeAlias

from sympy import Add, Expr, Mul, S, factor, factor_terms

#: What a term is a multiple of: an inertia, a lump of them, a mass, a stiffness, a damping or a speed.
_QUANTITY = re.compile(r"\b[ILmkdw]_")
_MOST_FACTORED = 14  # symbols; with more, a full factorisation can take minutes
_MOST_FACTORS, _MOST_IN_A_SUM = 24, 1000


def number_text(number: float) -> str:
    return f"{number + 0.0:.0f}" if 1e4 <= abs(number) < 1e9 else f"{number + 0.0:.4g}"


def gear_name(gear: int) -> str:
    return {0: "neutral", -1: "reverse"}.get(gear, f"gear {gear}")


@dataclass(frozen=True)
class Style:
    number: Callable[[str], str]
    symbol: Callable[[str, str], str]  # from a letter and its subscript
    power: str
    times: str
    minus: str
    remark: str = "({})"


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
    r"\text{{({})}}",
)


class _Term(NamedTuple):
    """`number` times each base to its power. A base is an expression, or the terms of a sum."""

    number: Expr
    powers: dict["_Base", int]

    def __hash__(self) -> int:
        return hash((self.number, frozenset(self.powers.items())))


_Base: TypeAlias = Expr | tuple[_Term, ...]


def written(terms: Sequence[Expr], style: Style) -> str:
    if is_too_long(terms):
        return style.remark.format("too long to read; the JSON has it")
    parts = _gathered(terms)
    return _sum(parts, style) if parts else "0"


def is_too_long(terms: Sequence[Expr]) -> bool:
    """As a long chain of gears makes them. To set such a formula would take longer than to derive it."""
    count = 0
    for addend in (addend for term in terms for addend in Add.make_args(term)):
        factors = len(Mul.make_args(addend))
        if factors > _MOST_FACTORS or (count := count + factors) > _MOST_IN_A_SUM:
            return True
    return False


@lru_cache(maxsize=4096)
def factored(expression: Expr) -> Expr:
    """As `sympy.factor`, but a weighted mean stays one: s·a + (1 − s)·b rather than s·a − s·b + b."""
    if expression.is_Atom:
        return expression
    if len(expression.free_symbols) > _MOST_FACTORED:
        return factor_terms(expression)

    def as_mean(total: Expr) -> Expr:
        splits = sorted(
            (s for s in total.free_symbols if s.name.startswith("s_")), key=lambda s: -total.count(s)
        )
        if len(total.args) <= 2 or not splits or total.diff(splits[0]).has(splits[0]):
            return total
        split = splits[0]
        whole, none = (factored(total.subs(split, end)) for end in (1, 0))
        return min(total, split * whole + (1 - split) * none, key=lambda each: len(written([each], TEXT)))

    powers = (each.as_base_exp() for each in Mul.make_args(factor(expression)))
    return Mul(*((as_mean(base) if base.is_Add else base) ** power for base, power in powers))


def _gathered(terms: Sequence[Expr]) -> list[_Term]:
    addends = (part for term in terms for part in sorted(Add.make_args(term), key=_order))
    return _grouped([_term(part) for part in addends if part != 0])


def _order(term: Expr) -> tuple[int, str]:
    """Numbers first, as in 1 − s, and then by the symbols' names."""
    return min(len(term.free_symbols), 2), " ".join(sorted(symbol.name for symbol in term.free_symbols))


def _term(product: Expr) -> _Term:
    number, powers = S.One, Counter[_Base]()
    for each in Mul.make_args(product):
        base, power = each.as_base_exp() if each.is_Pow and each.exp.is_Integer else (each, 1)
        if base.is_Add:
            content, base = base.primitive()
            if base.as_coeff_Add()[0] < 0:
                content, base = -content, -base
            parts = _gathered([base])
            inner = _Term(S.One, {tuple(parts): 1}) if parts[1:] else parts[0]
            number *= (content * inner.number) ** power
            powers.update({key: int(power) * own for key, own in inner.powers.items()})
        elif base.is_Number:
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
        groups.append(_pulled_out([terms[i] for i in chosen]) if chosen[1:] else first)
        terms = [term for i, term in enumerate(terms) if i not in chosen]
    return groups


def _pulled_out(terms: list[_Term]) -> _Term:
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
    flat = [part for term in rest for part in _without_brackets(term)]
    return _Term(number, {**common, tuple(_grouped(flat)): 1})


def _without_brackets(term: _Term) -> Sequence[_Term]:
    match list(term.powers.items()):
        case [(tuple() as parts, 1)] if term.number == 1:
            return parts
    return [term]


def _sum(terms: Sequence[_Term], style: Style) -> str:
    lead = next((term for term in terms if term.number > 0), terms[0])
    terms = [lead, *(term for term in terms if term is not lead)]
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


def _place(base: _Base) -> tuple[bool, bool, str]:
    """Ratios come first, and the quantity that they scale last."""
    text = _base(base, TEXT)
    return _QUANTITY.search(text) is not None, isinstance(base, tuple), text


@lru_cache(maxsize=4096)
def _base(base: _Base, style: Style) -> str:
    if isinstance(base, tuple):
        return f"({_sum(base, style)})"
    if base.is_Symbol:
        letter, _, subscript = base.name.partition("_")
        return style.symbol(letter, subscript)
    return f"({escape(str(base)) if style is HTML else base})"

"""Rewrites the C that CasADi prints, so that a compiler makes less of it. No value changes but a zero's sign."""

import re
from importlib.metadata import version

import casadi
from casadi import SX

from halfshaft.codegen.statements import statements
from halfshaft.model.base.errors import HalfshaftError

# What CasADi prints for callers that we are not. The code is right with it too, but compiles far more slowly.
_NEEDLESS = (
    r"arg\[\d+\]\? (arg\[\d+\]\[\d+\]) : 0|if \(res\[\d+\]!=0\) ",  # checks for null arrays
    r"^CASADI_SYMBOL_EXPORT (?!.*\bint mem\)\{).*\n(?:.+\n)*\n",  # functions that describe a kernel
    r"^#define casadi_s\d+ .*\n|^static const casadi_int casadi_s\d+\[\d+\] =[^;]*;\n",  # and their tables
)
_BODY = re.compile(
    r"(?:^  casadi_real a\d+.*\n)+((?:^  (?:a\d+|res\[\d+\]\[\d+\])=.*;\n)+)(?=  return 0;)", re.M
)
_VARIABLE = re.compile(r"\ba\d+\b")
_SUM = re.compile(r"\((v\d+)\+(v\d+)\)")
_INDEXED = re.compile(r"atan2\((v\d+),(v\d+)\)")
_OR_ZERO = re.compile(r"\((v\d+)\?(v\d+):0\)")


def indexed(index: SX, first: SX) -> SX:
    """The value `index` places after `first` in its array. CasADi has no such operation, so one that no kernel
    has a use for stands in for it until the text is tidied."""
    return casadi.atan2(index, first)


def tidied(text: str) -> str:
    for pattern in _NEEDLESS:
        text = re.sub(pattern, lambda match: "".join(match.groups("")), text, flags=re.MULTILINE)
    text = _BODY.sub(lambda match: _body(match[1]), text)
    if "atan2(" in text:  # it would be taken at its word
        raise HalfshaftError(
            f"CasADi {version('casadi')} prints its C in a form that is new; install an older one"
        )
    return text


def _body(printed: str) -> str:
    """CasADi reuses its variables. Here each value gets a name of its own."""
    values: dict[str, str] = {}
    stores: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for line in printed.splitlines():
        target, _, written = line.strip().removesuffix(";").partition("=")
        expression = _VARIABLE.sub(lambda match: names[match[0]], written)
        if target.startswith("res"):
            stores.setdefault(expression, []).append(target)
        else:
            if found := _INDEXED.fullmatch(expression):
                expression = f"(&{values[found[2]]})[(int){found[1]}]"
            names[target] = f"v{len(values)}"
            values[names[target]] = _as_one_choice(expression, values)
    return statements(values, stores)


def _as_one_choice(expression: str, values: dict[str, str]) -> str:
    """CasADi has `c ? a : b` only as the sum of two choices with 0."""
    if terms := _SUM.fullmatch(expression):
        first, second = (_OR_ZERO.fullmatch(values[term]) for term in terms.groups())
        for one, other in ((first, second), (second, first)):
            if one and other and values[other[1]] == f"(!{one[1]})":
                return f"({one[1]}?{one[2]}:{other[2]})"
    return expression

"""Rewrites the C that CasADi prints, so that a compiler makes less of it. No value changes but a zero's sign."""

import re
from collections.abc import Iterator

from halfshaft.codegen.scheduling import Operation, scheduled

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
_NAME = re.compile(r"\bv\d+\b")
_SUM = re.compile(r"\((v\d+)\+(v\d+)\)")
_ARITHMETIC = re.compile(r"\d[-+*]v|casadi_sq")
_LONG_AGO = 20  # statements
_OR_ZERO = re.compile(r"\((v\d+)\?(v\d+):0\)")


def tidied(text: str) -> str:
    for pattern in _NEEDLESS:
        text = re.sub(pattern, lambda match: "".join(match.groups("")), text, flags=re.MULTILINE)
    return _BODY.sub(lambda match: _body(match[1]), text)


def _body(statements: str) -> str:
    """Each value gets a name of its own, and is stored as soon as it is known, which frees its register."""
    values: dict[str, str] = {}
    stores: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for line in statements.splitlines():
        target, _, written = line.strip().removesuffix(";").partition("=")
        expression = _VARIABLE.sub(lambda match: names[match[0]], written)
        if target.startswith("res"):
            stores.setdefault(expression, []).append(f" {target}={expression};")
        else:
            names[target] = f"v{len(values)}"
            values[names[target]] = _as_one_choice(expression, values)
    used = set(stores)
    for name in reversed(values):
        if name in used:
            used.update(_NAME.findall(values[name]))
    order = scheduled({name: _operation(value) for name, value in values.items() if name in used})
    return "".join(
        f"  const casadi_real {name}={value};{''.join(stores.get(name, ()))}\n"
        for name, value in _reloading({name: values[name] for name in order})
    )


def _operation(expression: str) -> Operation:
    """With a typical processor's latency."""
    reads = _NAME.findall(expression)
    cycles = 13 if "/" in expression or "sqrt" in expression else 3 if _ARITHMETIC.search(expression) else 1
    return Operation(reads, cycles if reads else 0)


def _reloading(values: dict[str, str]) -> Iterator[tuple[str, str]]:
    """An argument that was last used long ago is loaded again. A compiler would keep it, by way of the stack."""
    loaded: dict[str, tuple[str, int]] = {}  # its present name, and the line that last used it
    for line, (name, value) in enumerate(values.items()):
        for read in dict.fromkeys(_NAME.findall(value)):
            if values[read].startswith("arg["):
                present, last = loaded.get(read, (read, line))
                if line - last > _LONG_AGO:
                    present = f"{read}_{line}"
                    yield present, f"*(const volatile casadi_real*)&{values[read]}"
                loaded[read] = present, line
        yield name, _NAME.sub(lambda match: loaded.get(match[0], (match[0],))[0], value)


def _as_one_choice(expression: str, values: dict[str, str]) -> str:
    """CasADi has `c ? a : b` only as the sum of two choices with 0."""
    if terms := _SUM.fullmatch(expression):
        first, second = (_OR_ZERO.fullmatch(values[term]) for term in terms.groups())
        for one, other in ((first, second), (second, first)):
            if one and other and values[other[1]] == f"(!{one[1]})":
                return f"({one[1]}?{one[2]}:{other[2]})"
    return expression

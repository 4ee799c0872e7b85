"""Prints a kernel's values as C statements, within the branches that need them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from textwrap import indent

from halfshaft.codegen.branching import NAME, Branches, Scope

_LONG_AGO = 40  # statements


def statements(values: Mapping[str, str], stores: Mapping[str, Sequence[str]]) -> str:
    """Each value is stored as soon as it is known, which frees its register. `stores` lists its places."""
    places = {name: value for name, value in values.items() if value.startswith("arg[")}
    lines = list(_reloading(_Blocks(values, Branches(values, stores)).statements(()), places))
    # An argument may be loaded again before its first use, and compilers warn of the load that is then idle.
    idle = (
        places.keys()
        - stores.keys()
        - {read for name, text in lines for read in NAME.findall(text) if read != name}
    )
    return "".join(
        indent(text, "  ") + "".join(f" {place}={name};" for place in stores.get(name, ())) + "\n"
        for name, text in lines
        if name not in idle
    )


class _Blocks:
    def __init__(self, values: Mapping[str, str], branches: Branches) -> None:
        self._values, self._branches = values, branches

    def statements(self, scope: Scope) -> dict[str, str]:
        """By the name that each defines."""
        return {name: self._statement(name, scope) for name in self._branches.members.get(scope, ())}

    def _statement(self, name: str, scope: Scope) -> str:
        if not self._branches.branches_at(name, scope):
            return f"const casadi_real {name}={self._spelt(self._values[name], scope)};"
        condition, chosen, otherwise = self._branches.choices[name]

        def side(holds: bool, result: str) -> str:
            inner = (*scope, (name, holds))
            lines = [*self.statements(inner).values(), f"{name}={self._spelt(result, inner)};"]
            return indent("\n".join(lines), "  ")

        test = f"if ({self._spelt(condition, scope)})"
        return (
            f"casadi_real {name};\n{test} {{\n{side(True, chosen)}\n}} else {{\n{side(False, otherwise)}\n}}"
        )

    def _spelt(self, expression: str, scope: Scope) -> str:
        """Within a branch, loads and repeated operations stand where they are used."""

        def spelt(match: re.Match[str]) -> str:
            name = match[0]
            if name in self._branches.repeated:
                return f"((casadi_real){self._spelt(self._values[name], scope)})"
            return f"({self._values[name]})" if scope and self._branches.is_load(name) else name

        return NAME.sub(spelt, expression)


def _reloading(texts: Mapping[str, str], places: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """An argument that was last used long ago is loaded again. A compiler would keep it, by way of the stack."""
    loaded: dict[str, tuple[str, int]] = {}  # its present name, and the line that last used it
    for line, (name, text) in enumerate(texts.items()):
        for read in dict.fromkeys(NAME.findall(text)):
            if read in places:
                present, last = loaded.get(read, (read, line))
                if line - last > _LONG_AGO:
                    present = f"{read}_{line}"
                    yield (
                        present,
                        f"const casadi_real {present}=*(const volatile casadi_real*)&{places[read]};",
                    )
                loaded[read] = present, line
        yield name, NAME.sub(lambda match: loaded.get(match[0], (match[0],))[0], text)

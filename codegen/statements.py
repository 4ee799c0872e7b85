"""Prints a kernel's values as C statements, within the branches that need them.

A compiler's time goes by the variables that it meets, so a value that the next operation alone reads gets none.
"""

from collections.abc import Collection, Mapping, Sequence

from halfshaft.codegen.branching import BUSY, Branches, Scope
from halfshaft.codegen.values import BOTH, CHOICE, COMPARISONS, EITHER, NOT, Value

_LONG_AGO = 40  # operations
_LONGEST = 70  # characters of an expression that goes into another
_LOGIC = {BOTH, EITHER, NOT}
#: These are whole numbers in C.
_CONDITIONS = {*COMPARISONS.values(), *_LOGIC}


def statements(
    values: Sequence[Value], stores: Mapping[int, Sequence[str]], idle: Collection[int] = ()
) -> str:
    """Each value is stored as soon as it is known, which frees its register. `stores` lists its places.

    Unless `IS_BUSY(d)`, the `idle` values may be wrong, and their places left as they are.
    """
    return "".join(f"{line}\n" for line in _Printer(values, stores, idle).lines)


class _Printer:
    def __init__(
        self, values: Sequence[Value], stores: Mapping[int, Sequence[str]], idle: Collection[int]
    ) -> None:
        self._values, self._stores, self._branches = values, stores, Branches(values, stores, idle)
        self._busy = set(self._branches.members.get(BUSY, ()))
        self._declared: list[str] = []  # the busy values, which outlast their blocks
        self._unnamed: dict[int, str] = {}  # worked out since the last statement, and not yet read
        self._loaded: dict[int, tuple[str, int]] = {}  # each load's present name, and when it was last read
        self._count = 0  # of the operations and loads so far, outside the branches
        self.lines: list[str] = []
        self._outermost()
        self.lines[:0] = self._declared
        for number in (number for number in stores if not values[number].operands):
            self.lines += [f"  {place} = {values[number].form};" for place in stores[number]]

    def _outermost(self) -> None:
        """Busy values wait until one of them is read, so that they make few blocks."""
        waiting: dict[int, None] = {}
        met: set[int] = set()
        for number in sorted([*self._busy, *self._branches.members.get((), ())]):
            if number in self._busy:
                waiting[number] = None
                continue
            if waiting and not waiting.keys().isdisjoint(self._behind(number, met)):
                self._while_busy(list(waiting))
                waiting.clear()
            self._block((), [number])
        if waiting:
            self._while_busy(list(waiting))

    def _behind(self, number: int, met: set[int]) -> list[int]:
        """All that it depends on and that is not yet among `met`, which then holds it."""
        found = [number]
        for each in found:
            found += (new := set(self._values[each].operands) - met)
            met |= new
        return found

    def _while_busy(self, members: Sequence[int]) -> None:
        self._say("if (IS_BUSY(d)) {", ())
        self._block(BUSY, members)
        self._name_all(BUSY)
        self._say("}", ())

    def _block(self, scope: Scope, members: Sequence[int]) -> None:
        for number in members:
            self._count += not scope
            if self._branches.branches_at(number, scope):
                self._branch(number, scope)
                continue
            text = self._operation(number, scope)
            if len(self._branches.uses[number]) == 1 and number not in self._stores and len(text) <= _LONGEST:
                self._unnamed[number] = text
            else:
                self._say(self._definition(number, text) + self._storing(number), scope)

    def _branch(self, number: int, scope: Scope) -> None:
        form, (condition, *results), _ = self._values[number]
        test = self._read(condition, scope, as_condition=True)
        if number in self._busy:
            self._declare(number)
        else:
            self._say(f"{self._type(number)} v{number};", scope)
        for holds, opening in (
            (True, f"if {test} {{" if test.startswith("(") else f"if ({test}) {{"),
            (False, "} else {"),
        ):
            self._say(opening, scope)
            inner = (*scope, (number, holds))
            self._block(inner, self._branches.members.get(inner, ()))
            if form == CHOICE:
                result = self._read(results[not holds], inner)
            elif holds == (form == BOTH):
                result = self._read(results[0], inner, as_condition=True)
            else:
                result = str(int(holds))
            self._say(f"v{number} = {result};", inner)
        self._say("}" + self._storing(number), scope)

    def _operation(self, number: int, scope: Scope) -> str:
        form, operands, _ = self._values[number]
        if "?" in form or form.count("{0}") > 1:  # C would work an operand out on one side only, or twice
            self._name_all(scope, form == CHOICE and operands[0])
        if form in _LOGIC:  # a compiler would first make branches of && and ||
            read = [self._read(each, scope, as_condition=True) for each in operands]
            return form.replace("&&", "&").replace("||", "|").format(*read)
        first = self._read(operands[0], scope, as_condition=form == CHOICE)
        return form.format(first, *[self._read(each, scope) for each in operands[1:]])

    def _read(self, number: int, scope: Scope, *, as_condition: bool = False) -> str:
        """Within a branch, loads and repeated operations stand where they are used."""
        form, operands, is_load = self._values[number]
        if is_load and as_condition:
            return f"is_set(&{form})"
        if not operands:
            text = self._load(number) if is_load and not scope else form
        elif number in self._branches.repeated:
            text = self._operation(number, scope)
        else:
            text = self._unnamed.pop(number, f"v{number}")
        if as_condition == (form in _CONDITIONS):
            return text
        return f"({text} != 0)" if as_condition else f"(double){text}"

    def _load(self, number: int) -> str:
        """One that was last read long ago is loaded again. A compiler would keep it, by way of the stack."""
        place = self._values[number].form
        if number not in self._loaded:
            self._count += 1
            if self._branches.uses[number].count(()) == 1:
                return place
            self.lines.append(f"  const double {(name := f'v{number}')} = {place};")
        else:
            name, last = self._loaded[number]
            if self._count - last > _LONG_AGO:
                name = f"v{number}_{self._count}"
                self.lines.append(f"  const double {name} = *(const volatile double *)&{place};")
        self._loaded[number] = name, self._count
        return name

    def _say(self, statement: str, scope: Scope) -> None:
        self._name_all(scope)
        self.lines.append("  " * (len(scope) + 1) + statement)

    def _name_all(self, scope: Scope, but: int = 0) -> None:
        """What is waiting gets its statement now, so that the operations keep their order."""
        for number in [number for number in self._unnamed if number != but]:
            self.lines.append("  " * (len(scope) + 1) + self._definition(number, self._unnamed.pop(number)))

    def _definition(self, number: int, text: str) -> str:
        if number not in self._busy:
            return f"const {self._type(number)} v{number} = {text};"
        self._declare(number)
        return f"v{number} = {text};"

    def _declare(self, number: int) -> None:
        self._declared.append(f"  {self._type(number)} v{number} = 0;")

    def _type(self, number: int) -> str:
        return "int" if self._values[number].form in _CONDITIONS else "double"

    def _storing(self, number: int) -> str:
        return "".join([f" {place} = v{number};" for place in self._stores.get(number, ())])

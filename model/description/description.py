"""A drivetrain as its author wrote it: named components, their values and their connections."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.limits import MAX_COMPONENTS, MAX_NAME_LENGTH

if TYPE_CHECKING:
    from halfshaft.model.language.component import Component

_INDEXED_KEY = re.compile(r"(?P<key>\w+)\[(?P<indices>\d{1,9}(?:,\s*\d{1,9})?)\]")


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers, and tuples, as a file would hold them."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, re.sub(r"([?[])", r"[\1]", pattern))


@dataclass
class Part:
    """One component of a description. Values that are absent take their defaults."""

    type: str
    values: dict[str, Any] = field(default_factory=dict)
    #: Rewired signals: "component.output", a number, or "input" for an FMU input.
    signals: dict[str, str | float] = field(default_factory=dict)
    #: By key, a comment for the written file, such as that the value is an estimate.
    remarks: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    #: An earlier component, from which the written file gives only the differences.
    like: str = field(default="", compare=False, repr=False)


@dataclass
class Description:
    """Components and connections, as in Modelica. Values are checked when the equations are derived."""

    name: str
    parts: dict[str, Part] = field(default_factory=dict)
    connections: list[list[str]] = field(default_factory=list)
    max_substep: float = 0.001
    #: Remarks that a written description opens with, such as what an import had to estimate.
    notes: list[str] = field(default_factory=list, compare=False)
    file: str = field(default="", compare=False)
    #: Where "component", "component.key" or "connect[3]" was written, for messages.
    places: dict[str, Place] = field(default_factory=dict, compare=False, repr=False)
    #: By "instance.parameter" of a subsystem, the paths that take its value.
    handed_down: dict[str, list[str]] = field(default_factory=dict, compare=False, repr=False)
    #: A run may take substeps this long in place of `max_substep`, as far as the springs can follow them.
    coarse_substep: float | None = field(default=None, compare=False, repr=False)

    @property
    def states_substep(self) -> bool:
        return self.max_substep != Description.max_substep or "maxSubstep" in self.places

    def add(
        self,
        name: str,
        kind: str | type[Component],
        /,
        signals: Mapping[str, str | float] | None = None,
        **values: Any,
    ) -> None:
        """Adds a component, given by its type's name or its class."""
        if not name.strip() or not name.isprintable() or len(name) > MAX_NAME_LENGTH:
            cause = f"cannot name a component; use 1 to {MAX_NAME_LENGTH} printable characters"
            raise InputError(replace(self.place(name), key=repr(name[:MAX_NAME_LENGTH])), cause)
        if name in self.parts:
            raise self.error(name, "names two components; each needs a name of its own")
        if len(self.parts) >= MAX_COMPONENTS:
            raise self.error(name, f"is one component too many; the limit is {MAX_COMPONENTS}")
        values = {key: _plain(value) for key, value in values.items()}
        self.parts[name] = Part(kind if isinstance(kind, str) else kind.type, values, dict(signals or {}))

    def connect(self, *flanges: str) -> None:
        """Joins flanges, each written "component.flange", into one rigid shaft."""
        self.connections.append(list(flanges))

    def set(self, path: str, value: Any, origin: str = "") -> None:
        """Sets "component.parameter", "component.list[2]", "component.table[2,1]" or "MaxSubstep".

        Indices start at 1. A `*` in the component's name stands for any text, and sets all that match and
        have the parameter. `origin` stands for the file in messages about this value.
        """
        place, value = Place(origin or self.file, key=path), _plain(value)
        if path in ("MaxSubstep", "maxSubstep"):
            self.max_substep, self.places["maxSubstep"] = value, place
            return
        pattern, _, key = path.rpartition(".")
        handing = [each for each in self.handed_down if _matches(each, path)]
        for each in handing:
            self._hand_down(each, value, place)
        if not (names := self.matching(path)) and not handing:
            known = [each for each in self.handed_down if each.startswith(f"{pattern}.")]
            hint = suggest(path, known) if known else suggest(pattern or path, self.parts)
            cause = f"names no component; write component.parameter; {hint}"
            raise InputError(place, cause)
        for name in names:
            self._set(name, key, value, place)

    def matching(self, path: str) -> list[str]:
        """The components that "component.parameter" is about."""
        pattern, _, key = path.rpartition(".")
        if pattern in self.parts:
            return [] if path in self.handed_down else [pattern]
        if "*" not in pattern:
            return []
        from halfshaft.model.library.catalogue import declared  # it imports every component, and SymPy

        names = [name for name in self.parts if _matches(name, pattern)]
        # If none has the parameter, the first is kept so that its error lists the ones that it has.
        having = [name for name in names if declared(self.parts[name].type, key.partition("[")[0])]
        return having if having or any(_matches(each, path) for each in self.handed_down) else names[:1]

    def _hand_down(self, parameter: str, value: Any, place: Place) -> None:
        for target in self.handed_down[parameter]:
            name, _, key = target.rpartition(".")
            if name not in self.parts and target.partition("[")[0] not in self.handed_down:
                self.parts[name.removesuffix(".signals")].signals[key] = value
            elif target in self.handed_down and target != parameter:
                self._hand_down(target, value, place)
            elif name in self.parts:
                self._set(name, key, value, place)
            else:
                raise InputError(place, f"is one entry of {target.partition('[')[0]}; set that as a whole")

    def _set(self, name: str, key: str, value: Any, place: Place) -> None:
        if indexed := _INDEXED_KEY.fullmatch(key):
            key = indexed["key"]
            value = self._with_item(name, key, [int(i) for i in indexed["indices"].split(",")], value, place)
        self.parts[name].values[key] = value
        self.parts[name].remarks.pop(key, None)
        self.places[f"{name}.{key}"] = replace(place, key=f"{name}.{key}")

    def _with_item(self, name: str, key: str, indices: list[int], item: Any, place: Place) -> Any:
        from halfshaft.model.library.catalogue import declared

        part = self.parts[name]
        whole = row = copy.deepcopy(part.values.get(key, getattr(declared(part.type, key), "default", None)))
        for depth, index in enumerate(indices, 1):
            if not isinstance(row, list):
                raise InputError(place, f"has an index too many; set {name}.{key} as a whole")
            if not 1 <= index <= len(row):
                raise InputError(place, f"is outside the list; the index runs from 1 to {len(row)}")
            if depth == len(indices):
                row[index - 1] = item
            row = row[index - 1]
        return whole

    def copy(self) -> Description:
        # A place never changes, and copying them all would take most of the time.
        return replace(copy.deepcopy(replace(self, places={})), places=dict(self.places))

    def place(self, path: str) -> Place:
        """Where `path` was written, or failing that the nearest thing that holds it."""
        if path in self.places:
            return self.places[path]
        whole, bracket, index = path.rpartition("[")
        if bracket and whole in self.places:
            return replace(self.places[whole], key=f"{self.places[whole].key}[{index}")
        holder = path
        while holder and holder not in self.places:
            holder = holder.rpartition(".")[0]
        return replace(self.places.get(holder, Place(self.file or self.name)), key=path)

    def error(self, path: str, cause: str) -> InputError:
        return InputError(self.place(path), cause)


def unused_name(description: Description, name: str) -> str:
    while name in description.parts:
        name += "_"
    return name

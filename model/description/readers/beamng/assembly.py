"""From parts and a configuration to one vehicle: slots, variables, and sections merged on demand."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, cast

from halfshaft.model.description.readers.beamng.expressions import Scope
from halfshaft.model.description.readers.beamng.library import Library, names_in, slot_types
from halfshaft.model.description.readers.beamng.limits import MAX_FITTED_PARTS, MAX_SLOT_DEPTH
from halfshaft.model.description.readers.beamng.merging import deeply_overlaid, merged, scaled
from halfshaft.model.description.readers.beamng.report import Report
from halfshaft.model.description.readers.beamng.syntax import Array, Object, is_number, printable, shown
from halfshaft.model.description.readers.beamng.tables import rows

#: Slot options that move the nodes of everything in the slot.
NODE_SHIFTS = ("nodeOffset", "nodeMove")
#: Names of stock parts that have neither weight nor a device.
_TRIFLE = re.compile("sound|horn|licen[cs]e|skin|paint|brakepad|logic", re.IGNORECASE)


@dataclass(frozen=True)
class Configuration:
    """What a .pc file chooses."""

    main_part: str | None = None
    parts: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, root: Object) -> Configuration:
        if isinstance(root.get("vehicles"), list):
            cause = "lists several vehicles; save the configuration of one vehicle alone"
            raise root.origin_of("vehicles").error(cause, "vehicles")
        for key in ("parts", "vars"):
            if not isinstance(root.get(key, {}), dict) and root[key] != []:
                raise root.origin_of(key).error(f"is {shown(root[key])}; it must be an object", key)
        flat = "format" not in root and "parts" not in root
        parts = root if flat else root.get("parts") or {}
        return cls(next(iter(names_in(root.get("mainPartName"))), None), parts, root.get("vars") or {})


@dataclass(frozen=True)
class Slot:
    name: str
    allowed: list[str]
    denied: list[str]
    row: Object

    def takes(self, part: Object) -> bool:
        types = set(slot_types(part))
        denied = isinstance(part.get("slotType"), list) and not types.isdisjoint(self.denied)
        return not types.isdisjoint(self.allowed) and not denied


def slots_of(part: Object, report: Report) -> Iterator[Slot]:
    if "slots2" in part:
        for row in rows(part["slots2"], "slots2", report):
            if isinstance(name := row.get("name"), str):
                yield Slot(name, names_in(row.get("allowTypes")), names_in(row.get("denyTypes")), row)
        return
    for row in rows(part.get("slots"), "slots", report):
        if isinstance(name := row.get("type"), str):
            yield Slot(name, [name], [], row)


@dataclass(frozen=True)
class Gap:
    """A slot that stays empty because its part is in no file."""

    holder: Object
    slot: Slot
    wanted: str

    @property
    def matters(self) -> bool:
        return not _TRIFLE.search(self.wanted)


@dataclass(eq=False)
class _Fitted:
    """A part in its slot."""

    name: str
    part: Object
    slot: Object
    children: list[_Fitted] = field(default_factory=list)


class Assembly:
    def __init__(
        self, roots: dict[str, Object], library: Library, configuration: Configuration, report: Report
    ) -> None:
        self._library = library
        self._choices = configuration.parts
        self._report = report
        self.part_names: list[str] = []
        self.unfilled: list[Gap] = []
        self._roots = [self._fit(name, part, Object(part.origin), ()) for name, part in roots.items()]
        self._scopes: dict[_Fitted, Scope] = {}
        self._shifts: dict[_Fitted, Object] = {}
        variables = self._variables(configuration.variables)
        for root in self._roots:
            self._enter(root, Scope(variables, library.include, report), Object(root.part.origin))
        variables["$components"] = self._components()

    def section(self, name: str) -> Any:
        """The section of that name, merged over all parts, or None."""
        whole = None
        for root in self._roots:
            whole = merged(whole, self._section(root, name))
        return scaled(whole) if isinstance(whole, Object) else whole

    def table(self, name: str) -> list[Object]:
        return list(rows(self.section(name), name, self._report))

    def _fit(self, name: str, part: Object, slot_row: Object, above: tuple[str, ...]) -> _Fitted:
        if name in above:
            cycle = " > ".join(map(printable, (*above[above.index(name) :], name)))
            raise slot_row.origin.error(f"the slots form a cycle: {cycle}; a part cannot hold itself")
        if len(above) > MAX_SLOT_DEPTH:
            raise slot_row.origin.error(f"slots are nested too deeply; the limit is {MAX_SLOT_DEPTH}")
        self.part_names.append(name)
        if len(self.part_names) > MAX_FITTED_PARTS:
            raise slot_row.origin.error(f"the slots hold too many parts; the limit is {MAX_FITTED_PARTS}")
        fitted = _Fitted(name, part, slot_row)
        for slot in slots_of(part, self._report):
            if chosen := self._choose(part, slot):
                fitted.children.append(self._fit(*chosen, slot.row, (*above, name)))
        return fitted

    def _choose(self, holder: Object, slot: Slot) -> tuple[str, Object] | None:
        absent = []
        for name in dict.fromkeys(names_in([self._choices.get(slot.name), slot.row.get("default")])):
            if name in ("", "none"):
                break
            part = self._library.part(name)
            if part is None:
                absent.append(name)
                self._report.missing.append(name)
            elif slot.takes(part):
                return name, part
            else:
                self._report.skip(slot.row.origin, f"does not take the part {shown(name)}", slot.name)
        if absent:
            self.unfilled.append(Gap(holder, slot, absent[0]))
        return None

    def _variables(self, chosen: dict[str, Any]) -> dict[str, Any]:
        declared: dict[str, Any] = {}
        for fitted in _children_first(self._roots):
            for row in rows(fitted.part.get("variables"), "variables", self._report):
                name = row.get("name")
                if not isinstance(name, str) or name in declared:
                    continue
                value = chosen.get(name, row.get("default"))
                limits = [row.get("min"), row.get("max")]
                if all(map(is_number, [value, *limits])):
                    low, high = sorted(row[key] for key in ("min", "max"))
                    asked = cast("float", value)
                    value = min(max(asked, low), high)
                    if value != asked and name in chosen:
                        self._report.clamped.append(f"{printable(name)} to {value:g}")
                declared[name] = value
        return chosen | declared

    def _enter(self, fitted: _Fitted, scope: Scope, shifts: Object) -> None:
        """Hands a slot's options down to every part in it."""
        slot = fitted.slot
        if isinstance(own := slot.get("variables"), Object):
            overrides = scope.substituted(own, own.origin, "variables")
            scope = replace(scope, variables=ChainMap(overrides, scope.variables))  # type: ignore[arg-type]
        moved = Object(slot.origin)
        for key in NODE_SHIFTS:
            # A shift sideways often names a variable of a missing wheel; only the geometry would notice.
            moved.put(
                key, replace(scope, report=Report()).substituted(slot.get(key), slot.origin, key), slot.origin
            )
        self._scopes[fitted], self._shifts[fitted] = scope, shifts.overlaid(moved)
        for child in fitted.children:
            self._enter(child, scope, self._shifts[fitted])

    def _components(self) -> Object | None:
        tree = None
        for fitted in self._scopes:  # parents first, so that a child wins
            if isinstance(own := self._own_section(fitted, "components"), Object):
                tree = own if tree is None else deeply_overlaid(tree, own)
        return tree

    def _section(self, fitted: _Fitted, name: str) -> Any:
        whole = self._own_section(fitted, name)
        for child in fitted.children:
            whole = merged(whole, self._section(child, name))
        return whole

    def _own_section(self, fitted: _Fitted, name: str) -> Any:
        if name not in fitted.part:
            return None
        section = self._scopes[fitted].substituted(fitted.part[name], fitted.part.origin_of(name), name)
        if name != "nodes" or not isinstance(section, Array) or not section:
            return section
        shifts = Object(section.origin, {key: self._shifts[fitted].get(key, "") for key in NODE_SHIFTS})
        return Array(section.origin, [section[0], shifts, *section[1:]])


def _children_first(parts: list[_Fitted]) -> Iterator[_Fitted]:
    for fitted in parts:
        yield from _children_first(fitted.children)
        yield fitted

"""Spreads groups of components into a flat description, so that nothing later knows of subsystems."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.limits import MAX_COMPONENTS, MAX_MADE_ENTRIES, MAX_SUBSYSTEM_DEPTH
from halfshaft.model.description.description import Description
from halfshaft.model.language.parameters import REQUIRED, shown


class Member(NamedTuple):
    type: str  # a component's, or a subsystem's name
    values: dict[str, Any]
    signals: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Group:
    """A subsystem as it is written, or a whole file. `source` knows where its keys, behind `prefix`, stand."""

    source: Description
    prefix: str
    members: Mapping[str, Member]
    connections: list[list[str]]
    ports: Mapping[str, Any] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def place(self, key: str) -> Place:
        return self.source.place(self.prefix + key)

    def member_place(self, path: str) -> Place:
        return self.place(f"components.{path}" if self.prefix else path)


class _Argument(NamedTuple):
    value: Any
    place: Place
    scope: _Scope  # where a signal that it names is looked for
    path: str = ""  # "instance.key", once it is a subsystem's parameter


def expand(description: Description, whole: Group, subsystems: Mapping[str, Group]) -> None:
    """Adds the members of `whole`. A member `left` of an instance `front` becomes `front.left`."""
    scopes = list(_Scope(whole, "", {}, subsystems, []).walk())
    scopes[0].add_members(description, {})
    for scope in scopes:
        for number, connection in enumerate(scope.group.connections, 1):
            place = scope.group.place(f"connect[{number}]")
            description.connect(*(flange for text in connection for flange in scope.flanges(text, place)))
            description.places[f"connect[{len(description.connections)}]"] = place


def _is_too_large(value: Any) -> bool:
    """Lists that repeat a parameter multiply with each level, so the count stops early."""
    entries = [value]
    for entry in entries:
        entries += entry if isinstance(entry, list) else []
        if len(entries) > MAX_MADE_ENTRIES:
            return True
    return False


class _Scope:
    """One use of a group: what each name inside it is called in the flat description."""

    def __init__(
        self,
        group: Group,
        prefix: str,
        names: Mapping[str, str],
        known: Mapping[str, Group],
        trail: list[str],
    ) -> None:
        self.group = group
        self.names = {member: names.get(member, prefix + member) for member in group.members}
        self.inner: dict[str, _Scope] = {}
        self.size = 0
        self._ports: dict[str, list[str]] = {}
        for name, member in group.members.items():
            if member.type in known:
                self._refuse_cycle(name, [*trail, member.type])
                given = {
                    key: prefix + new for key, new in self._names_given(name, known[member.type]).items()
                }
                scope = _Scope(
                    known[member.type], f"{self.names[name]}.", given, known, [*trail, member.type]
                )
                self.inner[name] = scope
            self.size += self.inner[name].size if name in self.inner else 1
            if self.size > MAX_COMPONENTS:
                cause = f"is one component too many; the limit is {MAX_COMPONENTS}"
                raise InputError(group.member_place(name), cause)
        if trail and not group.members:
            raise InputError(group.place("components"), "is empty; a subsystem needs a component")

    def _refuse_cycle(self, name: str, trail: list[str]) -> None:
        place = self.group.member_place(f"{name}.type")
        if trail[-1] in trail[:-1]:
            raise InputError(place, f"makes a cycle, {' -> '.join(trail)}; a subsystem cannot hold itself")
        if len(trail) > MAX_SUBSYSTEM_DEPTH:
            raise InputError(place, f"is nested too deeply; the limit is {MAX_SUBSYSTEM_DEPTH} subsystems")

    def _names_given(self, name: str, inner: Group) -> dict[str, str]:
        names, place = (
            self.group.members[name].values.get("names", {}),
            self.group.member_place(f"{name}.names"),
        )
        if not isinstance(names, dict) or not all(isinstance(new, str) for new in names.values()):
            raise InputError(place, f'is {shown(names)}; it must be a table such as {{ left = "FL" }}')
        for key in sorted(names.keys() - inner.members.keys()):
            raise InputError(place, f"has {shown(key)}, which is no member; {suggest(key, inner.members)}")
        return names

    def walk(self) -> Iterator[_Scope]:
        yield self
        for scope in self.inner.values():
            yield from scope.walk()

    def flanges(self, text: str, place: Place) -> list[str]:
        """What "member.flange" or "instance.port" joins."""
        name, _, port = text.rpartition(".")
        if name in self.inner:
            scope = self.inner[name]
            if port in scope.group.ports:
                return scope.port(port)
            if self.names[name] not in scope.names.values():
                cause = f"has {shown(text)}, but {name} has no such port; {suggest(port, scope.group.ports)}"
                raise InputError(place, cause)
        elif self.group.prefix and self._renamed(text) is None:
            cause = f"has {shown(text)}, which is no member's flange; {suggest(name or port, self.names)}"
            raise InputError(place, cause)
        return [self._renamed(text) or text]

    def port(self, name: str) -> list[str]:
        """Each flange once, and worked out once: ports that repeat inner ones would multiply with each level."""
        if name in self._ports:
            return self._ports[name]
        given, place = self.group.ports[name], self.group.place(f"ports.{name}")
        texts = given if isinstance(given, list) and given else [given]
        if not all(isinstance(text, str) for text in texts):
            raise InputError(place, f'is {shown(given)}; it must be "member.flange", or a list of those')
        self._ports[name] = list(dict.fromkeys(each for text in texts for each in self.flanges(text, place)))
        return self._ports[name]

    def _renamed(self, text: str) -> str | None:
        """Text that starts with a member's name, as the flat description spells it."""
        for name in sorted(
            (name for name in self.names if text.startswith(f"{name}.")), key=len, reverse=True
        ):
            rest = text[len(name) + 1 :]
            if (scope := self.inner.get(name)) is None:
                return f"{self.names[name]}.{rest}"
            port, dot, quantity = rest.partition(".")
            inner = scope._renamed(rest)
            if port in scope.group.ports and (dot or port not in scope.names) and not inner:
                return scope.port(port)[0] + dot + quantity
            return inner or f"{self.names[name]}.{rest}"
        return None

    def add_members(self, description: Description, arguments: Mapping[str, _Argument]) -> None:
        unused = dict.fromkeys(arguments)

        def resolved(value: Any, place: Place, index: str, uses: list[tuple[_Argument, str]]) -> Any:
            if isinstance(value, list):
                inside = f"{index[:-1]}," if index else "["
                return [resolved(entry, place, f"{inside}{i}]", uses) for i, entry in enumerate(value, 1)]
            if not (self.group.prefix and isinstance(value, str) and value.startswith("$")):
                return value
            if value[1:] not in arguments:
                raise InputError(
                    place, f"is {shown(value)}, which is no parameter; {suggest(value[1:], arguments)}"
                )
            unused.pop(value[1:], None)
            uses.append((arguments[value[1:]], index))
            return arguments[value[1:]].value

        def argument(name: str, key: str, value: Any) -> _Argument:
            uses: list[tuple[_Argument, str]] = []
            place = self.group.member_place(f"{name}.{key}")
            value = resolved(value, place, "", uses)
            if any(index for _, index in uses) and _is_too_large(value):
                raise InputError(
                    place, f"has over {MAX_MADE_ENTRIES} entries, with its parameters put in; shorten it"
                )
            for used, index in uses:
                description.handed_down.setdefault(used.path, []).append(f"{self.names[name]}.{key}{index}")
            whole = next((used for used, index in uses if not index), None)
            return _Argument(value, whole.place if whole else place, whole.scope if whole else self)

        for name, member in self.group.members.items():
            values = {key: argument(name, key, value) for key, value in member.values.items()}
            signals = {key: argument(name, f"signals.{key}", value) for key, value in member.signals.items()}
            if name in self.inner:
                self.inner[name].add_members(description, self._arguments(name, values))
            else:
                self._add_component(description, name, values, signals)
        for key in unused:
            cause = f'is used by no member; write "${key}" as the value that it sets, or remove it'
            raise InputError(self.group.place(f"parameters.{key}"), cause)

    def _arguments(self, name: str, given: Mapping[str, _Argument]) -> dict[str, _Argument]:
        inner, kind = self.inner[name], self.group.members[name].type
        declared = inner.group.parameters
        if self.group.members[name].signals:
            cause = 'is for a component; give the subsystem a parameter, and write "$name" in its member\'s signals'
            raise InputError(self.group.member_place(f"{name}.signals"), cause)
        for key in (key for key in given if key not in (*declared, "names")):
            raise InputError(given[key].place, f"is not a parameter of {kind}; {suggest(key, declared)}")
        arguments = {}
        for key, default in declared.items():
            if key not in given and default == REQUIRED:
                raise InputError(self.group.member_place(f"{name}.{key}"), f"is missing; {kind} requires it")
            usual = _Argument(default, inner.group.place(f"parameters.{key}"), inner)
            arguments[key] = given.get(key, usual)._replace(path=f"{self.names[name]}.{key}")
        return arguments

    def _add_component(
        self,
        description: Description,
        name: str,
        values: Mapping[str, _Argument],
        signals: Mapping[str, _Argument],
    ) -> None:
        flat = self.names[name]
        if self.group.prefix:
            description.places[flat] = replace(self.group.member_place(name), key=flat)
            description.places |= {f"{flat}.{key}": each.place for key, each in values.items()}
            description.places |= {f"{flat}.signals.{key}": each.place for key, each in signals.items()}
        wires = {
            key: (each.scope._renamed(each.value) or each.value)
            if isinstance(each.value, str)
            else each.value
            for key, each in signals.items()
        }
        description.add(flat, self.group.members[name].type, wires, **{k: v.value for k, v in values.items()})

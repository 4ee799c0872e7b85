"""Reads our own description format."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from halfshaft.model.base.errors import suggest
from halfshaft.model.base.files import read_text
from halfshaft.model.base.limits import MAX_SUBSYSTEM_DEPTH
from halfshaft.model.description.description import Description
from halfshaft.model.description.readers.structure import toml_data, validated
from halfshaft.model.description.readers.toml_places import places_in
from halfshaft.model.description.subsystems import Group, Member, expand
from halfshaft.model.language.parameters import shown

FORMAT = 1


class _Component(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True)
    type: str | None = None
    like: str | None = None
    signals: dict[str, Any] = {}


class _Subsystem(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True)
    ports: dict[str, Any] = {}
    parameters: dict[str, Any] = {}
    connect: list[list[str]] = []
    components: dict[str, _Component]


class _File(BaseModel):
    model_config = ConfigDict(strict=True)
    format: int
    name: str | None = None
    maxSubstep: float = 0.001
    include: list[str] = []
    connect: list[list[str]] = []
    subsystems: dict[str, _Subsystem] = {}
    components: dict[str, _Component] = {}


def read_toml(path: Path) -> Description:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, file: str) -> Description:
    description, content = _parsed(text, file)
    if "components" not in content.model_fields_set:
        hint = ". A file of subsystems alone is for another to include" if content.subsystems else ""
        raise description.error("components", f"is missing; it must be given{hint}")
    description.name, description.max_substep = content.name or description.name, content.maxSubstep
    subsystems = _subsystems(description, content, [Path(file)], {})
    whole = Group(description, "", _members(description, "", content.components), content.connect)
    expand(description, whole, subsystems)
    return description


def _parsed(text: str, file: str) -> tuple[Description, _File]:
    """The description is empty yet, but knows where each key stands."""
    source = Description(Path(file).stem, file=file, places=places_in(text, file))
    data = toml_data(text, file)
    _refuse_unknown_keys(source, "", data, _File, "description")
    _check_format(source, data)
    return source, validated(_File, data, lambda key: source.place(key.removeprefix("components.")))


def _refuse_unknown_keys(
    source: Description, prefix: str, keys: Iterable[str], schema: type[BaseModel], kind: str
) -> None:
    for key in keys:
        if key not in schema.model_fields:
            raise source.error(prefix + key, f"is not a key of a {kind}; {suggest(key, schema.model_fields)}")


def _check_format(description: Description, data: dict[str, Any]) -> None:
    if "format" not in data:
        raise description.error("format", f"is missing; a description starts with format = {FORMAT}")
    if type(data["format"]) is not int:
        raise description.error(
            "format", f"is {shown(data['format'])}; write format = {FORMAT}, a bare whole number"
        )
    if data["format"] != FORMAT:
        cause = f"is {shown(data['format'])}; this version of Halfshaft reads format {FORMAT}"
        raise description.error("format", cause)


def _subsystems(
    source: Description, content: _File, trail: list[Path], read: dict[Path, dict[str, Group]]
) -> dict[str, Group]:
    """A file's own, and those that it includes. `trail` leads to this file, and `read` holds finished ones."""
    found: dict[str, Group] = {}

    def add(name: str, group: Group, path: str) -> None:
        if found.setdefault(name, group) is not group:
            cause = f"defines the subsystem {name} again, after {found[name].source.file}; rename one of them"
            raise source.error(path, cause)

    for number, name in enumerate(content.include, 1):
        for entry in _included(source, f"include[{number}]", name, trail, read).items():
            add(*entry, f"include[{number}]")
    for name, each in content.subsystems.items():
        path = f"subsystems.{name}"
        _refuse_unknown_keys(source, f"{path}.", each.model_extra or {}, _Subsystem, "subsystem")
        members = _members(source, f"{path}.components.", each.components)
        add(name, Group(source, f"{path}.", members, each.connect, each.ports, each.parameters), path)
    return found


def _included(
    source: Description, key: str, name: str, trail: list[Path], read: dict[Path, dict[str, Group]]
) -> dict[str, Group]:
    path = Path(source.file).parent / name.replace("\\", "/")
    if path.suffix.lower() != ".toml" or not os.path.isfile(path):  # noqa: PTH113  (it takes any name)
        raise source.error(
            key, f"is {shown(name)}, but {path} is no .toml file; give one, from this file's folder"
        )
    if path.resolve() in map(Path.resolve, trail):
        route = " -> ".join(each.name for each in (*trail, path))
        raise source.error(key, f"makes a cycle, {route}; move what both need into a third file")
    if len(trail) > MAX_SUBSYSTEM_DEPTH:
        raise source.error(key, f"is nested too deeply; the limit is {MAX_SUBSYSTEM_DEPTH} files")
    if path.resolve() not in read:
        read[path.resolve()] = _subsystems(*_parsed(read_text(path), str(path)), [*trail, path], read)
    if not read[path.resolve()]:
        raise source.error(
            key, f"is {shown(name)}, which defines no [subsystems.NAME]; nothing else is included"
        )
    return read[path.resolve()]


def _members(source: Description, prefix: str, components: dict[str, _Component]) -> dict[str, Member]:
    members: dict[str, Member] = {}
    for name, component in components.items():
        path, values = prefix + name, dict(component.model_extra or {})
        for key in values.keys() & {"connect", "include"}:
            raise source.error(
                f"{path}.{key}", "is inside a component; move it above the first [components...]"
            )
        original = Member("", {}, {}) if component.like is None else members.get(component.like)
        if original is None:
            cause = f"must name a component above it; {suggest(component.like or '', members)}"
            raise source.error(f"{path}.like", cause)
        for key in original.values.keys() - values.keys():
            source.places[f"{path}.{key}"] = source.place(f"{prefix}{component.like}.{key}")
        if component.type is None and component.like is None:
            raise source.error(f"{path}.type", 'is missing; give type = "..." or like = "another component"')
        kind = component.type or original.type
        members[name] = Member(kind, original.values | values, original.signals | component.signals)
    return members

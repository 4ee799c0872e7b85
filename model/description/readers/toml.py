"""Reads our own description format."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic_core import SchemaValidator
from pydantic_core import core_schema as kinds

from halfshaft.model.base.errors import suggest
from halfshaft.model.base.files import read_text
from halfshaft.model.base.limits import MAX_SUBSYSTEM_DEPTH
from halfshaft.model.description.description import Description
from halfshaft.model.description.readers.structure import toml_data, validated
from halfshaft.model.description.readers.toml_places import places_in
from halfshaft.model.description.subsystems import Group, Member, expand
from halfshaft.model.language.parameters import shown

FORMAT = 1


_Table = dict[str, Any]


class _Schema:
    """A table's keys. Pydantic's own models would take a tenth of a second to import, in every command."""

    def __init__(self, **keys: kinds.CoreSchema) -> None:
        self.keys = keys
        fields = {name: kinds.typed_dict_field(kind) for name, kind in keys.items()}
        self.kind = kinds.typed_dict_schema(fields, extra_behavior="allow", config={"strict": True})
        self.model_validate: Callable[[Any], _Table] = SchemaValidator(self.kind).validate_python


def _optional(kind: kinds.CoreSchema, default: object = None) -> kinds.CoreSchema:
    return kinds.with_default_schema(kind, default=default)


_TEXT = kinds.str_schema()
_VALUES = _optional(kinds.dict_schema(), {})
_CONNECTIONS = _optional(kinds.list_schema(kinds.list_schema(_TEXT)), [])
_COMPONENT = _Schema(type=_optional(_TEXT), like=_optional(_TEXT), signals=_VALUES)
_COMPONENTS = kinds.dict_schema(_TEXT, _COMPONENT.kind)
_SUBSYSTEM = _Schema(ports=_VALUES, parameters=_VALUES, connect=_CONNECTIONS, components=_COMPONENTS)
_FILE = _Schema(
    format=kinds.int_schema(),
    name=_optional(_TEXT),
    maxSubstep=_optional(kinds.float_schema(), 0.001),
    include=_optional(kinds.list_schema(_TEXT), []),
    connect=_CONNECTIONS,
    subsystems=_optional(kinds.dict_schema(_TEXT, _SUBSYSTEM.kind), {}),
    components=_optional(_COMPONENTS),
)


def read_toml(path: Path) -> Description:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, file: str) -> Description:
    description, content = _parsed(text, file)
    if content["components"] is None:
        hint = ". A file of subsystems alone is for another to include" if content["subsystems"] else ""
        raise description.error("components", f"is missing; it must be given{hint}")
    description.name, description.max_substep = content["name"] or description.name, content["maxSubstep"]
    subsystems = _subsystems(description, content, [Path(file)], {})
    whole = Group(description, "", _members(description, "", content["components"]), content["connect"])
    expand(description, whole, subsystems)
    return description


def _parsed(text: str, file: str) -> tuple[Description, _Table]:
    """The description is empty yet, but knows where each key stands."""
    source = Description(Path(file).stem, file=file, places=places_in(text, file))
    data = toml_data(text, file)
    _refuse_unknown_keys(source, "", data, _FILE, "description")
    _check_format(source, data)
    return source, validated(_FILE, data, lambda key: source.place(key.removeprefix("components.")))


def _refuse_unknown_keys(
    source: Description, prefix: str, keys: Iterable[str], schema: _Schema, kind: str
) -> None:
    for key in keys:
        if key not in schema.keys:
            raise source.error(prefix + key, f"is not a key of a {kind}; {suggest(key, schema.keys)}")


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
    source: Description, content: _Table, trail: list[Path], read: dict[Path, dict[str, Group]]
) -> dict[str, Group]:
    """A file's own, and those that it includes. `trail` leads to this file, and `read` holds finished ones."""
    found: dict[str, Group] = {}

    def add(name: str, group: Group, path: str) -> None:
        if found.setdefault(name, group) is not group:
            cause = f"defines the subsystem {name} again, after {found[name].source.file}; rename one of them"
            raise source.error(path, cause)

    for number, name in enumerate(content["include"], 1):
        for entry in _included(source, f"include[{number}]", name, trail, read).items():
            add(*entry, f"include[{number}]")
    for name, each in content["subsystems"].items():
        path = f"subsystems.{name}"
        _refuse_unknown_keys(source, f"{path}.", each, _SUBSYSTEM, "subsystem")
        members = _members(source, f"{path}.components.", each["components"])
        add(
            name, Group(source, f"{path}.", members, each["connect"], each["ports"], each["parameters"]), path
        )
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


def _members(source: Description, prefix: str, components: dict[str, _Table]) -> dict[str, Member]:
    members: dict[str, Member] = {}
    for name, component in components.items():
        path, values = prefix + name, dict(component)
        kind, like, signals = (values.pop(key) for key in _COMPONENT.keys)
        for key in values.keys() & {"connect", "include"}:
            raise source.error(
                f"{path}.{key}", "is inside a component; move it above the first [components...]"
            )
        original = Member("", {}, {}) if like is None else members.get(like)
        if original is None:
            cause = f"must name a component above it; {suggest(like or '', members)}"
            raise source.error(f"{path}.like", cause)
        for key in original.values.keys() - values.keys():
            source.places[f"{path}.{key}"] = source.place(f"{prefix}{like}.{key}")
        if kind is None and like is None:
            raise source.error(f"{path}.type", 'is missing; give type = "..." or like = "another component"')
        members[name] = Member(kind or original.type, original.values | values, original.signals | signals)
    return members

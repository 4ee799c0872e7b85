"""Writes a description as TOML that reads back the same."""

import numbers
from typing import Any

import tomlkit

from halfshaft.model.description.description import Description, Part
from halfshaft.model.description.readers.toml import FORMAT
from halfshaft.model.library.catalogue import component_types

_LINE_WIDTH = 90


def to_toml(description: Description) -> str:
    document = tomlkit.document()
    for line in (line for note in description.notes for line in note.splitlines()):
        document.add(tomlkit.comment("".join(c if c.isprintable() else " " for c in line)))
    document["format"] = FORMAT
    # JSON and file names can hold half a surrogate pair, which no Unicode file can.
    document["name"] = description.name.encode("utf-8", "replace").decode()
    if description.states_substep:
        document["maxSubstep"] = _item(description.max_substep)
    document["connect"] = tomlkit.item(description.connections).multiline(True)
    components = tomlkit.table(is_super_table=True)
    for name, part in description.parts.items():
        components[name] = _table(part, description.parts[part.like] if part.like in components else None)
    document["components"] = components
    return tomlkit.dumps(document)


def _table(part: Part, model: Part | None) -> tomlkit.items.Table:
    kind = component_types().get(part.type)
    units = {parameter.key: _unit(parameter) for parameter in kind.parameters} if kind else {}
    table = tomlkit.table()
    values = part.values
    if model and model.type == part.type and model.values.keys() <= values.keys() and not model.signals:
        table["like"] = part.like
        values = {key: value for key, value in values.items() if model.values.get(key) != value}
    else:
        table["type"] = part.type
    for key, value in values.items():
        item = tomlkit.item(_item(value))
        if isinstance(item, tomlkit.items.Array) and len(item.as_string()) > _LINE_WIDTH:
            item.multiline(True)
        if comment := "; ".join(filter(None, (units.get(key), part.remarks.get(key)))):
            item.comment(comment)
        table[key] = item
    if part.signals:
        signals = tomlkit.inline_table()
        signals.update({name: _item(source) for name, source in part.signals.items()})
        table["signals"] = signals
    return table


def _unit(parameter: object) -> str:
    return str(getattr(parameter, "unit", "") or ", ".join(filter(None, getattr(parameter, "units", ()))))


def _item(value: Any) -> Any:
    """Plain Python, with whole numbers written without a point."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_item(entry) for entry in value]
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        number = float(value)
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    return value

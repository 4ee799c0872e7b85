"""How a section of a child part goes into the same section of its parent."""

import operator
from collections.abc import Callable
from typing import Any

from halfshaft.model.description.readers.beamng.syntax import Array, Object, is_number

#: By the prefix of a key. Two like modifiers combine by the same operation.
MODIFIERS: dict[str, Callable[[float, float], float]] = {
    "$+": operator.add,
    "$*": operator.mul,
    "$<": min,
    "$>": max,
}


def merged(parent: Any, child: Any) -> Any:
    """Tables append their rows, objects merge one level deep, and anything else is replaced."""
    if isinstance(parent, Array) and isinstance(child, Array) and parent:
        return Array(parent.origin, parent + child[1:])
    if isinstance(parent, Object) and isinstance(child, Object):
        return _merged_object(parent, child)
    empty = child is None or (isinstance(child, list | dict) and not child)
    return parent if empty and parent is not None else child


def _merged_object(parent: Object, child: Object) -> Object:
    result = parent.overlaid(child)
    for key, amount in child.items():
        if key[:2] not in MODIFIERS or not is_number(amount):
            continue
        modify, target, waiting = MODIFIERS[key[:2]], key[2:], parent.get(key)
        if is_number(result.get(target)):
            result[target] = modify(result[target], amount)
            result.put(key, waiting, parent.origin_of(key))
        elif is_number(waiting):
            result[key] = modify(parent[key], amount)
    return result


def scaled(section: Object) -> Object:
    """The section with each number K multiplied by its `scaleK`."""
    result = section.overlaid(Object(section.origin))
    for key, value in section.items():
        if is_number(value) and is_number(factor := section.get(f"scale{key}")):
            result[key] = value * factor
    return result


def deeply_overlaid(base: Object, top: Object) -> Object:
    """`top` over `base`, at every level of objects."""
    result = base.overlaid(top)
    for key, value in top.items():
        if isinstance(value, Object) and isinstance(base.get(key), Object):
            result[key] = deeply_overlaid(base[key], value)
    return result

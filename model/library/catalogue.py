"""Finds component types by name."""

import importlib
import pkgutil
from functools import cache

from halfshaft.model import library
from halfshaft.model.language.component import Component
from halfshaft.model.language.parameters import (
    Parameter,
)


@cache
def _import_built_in_types() -> None:
    for module in pkgutil.walk_packages(library.__path__, f"{library.__name__}."):
        importlib.import_module(module.name)


def component_types() -> dict[str, type[Component]]:
    """Ours and the user's, by name."""
    _import_built_in_types()
    return dict(sorted(Component.registry.items()))


def declared(type_name: str, key: str) -> Parameter | None:
    kind = component_types().get(type_name)
    return next((parameter for parameter in kind.parameters if parameter.key == key), None) if kind else None

"""Turns a short description of a vehicle drivetrain into a fast, exact FMI 2.0 co-simulation unit.

These names are the public API. Each is imported when first used, so that the command line starts at once.
"""

import importlib
import os

# Under `python -m` the current folder is still on the path here, so only what Python has loaded is imported.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from halfshaft.api.build import build as build
    from halfshaft.api.convert import convert as convert
    from halfshaft.api.fit import fit as fit
    from halfshaft.api.inspect import inspect as inspect
    from halfshaft.api.load import load as load
    from halfshaft.api.new import new as new
    from halfshaft.api.orders import orders as orders
    from halfshaft.api.presets import presets as presets
    from halfshaft.api.simulate import simulate as simulate
    from halfshaft.api.start import start as start
    from halfshaft.api.step_function import step_function as step_function
    from halfshaft.api.sweep import sweep as sweep
    from halfshaft.api.validate import validate as validate
    from halfshaft.model.base.errors import HalfshaftError as HalfshaftError
    from halfshaft.model.base.errors import InputError as InputError
    from halfshaft.model.description.description import Description as Description

# In a checkout the layers lie beside this package, and Python started there finds it before an installed one.
_checkout = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120
if os.path.isfile(f"{_checkout}/model/system.py"):  # noqa: PTH113
    __path__.append(_checkout)

_MODULES = {
    "Description": "model.description.description",
    "HalfshaftError": "model.base.errors",
    "InputError": "model.base.errors",
    "build": "api.build",
    "convert": "api.convert",
    "fit": "api.fit",
    "inspect": "api.inspect",
    "load": "api.load",
    "new": "api.new",
    "orders": "api.orders",
    "presets": "api.presets",
    "simulate": "api.simulate",
    "start": "api.start",
    "step_function": "api.step_function",
    "sweep": "api.sweep",
    "validate": "api.validate",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> "Any":
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)

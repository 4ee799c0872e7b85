"""The generated C of a system's step, from the cache if a system of the same structure was built before.

The key is the derived system itself. So it follows whatever shaped the equations: a plug-in's code, or a
number that made another speed the free one.
"""

import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import jinja2
import sympy
from sympy import Basic, Float, Rational, Symbol

from halfshaft import codegen, fmu, model
from halfshaft.fmu.toolchain.cache import cached, digest, is_on
from halfshaft.fmu.variables.dependencies import first_dependencies
from halfshaft.model.system import System


class _ForeignError(Exception):
    """The system holds an object of the user's own class, whose meaning no key can follow."""


@dataclass(frozen=True)
class StepCode:
    files: Mapping[str, str]  # the C, by name
    first_dependencies: Sequence[Sequence[int]]  # as `dependencies.first_dependencies` gives them


def step_code(system: System) -> StepCode:
    # Without the numbers, the code cannot depend on them.
    structure = replace(
        system, name="", parameters={replace(v, start=0.0): s for v, s in system.parameters.items()}
    )

    def generated() -> bytes:
        from halfshaft.codegen.generate import generate  # CasADi is slow to import

        return zlib.compress(json.dumps([generate(structure), first_dependencies(structure)]).encode(), 1)

    try:
        key = digest("step", _fingerprint(structure, {}), _OUR_SOURCE, _versions()) if is_on() else ""
        packed = cached(key, generated)
    except _ForeignError:
        packed = generated()
    return StepCode(*json.loads(zlib.decompress(packed)))


def _fingerprint(value: object, known: dict[int, str]) -> object:
    """Plain data that is the same in every process. Printing the expressions would take ten times as long."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Basic):
        if id(value) not in known:
            known[id(value)] = digest(
                _kind(value), _leaf(value), [_fingerprint(a, known) for a in value.args]
            )
        return known[id(value)]
    if isinstance(value, Mapping):
        return [(_fingerprint(key, known), _fingerprint(item, known)) for key, item in value.items()]
    if isinstance(value, tuple | list):
        return [_fingerprint(item, known) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(ascii(_fingerprint(item, known)) for item in value)
    if is_dataclass(value):
        return _kind(value), [_fingerprint(getattr(value, field.name), known) for field in fields(value)]
    raise _ForeignError


def _kind(value: object) -> str:
    name = f"{type(value).__module__}.{type(value).__name__}"
    if not name.startswith(("sympy.", "halfshaft.")):
        raise _ForeignError
    return name


def _leaf(value: Basic) -> object:
    if isinstance(value, Symbol):
        return [str(part) for part in value._hashable_content()]
    if isinstance(value, Rational):
        return int(value.p), int(value.q)
    return [int(part) for part in value._mpf_] if isinstance(value, Float) else None


@cache
def _versions() -> list[str]:
    return [version("casadi"), jinja2.__version__, sympy.__version__]


def _digest_of_source() -> str:
    """Between releases, the version does not tell one state of the code from another."""
    total = hashlib.sha256()
    for package in (model, codegen, fmu):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.suffix in (".py", ".h", ".c", ".j2"):
                total.update(path.name.encode() + path.read_bytes())
    return total.hexdigest()


_OUR_SOURCE = _digest_of_source()  # now, as close as can be to when it was imported

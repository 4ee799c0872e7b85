"""Components that show what the language does. They are used by class, and never stay in the catalogue."""

import runpy
from contextlib import contextmanager
from functools import cache

from halfshaft.authoring import Component
from tests.support import Rig, fmu_of
from tests.support.builds import ROOT


@contextmanager
def own_types():
    before = dict(Component.registry)
    try:
        yield
    finally:
        for name in [name for name, kind in Component.registry.items() if not kind.is_built_in()]:
            if name not in before:
                del Component.registry[name]


def load_example(name):
    runpy.run_path(str(ROOT / "examples" / "components" / f"{name}.py"))


def rig_of(describe):
    """`describe` defines its types and returns a description, which is built once."""

    @cache
    def fmu():
        with own_types():
            return fmu_of(describe())

    return lambda start=None, step=0.001: Rig(fmu(), start, step)

from contextlib import ExitStack
from functools import cache

import pytest

from halfshaft.validation.running.instances.instance import opened
from tests.support import fmu_of


@pytest.fixture(scope="package")
def car():
    """Gives the loaded FMU of a preset, with its vehicle."""
    with ExitStack() as stack:
        yield cache(lambda preset: stack.enter_context(opened(fmu_of(preset, vehicle=True))))


@pytest.fixture
def undrawn(monkeypatch):
    """Validation leaves its pictures empty, since drawing is slow."""
    monkeypatch.setattr("halfshaft.validation.report.painter.cores", lambda: 1)
    monkeypatch.setattr(
        "halfshaft.validation.report.painter.Painter.paint", lambda _, drawing, path: path.touch()
    )

from contextlib import ExitStack
from functools import cache

import pytest

import halfshaft
from tests.support import fmu_of


@pytest.fixture(scope="session")
def plant_of():
    """Gives each source's plant, reset. It is derived for its states only once."""
    with ExitStack() as cleanup:

        @cache
        def started(source):
            return cleanup.enter_context(halfshaft.start(fmu_of(source, vehicle=True)))

        def plant(source, start=None):
            started(source).reset(start)
            return started(source)

        yield plant

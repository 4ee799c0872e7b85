import pytest

import halfshaft
from tests.beamng.vehicles import written


@pytest.fixture
def read(tmp_path):
    """Loads parts as one .jbeam file."""
    return lambda parts, overrides=None: halfshaft.load(
        written(tmp_path, {"car.jbeam": parts}), overrides=overrides
    )

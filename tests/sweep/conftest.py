import pytest

from tests.support import fmu_of


@pytest.fixture(scope="session")
def car():
    return fmu_of("hatchback", vehicle=True)

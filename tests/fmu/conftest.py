import pytest

import halfshaft
from tests.fmu.unpacked import Unpacked
from tests.support import fmu_of


@pytest.fixture(scope="session")
def car(tmp_path_factory):
    return Unpacked(fmu_of("hatchback", vehicle=True), tmp_path_factory.mktemp("car"))


@pytest.fixture(scope="session")
def drivetrain(tmp_path_factory):
    """The same car, ending at the wheels."""
    return Unpacked(fmu_of("hatchback"), tmp_path_factory.mktemp("drivetrain"))


@pytest.fixture(scope="session")
def everywhere(tmp_path_factory):
    """The same car, for all platforms."""
    folder = tmp_path_factory.mktemp("everywhere")
    return Unpacked(
        halfshaft.build("hatchback", folder / "all.fmu", vehicle=True, platform="all"), folder / "all"
    )


@pytest.fixture(scope="session")
def offering_both(tmp_path_factory):
    """The same car with both interfaces, by version of FMI."""
    return {
        version: Unpacked(
            fmu_of("hatchback", vehicle=True, fmi=version, interface="both"), tmp_path_factory.mktemp("both")
        )
        for version in (2, 3)
    }

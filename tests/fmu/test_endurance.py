"""Long runs of the packed binary, from C. tests/benchmarks/endurance.py drives much farther."""

import json

import pytest

from halfshaft.model.description.presets import preset_names
from tests.fmu.programs import linked_driver, need_linux_gcc, run
from tests.fmu.unpacked import Unpacked
from tests.support import fmu_of

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def endurance(car, tmp_path_factory):
    need_linux_gcc()
    return linked_driver("endurance", car.folder, tmp_path_factory.mktemp("driver") / "endurance")


def test_a_million_summed_steps_reach_the_stop_time(endurance):
    result = json.loads(run(endurance, "sum", 1_000_000))
    assert result["reached"] == result["summed"] != 1_000_000 / 60
    assert result["warnings"] == 0
    # It cruises for all but the first minute of 4.6 hours.
    assert result["distance"] == pytest.approx(result["speed"] * 1_000_000 / 60, rel=0.01)
    assert result["speed"] > 5


def test_a_hundred_instances_on_threads_give_the_bits_of_each_alone(endurance):
    threaded, alone = zip(
        *(line.split() for line in run(endurance, "threads", 100).splitlines()), strict=True
    )
    assert threaded == alone
    assert len(set(alone)) == 100


@pytest.mark.parametrize("preset", preset_names())
def test_random_driving_stays_finite_and_solved_in_fixed_memory(preset, tmp_path):
    need_linux_gcc()
    fmu = Unpacked(fmu_of(preset, vehicle=True), tmp_path / "fmu")
    program = linked_driver("endurance", fmu.folder, tmp_path / "endurance")
    result = json.loads(run(program, "drive", 500_000, 1))
    assert result["topWheelSpeed"] > 20
    assert (result["misses"], result["heapGrowthBytes"]) == (0, 0)

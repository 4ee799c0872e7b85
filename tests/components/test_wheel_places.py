"""A wheel's axle and side, as the FMU tells them to whoever drives it."""

from halfshaft.validation.running.instances.instance import opened
from tests.components.benches import Bench
from tests.support import fmu_of


def test_the_keys_overrule_the_name():
    bench = Bench("places").add("FL", "wheel", axle="rear").add("RR", "wheel", side="left")
    with opened(fmu_of(bench.description)) as fmu:
        places = {name: (wheel.axle, wheel.side) for name, wheel in fmu.manifest.wheels.items()}
    assert places == {"FL": ("rear", "left"), "RR": ("rear", "left")}

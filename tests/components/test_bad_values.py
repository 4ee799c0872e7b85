"""Rules between a component's parameters are refused with the key to blame."""

import pytest

from halfshaft import Description, InputError
from halfshaft.model.derivation.derive import derive
from halfshaft.model.library.catalogue import component_types

MAP = [[1000, -10, 50, 100], [5000, -30, 40, 120]]


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        ("planetary", {"ratio": -1}, "ratio must not be -1"),
        ("backlash", {"gap": 0.1, "initialTwist": -0.06}, "initialTwist must be within half the gap"),
        ("mapEngine", {"torqueMap": [[1000, 100]]}, "torqueMap needs two torques or more"),
        ("mapEngine", {"torqueMap": MAP, "throttles": [0, 1]}, "throttles must have 3 entries"),
        ("mapEngine", {"torqueMap": MAP, "throttles": [0, 0.2, 0.5, 1]}, "throttles must have 3 entries"),
        ("mapEngine", {"torqueMap": MAP, "throttles": [0, 0, 1]}, "throttles must rise from 0 to 1"),
        ("mapEngine", {"torqueMap": MAP, "throttles": [0, 0.5, 0.9]}, "throttles must rise from 0 to 1"),
        ("tableMotor", {"torqueCurve": [[0, 100]]}, "torqueCurve must reach beyond 0 rpm"),
        ("cvt", {"minGearRatio": 3}, "minGearRatio must be below maxGearRatio"),
        ("centrifugalClutch", {"engageStartRpm": 2400}, "engageStartRpm must be below engageEndRpm"),
        ("rangeBox", {"gearRatios": [0, 1]}, "gearRatios must not start with 0"),
        ("differential", {"diffType": ["open", "lockd"]}, r"diffType\[2\] is 'lockd'; did you mean locked"),
    ],
)
def test_a_contradiction_is_an_error_at_its_key(kind, values, message):
    description = Description("bad")
    description.add("part", kind, **values)
    for flange in (each for each in component_types()[kind].flanges if each.domain == "mechanical"):
        description.add(flange.name, "inertia", inertia=1)
        description.connect(f"part.{flange.name}", f"{flange.name}.a")
    with pytest.raises(InputError, match=f"part.{message}"):
        derive(description)

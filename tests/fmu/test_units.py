import math

import pytest

from halfshaft.fmu.variables.units import base_unit
from tests.fmu.conformance import BASE_UNITS

OTHERS = {
    "km/h": {"m": 1, "s": -1, "factor": 1 / 3.6},
    "J/(kg.K)": {"m": 2, "s": -2, "K": -1},
    "m.s-2": {"m": 1, "s": -2},
    "N.m/A": {"kg": 1, "m": 2, "s": -2, "A": -1},
    "V": {"kg": 1, "m": 2, "s": -3, "A": -1},
    "Ohm": {"kg": 1, "m": 2, "s": -3, "A": -2},
    "H": {"kg": 1, "m": 2, "s": -2, "A": -2},
    "F": {"kg": -1, "m": -2, "s": 4, "A": 2},
    "W/K": {"kg": 1, "m": 2, "s": -3, "K": -1},
    "A.s": {"A": 1, "s": 1},
    "J/kg": {"m": 2, "s": -2},
    "g/kWh": {"m": -2, "s": 2, "factor": 1 / 3.6e9},
    "deg/s": {"rad": 1, "s": -1, "factor": math.pi / 180},
    "1": {},
}


@pytest.mark.parametrize(("unit", "expected"), (BASE_UNITS | OTHERS).items())
def test_a_unit_is_reduced_to_base_units(unit, expected):
    meaning = base_unit(unit)
    assert meaning.exponents | {"factor": meaning.factor} == pytest.approx({"factor": 1} | expected)


@pytest.mark.parametrize("unit", ["furlong", "N·m", "J/kg.K", "m/", "(", "%", "degC", ""])
def test_an_unknown_or_ambiguous_unit_gets_no_meaning(unit):
    assert base_unit(unit) is None

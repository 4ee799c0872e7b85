"""What each command makes of a log whose columns are the logger's own."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from tests.fit.rig import RIG
from tests.support import fmu_of, run_cli

PEDAL = "Stoppuhr;Gas;Throttle;Tacho\n0;50;0;0\n2000;50;0;9\n"
CHOICES = {"time": "Stoppuhr [ms]", "Throttle": "Gas [%]"}
OPTIONS = [f"--column={name}={column}" for name, column in CHOICES.items()]


@pytest.fixture
def car():
    return fmu_of("hatchback", vehicle=True)


@pytest.fixture
def pedal(tmp_path):
    (tmp_path / "pedal.csv").write_text(PEDAL)
    return tmp_path / "pedal.csv"


@pytest.fixture
def clean(car):
    return halfshaft.simulate(car, input={"time": [0, 2], "Throttle": 0.5}).results


def test_simulate_plays_the_chosen_columns(car, pedal, clean):
    assert clean["Speed"][-1] > 1
    assert halfshaft.simulate(car, input=pedal, columns=CHOICES).results["Speed"] == approx(clean["Speed"])


def test_sweep_plays_the_chosen_columns(car, pedal, clean, tmp_path):
    options = ["--vary", "Grade=0,0.1", "--final", "Speed", "-j", "1", "-o", tmp_path / "out"]
    assert run_cli("sweep", car, "--input", pedal, *OPTIONS, *options).code == 0
    table = np.genfromtxt(next((tmp_path / "out").glob("*.csv")), delimiter=",", names=True)
    assert table["Speed"][0] == approx(clean["Speed"][-1], rel=1e-4)


def test_fit_drives_by_the_chosen_columns_and_compares_with_them(car, pedal, clean):
    result = halfshaft.fit(car, pedal, columns=CHOICES | {"Speed": "Tacho [km/h]"}, jobs=1)
    assert result.scores["pedal"]["Speed"].simulated[-1] == approx(3.6 * clean["Speed"][-1])


@pytest.mark.parametrize("command", ["simulate --input", "validate --cycle", "fit --log"])
def test_each_command_lists_the_columns_when_a_choice_is_none_of_them(pedal, command, tmp_path):
    verb, option = command.split()
    run = run_cli(verb, "hatchback", option, pedal, "--column", "time=Uhr", "-o", tmp_path / "out")
    assert run.code == 2
    assert '--column "time=Stoppuhr"' in run.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cycle": "udds", "columns": {"speed": "v"}}, "udds is built in"),
        ({"columns": {"speed": "v"}}, "give --input or --cycle"),
        ({"input": {"time": [0, 1], "Gas": 1}, "columns": {"Throtle": "Gas"}}, "did you mean Throttle"),
    ],
)
def test_a_choice_that_would_have_no_effect_is_refused(car, options, message):
    with pytest.raises(halfshaft.InputError, match=message):
        halfshaft.simulate(car, **options)


@pytest.mark.parametrize(("unit", "per_litre_a_second"), [("ccps", 1000), ("L/h", 3600)])
def test_fuel_by_volume_is_compared_by_the_engine_s_density(car, unit, per_litre_a_second):
    def simulated(heading):
        log = {"time": [0, 1, 2], "Throttle": 0.5, heading: [1, 2, 3]}
        result = halfshaft.fit(
            car, log, compare={"FuelRate": "Fuel"}, overrides={"engine.fuelDensity": 800}, jobs=1
        )
        return result.scores["log 1"]["FuelRate"].simulated

    grams = simulated("Fuel [g/s]")
    assert grams[-1] > 0.1
    assert simulated(f"Fuel [{unit}]") == approx(grams / 800 * per_litre_a_second)


def test_a_logged_power_drives_a_load():
    car, log = fmu_of("electric", vehicle=True), {"time": [0, 1, 2], "heater [kW]": [5, 3, 1], "W": 0}
    played = halfshaft.simulate(car, input=log, columns={"auxiliaries.demand": "heater"}, step=1).results
    assert played["auxiliaries.electricPower"][1:] == approx([3000, 1000], abs=5)
    drive, compare = {"auxiliaries.demand": "heater"}, {"auxiliaries.electricPower": "W"}
    score = halfshaft.fit(car, log, drive=drive, compare=compare, jobs=1).scores["log 1"]
    assert score["auxiliaries.electricPower"].simulated[1:] == approx([3000, 1000], abs=5)


def test_the_total_of_a_log_of_means_is_compared_with_the_run_s_integral(tmp_path):
    """The torque swings once a second, so each sample at a whole second finds the flywheels at their slowest."""
    (tmp_path / "rig.toml").write_text(RIG)
    times, swing = np.arange(2001) / 100, 2 * np.pi
    # With an inertia of 2, a drag of 1 and a ratio of 3, this torque gives a speed of 1 - cos(swing·t).
    torque = (2 * swing * np.sin(swing * times) + 1 - np.cos(swing * times)) / 3
    means = np.where(np.arange(2001) % 100 == 0, 1.0, np.nan)
    log = {"time": times, "motor.torque": torque, "w": means}
    compare = {"wheel.speed": {"column": "w", "total": 1}}
    result = halfshaft.fit(fmu_of(tmp_path / "rig.toml"), log, compare=compare, jobs=1)
    assert result.scores["log 1"]["wheel.speed"].total_error == approx(0, abs=2e-3)

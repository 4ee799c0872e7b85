"""CSV files of inputs, as people save them."""

import fmpy
import numpy as np
import pytest

import halfshaft
from tests.support import fmu_of

CLEAN = "time,Throttle,GearRequest,BrakeRequest_FL\n0,0,1,0\n0.2,0.75,1,0\n0.5,0.75,1,12.5\n0.5,0,-1,1200\n0.6,0,-1,0\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)
SAVED = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": EUROPEAN,
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "quoted decimal commas": "\n".join('"' + line.replace(";", '","') + '"' for line in EUROPEAN.split()),
    "title rows": "Hill start, second time,,,\nLogged on Tuesday\n\n" + CLEAN,
    "a logger's title rows": '"Format","Log"\n"Time","11:23 AM"\n"Rate","20"\n\n' + CLEAN,
    "a comment on the time above": "# time, throttle, gear, brake of lap 3\n" + CLEAN,
    "a comment on the time below": f"{HEADER}\n# time, in seconds\n{BODY}",
    "a title above NumPy's header": "Time,noon\n# " + CLEAN,
    "empty rows and comments": CLEAN.replace("\n", "\n\n,,,\n# a remark\n"),
    "upper case": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , ").replace("GearRequest", "gear request"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "units in the header": "Time (s),Throttle [-],GearRequest,BrakeRequest_FL [N·m]\n" + BODY,
    "a row of units": f"{HEADER}\ns,-,,Nm\n{BODY}",
    "a row of units without one for the time": f"{HEADER}\n-,-,-,N.m\n{BODY}",
    "thousands with commas": CLEAN.replace("1200", '"1,200.0"'),
    "thousands with points": EUROPEAN.replace("1200", "1.200,0"),
    "thousands with spaces": EUROPEAN.replace("1200", "1\u00a0200"),
    "NumPy's header": "# " + CLEAN,
    "time last": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.split()),
}


@pytest.fixture
def play(tmp_path):
    def play(content, name="inputs.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return halfshaft.simulate(fmu_of("hatchback", vehicle=True), input=path, **options).results

    return play


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_run(play, caplog, content):
    expected, results = play(CLEAN, step=0.01), play(content, "INPUTS.CSV", step=0.01)
    assert all(np.array_equal(results[name], expected[name]) for name in expected)
    assert not caplog.messages


def test_reals_are_interpolated_and_integers_held_from_each_substep_s_start(play):
    """A row shows the substep that ends there, and so began 1 ms before it."""
    results = play(CLEAN, step=0.1, duration=0.8)
    assert results["Throttle"] == pytest.approx(
        [0, 0.75 * 0.099 / 0.2, 0.75 * 0.199 / 0.2, 0.75, 0.75, 0.75, 0, 0, 0]
    )
    assert results["GearRequest"].tolist() == [1, 1, 1, 1, 1, 1, -1, -1, -1]
    assert results["BrakeRequest_FL"][6] == pytest.approx(1200 * 0.001 / 0.1)


def test_the_run_equals_fmpy_s_own(play):
    table = np.array([(0, 0), (1, 1), (4, 0.8)], dtype=[("time", float), ("Throttle", float)])
    fmu = str(fmu_of("hatchback", vehicle=True))
    theirs = fmpy.simulate_fmu(
        fmu, input=table, stop_time=4, output_interval=0.001, output=["Speed"], validate=False
    )
    ours = play("time,Throttle\n0,0\n1,1\n4,0.8\n", step=0.001)
    assert theirs["Speed"][-1] > 5
    assert ours["Speed"] == pytest.approx(theirs["Speed"], abs=1e-9)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no header naming a time column"),
        ("0,1\n1,1\n", "has no header naming a time column"),
        ("time,Throttle\n", ":1: there are no rows"),
        ("time,Throttle\n0,1\n", "ends at time 0"),
        ("time,Throtle\n0,1\n1,1\n", ":1: Throtle is not an input of hatchback; did you mean Throttle?"),
        ("time,Throttle,BrakePressure\n0,1,0\n1,1,0\n", '--column "Brake=" if it is another channel'),
        ("time,Gas\n0,1\n1,1\n", ":1: no column is an input"),
        ("time,Brake,brake\n0,1,1\n1,1,1\n", ":1: brake is a second column"),
        ("time,Brake,Time\n0,1,5\n1,1,6\n", ":1: Time is a second column"),
        ("time,Throttle\n0,1\n1,full\n", ":3: Throttle is 'full'"),
        ("time,Throttle\nNaN,1\n1,1\n", ":2: time is 'NaN'"),
        ("time,Throttle\n0,1\n#DIV/0!,0\n2,1\n", ":3: time is '#DIV/0!'"),
        ("time,Throttle\n0,1\n#N/A,#N/A\n2,1\n", ":3: time is '#N/A'"),
        ("time,Throttle\n0,1\n1,nan\n", ":3: Throttle is 'nan'"),
        ("time,Throttle\n0,1\n1,1e999\n", ":3: Throttle is '1e999'"),
        ("time,Throttle\n0,\n1\n", ":1: Throttle has no values"),
        ("time,Throttle\n0,1\n,1\n", ":3: time is empty"),
        ("time,Throttle\n0,0\n1,40\n", ":3: Throttle is 40; it looks like a percentage"),
        ("time,Throttle\n0,1\n2,1\n1,1\n", ":4: time is 1; times must not fall"),
        ("time,Throttle\n0,0,5\n1,1\n", ":2: has 3 values under 2 column names"),
        ("time,GearRequest\n0,1.5\n1,1\n", ":2: GearRequest is 1.5"),
        ("time,Selector\n0,0\n1,7\n", ":3: Selector is 7; it must be at least 0 and at most 3"),
        ("time [km],Throttle\n0,1\n900,1\n", ":1: time is in km; give it in s"),
        ("time,Throttle (deg)\n0,1\n9,1\n", ":1: Throttle is in deg"),
        ("time;BrakeRequest_FL\n0;1,200\n1;0\n", ":2: BrakeRequest_FL is 1,200, which could have decimals"),
        ("time;BrakeRequest_FL\n0;1.200\n0,5;0\n", ":2: BrakeRequest_FL is 1.200, which could have decimals"),
        ("time,Throttle,TireTorque_FL\n0,1,0\n1,1,0\n", ":1: TireTorque_FL is not an input"),
        ("time,Throttle\n0,1\n1e7,1\n", "check that times are in seconds"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(play, content, message):
    with pytest.raises(halfshaft.InputError) as refusal:
        play(content)
    assert message in str(refusal.value)


def test_a_manual_without_a_gear_request_gets_a_notice(tmp_path, caplog):
    (tmp_path / "inputs.csv").write_text("time,Throttle\n0,1\n0.5,1\n")
    results = halfshaft.simulate(fmu_of("coupe", vehicle=True), input=tmp_path / "inputs.csv").results
    assert not results["Gear"].any()
    assert "stays in neutral; add a column GearRequest" in caplog.text


def test_ignored_columns_and_clamped_pedals_get_a_notice(play, caplog):
    play("time,Throttle,Speed,Remarks\n0,1.02,0,start\n0.1,1.02,3,\n")
    clamped, ignored = caplog.messages
    assert ":2: Throttle is 1.02; pedals are clamped" in clamped
    assert ignored.endswith("Speed, Remarks")


def test_a_logger_s_other_channels_are_ignored(play, caplog):
    play(
        "time,BrakeTemp,Brake_Temp_FL,BrakePressure,ThrottleRaw,Throttle,Brake\n0,1,1,1,1,1,0\n0.1,1,1,1,1,1,0\n"
    )
    assert caplog.messages[0].endswith("BrakeTemp, Brake_Temp_FL, BrakePressure, ThrottleRaw")


@pytest.mark.parametrize("start", [-2.5, 3600, 1_700_000_000.1])
def test_a_log_starts_at_its_first_time(play, caplog, start):
    results = play(f"time,Throttle\n{start},0\n{start + 0.2},1\n", step=0.1)
    assert results["Throttle"] == pytest.approx([0, 0.099 / 0.2, 0.199 / 0.2])
    assert f"starts at {start} s" in caplog.text


def test_a_logger_s_units_and_rates_give_the_run_that_they_mean(play):
    expected = play(
        "time,Throttle,Grade\n0,0,0.0996686525\n0.2,0.4,0.0996686525\n0.4,0.8,0.0996686525\n", step=0.1
    )
    logged = play("time_ms,Throttle_pct,Grade [%],Grade_deg\n-100,0,,3\n100,,10,3\n300,80,,3\n", step=0.1)
    for name in ("time", "Throttle", "Grade", "Speed"):
        assert logged[name] == pytest.approx(expected[name], abs=1e-8)

"""The cylinder, the ripple, the round shaft and the pendulum, each against a closed form."""

import numpy as np
import pytest

import halfshaft
from halfshaft.model.description.instances import instantiate
from tests.support import Rig, fmu_of
from tests.torsion.models import BORE, GEOMETRY, MASS, STROKE, TRACE, absorber, amplitude, benches, lever

STEP = 5e-5
AREA = np.pi * BORE**2 / 4


def bench(start=None):
    return Rig(fmu_of(benches()), {"dyno.speed": 200, **(start or {})}, STEP)


def test_a_motored_inline_four_has_the_second_order_of_its_pistons():
    seen = bench().record(4 * np.pi / 200, ["dyno.torque", "crank.angle"])
    expected = 2 * MASS * (STROKE / 2) ** 2 * 200**2
    assert amplitude(seen["dyno.torque"], seen["crank.angle"], 2) == pytest.approx(expected, rel=0.003)
    assert amplitude(seen["dyno.torque"], seen["crank.angle"], 1) < 0.002 * expected


def test_a_crank_with_a_piston_keeps_its_energy_for_a_thousand_turns():
    seen = bench().record(24, ["free.speed", "free.angle", "lone.storedEnergy"], every=0.25)
    piston = MASS * lever(seen["free.angle"] - np.radians(40)) ** 2 * seen["free.speed"] ** 2 / 2
    start = (0.02 + MASS * lever(np.radians(-40)) ** 2) * 300**2 / 2
    assert seen["free.angle"][-1] > 2000 * np.pi and np.ptp(seen["free.speed"]) > 50
    assert piston + 0.02 * seen["free.speed"] ** 2 / 2 == pytest.approx(start, rel=1e-3)
    assert seen["lone.storedEnergy"] == pytest.approx(piston, abs=1e-3 * start)


def test_the_gas_torque_and_the_ripple_follow_the_angle():
    names = ["fired.gasTorque", "twoStroke.gasTorque", "blades.torque", "slots.torque"]
    seen = bench({"fired.pressureScale": 0.5}).record(0.1, names)
    angle = 50 * np.pi * (seen["time"] - STEP / 2)
    own = np.degrees(angle) - 90
    pressure = 0.5 * 1.5 * np.interp(own, *np.transpose(TRACE), period=720)
    assert seen["fired.gasTorque"] == pytest.approx(pressure * AREA * lever(np.radians(own)), abs=0.01)
    pressure = np.interp(np.degrees(angle), [0, 180], [2e6, 0], period=360)
    assert seen["twoStroke.gasTorque"] == pytest.approx(pressure * AREA * lever(angle), abs=0.01)
    blades = (7 * np.sin(3 * angle + np.pi / 6) + 2 * np.sin(4.5 * angle)) / 4
    assert seen["blades.torque"] == pytest.approx(blades, abs=1e-4)
    assert seen["slots.torque"] == pytest.approx(4 * np.sin(6 * angle), abs=1e-4)


@pytest.mark.parametrize(("disc", "damping"), [(0.05, 0), (0.004, 0), (0.05, 0.3)])
def test_a_tube_rings_by_its_dimensions_and_fades_by_its_loss_factor_at_any_frequency(disc, damping):
    polar = np.pi * (0.05**4 - 0.03**4) / 32
    stiffness, inertia = 26e9 * polar / 1.2, disc + 2700 * polar * 1.2 / 2
    pace = np.sqrt(stiffness / inertia)
    rig = bench({"disc.inertia": disc, "tube.damping": damping})
    twist = rig.record(20.5 * 2 * np.pi / pace, ["tube.twist"])["tube.twist"]
    peaks = np.flatnonzero((twist[1:-1] > twist[:-2]) & (twist[1:-1] > twist[2:])) + 1
    assert 2 * np.pi * 15 / (STEP * (peaks[19] - peaks[4])) == pytest.approx(pace, rel=0.003)
    ratio = np.log(twist[peaks[4]] / twist[peaks[19]]) / (2 * np.pi * 15)
    assert ratio == pytest.approx(0.02 + damping / (2 * inertia * pace), rel=0.03)
    assert rig["tube.shearStress"] == pytest.approx(rig["tube.torque"] * 0.025 / polar)


def shaken(order, speed=200, **start):
    values = {"shaker.orders[1]": order, "flywheel.initialSpeed": speed, **start}
    rig = Rig(fmu_of(absorber()), values, 1e-4).run(400 / speed)
    seen = rig.record(8 * np.pi / order / speed, ["flywheel.speed", "flywheel.angle", "pendulum.swing"])
    return amplitude(seen["flywheel.speed"], seen["flywheel.angle"], order), abs(seen["pendulum.swing"]).max()


@pytest.mark.parametrize("speed", [120, 400])
def test_the_pendulums_notch_is_at_its_order_at_any_speed(speed):
    below, at, above = (shaken(order, speed)[0] for order in (1.98, 2, 2.02))
    assert at < min(below, above)
    # Its damping is what is left: the masses look like an inertia of J·(1 − i/2ζ).
    assert at == pytest.approx(20 / (2 * speed * abs(0.2 + 0.01 * (1 - 50j))), rel=0.03)


def test_the_pendulum_swings_no_further_than_its_stops():
    assert shaken(2, 100)[1] > np.radians(10)
    assert shaken(2, 100, **{"pendulum.maxSwingDeg": 5})[1] == pytest.approx(np.radians(5))


def test_the_substep_follows_the_highest_order_unless_it_is_stated(caplog):
    rig = absorber(8)  # 5,027 rad/s at 6,000 rpm
    assert halfshaft.step_function(rig, 1e-4) and not caplog.text
    assert Rig(fmu_of(absorber())).variables["MaxSubstep"].start == "0.0002"
    halfshaft.inspect(rig, overrides={"MaxSubstep": 0.001})
    assert "pulses faster at its top speed" in caplog.text and "5e-05 s or less" in caplog.text


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"pressure": [[-720, 0], [-360, 5e6], [0, 0]]}, r"one.pressure\[1,1\] is -720"),
        ({"pressure": [[-360, 0], [0, 5e6], [720, 0]]}, "one.pressure must cover one cycle of 720°"),
        ({"pressure": [[0, 0], [360, 8500], [720, 0]]}, "one.pressure peaks at 8500 Pa"),
        ({"pressure": [[0, 0], [180, 5e6], [360, 0]]}, "one.pressure must cover one cycle of 720°"),
        ({"pressure": [[0, 0], [360, 85], [720, 0]]}, "one.pressure peaks at 85 Pa"),
        ({"pressure": [[0, 0], [400, 5e6], [360, 0]]}, r"one.pressure\[3,1\] is 360"),
        ({"pressure": TRACE, "twoStroke": True}, "one cycle of 360°"),
        ({"peakPressure": [[1000, 5e6]]}, "one.peakPressure needs pressure"),
        ({"rodLength": 0.06}, "one.rodLength must be above half the stroke"),
    ],
)
def test_a_bad_cylinder_is_refused_at_its_place(values, message):
    rig = absorber()
    rig.add("one", "cylinder", **GEOMETRY | values)
    rig.connect("flywheel.b", "one.crank")
    with pytest.raises(halfshaft.InputError, match=message):
        halfshaft.inspect(rig)


@pytest.mark.parametrize(
    "heading", ["crank_deg,bar", "Angle (deg),Pressure (bar)", "CA;p_bar", "KW (°KW);p (bar)"]
)
def test_a_trace_is_read_from_a_file_in_its_unit(tmp_path, heading):
    mark = ";" if ";" in heading else ","
    (tmp_path / "trace.csv").write_text(f"{heading}\n0{mark}1\n360{mark}60\n720{mark}1\n", encoding="utf-8")
    rig = absorber()
    rig.add("one", "cylinder", **GEOMETRY, pressure=str(tmp_path / "trace.csv"))
    assert halfshaft.load(rig).parts["one"].values["pressure"] == [[0, 1e5], [360, 6e6], [720, 1e5]]


def kept_of(pressure):
    rig = absorber()
    rig.add("one", "cylinder", **GEOMETRY, pressure=pressure)
    return np.transpose(instantiate(halfshaft.load(rig), "one").values["pressure"])


def burning(degrees):
    return 8e6 / (1 + ((degrees % 720 - 372) / 25) ** 2)


@pytest.mark.parametrize(
    ("heading", "first", "air"),
    [("CA (deg aTDC),p (barg)", -360, 0), ("Angle [CAD],p (bara)", -180, 101325), ("°KW,p_abs [bar]", -360, 101325)],
)  # fmt: skip
def test_a_trace_may_count_from_dead_centre_and_be_absolute(tmp_path, heading, first, air):
    degrees = np.arange(first, first + 721, 6)
    rows = np.column_stack([degrees, (burning(degrees + 360) + air) / 1e5])
    np.savetxt(tmp_path / "trace.csv", rows, delimiter=",", header=heading, comments="", encoding="utf-8")
    angles, pressures = kept_of(str(tmp_path / "trace.csv"))
    assert np.ptp(angles) >= 714 and pressures == pytest.approx(burning(angles), rel=1e-5)


def test_a_finely_sampled_trace_is_thinned_and_keeps_its_shape():
    degrees = np.arange(0, 720, 0.1)
    kept = kept_of(np.column_stack([degrees, burning(degrees)]))
    assert len(kept[0]) <= 160
    assert np.interp(degrees, *kept) == pytest.approx(burning(degrees), abs=3e-4 * 8e6)


def test_a_noisy_trace_keeps_its_orders():
    degrees = np.arange(0, 720, 0.1)
    angle, noisy = np.radians(degrees), burning(degrees) + np.random.default_rng(0).normal(0, 3e4, 7200)
    thinned = np.interp(degrees, *kept_of(np.column_stack([degrees, noisy])))
    for order in (0.5, 2, 6, 9):
        sizes = [amplitude(each * lever(angle), angle, order) for each in (thinned, noisy)]
        assert sizes[0] == pytest.approx(sizes[1], rel=0.02)

"""Losses in gearboxes: by gear, and in a box of planetary sets against what `inspect` derives."""

import numpy as np
import pytest
from pytest import approx
from sympy import simplify

import halfshaft
from halfshaft import InputError
from tests.components.benches import RPM, Bench
from tests.components.trains import FINAL, RATIOS, REVERSE, STEPPED, add_stepped
from tests.support import Rig, fmu_of

pytestmark = pytest.mark.long

EFFICIENCIES, BACK = [0.9, 0.93, 0.96, 0.85], [0.8, 0.83, 0.86]
MAPS = [[[0, 0, 1000], [0, lost, lost]] for lost in (1, 2, 3)]
BENCH = Bench("by_gear")
for kind in STEPPED:
    add_stepped(BENCH, kind, kind, efficiency=EFFICIENCIES, backEfficiency=BACK, lossMap=MAPS)


@pytest.mark.parametrize("name", STEPPED)
@pytest.mark.parametrize(("gear", "ratio"), [(-1, -FINAL * REVERSE), *enumerate(RATIOS, 1)])
def test_each_gear_has_its_own_losses_and_reverse_the_last_or_else_the_first(name, gear, ratio):
    start = {"InitialGear": gear, "GearRequest": gear, "Selector": 3, f"{name}Out.initialSpeed": 60 / ratio}
    rig, own = BENCH.rig(start), max(gear - 1, 0)
    lost = -rig.run(0.05, {f"{name}In.torque": 100})[f"{name}.lossTorque"]
    assert lost == approx(100 * (1 - EFFICIENCIES[min(gear, own)]) + own + 1, rel=1e-4)
    lost = -rig.run(0.05, {f"{name}In.torque": -100})[f"{name}.lossTorque"]
    assert lost == approx((100 + own + 1) / BACK[own] - 100, rel=1e-4)


def test_inspect_gives_a_boxs_efficiency_by_gear():
    row = halfshaft.inspect("coupe", overrides={"gearbox.efficiency": [0.9, 0.8, 1, 1, 1, 1]}).by_gear[1]
    assert (row.gear, row.efficiency, row.back_efficiency) == (2, 0.8, 0.8)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (
            {"efficiency": [0.9, 0.8]},
            r"efficiency has 2 entries; give one for all gears, one for each of the 6",
        ),
        ({"efficiency": [0.9, 1.2]}, r"efficiency\[2\] is 1.2; it must be above 0 and at most 1"),
        ({"lossMap": MAPS}, r"lossMap has 3 entries"),
        ({"lossMap": [MAPS[0], [[0, 0], [0, -1]]]}, r"lossMap\[2,2,2\] is -1; it must be at least 0"),
    ],
)
def test_a_list_that_does_not_suit_the_gears_is_refused(values, message):
    with pytest.raises(InputError, match=f"gearbox.{message}"):
        halfshaft.inspect("coupe", overrides={f"gearbox.{key}": value for key, value in values.items()})


SETS = {"P1": (0.97, 0.95), "P2": (0.96, 0.98), "P3": (0.94, 0.93), "P4": (0.985, 0.92)}


@pytest.fixture(scope="module")
def eight_speed():
    """Its gear sets alone, between a torque and a flywheel. No two efficiencies are the same."""
    car, bench = halfshaft.load("eight-speed"), Bench("eight_sets")
    kept = ("transmissionControl", "planetary", "brake", "plainClutch", "inertia")
    for name, part in car.parts.items():
        if part.type in kept:
            bench.add(
                name,
                part.type,
                **part.values | dict(zip(("efficiency", "backEfficiency"), SETS.get(name, ()), strict=False)),
            )
    for connection in car.connections:
        if len(flanges := [each for each in connection if each.split(".")[0] in bench.description.parts]) > 1:
            bench.connect(*flanges)
    bench.add("in", "torqueSource").connect("in.shaft", "tcu.input").mass("out", "tcu.output", inertia=1e9)
    return bench, halfshaft.inspect(bench.description)


@pytest.mark.parametrize("gear", [-1, *range(1, 9)])
def test_the_steady_loss_in_each_of_eight_gears_is_what_inspect_derives(eight_speed, gear):
    bench, found = eight_speed
    row = next(row for row in found.by_gear if row.gear == gear)
    start = {"InitialGear": gear, "GearRequest": gear, "Selector": 3}
    rig = Rig(fmu_of(bench.description), start | {"out.initialSpeed": 200 / row.transmission_ratio})
    for torque, share in ((100, 1 - row.efficiency), (-100, 1 / row.back_efficiency - 1)):
        rig.run(0.1, {"in.torque": torque})
        assert sum(rig[f"{name}.powerLoss"] for name in SETS) == approx(share * 100 * 200, rel=1e-4, abs=1e-3)
        assert rig.run(0.01)["SolverRounds"] == 1
    assert (row.efficiency == 1) == (gear == 6)


def test_first_gears_formula_is_that_of_one_set_with_its_ring_held(eight_speed):
    found = eight_speed[1]
    k, eta = found.symbols["P4.ratio"], found.symbols["P4.efficiency"]
    assert simplify(found.gear_formulas["tcu"][1]["efficiency"] - (1 + k * eta) / (1 + k)) == 0
    assert "Driving, in symbols" in str(found)


def losses_from(tmp_path, key, value, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    paths = (
        [str(tmp_path / f"{name}.csv") for name in value]
        if isinstance(value, list)
        else str(tmp_path / f"{value}.csv")
    )
    part, _, key = key.partition(".")
    return np.array(halfshaft.load("coupe", overrides={f"{part}.{key}": paths}).parts[part].values[key])


def sheet(heading, value, gears=("",)):
    """The loss is a twentieth of the torque, times the gear."""
    points = [(gear, rpm, torque) for gear in gears for rpm in (1000, 3000) for torque in (-100, 100, 300)]
    rows = [
        f"{gear}{',' * bool(gear)}{rpm},{t},{value(rpm, t, abs(t * (gear or 1)) / 20)}"
        for gear, rpm, t in points
    ]
    return "\n".join([heading, *rows])


LOST = np.array([[0, -100, 100, 300], [1000, 5, 5, 15], [3000, 5, 5, 15]])


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("Gear loss [Nm]", lambda rpm, torque, loss: loss),
        ("Loss (lbf ft)", lambda rpm, torque, loss: loss / 1.3558179),
        ("Power loss [kW]", lambda rpm, torque, loss: loss * rpm * RPM / 1000),
        ("Efficiency [%]", lambda rpm, torque, loss: 95 if torque > 0 else 100 / 1.05),
    ],
)
def test_a_file_gives_its_losses_as_a_torque_a_power_or_an_efficiency(tmp_path, heading, value):
    text = sheet(f"Speed [rpm],Torque [Nm],{heading}", value)
    assert losses_from(tmp_path, "rear.lossMap", "axle", axle=text) == approx(LOST, rel=1e-4)


def test_a_gearbox_takes_a_file_for_each_gear_or_one_with_a_column_of_gears(tmp_path):
    heading, plain = "Speed [rpm],Torque [Nm],Loss [Nm]", lambda rpm, torque, loss: loss
    listed = losses_from(tmp_path, "gearbox.lossMap", ["a", "a"], a=sheet(heading, plain))
    assert listed == approx(np.array([LOST, LOST]), rel=1e-4)
    maps = losses_from(tmp_path, "gearbox.lossMap", "box", box=sheet(f"Gear,{heading}", plain, (-1, 2, 1)))
    assert maps[:, 1, 1] == approx([5, 10, 5], rel=1e-4)
    with pytest.raises(
        InputError, match=r"box.csv.* has the gears 1, 2, -1, but this component has one ratio"
    ):
        losses_from(tmp_path, "rear.lossMap", "box")
    with pytest.raises(InputError, match=r"gap.csv.* has the gears 1, 3; give every forward gear"):
        losses_from(tmp_path, "gearbox.lossMap", "gap", gap=sheet(f"Gear,{heading}", plain, (1, 3)))


@pytest.mark.parametrize(
    ("heading", "more"),
    [
        ("Drehzahl [1/min],Eingangsmoment [Nm],Verlustmoment [Nm]", ""),
        ("n_in [rpm],M_in [Nm],Drag torque [Nm],n_out [rpm],M_out [Nm],Oil [degC]", ",270,370,80"),
    ],
)
def test_a_test_rigs_file_is_read_by_its_inputs_columns(tmp_path, heading, more):
    text = sheet(heading, lambda rpm, torque, loss: f"{loss}{more}")
    assert losses_from(tmp_path, "rear.lossMap", "rig", rig=text) == approx(LOST, rel=1e-4)


def test_reverse_may_be_called_r(tmp_path):
    text = sheet("Gear,Speed,Torque,Loss", lambda rpm, torque, loss: loss, (3, 2, 1)).replace("\n3,", "\nR,")
    assert losses_from(tmp_path, "gearbox.lossMap", "box", box=text)[:, 1, 1] == approx([5, 10, 15], rel=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rpm \\ Nm,50,200\n1000,0.93,0.97\n3000,0.91,0.96", "has values with no unit that may be efficiencies"),
        ("rpm \\ Nm,150,400\n1000,93,97\n3000,91,96", "has values with no unit that may be efficiencies"),
        (sheet("Output speed [rpm],Output torque [Nm],Loss [Nm]", lambda *point: 2), "needs the input's speed"),
        (sheet("Oil [degC],Speed,Torque,Loss", lambda *point: 2, (40, 90)), "has Oil from 40 to 90; keep one"),
        ("Gear,Speed,Torque,Loss\nlow,1000,100,2", "2: Gear is 'low'; it must be a gear's number"),
    ],
    ids=["shares", "per cent", "output", "temperatures", "gear"],
)  # fmt: skip
def test_a_file_that_would_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"bad.csv.*{message}"):
        losses_from(tmp_path, "gearbox.lossMap", "bad", bad=text)

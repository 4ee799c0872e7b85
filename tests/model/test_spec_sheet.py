"""A car from its spec sheet keeps what was given, estimates the rest believably, and drives."""

import math

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.fmu import reuse
from halfshaft.model.description.connections import graph_of
from halfshaft.model.description.writer import to_toml
from halfshaft.model.options import WITH_VEHICLE
from tests.support import run_cli

HP, RPM, MPH = 745.69987, math.pi / 30, 0.44704
LEAST = {"power": "100 kW", "mass": 1400}
SALOON = {
    "power": "203 hp", "displacement": "2.5 L", "cylinders": 4, "transmission": "automatic", "gears": 8, "drive": "front",
    "epa_test_weight": 3625, "epa_road_load": [26.5, 0.2, 0.0165], "rpm_per_mph": 24.7,
}  # fmt: skip


def values(part, **sheet):
    return halfshaft.new(**sheet).parts[part].values


def overall(car):
    """The power unit's rpm per mph in each gear, or at a CVT's ends."""
    box = car.parts["gearbox"].values
    ratios = box.get("gears") or [box["maxGearRatio"], box["minGearRatio"]]
    return np.array(ratios) * box["finalDrive"] / car.parts["tireFL"].values["radius"] * MPH / RPM


def any_sheet(seed):
    random = np.random.default_rng(seed)
    litres = float(np.exp(random.uniform(np.log(0.6), np.log(8))))
    power = litres * random.uniform(35e3, 140e3)
    sheet = {
        "torque": power / random.uniform(280, 560),
        "displacement": litres / 1000,
        "cylinders": int(np.clip(round(litres / random.uniform(0.35, 0.7)), 3, 16)),
        "fuel": random.choice(["petrol", "diesel"]),
        "transmission": random.choice(["automatic", "dual-clutch", "manual", "cvt"]),
        "gears": random.integers(1, 11),
        "drive": random.choice(["front", "rear", "all"]),
        "rpm_per_mph": random.uniform(18, 50),
        "final_drive": random.uniform(2.5, 5),
    }
    given = {key: value for key, value in sheet.items() if random.random() < 0.7}
    return {"power": power, "mass": max(700, power / random.uniform(40, 500)), **given}


@pytest.mark.parametrize("seed", range(60))
def test_any_sheet_gives_a_sound_car_with_its_own_figures(seed):
    sheet = any_sheet(seed)
    car = halfshaft.new(**sheet)
    graph_of(car, True)  # every value and connection is accepted
    rpm, torque = np.array(car.parts["engine"].values["torqueCurve"]).T
    fine = np.linspace(rpm[0], rpm[-1], 2000)
    assert (np.diff(rpm) > 0).all()
    assert max(fine * RPM * np.interp(fine, rpm, torque)) == approx(sheet["power"], rel=2e-3)
    gearing = overall(car)
    steps = gearing[:-1] / gearing[1:]
    assert (steps > 1.05).all() and (np.diff(steps) < 0.01).all()
    if "torque" in sheet:
        assert torque.max() == approx(sheet["torque"], rel=1e-3)
    if "rpm_per_mph" in sheet:
        assert gearing[-1] == approx(sheet["rpm_per_mph"], rel=1e-3)


@pytest.mark.parametrize(
    ("sheet", "newton_metres", "rpm"),
    [
        ({"power": "203 hp", "displacement": "2.5 L", "cylinders": 4}, 250, 6600),  # Toyota Camry
        ({"power": "355 hp", "displacement": "5.3 L", "cylinders": 8}, 519, 5600),  # Chevrolet Silverado
        (
            {"power": "255 hp", "displacement": "2.0 L", "cylinders": 4},
            400,
            5750,
        ),  # BMW 330i, 5000 to 6500 rpm
        ({"power": "151 hp", "displacement": "2.0 L", "fuel": "diesel"}, 358, 4000),  # Chevrolet Cruze
    ],
)
def test_the_torque_curve_is_near_the_makers(sheet, newton_metres, rpm):
    curve = np.array(values("engine", **sheet, mass=1700)["torqueCurve"])
    assert curve[:, 1].max() == approx(newton_metres, rel=0.05)
    assert curve[curve.prod(axis=1).argmax(), 0] == approx(rpm, rel=0.07)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ({"power": "203hp"}, {"power": 203 * HP}),
        ({"power": " 150 PS "}, {"power": 150 * 735.49875}),
        ({"power": "150 KW"}, {"power": 150e3}),
        ({"mass": "3,300 lbs"}, {"mass": 3300 * 0.45359237}),
        ({"mass": "1,5 t"}, {"mass": 1500}),
        ({"mass": "1 500 kg"}, {"mass": 1500}),
        ({"displacement": "1998 cc"}, {"displacement": 1.998e-3}),
        ({"displacement": "1.998 litres"}, {"displacement": 1.998e-3}),
        ({"displacement": "122 cu in"}, {"displacement": 122 * 0.0254**3}),
        ({"torque": "184 lb-ft"}, {"torque": 184 * 1.3558179483}),
        ({"battery": "60 kWh"}, {"battery": 216e6}),
        ({"tire": "P225/45 ZR17 91W"}, {"tire": round(0.97 * (0.2159 + 0.10125), 4)}),
        ({"gears": "3,5; 2,1; 1,4"}, {"gears": np.array([3.5, 2.1, 1.4])}),
        ({"gears": "[3.5, 2.1, 1.4]"}, {"gears": (3.5, 2.1, 1.4)}),
        ({"gears": np.float64(6), "cylinders": math.nan}, {"gears": "6"}),
        ({"transmission": "Dual clutch", "drive": "AWD"}, {"transmission": "dual-clutch", "drive": "all"}),
        ({"gears": "6.0", "drive": "Rear-wheel drive"}, {"gears": 6, "drive": "rear"}),
        ({"gears": "6-speed", "cylinders": "V6"}, {"gears": 6, "cylinders": 6}),
        (
            {"displacement": "2.0-liter", "torque": "150 lb.-ft."},
            {"displacement": 2e-3, "torque": "150 lb-ft"},
        ),
        ({"tire": "195/75R16C"}, {"tire": "195/75R16"}),
        ({"fuel": "electric", "battery": "60 kWh"}, {"battery": "60 kWh"}),
        ({"transmission": "cvt", "gears": 7}, {"transmission": "cvt"}),
        ({"transmission": "automatic", "gears": 1}, {"transmission": "cvt"}),
    ],
)
def test_values_are_read_as_people_type_them(typed, plain):
    assert halfshaft.new(**LEAST | typed) == halfshaft.new(**LEAST | plain)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"power": 200}, 'power is 200 W; it must be from 2 to 2000 kW, as in "150 kW"'),
        ({"power": "200 Nm"}, "power is in Nm; give it in W"),
        ({"power": "lots"}, "power is 'lots'; it must be a number"),
        ({"power": math.inf}, "power is inf W"),
        ({"power": None}, "power is missing"),
        ({"mass": None}, "mass is missing"),
        ({"mass": "100 t"}, "power is 100 kW for 100000 kg"),
        ({"epa_test_weight": 3000}, "mass states the mass as epa_test_weight does"),
        ({"displacement": 2.5}, "displacement is 2.5 m3"),
        ({"displacement": "0.2 L"}, "displacement is 0.2 L for 100 kW"),
        ({"torque": "3000 Nm"}, "torque is 3000 N.m; with 100 kW it must be from"),
        ({"torque": "70 Nm", "displacement": "3 L"}, "which its pistons cannot bear"),
        ({"cylinders": 4.5}, "cylinders is 4.5; it must be a whole number"),
        ({"gears": 0}, "gears is 0; it must be a whole number"),
        ({"gears": [1, 2]}, "the ratios must fall"),
        ({"gears": 5, "transmission": "single"}, "gears is 5, but the transmission is single"),
        ({"gears": [3, 1], "final_drive": 4, "tire": 0.3, "rpm_per_mph": 25}, "the ratios and the tire give 56.9"),
        ({"transmission": "automatik"}, "did you mean automatic?"),
        ({"battery": "60 kWh", "displacement": "2 L"}, "for a hybrid"),
        ({"battery": "60 kWh", "transmission": "manual"}, "an electric car takes single"),
        ({"epa_road_load": [30, 0.2]}, "must be three numbers"),
        ({"epa_road_load": [0.02, 0.2, 30]}, "check its units and order"),
        ({"epa_road_load": [30, 0.2, 0.02], "frontal_area": 2}, "give only one of them"),
        ({"tire": "225/45"}, 'a size such as "225/45R17"'),
        ({"fuel": "electric"}, "battery is missing"),
        ({"turbo": "no"}, "it must be True, False or None"),
    ],
)  # fmt: skip
def test_what_cannot_be_is_refused(sheet, message):
    with pytest.raises(halfshaft.InputError) as refusal:
        halfshaft.new(**LEAST | sheet)
    assert message in str(refusal.value)


def test_a_high_torque_tells_of_a_turbo_and_of_the_engines_size():
    sheet = {"power": "110 kW", "torque": "250 Nm", "mass": 1400}  # Volkswagen's 1.4 and 1.5 TSI
    assert "a turbo" in " ".join(halfshaft.new(**sheet).notes[1].split())
    assert values("engine", **sheet)["displacement"] == approx(1.45e-3, rel=0.05)
    assert values("engine", **sheet, turbo=False)["displacement"] == approx(
        2.5e-3, rel=0.1
    )  # 100 N·m a litre


def test_a_huge_engines_converter_creeps_no_harder_than_a_light_brake_holds():
    parts = halfshaft.new(power="650 hp", displacement="6.2 L", cylinders=8, mass=1900, gears=10).parts
    engine, converter, box, tire = (
        parts[name].values for name in ("engine", "converter", "gearbox", "tireFL")
    )
    turbine = 2 * 3.376 * 10 / 11 * converter["converterDiameter"] ** 5 * (engine["idleRpm"] * RPM) ** 2
    assert (
        turbine * box["gears"][0] * box["finalDrive"] / tire["radius"] / 1900 < 2
    )  # m/s², with which a cycle's driver holds it


def test_given_values_reach_their_keys(caplog):
    given = {
        "drag_coefficient": 0.27,
        "frontal_area": "2.1 m2",
        "gears": [3, 1],
        "final_drive": 4.1,
        "tire": "30 cm",
    }
    parts = halfshaft.new(**LEAST, **given, stop_start=True, top_speed="200 km/h").parts
    assert [parts["body"].values[key] for key in ("mass", "dragCoefficient", "frontalArea")] == [
        1400,
        0.27,
        2.1,
    ]
    assert [parts["gearbox"].values[key] for key in ("gears", "finalDrive")] == [[3, 1], 4.1]
    assert (parts["tireRR"].values["radius"], "stopDelay" in parts["engine"].values) == (0.3, True)
    assert caplog.messages == ["top_speed is not used; it only estimates a single ratio that is not given"]
    assert values("body", **LEAST, wltp_road_load="120, 0.5, 0.03")["wltpRoadLoad"] == [120, 0.5, 0.03]
    assert values("engine", **LEAST, turbo=True)["displacement"] < values("engine", **LEAST)["displacement"]


def test_estimates_are_marked_until_they_are_replaced():
    car = halfshaft.new(**SALOON)
    car.set("engine.idleRpm", 720)
    car.set("FL.inertia", 2)
    lines = to_toml(car).splitlines()
    marked = {line.split()[0] for line in lines if "estimated" in line}
    assert {"torqueCurve", "gears", "radius", "converterDiameter"} <= marked
    assert not {"displacement", "cylinders", "epaRoadLoad", "idleRpm"} & marked
    assert "no turbo" in lines[1] and len(lines) < 100


def test_cars_of_one_layout_share_a_build():
    other = {
        "power": "600 hp",
        "displacement": "4.4 L",
        "cylinders": 8,
        "epa_test_weight": 5250,
        "rpm_per_mph": 22,
    }
    one, two = (reuse._divided(halfshaft.new(**sheet), WITH_VEHICLE) for sheet in (SALOON, SALOON | other))
    assert one[0] == two[0] and one[1] != two[1]


def test_the_command_writes_what_the_function_gives_and_spares_an_edited_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ("new", "--power", "150 kW", "--mass", "1800 kg", "--battery", "60 kWh", "--gears", "9.0")
    done = run_cli(*command)
    assert (done.code, "Not given, and so assumed: 318 N·m" in done.out) == (0, True)
    assert halfshaft.load("car.toml") == halfshaft.new(power=150e3, mass=1800, battery=216e6, gears=[9])
    (tmp_path / "car.toml").write_text("edited")
    refused = run_cli("new", "--power", "200 W", "--mass", "1500", "-o", "car.toml")
    assert (refused.code, refused.err.startswith("error: --power is 200 W")) == (2, True)
    assert (run_cli(*command).code, (tmp_path / "car.toml").read_text()) == (2, "edited")


@pytest.mark.parametrize(
    ("sheet", "ftp", "highway"),
    [  # from EPA's Test Car List for 2022
        (("147 hp", "2.0 L", 3125, [31.231, -0.08882, 0.01985], 26.3), 39.1, 59.4),  # Hyundai Elantra
        (("268 hp", "2.0 L", 4250, [40.39, -0.1603, 0.02789], 26.9), 29.8, 43.6),  # Infiniti QX50
    ],
)
def test_a_cvt_car_drives_smoothly_on_about_its_certified_fuel(sheet, ftp, highway):
    keys = ("power", "displacement", "epa_test_weight", "epa_road_load", "rpm_per_mph")
    car = halfshaft.new(**dict(zip(keys, sheet, strict=True)), cylinders=4, transmission="cvt", drive="front")
    for cycle, certified in (("ftp75", ftp), ("hwfet", highway)):
        run = halfshaft.simulate(car, cycle=cycle, record=["Speed"])
        assert (run.alarms, run.metrics["timeOutsideBand"]) == ([], 0)
        assert run.metrics["milesPerGallon"] == approx(certified, rel=0.1)  # twice the list's mean error


def test_a_tall_geared_automatic_keeps_the_gear_that_it_shifted_down_to():
    """It cruises close to where its engine lugs, so each small rise of the trace calls for a lower gear."""
    car = halfshaft.new(
        **SALOON
        | {
            "power": "191 hp",
            "rpm_per_mph": 27.0,
            "epa_road_load": [24.194, 0.30292, 0.01544],
            "epa_test_weight": 3375,
        }
    )
    for cycle in ("udds", "hwfet"):
        assert halfshaft.simulate(car, cycle=cycle, record=["Speed"]).alarms == []


def test_an_electric_car_has_its_energy_and_top_speed_and_a_believable_efficiency():
    load = [28, 0.2, 0.02]
    car = halfshaft.new(power="150 kW", battery="65 kWh", mass=1750, epa_road_load=load, top_speed="150 km/h")
    assert car.parts["motor"].values["maxRpm"] / overall(car)[0] * MPH * 3.6 == approx(150, rel=0.04)
    run = halfshaft.simulate(car, cycle="hwfet", record=["Speed", "battery.usableEnergy"])
    assert run.results["battery.usableEnergy"][0] == approx(65 * 3.6e6, rel=0.005)
    speed = run.results["Speed"]
    work = np.trapezoid(4.448222 * np.polyval(load[::-1], speed / MPH) * speed, run.results.time)
    assert 0.78 < work / run.metrics["batteryEnergy"] < 0.9

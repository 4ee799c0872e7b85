"""Routes by distance, and hills that belong to the place."""

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.model.base.errors import InputError
from halfshaft.validation.cycles.cycle import KMH
from halfshaft.validation.cycles.driving import with_driver
from halfshaft.validation.cycles.progress import progress
from halfshaft.validation.cycles.reading import read_cycle
from halfshaft.validation.report.plots.cycle import trace
from tests.cycles.runs import driven, follow
from tests.support import fmu_of, shared

GRAVITY = 9.80665
BY_DISTANCE = "<s>,<v>,<grad>,<stop>\n[m],[km/h],[%],[s]\n0,0,0,2\n100,36,2,0\n400,36,2,0\n500,0,0,2\n"
HILL = "time,speed [km/h],grade [%]\n0,80,0\n20,80,0\n20,80,6\n245,80,6\n245,80,-6\n470,80,-6\n470,80,0\n500,80,0\n"
BUS_LINE = """Line 4, outbound
Distance (km);Speed limit (km/h);Elevation (m);Dwell time (s);Name
0;50;410;;Depot
0,35;30;412;;School
0,6;50;425;20;Market
0,602;50;425,2;5;Lights
0,9;100;450;;
1,5;70;470;;
1,56;30;471;15;Top
1,9;20;430;;
2;0;430;10;End
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="route.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def height_gained(found, mass):
    """From the work against gravity, which the body books itself."""
    return (
        sum(entry.energy for entry in found.ledger.entries if entry.label == "height gained") / mass / GRAVITY
    )


def test_a_truck_drives_vectos_long_haul():
    route = read_cycle(shared("measured", "long-haul", "Long_Haul.vdri"))
    with driven("truck") as fmu:
        found = follow(fmu, route)
    assert found.metrics["distance"] == approx(108_191, abs=2)
    assert [found.metrics["climb"], found.metrics["descent"]] == approx([772.6, 772.6], rel=1e-3)
    assert found.metrics["stopCount"] == 6 and all(passed for _, passed, _ in found.checks)


def test_a_slow_truck_climbs_the_whole_hill_of_a_cycle_by_time(saved):
    with driven("truck") as fmu:
        found = follow(fmu, read_cycle(saved(HILL)))
    lifted = -np.cumsum(found.results["body.power"]) * 0.1 / 32_000 / GRAVITY
    assert [lifted.max(), lifted[-1]] == approx([5000 * np.sin(np.arctan(0.06)), 0], abs=1)
    assert [found.metrics["climb"], found.metrics["descent"]] == approx([299.5, 299.5], abs=0.5)
    assert f"covers 11.09 of 11.11 km in {found.seconds:.0f} s, for 500" in found.shortfall()[0]


def test_a_car_that_keeps_up_is_not_waited_for_and_a_slow_one_stops_where_the_cycle_does(saved):
    rows = "0,0,8\n15,90,8\n60,90,8\n80,0,8\n90,0,-3\n100,40,-3\n110,0,-3\n"
    cycle = read_cycle(saved("time,speed [km/h],grade [%]\n" + rows))
    with driven("electric") as fmu:
        usual, heavy = follow(fmu, cycle), follow(fmu, cycle, {"motor.maxPower": 25e3})
    assert usual.seconds == approx(110) and not usual.shortfall()
    rests = heavy.results["Distance"][(np.abs(heavy.results["Speed"]) < 0.01) & (heavy.results.time > 20)]
    assert heavy.seconds > 125 and rests[0] == approx(25 * (7.5 + 45 + 10), abs=25)


def test_an_elevation_is_climbed(saved):
    with driven("electric") as fmu:
        found = follow(fmu, read_cycle(saved("time,speed [km/h],elevation [m]\n0,72,0\n300,72,300\n")))
        level, mass = follow(fmu, read_cycle(saved("time,speed [km/h]\n0,72\n300,72\n"))), fmu["body.mass"]
    assert height_gained(found, mass) == approx(300, rel=1e-3)
    lifting = mass * GRAVITY * 300 / 3600 / 6  # Wh/km
    assert lifting < found.metrics["wattHoursPerKm"] - level.metrics["wattHoursPerKm"] < lifting / 0.85


def test_a_fit_drives_a_log_over_its_elevation(saved):
    fmu, time = fmu_of(with_driver(halfshaft.load("electric")), vehicle=True), np.arange(41.0)
    hill = "time,speed [m/s],grade [rad]\n0,20,0\n20,20,0\n20,20,0.05\n40,20,0.05\n"
    results = halfshaft.simulate(fmu, cycle=saved(hill), overrides={"body.mass": 2300}).results
    log = {"time": time, "speed [m/s]": 20, "altitude [m]": 500 + np.sin(0.05) * 20 * (time - 20).clip(0)}
    log["drawn"] = np.interp(time, results.time, results["battery.energyDrawn"])
    found = halfshaft.fit(
        fmu,
        log,
        free={"body.mass": (1500, 3000)},
        compare={"battery.energyDrawn": "drawn"},
        trials=15,
        jobs=1,
    )
    assert found.parameters["body.mass"].value == approx(2300, rel=0.005)


@pytest.mark.parametrize(("gaining", "slowing"), [(1, 1), (0.5, 2)])
def test_the_driver_takes_the_time_that_its_two_rates_need(saved, gaining, slowing):
    rates = {"driver.routeAcceleration": gaining, "driver.routeDeceleration": slowing}
    with driven("electric") as fmu:
        found, mass = follow(fmu, read_cycle(saved(BY_DISTANCE, "trip.vdri")), rates), fmu["body.mass"]
    assert found.metrics["distance"] == approx(500, abs=0.3) and found.metrics["stopCount"] == 2
    assert found.metrics["travelTime"] == approx(2 + 50 + 5 / gaining + 5 / slowing + 2, abs=0.7)
    assert height_gained(found, mass) == approx(400 * 0.02, rel=0.01)


@pytest.mark.parametrize("preset", ["automatic", "coupe", "hybrid", "truck"])
def test_the_driver_keeps_each_limit_and_stands_at_each_stop(saved, preset):
    with driven(preset) as fmu:
        found = follow(fmu, read_cycle(saved(BUS_LINE)))
    distance, speed = found.results["Distance"], found.results["Speed"] / KMH
    assert speed[0] == 0 and all(passed for _, passed, _ in found.checks)
    assert np.interp([350, 500, 1800, 1950], distance, speed) == approx([30, 30, 30, 20], abs=1.5)
    stood = [
        0.1 * ((abs(distance - place) < 0.7) & (abs(speed) < 0.2)).sum() for place in (600, 602, 1560, 2000)
    ]
    assert stood == approx([20.5, 5.5, 15.5, 10], abs=1)
    assert [found.metrics["climb"], found.metrics["descent"]] == approx([61, 41], abs=0.5)


def test_a_trucks_throttle_does_not_chatter_while_it_finds_a_gears_speed(saved):
    fmu = fmu_of(with_driver(halfshaft.load("truck")), vehicle=True)
    assert not halfshaft.simulate(fmu, cycle=saved(BUS_LINE), step=0.02).alarms


def test_a_route_that_starts_moving_leaves_room_for_its_first_stop(saved):
    with driven("automatic") as fmu:
        found = follow(fmu, read_cycle(saved("km,speed [km/h],stop [min]\n0,90,\n0.2,90,0.1\n1,90,\n")))
    assert found.results["Speed"][0] == approx(np.sqrt(2 * 200)) and found.results["Speed"][-1] == approx(
        25, abs=0.1
    )
    assert found.metrics["distance"] == approx(1000, abs=1.3) and found.trip.stops == ((200, 6),)


def test_what_a_vehicle_fails_to_do_on_a_route_is_told(saved):
    with driven("electric") as fmu:
        stuck = follow(
            fmu, read_cycle(saved("km,speed [km/h],grade [%]\n0,30,0\n0.1,30,90\n1,30,0\n")), battery=True
        )
        results = follow(fmu, read_cycle(saved("km,speed [km/h]\n0,60\n1,60\n"))).results
    assert stuck.seconds < 120 and "range" not in stuck.metrics and "of 1.000 km" in stuck.shortfall()[0]
    stricter = progress(read_cycle(saved("km,speed [km/h],stop\n0,60,\n0.5,50,3\n1,50,\n")), results)
    assert stricter.checks[1][1:] == (False, "It makes 0 of 1 stops, and not that at 500 m")
    assert stricter.speeding == approx(10 * KMH, abs=0.1) and not stricter.checks[2][1]


def test_simulate_and_sweep_follow_a_route_and_the_plot_shows_its_hills(saved):
    fmu, path = fmu_of(with_driver(halfshaft.load("electric")), vehicle=True), saved(BY_DISTANCE, "trip.vdri")
    run, finer = (halfshaft.simulate(fmu, cycle=path, step=step) for step in (None, 0.02))
    assert finer.metrics["batteryEnergy"] == approx(run.metrics["batteryEnergy"], rel=1e-6)
    assert "with 2 of 2 stops. Climbs 8 m" in str(run)
    assert halfshaft.simulate(fmu, cycle=path, duration=10).results.time[-1] == approx(10)
    rows = halfshaft.sweep(fmu, {"driver.routeDeceleration": [0.5, 1]}, cycle=path, jobs=1).rows
    assert rows[0]["travelTime"] - rows[1]["travelTime"] == approx(5, abs=0.7)
    panels = {axes.get_ylabel(): axes for axes in trace(run._outcome).axes}
    assert panels["Height (m)"].lines[0].get_xydata()[-1] == approx([0.5, 8], abs=0.05)


def test_an_mdf_file_by_distance_is_a_route(tmp_path):
    asammdf = pytest.importorskip("asammdf")
    places, path = np.arange(31) / 10, tmp_path / "distance_master.mf4"
    with asammdf.MDF() as mdf:
        mdf.append(asammdf.Signal(places / 3 * 50, places, "km/h", "speed", master_metadata=("s", 3)))
        mdf.groups[0].channels[0].unit = "km"
        mdf.save(path)
    route = read_cycle(path)
    assert (route.length, route.stops) == (approx(3000), ((0, 0),))
    assert route.limit_at(np.array([50, 1550.0])) / KMH == approx([5 / 3, 25])
    with pytest.raises(InputError, match="only --cycle follows a route by distance"):
        halfshaft.simulate("electric", input=path)


def test_noisy_heights_are_averaged_and_clean_ones_are_not(saved, caplog):
    places = np.arange(0, 12_000, 15.0)
    heights = 25 * np.sin(places / 600)
    noise = np.random.default_rng(1).normal(0, 1, len(places))
    for logged, error in ((heights, 1e-4), ((heights + noise).round(), 0.05)):
        rows = "".join(
            f"{place},50,{height / 0.3048:.4f}\n" for place, height in zip(places, logged, strict=True)
        )
        route = read_cycle(saved("dist [m],v [km/h],Altitude (ft)\n" + rows))
        rises = np.sin(route.hills.grade) * np.diff(route.hills.place, append=route.length)
        assert rises.clip(0).sum() == approx(np.diff(heights).clip(0).sum(), rel=error)
        assert ("since it is noisy" in caplog.text) == (logged is not heights)


def test_a_chosen_distance_makes_a_route_of_a_log_that_has_a_time_too(saved):
    path = saved("time,Trip [mi],speed [mph]\n0,10,0\n5,10,0\n6,10.0001,0.2\n60,10.5,40\n99,11,0\n")
    route = read_cycle(path, {"distance": "Trip"})
    assert route.length == approx(1609.344) and [stop.place for stop in route.stops] == approx([0, 1609.344])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("km,speed [km/h]\n0,50\n2,50\n1,50\n", "route.csv:4: km is 1; distances count from the start"),
        ("km,speed [km/h]\n0,50\n,50\n3,50\n", "route.csv:3: km is empty; every row needs a distance"),
        (
            "distance,speed [km/h]\n0,50\n12,50\n",
            r'ends at 12, which is hardly m; .*"distance=distance \[km\]"',
        ),
        ("km,speed [km/h]\n0,50\n", "has no length"),
        ("km,speed [km/h]\n0,0\n1,0\n", "is never above 1 km/h"),
        ("km,speed [km/h]\n0,50\n1e6,50\n", "must end within 10 days"),
        ("km,speed [km/h],stop\n0,50,-3\n1,50,0\n", "route.csv:2: stop is -3"),
        ("km,speed [km/h],Stopp\n0,50,3\n1,50,0\n", "did you mean stop"),
        (
            "km,speed [km/h],height [m]\n0,50,0\n1,50,9\n1.1,50,209\n",
            "route.csv:3: height changes by 2 m in each metre",
        ),
        ("km,Odometer [mi],speed [km/h]\n0,0,50\n1,0.6,50\n", "has several distances"),
    ],
)
def test_a_doubtful_route_is_refused_at_its_place(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_cycle(saved(text))

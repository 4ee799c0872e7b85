"""Maps in CSV files, in the shapes and units that people have them in."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

import halfshaft
from halfshaft.model.description.readers.maps import read_map
from halfshaft.model.description.readers.maps.curves import read_curve
from halfshaft.model.library.catalogue import declared
from tests.support import run_cli, shared

FUEL, EFFICIENCY = declared("combustionEngine", "fuelMap"), declared("electricMotor", "efficiencyMap")
RPMS, TORQUES = [1000, 2500, 4000], [20, 100, 180]


def grams(rpm, torque):
    return (torque + 25 + 2e-4 * torque**2 + 1e-6 * rpm**2) * rpm * math.pi / 30 / 0.42 / 43e3


POINTS = [(rpm, torque, grams(rpm, torque)) for rpm in RPMS for torque in TORQUES]
EXPECTED = np.array([[0, *TORQUES], *([rpm, *(grams(rpm, t) / 1e3 for t in TORQUES)] for rpm in RPMS)])


def columns(header, row=lambda *point: point, separator=","):
    return "\n".join([header, *(separator.join(map(str, row(*point))) for point in POINTS)])


def grid(corner, across=TORQUES, down=RPMS, cell=grams):
    rows = [[corner, *across], *([x, *(cell(x, y) for y in across)] for x in down)]
    return "\n".join(",".join(map(str, row)) for row in rows)


@pytest.fixture
def read(tmp_path):
    def reading(text, parameter=FUEL, encoding="utf-8"):
        (tmp_path / "map.csv").write_bytes(text.encode(encoding))
        return np.array(read_map(tmp_path / "map.csv", parameter))

    return reading


def interpolated(rows, places):
    return RegularGridInterpolator(
        (rows[1:, 0], rows[0, 1:]), rows[1:, 1:], bounds_error=False, fill_value=None
    )(places)


STATED = {
    "points": columns("rpm,nm,gps"),
    "reordered": columns("Fuel [kg/h],Test,Torque (Nm),Engine speed", lambda n, t, g: (3.6 * g, "a", t, n)),
    "bench": columns("rpm,nm,Air flow [g/s],Coolant rate [L/min],Fuel flow [g/s]", lambda n, t, g: (n, t, 15 * g, 40, g)),
    "specific": columns("speed_rpm,torque_Nm,bsfc_g_kWh", lambda n, t, g: (n, t, g * 3.6e6 / (n * math.pi / 30 * t))),
    "american": columns("Speed,Torque,Fuel flow\nrad/s,lb-ft,lb/hr", lambda n, t, g: (n * math.pi / 30, t / 1.355818, g * 3.6 / 0.4535924)),
    "german": "sep=;\n" + columns("Drehzahl [1/min];Moment [N·m];Verbrauch [g/s]", separator=";").replace(".", ","),
    "titled": "Engine 7,,,\n# warm\n\n" + columns("rpm,nm,gps").replace("\n", ",\r\n") + "\n,,,\n",
    "grouped": columns("rpm,nm,gps", lambda n, t, g: (f'"{n:,}"', t, g)),
    "groupedGerman": columns("rpm;nm;gps", lambda n, t, g: (f"{n:_}", t, g), ";").replace(".", ",").replace("_", "."),
    "dashes": columns("rpm,torque [Nm],fuel [g/s]\n-,-,-"),
    "vecto": "# made up\n" + columns("engine speed [1/min], torque [Nm], fuel consumption [g/h]", lambda n, t, g: (n, t, 3600 * g)),
    "grid": grid("rpm \\ Nm: g/s"),
    "turned": grid("Nm \\ rpm [g/s]", RPMS, TORQUES[::-1], lambda t, n: grams(n, t)),
}  # fmt: skip


@pytest.mark.parametrize("name", STATED)
def test_a_map_reads_the_same_in_any_stated_shape_and_unit(read, name, caplog):
    assert read(STATED[name], encoding="cp1252") == approx(EXPECTED, rel=1e-4)
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (columns("rpm,torque,fuel", lambda n, t, g: (n, t, 3.6 * g)), "taken as kg/h"),
        (columns("").lstrip(), "do not say which column is which"),
        (grid(""), "the corner names no axes"),
        (grid("0", RPMS, TORQUES, lambda t, n: grams(n, t)), "second axis runs down"),
    ],
)
def test_what_a_file_leaves_unsaid_is_assumed_with_a_notice(read, text, notice, caplog):
    assert read(text) == approx(EXPECTED, rel=1e-4)
    assert notice in caplog.text


def test_points_at_random_places_are_given_back_and_so_is_the_law_between_them(read):
    random = np.random.default_rng(3)
    places = random.uniform([800, 0], [6000, 200], (300, 2))
    rows = read("\n".join(["rpm,nm,gps", *(f"{n},{t},{grams(n, t)}" for n, t in places)]))
    assert interpolated(rows, places) == approx(grams(*places.T) / 1e3, rel=0.005)
    others = random.uniform([1000, 10], [5800, 190], (300, 2))
    assert interpolated(rows, others) == approx(grams(*others.T) / 1e3, rel=0.01)


def test_points_that_contradict_each_other_are_smoothed_with_a_notice(read, caplog):
    rows = read(columns("rpm,nm,gps") + f"\n2500,100,{1.1 * grams(2500, 100)}")
    assert interpolated(rows, [2500, 100]) == approx(1.05 * grams(2500, 100) / 1e3, rel=0.01)
    assert "2 of 10 move by over 1%" in caplog.text


def test_an_efficiency_grid_has_its_gaps_filled_and_its_filler_left_out(read):
    rows = read(
        "rpm \\ Nm (%),0,10,20,30\n0,0,0,0,0\n1000,0,80,82,84\n2000,0,85,87,89\n3000,0,90,92,", EFFICIENCY
    )
    assert rows[:, 0].tolist() == [0, 1000, 2000, 3000]
    assert rows[1:, 1:] == approx(np.array([[80, 82, 84], [85, 87, 89], [90, 92, 94]]) / 100, rel=1e-4)


def test_the_prius_motors_grid_is_taken_cell_for_cell():
    path = shared("measured", "maps", "motor_efficiency_prius_nhw10.csv")
    assert read_map(path, EFFICIENCY) == np.nan_to_num(np.genfromtxt(path, delimiter=",")).tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no table of three columns or more"),
        ("rpm,nm,gps\n1000,10,0.2\n1000,x,0.3", r"map.csv:3: nm is 'x'; it must be a finite number"),
        (columns("rpm,nm,gps") + "\n#DIV/0!,5,1", "map.csv:11: rpm is '#DIV/0!'"),
        ("rpm,nm,gps\n1000,100,0.7\n2000,100,1.4", "too few points"),
        (
            columns("rpm,nm,gps") + "\n900,5,-1",
            r"map.csv:11: has -0.001 kg/s; in fuelMap that must be at least 0",
        ),
        (columns("rpm,nm,fuel [mg/stroke]"), "fuel is in mg/stroke; give it in one of g/s"),
        (
            columns("rpm,nm,gps", lambda n, t, g: (f'"{n:,}"', t, 1)),
            "is 1,000, which could have decimals or thousands",
        ),
        (
            columns("rpm,torque asked,torque,gps", lambda n, t, g: (n, t, t, g)),
            "could each be the map's torque",
        ),
        (grid("rpm \\ bar [g/s]"), "goes by torque; give that axis in N.m"),
        (grid("rpm \\ kW [g/s]"), "goes by torque"),
        (columns("speed,bmep,gps"), "has 'bmep', but fuelMap goes by torque"),
        (columns("rpm,nm,rate 1 [g/s],rate 2 [g/s]", lambda *point: (*point, 1)), "each be the map's value"),
        (columns("rpm,torque [%],gps"), "torque is in %; give it in N.m"),
        (columns("a,b,c,d", lambda *point: (*point, 1)), "name three of them"),
        (columns("rpm,nm,fuel", lambda n, t, g: (n, t, 50 * g)), "states no unit"),
        (grid("rpm \\ Nm", down=[1000, 2000, 1000]), "map.csv:4: has 1000 twice"),
        (grid("rpm \\ Nm", range(1, 61), range(1000, 7000, 100)), "thin it out to 2500 cells"),
    ],
)
def test_a_bad_map_is_refused_with_its_place_and_cause(read, text, message):
    with pytest.raises(halfshaft.InputError, match=message):
        read(text)


def test_a_converted_description_holds_the_maps_numbers_and_needs_no_file(tmp_path):
    (tmp_path / "map.csv").write_text(STATED["points"])
    source = 'format = 1\nconnect = [["engine.shaft", "wheel.hub"]]\n[components.wheel]\ntype = "wheel"\n'
    (tmp_path / "car.toml").write_text(
        f'{source}[components.engine]\ntype = "combustionEngine"\nfuelMap = "map.csv"'
    )
    assert run_cli("convert", tmp_path / "car.toml", "-o", tmp_path / "whole.toml").code == 0
    (tmp_path / "map.csv").unlink()
    assert halfshaft.load(tmp_path / "whole.toml").parts["engine"].values["fuelMap"] == approx(
        EXPECTED, rel=1e-4
    )


def engine(folder, **files):
    """The values of an engine that names these files."""
    source = 'format = 1\nconnect = [["engine.shaft", "wheel.hub"]]\n[components.wheel]\ntype = "wheel"\n'
    source += '[components.engine]\ntype = "combustionEngine"\nfuelDensity = 835\n'
    for key, text in files.items():
        (folder / f"{key}.csv").write_text(text)
        source += f'{key} = "{key}.csv"\n'
    (folder / "car.toml").write_text(source)
    return halfshaft.load(folder / "car.toml").parts["engine"].values


def test_fuel_by_volume_is_weighed_by_the_engine_s_own_density(tmp_path):
    litres = columns("rpm,nm,fuel [L/h]", lambda n, t, g: (n, t, g * 3600 / 835))
    assert engine(tmp_path, fuelMap=litres)["fuelMap"] == approx(EXPECTED, rel=1e-4)


def test_a_hole_is_filled_with_a_notice(read, caplog):
    read(columns("rpm,nm,gps", lambda n, t, g: (n, t, "NaN" if (n, t) == (2500, 100) else g)))
    assert "map.csv:6: has no value here" in caplog.text


def test_a_map_that_reaches_the_drag_gives_no_fuel_there_and_its_willans_line_above(read, caplog):
    drags = {800: 20, 1200: 22, 1600: 24, 2000: 26, 2400: 28, 2800: 36, 3200: 46, 4000: 60}

    def rate(rpm, torque):
        return (torque + drags[rpm]) * rpm * math.pi / 30 / 0.42 / 43e6

    points = [(n, t) for n, drag in drags.items() for t in (-drag, 0, 60, 120, 150 + drag)]
    rows = read("\n".join(["rpm,nm,fuel [kg/s]", *(f"{n},{t},{rate(n, t)}" for n, t in points)]))
    places = [(n, 2.4 - drag) for n, drag in drags.items()]
    assert interpolated(rows, places) == approx([rate(*each) for each in places], rel=0.03)
    assert interpolated(rows, [(n, -drag) for n, drag in drags.items()]) == approx(0, abs=1e-7)
    assert not caplog.records


@pytest.mark.parametrize(
    ("heading", "value"),
    [("P_el [kW]", lambda watts: watts / 900), ("Power loss (W)", lambda watts: watts / 9)],
)
def test_a_motor_s_map_may_give_its_electric_power_or_its_loss(read, heading, value):
    text = columns(f"n [rpm],T [Nm],{heading}", lambda n, t, _: (n, t, value(n * t * math.pi / 30)))
    assert read(text, EFFICIENCY)[1:, 1:] == approx(0.9)


@pytest.mark.parametrize(
    ("headings", "part", "value"),
    [
        ("inverter efficiency [%],system efficiency [%]", 97, lambda power: 90),
        ("copper loss [W],total loss [W]", 100, lambda power: power / 9),
        ("battery voltage [V],electric power [W]", 350, lambda power: power / 0.9),
        ("theta,eta", 0.5, lambda power: 0.9),
    ],
)
def test_a_motor_s_map_is_that_of_the_whole_among_a_bench_s_columns(read, headings, part, value):
    text = columns(f"rpm,nm,{headings}", lambda n, t, _: (n, t, part, value(n * t * math.pi / 30)))
    assert read(text, EFFICIENCY)[1:, 1:] == approx(0.9, rel=1e-3)


def test_a_power_without_a_unit_is_not_taken_for_per_cent(read):
    with pytest.raises(halfshaft.InputError, match="has its values in no unit"):
        read(columns("rpm,nm,P_el", lambda n, t, _: (n, t, n * t / 9000)), EFFICIENCY)


def test_one_sheet_gives_the_full_load_and_the_drag(tmp_path):
    sheet = "n [rpm],drag [Nm],full load [Nm]\n1000,-12,105\n3000,-28,150\n6400,-52,125\n"
    values = engine(tmp_path, torqueCurve=sheet, engineBrakingCurve=sheet)
    assert values["torqueCurve"] == [[1000, 105], [3000, 150], [6400, 125]]
    assert values["engineBrakingCurve"] == [[1000, 12], [3000, 28], [6400, 52]]


@pytest.mark.parametrize(
    "text",
    [
        "1000,100\n3000,200\n",
        "torque,n\n100,1000\n200,3000\n",
        "Speed,RPM,Torque,Max power\n25,1000,100,10.5\n75,3000,200,62.8\n",
        "Speed [km/h],Engine speed,Torque [kgm]\n25,1000,10.197162\n75,3000,20.394324\n",
        "Torque (lb-ft);RPM;Power (hp)\n147,5124;3000;84\n73,7562;1000;14\n",
        f"rad/s,kW\n{100 * math.pi / 3},{10 * math.pi / 3}\n{100 * math.pi},{20 * math.pi}\n",
    ],
)
def test_a_torque_curve_reads_the_same_in_any_order_and_unit(tmp_path, text):
    assert engine(tmp_path, torqueCurve=text)["torqueCurve"] == approx(np.array([[1000, 100], [3000, 200]]))


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("torqueCurve", "rpm,run 1 [Nm],run 2 [Nm]\n1000,100,101\n", "keep two"),
        ("torqueCurve", "rpm,hp\n1000,14\n", "has hp with no unit"),
        ("torqueCurve", "rpm,drag [Nm]\n1000,-10\n", "keep two"),
        ("engineBrakingCurve", "rpm,full load [Nm]\n1000,100\n", "keep two"),
        ("torqueCurve", "rpm,Nm\n1000,100\n1000,110\n", ":3: rpm is 1000 a second time"),
        ("torqueCurve", "rpm,torque [%]\n1000,100\n", ":1: torque is in %"),
        (
            "engineBrakingCurve",
            "rpm,Nm\n1000,-10\n2000,10\n",
            ":2: Nm is -10; in engineBrakingCurve it must be",
        ),
    ],
)
def test_an_unclear_curve_is_refused(tmp_path, key, text, message):
    (tmp_path / "curve.csv").write_text(text)
    with pytest.raises(halfshaft.InputError, match=message):
        read_curve(tmp_path / "curve.csv", declared("combustionEngine", key))

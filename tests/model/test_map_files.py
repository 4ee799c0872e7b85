"""Maps in CSV files, in the shapes and units that people have them in."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

import halfshaft
from halfshaft.model.description.readers.maps import read_map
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
    "specific": columns("speed_rpm,torque_Nm,bsfc_g_kWh", lambda n, t, g: (n, t, g * 3.6e6 / (n * math.pi / 30 * t))),
    "american": columns("Speed,Torque,Fuel flow\nrad/s,lb-ft,lb/hr", lambda n, t, g: (n * math.pi / 30, t / 1.355818, g * 3.6 / 0.4535924)),
    "german": "sep=;\n" + columns("Drehzahl [1/min];Moment [N·m];Verbrauch [g/s]", separator=";").replace(".", ","),
    "titled": "Engine 7,,,\n# warm\n\n" + columns("rpm,nm,gps").replace("\n", ",\r\n") + "\n,,,\n",
    "grouped": columns("rpm,nm,gps", lambda n, t, g: (f'"{n:,}"', t, g)),
    "groupedGerman": columns("rpm;nm;gps", lambda n, t, g: (f"{n:_}", t, g), ";").replace(".", ",").replace("_", "."),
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
        (columns("rpm,nm,fuel [L/h]"), "fuel is in L/h; give it in one of g/s"),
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

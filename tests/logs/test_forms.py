"""Real tools' forms of one trip, choosing among columns, and what must never be lost or misread."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from pytest import approx

from halfshaft import InputError
from halfshaft.validation.cycles.files import cycle_from
from halfshaft.validation.logs.reading import read_log
from tests.logs.forms import FORMS, SECONDS, SPEEDS, rows
from tests.support import shared

TRIP = "time,speed [km/h]\n" + rows("{t},{kmh}")


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "log.csv").write_bytes(text.encode(encoding))
        return tmp_path / "log.csv"

    return write


def assert_is_the_trip(cycle):
    assert cycle.seconds == approx(30)
    assert cycle.speed_at(SECONDS) == approx(SPEEDS, abs=1e-4)


def fault(name):
    return shared("faults", "files", name)


def column(path, name, unit):
    log = read_log(path)
    return log.series(log.find(name), unit)


@pytest.mark.parametrize("tool", FORMS)
def test_each_tool_s_export_is_the_trip(file, tool):
    assert_is_the_trip(cycle_from(file(FORMS[tool])))


@pytest.mark.parametrize(
    "name",
    [
        *("prefixed_names.csv", "unit_as_name.csv", "phone_two_clocks.csv", "two_brackets.csv"),
        *("dash_for_no_value.csv", "third_header_row.csv", "time_restarts_each_lap.csv"),
        *("one_row_per_reading.csv", "bracketed_names.vdri"),
    ],
)
def test_each_ordinary_form_is_the_trip(name):
    assert_is_the_trip(cycle_from(fault(name)))


def test_a_tabbed_header_may_hold_commas():
    cycle = cycle_from(fault("comma_in_tabbed_header.txt"))
    assert np.trapezoid(cycle.speed, cycle.time) == approx(400 * 0.44704)


@pytest.mark.parametrize(("name", "slope"), [("bracketed_names.vdri", 0.03), ("prefixed_names.csv", 0.02)])
def test_a_tool_s_own_name_for_the_grade_brings_its_unit(name, slope):
    assert np.tan(cycle_from(fault(name)).grade[1]) == approx(slope)


@pytest.mark.parametrize(
    ("text", "name", "unit", "times", "values"),
    [
        ("Marker,time,x\n#0 wait,0,0\n#1 floor it,1,1\n# a remark\n,10,0\n", "x", "", [0, 1, 10], [0, 1, 0]),
        ("time,x\n# s,%\n0,1\n5,1\n", "x", "", [0, 5], [0.01, 0.01]),
        ("timestamp,T,x\n0,20,1\n10,20.5,2\n", "x", "", [0, 10], [1, 2]),
        ("timestamp,x\n1710410400000,1\n1710410402000,2\n", "x", "", [0, 2], [1, 2]),
        ("timestamp,x\n1710410400000000000,1\n1710410402500000000,2\n", "x", "", [0, 2.5], [1, 2]),
        ("Zeit [s];x [Grad]\n0;180\n5;90\n", "x", "rad", [0, 5], [np.pi, np.pi / 2]),
        ("time,x (Gear)\n0,1\n1,2\n", "x", "", [0, 1], [1, 2]),
        ("time;x\n31.01.2024 10:00:00;1\n03.02.2024 10:00:00;2\n", "x", "", [0, 3 * 86_400], [1, 2]),
        ("time,x\n01/02/2024 23:59:59,1\n02/02/2024 00:00:01,2\n", "x", "", [0, 2], [1, 2]),
        ("time,x\n02/12/2024 10:00,1\n02/13/2024 10:00,2\n", "x", "", [0, 86_400], [1, 2]),
        ("time [dd/mm/yyyy],x\n01/02/2024 10:00,1\n02/02/2024 10:00,2\n", "x", "", [0, 86_400], [1, 2]),
        ("Date,Time,x\n30.04.2031,10:00:00,1\n02.05.2031,10:00:00,2\n", "x", "", [0, 2 * 86_400], [1, 2]),
        ("time;Firmware;x\n0;2.5;0,5\n1;2.5;1,200\n", "x", "", [0, 1], [0.5, 1.2]),
        ("time,x\n100,1\n150,2\n200,3\n", "x", "", [0, 50, 100], [1, 2, 3]),
        ('time,x,note\n0,1,17" wheels\n1,2,"wet,\nthen dry"\n2,3,\n', "x", "", [0, 1, 2], [1, 2, 3]),
    ],
)
def test_no_row_is_lost_or_misread(file, text, name, unit, times, values):
    series = column(file(text), name, unit)
    assert (series.times, series.values) == (approx(times), approx(values))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('time,x,note\n0,0,ok\n1,1,"gentle\n2,1,ok\n', ":3: has a quotation mark"),
        ('time,x,note\n0,0,ok\n1,1,"gentle\n2,1,ok\n3,1,"hard\n4,1,\n', ":3: has a quotation mark"),
        ("time;Firmware;x\n0;2.5;1,200\n1;2.5;1,300\n", ":2: x is 1,200, which could have decimals"),
        (
            "time,x\n01/02/2024 10:00,1\n02/02/2024 10:00,2\n",
            r':3: time has dates .* "time=time \[dd/mm/yyyy\]"',
        ),
        ("time,x\n0,1\n1,1\n2,1\n0,1\n4,1\n", ":5: time is 0; times must not fall"),
        ("time,x\n20310402080000,1\n20310402080001,1\n", "hardly seconds"),
        ("time x lever position\n0 1 2\n1 1 2\n", "has no header"),
        ("clock,x\n0,1\n1,1\n", 'has no column named time; .*\n  --column "time=clock"'),
        ("time,PID,VALUE\n1,x,1\n2,x,1\n1.5,x,1\n", ":4: time is before"),
        ("t,y,t,x\n0,1,0,1\n1,1,,2\n", ":3: x has no time beside it"),
    ],
)
def test_what_could_be_misread_is_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        column(file(text), "x", "")


def test_a_row_that_is_commented_out_gets_a_notice(file, caplog):
    assert column(file("time,x\n0,1\n#1,5\n2,1\n"), "x", "").times.tolist() == [0, 2]
    assert ":3: leaving out this row" in caplog.text


def test_each_offered_column_can_be_pasted_and_gives_its_own_speed(file):
    path = file("time,speed,speed,speed\ns,km/h,km/h,km/h\n,gps,obd,obd\n0,0,0,0\n10,36,72,108\n")
    with pytest.raises(InputError) as refusal:
        cycle_from(path)
    offered = [line.split("=")[1].rstrip('"') for line in str(refusal.value).splitlines()[1:]]
    assert [cycle_from(path, {"speed": each}).speed[-1] for each in offered] == approx([10, 20, 30])


@pytest.mark.parametrize(("source", "top"), [("Speed (OBD)", 36), ("speed (gps)(km/h)", 35)])
def test_one_of_two_sources_is_chosen_with_or_without_its_unit(source, top):
    assert cycle_from(fault("two_speed_sources.csv"), {"speed": source}).speed.max() == approx(top / 3.6)


def test_columns_and_their_units_can_be_chosen(file):
    path = file("Stoppuhr,TargetSpeed,Tacho (roh),Hang\n" + rows("{n},0,{mph},4"))
    cycle = cycle_from(path, {"time": "Stoppuhr [min]", "speed": "Tacho (roh) [mph]", "grade": "Hang [%]"})
    assert (cycle.seconds, cycle.speed.max(), np.tan(cycle.grade[0])) == approx((3600, 10, 0.04))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"speed": "v"}, 'has no column named v; choose with one of:\n  --column "speed=speed'),
        ({"sped": "speed"}, "--column: sped is nothing that this run takes from a log; did you mean speed"),
        ({"time": None}, "must be given a column's name"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(file, columns, message):
    with pytest.raises(InputError, match=message):
        cycle_from(file(TRIP), columns)


@pytest.mark.parametrize(
    ("heading", "cell", "message", "choice"),
    [
        ("Altitude (m)", "{n}00", "in each metre of road", "elevation"),
        ("HEIGHT_M", "{n}00", "in each metre of road", "elevation"),
        ("Road_Grade_Est [%]", "2", "may be the road's grade", "grade"),
        ("GEAR", "0", "no car gains speed in neutral", "gear"),
    ],
)
def test_a_column_that_would_change_the_drive_is_left_out_only_when_asked(
    file, heading, cell, message, choice
):
    path = file(f"time,speed [km/h],{heading}\n" + rows("{t},{kmh}," + cell))
    with pytest.raises(InputError, match=f'(?s){message}.*--column "{choice}="'):
        cycle_from(path)
    cycle = cycle_from(path, {choice: None})
    assert_is_the_trip(cycle)
    assert cycle.grade is None and cycle.hills is None and cycle.gear is None


@pytest.mark.parametrize(("name", "metres"), [("by_distance.vdri", 500), ("distance_master.mf4", 3000)])
def test_a_file_by_distance_is_a_route(name, metres):
    assert cycle_from(fault(name)).length == metres


def test_a_wind_is_not_taken_for_the_speed(file):
    with pytest.raises(InputError, match="has no column named speed"):
        cycle_from(file("time,Wind [km/h]\n" + rows("{t},{kmh}")))


def test_the_time_that_a_car_is_parked_is_left_out(file, caplog):
    cycle = cycle_from(file(TRIP + rows("{t},{kmh}", 7200)))
    assert (cycle.seconds, np.trapezoid(cycle.speed, cycle.time)) == approx((61, 400))
    assert ":62: speed has a gap of 7170 s" in caplog.text


def test_a_gap_on_the_move_gets_a_notice_or_is_refused_if_it_is_long(file, caplog):
    assert cycle_from(file(TRIP + "50,36\n")).seconds == 50
    assert ":62: speed has a gap of 20 s" in caplog.text
    with pytest.raises(InputError, match=":62: speed has a gap of 970 s after this row, with the car moving"):
        cycle_from(file(TRIP + "1000,36\n"))


def test_a_slower_column_keeps_the_speed_s_jumps(file):
    cycle = cycle_from(file("time,speed [m/s],grade [rad]\n0,1,0\n1,1,\n1,3,\n1.5,,0.1\n2,3,0.1\n"))
    assert (cycle.time.tolist(), cycle.speed.tolist()) == ([0, 1, 1, 1.5, 2], [1, 1, 3, 3, 3])


def written(chance):
    """The trip in a random mix of forms, and the encoding to save it in."""
    pick, often = chance.choice, lambda share=0.3: chance.random() < share
    delimiter = pick(",;\t|")
    mark = pick(".,") if often(0.6) else "."
    morning = datetime(2031, pick([1, 4]), pick([2, 30]), pick([7, 23]), 59, 45)
    dated = lambda form: lambda t: (morning + timedelta(seconds=t)).strftime(form)[:-3]  # noqa: E731
    number = lambda value: f"{value:.{pick([5, 7])}f}".replace(".", mark)  # noqa: E731
    clock, clock_unit, stamp = pick(
        [
            ("Time", "s", number),
            ("Zeit", "ms", lambda t: f"{1000 * t + 500:.0f}"),
            ("timestamp", "", lambda t: f"{1.9e12 + 1000 * t:.0f}"),
            ("elapsed_time", "min", lambda t: f"{t / 60:.9f}".replace(".", mark)),
            ("Time", "sec", lambda t: f"{t % 12 or (12 if t else 0):g}".replace(".", mark)),
            *(
                ("Time", "", dated(f"{date}%H:%M:%S.%f"))
                for date in ("", "%Y-%m-%dT", "%d.%m.%Y ", "%m/%d/%Y ")
            ),
            ("Device Time", "", dated("%d-%b-%Y %H:%M:%S.%f")),
        ]
    )
    unit, size = pick([("km/h", 1 / 3.6), ("KPH", 1 / 3.6), ("mph", 0.44704), ("m/s", 1)])
    columns = [
        (clock, clock_unit, list(map(stamp, SECONDS))),
        (pick(["Speed", "Vehicle speed", "Speed (OBD)", "v_veh"]), unit, [number(v / size) for v in SPEEDS]),
    ]
    extras = [
        ("T", "°C", [number(20 + t) for t in SECONDS]),
        ("Engine speed", "rpm", [pick(["800", "-", "", "1.200", "#N/A"]) for _ in SECONDS]),
        ("Note", "", [pick(["", "", "#1 go", "a, b; c", '17" wheel', "two\nlines", "1.5"]) for _ in SECONDS]),
    ]
    columns += [each for each in extras if often(0.5)]
    chance.shuffle(columns)
    names, units, cells = zip(*columns, strict=True)
    form = pick(["{} [{}]", "{}({})", "{}, {}", None])
    header = (
        [[form.format(*each) if each[1] else each[0] for each in zip(names, units, strict=True)]]
        if form
        else [names, units]
    )
    header += [["gps"] * len(names)] * (not form and often())
    quotes_all, end, is_stray = often(), delimiter * often(), often(0.1)

    def line(row):
        must = lambda cell: quotes_all or any(sign in cell for sign in f'{delimiter}"\n')  # noqa: E731
        return (
            delimiter.join('"' + cell.replace('"', '""') + '"' if must(cell) else cell for cell in row) + end
        )

    head = list(map(line, header))
    if not form and often() and not quotes_all:
        head[1:] = [f"# {head[1]}"]
    lines = (
        pick(
            [[], ["Run 5 of 7", ""], [line(["Time", "8:00 AM"]), line(["Rate", "20"]), ""], ["# time, speed"]]
        )
        + head
    )
    for row in zip(*cells, strict=True):
        lines += [line(row) + f'{delimiter}"stray' * (is_stray and often(0.03))]
        lines += pick([[""], ["# a remark"], head, [delimiter * (len(names) - 1)]]) * often(0.03)
    return pick(["\n", "\r\n", "\r"]).join(lines), pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"])


def test_any_mix_of_forms_gives_the_trip_or_a_refusal(file):
    chance, refusals = random.Random(23), 0
    for _ in range(200):
        try:
            cycle = cycle_from(file(*written(chance)))
        except InputError:
            refusals += 1
        else:
            assert_is_the_trip(cycle)
    assert refusals < 30  # a tenth have stray quotation marks

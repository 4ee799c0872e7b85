"""The reader of inputs, cycles and logs, on files as loggers save them."""

import math
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest

from halfshaft import InputError
from halfshaft.validation.logs.reading import log_from, read_log
from tests.support import shared


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "log.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_log(path)

    return read


def column(log, name, unit=None):
    return log.series(log.find(name), unit)


@pytest.mark.parametrize(
    ("header", "stamps", "notice"),
    [
        ("time_s", ("0", "0.5", "2"), ""),
        ("Time[sec]", ("-0.0", "0.5", "2"), ""),
        ("Elapsed Time (s)", ("0", "0.5", "2"), ""),
        ("time_ms", ("0", "500", "2000"), "is in ms; converted to s"),
        ("TimeMs", ("0", "500", "2000"), "is in Ms; converted to s"),
        ("millis", ("0", "500", "2000"), "is in ms; converted to s"),
        ("Total elapsed time", ("0", "0.5", "2"), ""),
        ("t", ("-1.5", "-1", "0.5"), "starts at -1.5 s"),
        (
            "Timestamp",
            ("2024-12-31T23:59:59Z", "2024-12-31T23:59:59.5Z", "2025-01-01T01:00:01+01:00"),
            "starts at 2024",
        ),
        ("time", ("2024-03-01 10:00:00", "2024-03-01 10:00:00.500", "2024-03-01 10:00:02"), "starts at 2024"),
        ("Time (hh:mm:ss)", ("23:59:59", "23:59:59.5", "00:00:01"), "line 4 to be in the next day"),
        ("time", ("11:59:59 AM", "11:59:59.5 AM", "12:00:01 PM"), "starts at 11:59:59 AM"),
        ("time", ("00:59.0", "00:59.5", "01:01.0"), "as minutes:seconds"),
        ("time", ("31.01.2024 23:59:59", "31.01.2024 23:59:59.5", "01.02.2024 00:00:01"), "starts at 31.01"),
    ],
)
def test_every_clock_gives_seconds_from_the_start(read, caplog, header, stamps, notice):
    log = read(f"{header},x\n" + "".join(f"{stamp},1\n" for stamp in stamps))
    assert log.times.tolist() == [0, 0.5, 2]
    assert notice in caplog.text if notice else not caplog.text


def test_a_logger_keeps_its_steady_rate_across_the_end_of_a_lap(read):
    log = read("time,x\n" + "".join(f"{time % 5.3:.1f},1\n" for time in range(14)))
    assert log.times.tolist() == list(range(14))


@pytest.mark.parametrize(
    ("per_tick", "value", "times"),
    [
        (4, lambda row: row, np.arange(14) / 4),
        (4, lambda row: row // 4, np.arange(14) // 4),  # one sample, written again
        (2, lambda row: row, np.arange(14) // 2),  # jumps
    ],
)
def test_samples_that_share_a_tick_of_a_coarse_clock_are_spread_over_it(read, per_tick, value, times):
    log = read("time,x\n" + "".join(f"10:00:0{row // per_tick},{value(row)}\n" for row in range(14)))
    assert column(log, "x").times.tolist() == times.tolist()


def test_the_units_may_stand_above_the_names(read):
    assert column(read("s,km/h\ntime,x\n0,36\n1,36\n"), "x", "m/s").values == pytest.approx(10)


@pytest.mark.parametrize(
    ("header", "unit", "expected"),
    [
        ("x (%)", "", 0.1),
        ("x_pct", "", 0.1),
        ("x %", "rad", math.atan(0.1)),
        ("x [deg]", "rad", math.pi / 18),
        ("x [°]", "slope", math.tan(math.pi / 18)),
        ("x_kmh", "m/s", 10 / 3.6),
        ("xKmh", "m/s", 10 / 3.6),
        ("x_km_per_h", "m/s", 10 / 3.6),
        ("x / km h-1", "m/s", 10 / 3.6),
        ("x_fps", "m/s", 3.048),
        ("X [KM/H]", "m/s", 10 / 3.6),
        ("x[MPH]", "m/s", 4.4704),
        ("x (rpm)", "rad/s", math.pi / 3),
        ("x (1/min)", "rpm", 10),
        ("x (Hz)", "rad/s", 20 * math.pi),
        ("x [g/s]", "kg/s", 0.01),
        ("x [lb·ft]", "N.m", 13.558179483),
        ("x [ft-lbs]", "N.m", 13.558179483),
        ("x [C]", "K", 283.15),
        ("x [F]", "K", (10 + 459.67) / 1.8),
        ("x [g]", "m/s2", 98.0665),
        ("x [ft/s²]", "m/s2", 3.048),
        ("x [kN/(m/s)]", "N.s/m", 1e4),
        ("x [mV]", "V", 0.01),
        ("x [grad]", "rad", math.pi / 18),
        ("x [°/s]", "rad/s", math.pi / 18),
        ("x [kNm]", "N.m", 1e4),
        ("x [KW]", "W", 1e4),
        ("x [PS]", "W", 750 * 9.80665),
        ("x [℃]", "K", 283.15),
        ("x [MOhm]", "Ohm", 1e7),
        ("x [mOhm]", "Ohm", 0.01),
        ("x [ccps]", "m3/s", 1e-5),
        ("x [L/h]", "m3/s", 0.01 / 3600),
        ("x [min⁻¹]", "rad/s", math.pi / 3),
        ("x [‰]", "rad", math.atan(0.01)),
    ],
)
def test_units_are_converted_with_a_notice(read, caplog, header, unit, expected):
    assert column(read(f"time,{header}\n0,10\n"), "x", unit).values == pytest.approx([expected], rel=1e-9)
    assert "converted to" in caplog.text


@pytest.mark.parametrize(
    ("stated", "unit"),
    [("deg", ""), ("kg", "N.m"), ("furlongs per", "m"), ("9**9**9", "m"), ("-", "m/s"), ("MOHM", "Ohm")],
)
def test_a_unit_of_another_kind_is_refused(read, stated, unit):
    with pytest.raises(InputError, match=r"log\.csv:1: x is in .*; give it"):
        column(read(f"time,x [{stated}]\n0,10\n"), "x", unit)


def test_a_file_in_the_units_asked_for_needs_no_units_library(tmp_path):
    (tmp_path / "log.csv").write_text("Time[sec],x [Nm],y [%]\n0,1,1\n")
    program = (
        "import sys, pathlib; from halfshaft.validation.logs.reading import read_log;"
        "log = read_log(pathlib.Path(sys.argv[1])); log.series(log.find('x'), 'N.m'); log.series(log.find('y'), '');"
        "assert 'pint' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "log.csv"], check=True)


def test_a_spreadsheet_s_serial_dates_are_not_taken_for_seconds(read):
    rows = "45365.5,1\n45365.500011574,1\nTotal,2\n"
    with pytest.raises(InputError, match=r":2: time is 45365\.5, which may be a spreadsheet's date"):
        read("time,x\n" + rows)
    assert read("time [day],x\n" + rows).times == pytest.approx([0, 1], abs=1e-4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_reads_the_same_in_each_encoding(read, encoding):
    log = read("time;Öl [°C]\n0;20,5\n".encode(encoding))
    assert column(log, "Öl", "K").values == pytest.approx([293.65])


def test_a_workbook_is_refused_as_no_text(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "log.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "time,x\n0,1\n")
    with pytest.raises(InputError, match="is not text; save it as UTF-8 text, and a table as CSV"):
        read((tmp_path / "log.xlsx").read_bytes())


def test_channels_of_different_rates_keep_their_own_times(read, caplog):
    log = read("time,fast,slow\n0,1,\n1,2,10\n2,3,\n3,4,30\n")
    slow = column(log, "slow")
    assert (slow.times.tolist(), slow.values.tolist()) == ([1, 3], [10, 30])
    assert column(log, "fast").times.tolist() == [0, 1, 2, 3]
    assert ":2: slow is empty, in 2 of 4 rows" in caplog.text


def test_an_error_far_down_a_file_names_its_line(read):
    rows = [f'{row},0.1,"a\nb"\n' if 20_000 < row < 45_000 else f"{row},0.1,0\n" for row in range(90_000)]
    log = read("time,x,remark\n" + "".join(rows) + "\n90000,oops,0\n")
    assert np.array_equal(log.times, np.arange(90_001))
    with pytest.raises(InputError, match=rf":{1 + 90_000 + 24_999 + 2}: x is 'oops'"):
        column(log, "x")


@pytest.mark.parametrize("row", ["{:.3f},0.25,0,1\n", "{:.3f}" + ",0" * 30 + "\n"], ids=["narrow", "flags"])
def test_memory_is_within_four_times_the_file(tmp_path, read, row):
    read("time,x\n0,1\n")  # which imports the libraries
    path = tmp_path / "long.csv"
    header = "time," + ",".join(f"c{index}" for index in range(row.count(",")))
    path.write_text(
        header + "\n" + "".join(row.format(index / 1000) for index in range(3_000_000 // len(row)))
    )
    tracemalloc.start()
    try:
        column(read_log(path), "c0")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * path.stat().st_size


def test_arrays_are_read_as_files_are():
    dates = np.array(["2024-01-01T00:00:00", "2024-01-01T00:00:02"], "datetime64[ms]")
    log = log_from({"time": dates, "x [%]": [np.nan, 50], "y": 3}, "input")
    assert (column(log, "x", "").times.tolist(), column(log, "x", "").values.tolist()) == ([2], [0.5])
    assert column(log, "y").values.tolist() == [3, 3]
    with pytest.raises(InputError, match="input: x has 3 values for 2 times"):
        column(log_from({"time": [0, 1], "x": [1, 2, 3]}, "input"), "x")


def test_argonne_s_file_reads_as_it_is():
    log = read_log(shared("measured/cruze/udds-hot.csv"))
    fuel, speed = column(log, "Fuel_Flow_Bench_Modal", "kg/s"), column(log, "Dyno_Speed", "m/s")
    assert fuel.values.sum() * 0.1 == pytest.approx(0.7093, rel=1e-3)
    assert speed.values.sum() * 0.1 == pytest.approx(11_990, rel=0.01)

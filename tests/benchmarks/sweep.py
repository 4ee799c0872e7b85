"""Times a sweep of ten-second launches against the bare FMU, and checks that every way of running agrees.

    python -m tests.benchmarks.sweep [PRESET] [VARIANTS]

The bare time is that of the same variants with one fmi2DoStep of ten seconds each, so the preset must shift
by itself. Times are CPU seconds of every process concerned, so a ratio is one per core.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import distributed

import halfshaft
from halfshaft.validation.running.instances.instance import opened

TARGET = 3
VARY = {"gearbox.finalDrive": "2.5:5", "body.mass": "1200:2400"}


def cpu_seconds():
    return sum(os.times()[:4])


def swept(source, folder, count, *options):
    """The command's CPU and wall time, and its table."""
    arguments = [source, "--scenario", "full-throttle", "--samples", count, "-o", folder, *options]
    arguments += [f"--vary={name}={values}" for name, values in VARY.items()]
    cpu, wall = cpu_seconds(), time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "halfshaft", "sweep", *map(str, arguments)], check=True, capture_output=True
    )
    return cpu_seconds() - cpu, time.perf_counter() - wall, (folder / "sweep.csv").read_text()


def bare_seconds(path, table):
    with opened(path) as fmu:
        spent = 0.0
        for row in csv.DictReader(table.splitlines()):
            fmu.restart()
            for name in VARY:
                fmu[name] = float(row[name])
            fmu["Throttle"] = 1
            fmu.start()
            started = time.process_time()
            fmu.step(10.0)
            spent += time.process_time() - started
            if abs(3.6 * fmu["Speed"] / float(row["highestSpeed"]) - 1) > 0.02:
                raise SystemExit(f"the bare run is another drive than the sweep's, at {row}")
    return spent


def main(preset="4x4", count=1000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fmu = halfshaft.build(preset, folder / "car.fmu", vehicle=True)
        runs = {
            "serial": swept(fmu, folder / "serial", count, "--jobs", 1),
            f"{os.cpu_count()} cores": swept(fmu, folder / "cores", count),
            f"{os.cpu_count()} cores, with the build": swept(preset, folder / "built", count),
        }
        with distributed.LocalCluster(
            threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster:
            client = cluster.get_client()
            before = sum(client.run(time.process_time).values())
            cpu, wall, table = swept(fmu, folder / "dask", count, "--scheduler", cluster.scheduler_address)
            runs["Dask"] = (cpu + sum(client.run(time.process_time).values()) - before, wall, table)
            client.close()
        bare = bare_seconds(fmu, table)

    print(f"{preset}, {count} launches of 10 s\n{'':<26}{'CPU, s':>8}{'wall, s':>9}{'ratio':>7}")
    print(f"{'bare FMU':<26}{bare:>8.2f}")
    for label, (cpu, wall, _) in runs.items():
        print(f"{label:<26}{cpu:>8.2f}{wall:>9.2f}{cpu / bare:>7.2f}")
    agree = len({table for *_, table in runs.values()}) == 1
    print("the tables are identical" if agree else "THE TABLES DIFFER")
    return 0 if agree and max(cpu for cpu, *_ in runs.values()) <= TARGET * bare else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

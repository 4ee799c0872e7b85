"""Predicts the certified fuel of a list of cars from their spec sheets, and renews docs/certified-cars.md.

    python -m tests.benchmarks.certified_cars CARS.csv

The page names the file's columns. It takes about six minutes of one core. It also prints the constants that would fit
the list best, by a linearisation; after a change to `calibration.py`, run it again.
"""

import logging
import sys
import time
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

import halfshaft
from halfshaft.model.description.spec_sheet.assembly import describe
from halfshaft.model.description.spec_sheet.calibration import CERTIFIED
from halfshaft.model.description.spec_sheet.sheet import read_sheet
from halfshaft.validation.report.plots import style
from tests.benchmarks.cruze import IMAGES, put

PAGE = IMAGES.with_name("certified-cars.md")
KINDS = {"A": "automatic", "SA": "automatic", "AM": "dual-clutch", "AMS": "dual-clutch", "M": "manual", "CVT": "cvt", "SCV": "cvt"}  # fmt: skip
DRIVES = {"F": "front", "R": "rear", "A": "all", "4": "all", "P": "all"}
CYCLES = {"ftp75": "ftp_mpg", "hwfet": "hwfet_mpg", "us06": "us06_mpg"}
#: The US06 is never among them. `bags` is bag 1's fuel over bag 3's.
FITTED = ["ftp75", "hwfet", "bags"]
SAMPLED, NUDGE = 14, 0.1  # one car in so many gives the slopes, by a change of this share in each constant
SCATTER = 0.03  # a larger error counts in proportion, and not by its square


def sheet_of(car):
    return {
        "power": f"{car.hp} hp",
        "displacement": f"{car.litres} L",
        "cylinders": car.cylinders,
        "transmission": KINDS[car.transmission],
        "gears": car.gears,
        "drive": DRIVES[car.drive],
        "epa_test_weight": car.etw_lb,
        "epa_road_load": [car.A, car.B, car.C],
        "rpm_per_mph": car.nv,
    }


def driven(description, cycles):
    """Gallons per mile by cycle, `bags`, and the runs' troubles."""
    found = {"outside": 0, "alarms": 0}
    for cycle in cycles:
        run = halfshaft.simulate(description, cycle=cycle, record=["FuelUsed"])
        found[cycle] = 1 / run.metrics["milesPerGallon"]
        found["outside"] += run.metrics["timeOutsideBand"] > 0
        found["alarms"] += bool(run.alarms)
        if cycle == "ftp75":
            used = np.interp([505, 1369, 1874], run.results.time, run.results["FuelUsed"])
            found["bags"] = used[0] / (used[2] - used[1])
    return found


def predicted(cars):
    def cycles_of(car):
        return [cycle for cycle in CYCLES if cycle != "us06" or np.isfinite(car.us06_mpg)]

    runs = [driven(halfshaft.new(**sheet_of(car)), cycles_of(car)) for car in cars.itertuples()]
    return pd.DataFrame(runs, cars.index)


def certified(cars):
    fuel = {cycle: 1 / cars[column] for cycle, column in CYCLES.items()}
    return pd.DataFrame(fuel | {"bags": cars.ftp_bag3_mpg / cars.ftp_bag1_mpg})


def slopes(cars, runs):
    """Of each figure's logarithm by a relative change in each constant, for each car: measured on a sample, and spread by regression."""
    ordered = cars.sort_values(["kind", "litres"])
    sample = ordered[::SAMPLED]
    features = np.c_[pd.get_dummies(cars.kind), np.log(cars[["litres", "hp", "etw_lb", "nv"]])].astype(float)
    rows, figures = cars.index.get_indexer(sample.index), [*CYCLES, "bags"]
    base = runs.loc[sample.index, figures].copy()
    for car in sample[base.us06.isna()].itertuples():
        base.loc[car.Index, "us06"] = driven(halfshaft.new(**sheet_of(car)), ["us06"])["us06"]
    found = []
    for name, value in asdict(CERTIFIED).items():
        nudged = replace(CERTIFIED, **{name: value * (1 + NUDGE)})
        changed = [describe(read_sheet(sheet_of(car)), "car", nudged) for car in sample.itertuples()]
        again = pd.DataFrame([driven(each, CYCLES) for each in changed], sample.index)[figures]
        slope = np.log(again / base).to_numpy() / NUDGE
        found.append(features @ np.linalg.lstsq(features[rows], slope)[0])
    return {figure: np.array(found)[:, :, column].T for column, figure in enumerate(figures)}


def best_change(errors, by_constant, among):
    """As a share of each constant."""
    error = np.concatenate([errors[figure][among] for figure in FITTED])
    slope = np.concatenate([by_constant[figure][among] for figure in FITTED])
    error, slope = error[np.isfinite(error)], slope[np.isfinite(error)]
    start = np.zeros(slope.shape[1])
    return least_squares(lambda change: error + slope @ change, start, loss="soft_l1", f_scale=SCATTER).x


def each_maker_left_out(cars, errors, by_constant):
    """Each car's errors, had the constants been fitted without its maker."""
    blind = errors.copy()
    for maker in cars.maker.unique():
        own = (cars.maker == maker).to_numpy()
        change = best_change(errors, by_constant, ~own)
        for figure in errors:
            blind.loc[own, figure] += by_constant[figure][own] @ change
    return blind


def error_rows(heading, groups):
    rows = [[heading, "Cars", "FTP-75", "HWFET", "US06"]]
    for name, errors in groups:
        shares = (100 * np.expm1(errors[cycle].dropna()) for cycle in CYCLES)
        cells = (f"{each.abs().mean():.1f} ({each.mean():+.1f})" if len(each) else "" for each in shares)
        rows.append([name, str(len(errors)), *cells])
    return rows


def worst_rows(cars, errors, count=10):
    size = errors[["ftp75", "hwfet"]].abs().mean(axis=1, skipna=False).sort_values(ascending=False)
    worst = cars.loc[size.index].drop_duplicates(["maker", "litres"])[:count]
    rows = [["Car", "hp", "Litres", "Gearbox", "rpm per mph", "FTP-75, %", "HWFET, %"]]
    for car in worst.itertuples():
        shares = (f"{100 * np.expm1(errors[cycle][car.Index]):+.0f}" for cycle in ("ftp75", "hwfet"))
        name = f"{car.maker.split()[0]} {car.model}"
        rows.append([name, f"{car.hp}", f"{car.litres:.1f}", car.kind, f"{car.nv:g}", *shares])
    return rows


def draw(cars, runs):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4.1), layout="constrained")
    per_100_km, truth = 235.215, certified(cars)  # litres, for a gallon per mile
    for axes, cycle, title in zip(figure.subplots(1, 3), CYCLES, ("FTP-75", "HWFET", "US06"), strict=True):
        ends = per_100_km * np.array([0.85 * truth[cycle].min(), 1.1 * truth[cycle].max()])
        axes.fill_between(ends, 0.9 * ends, 1.1 * ends, color="0.92", label="±10 %")
        axes.plot(ends, ends, color=style.GREY, linewidth=0.8)
        for kind, group in cars.groupby("kind"):
            points = (per_100_km * each.loc[group.index, cycle] for each in (truth, runs))
            axes.scatter(*points, s=9, alpha=0.75, linewidths=0, label=kind)
        axes.set(title=title, xlabel="Certified (L/100 km)", xlim=ends, ylim=ends, aspect="equal")
    figure.axes[0].set_ylabel("Predicted (L/100 km)")
    figure.axes[0].legend(frameon=False, markerscale=2)
    style.save(figure, IMAGES / "certified-cars.png")


def report(cars, runs, by_constant):
    truth = certified(cars)
    errors = np.log(runs[truth.columns] / truth)
    blind = each_maker_left_out(cars, errors, by_constant)
    put(
        "whole",
        error_rows("Constants", [("As shipped", errors), ("Each maker left out in turn", blind)]),
        PAGE,
    )
    put("kinds", error_rows("Gearbox", errors.groupby(cars.kind)), PAGE)
    put("makers", error_rows("Maker, left out", blind.groupby(cars.maker.str.split().str[0])), PAGE)
    put("worst", worst_rows(cars, errors), PAGE)
    counts = [f"{runs.bags[truth.bags.notna()].median():.3f}", f"{truth.bags.median():.3f}"]
    counts += [f"{runs[each].sum()} of {runs[list(CYCLES)].count().sum()}" for each in ("outside", "alarms")]
    headings = [
        "Bag 1 over bag 3, median",
        "The same, certified",
        "Runs that leave the band",
        "Runs with an alarm",
    ]
    put("runs", [headings, counts], PAGE)
    draw(cars, runs)
    changes = best_change(errors, by_constant, np.ones(len(cars), bool))
    for (name, value), change in zip(asdict(CERTIFIED).items(), changes, strict=True):
        print(f"{name} is {value:g}; {value * (1 + change):.3g} would fit best")


def read_cars(path):
    cars = pd.read_csv(path, dtype={"drive": str})
    return cars.assign(kind=cars.transmission.map(KINDS))


def main(path):
    logging.getLogger("halfshaft").setLevel(logging.ERROR)
    cars = read_cars(path)
    runs = predicted(cars)
    print(f"{len(cars)} cars in {time.process_time():.0f} s of this process\n")
    report(cars, runs, slopes(cars, runs))


if __name__ == "__main__":
    main(sys.argv[1])

"""Fits noisy logs of a perturbed car, and counts how often the 95 % intervals hold the truth.

python -m tests.benchmarks.fit_coverage [SEEDS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import halfshaft
from tests.fit.car import TRUTH, car, clean_log, fit_noisy


def main(seeds):
    with tempfile.TemporaryDirectory() as folder:
        halfshaft.build(car(), fmu := Path(folder, "car.fmu"), vehicle=True)
        clean = clean_log(fmu)
        fits = [fit_noisy(fmu, clean, seed, trials=350).parameters for seed in range(seeds)]
    held = []
    for name, truth in TRUTH.items():
        errors = np.array([abs(fit[name].value - truth) for fit in fits])
        widths = np.array([fit[name].uncertainty for fit in fits])
        held.extend(errors <= widths)
        print(
            f"{name:18} worst error {errors.max() / truth:.2%}, RMS {np.sqrt(np.mean(errors**2)) / truth:.3%};"
            f" the interval, ± {np.median(widths) / truth:.3%}, holds the truth in {sum(errors <= widths)} of {seeds}"
        )
    print(f"in all, {np.mean(held):.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)

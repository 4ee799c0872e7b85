"""Runs `halfshaft validate` on every preset, and on the files given, and prints a table.

    python tests/benchmarks/validate_all.py [SOURCE ...]

Exits with 1 if any validation fails.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from halfshaft.model.description.presets import preset_names


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def validate(source):
    with tempfile.TemporaryDirectory() as folder:
        began, used = time.perf_counter(), sum(os.times()[2:4])
        command = [sys.executable, "-m", "halfshaft", "validate", source, "-o", folder]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        wall, processor = time.perf_counter() - began, sum(os.times()[2:4]) - used
        if not Path(folder, "checks.csv").exists():
            print(f"{source}: {done.stderr}")
            return False
        checks = rows(Path(folder, "checks.csv"))
    failed = [check for check in checks if check["result"] != "pass"]
    residual = max(float(c["measured"].split()[1]) for c in checks if c["check"].startswith("Work in"))
    passed = f"{len(checks) - len(failed)}/{len(checks)}"
    print(f"{Path(source).name:<22}{passed:>8}{residual:>18.1e}{wall:>8.1f}{processor:>8.1f}", flush=True)
    for check in failed:
        print(f"    {check['scenario']}: {check['check']}: {check['measured']}")
    return done.returncode == 0


if __name__ == "__main__":
    print(f"{'source':<22}{'passed':>8}{'energy residual':>18}{'wall s':>8}{'CPU s':>8}")
    outcomes = [validate(source) for source in (*preset_names(), *sys.argv[1:])]
    sys.exit(0 if all(outcomes) else 1)

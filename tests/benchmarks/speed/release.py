"""Builds a car with another checkout."""

import os
import shutil
import subprocess
import sys

import halfshaft


def built_by(checkout, car, vehicle, output):
    installed = output.parent / "release" / "halfshaft"
    if not installed.exists():
        shutil.copytree(checkout / "halfshaft", installed)
        for layer in ("model", "codegen", "fmu", "validation"):
            shutil.copytree(checkout / layer, installed / layer)
    source = halfshaft.convert(car, output.with_suffix(".toml"))
    subprocess.run(
        [sys.executable, "-m", "halfshaft", "build", source, "-o", output, *["--vehicle"] * vehicle],
        cwd=installed.parent,
        env=os.environ | {"PYTHONPATH": str(installed.parent)},
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return output

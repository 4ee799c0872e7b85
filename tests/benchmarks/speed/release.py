"""Builds a car with another checkout."""

import os
import shutil
import subprocess
import sys

import halfshaft


def installed(checkout, place):
    """Copies it into a folder in the shape that it has when installed, and returns that folder."""
    if not place.exists():
        shutil.copytree(checkout / "halfshaft", place / "halfshaft")
        for layer in ("model", "codegen", "fmu", "validation"):
            shutil.copytree(checkout / layer, place / "halfshaft" / layer)
    return place


def built_by(checkout, car, vehicle, output):
    place = installed(checkout, output.parent / "release")
    source = halfshaft.convert(car, output.with_suffix(".toml"))
    subprocess.run(
        [sys.executable, "-m", "halfshaft", "build", source, "-o", output, *["--vehicle"] * vehicle],
        cwd=place,
        env=os.environ | {"PYTHONPATH": str(place)},
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return output

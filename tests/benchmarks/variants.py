"""Every variant, on every platform and under the sanitizers: python -m tests.benchmarks.variants [VERSION [INTERFACE]]

One variant takes about half a minute.
"""

import sys
import tempfile
from pathlib import Path

from fmpy.validation import validate_fmu

import halfshaft
from tests.fmu.conformance import FOLDERS, problems
from tests.fmu.test_abuse import abuse
from tests.fmu.test_standard import refused_bounds
from tests.fmu.unpacked import Unpacked

INTERFACES = ("co-simulation", "model-exchange")


def check(version, interface, folder):
    path = halfshaft.build(
        "hatchback", folder / "x.fmu", vehicle=True, platform="all", fmi=version, interface=interface
    )
    fmu = Unpacked(path, folder / "unpacked")
    found = [*validate_fmu(str(path)), *problems(path, folder / "checked"), *refused_bounds(fmu)]
    found += [
        f"no library in {name}"
        for name in FOLDERS[f"{version}.0"]
        if not (fmu.folder / "binaries" / name).is_dir()
    ]
    abuse(fmu, INTERFACES if interface == "both" else [interface], folder)
    print(f"FMI {version}.0 {interface}: a million calls passed; problems: {found or 'none'}")
    return found


if __name__ == "__main__":
    failed = []
    for version in sys.argv[1:2] or ("2", "3"):
        for interface in sys.argv[2:3] or (*INTERFACES, "both"):
            with tempfile.TemporaryDirectory() as scratch:
                failed += check(version, interface, Path(scratch))
    sys.exit(bool(failed))

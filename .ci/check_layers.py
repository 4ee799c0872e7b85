"""Runs `mypy --strict` and the import contract on the source, in the shape that it installs in.

Both tools find modules by folder, so in the checkout they would see `halfshaft/` and little else.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ("model", "codegen", "fmu", "validation")
COMMANDS = (
    [sys.executable, "-m", "mypy", "--strict", "--cache-dir", str(ROOT / ".mypy_cache"), "halfshaft"],
    [str(Path(sys.executable).with_name("lint-imports")), "--no-cache"],
)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "halfshaft")
        no_caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "halfshaft", package, ignore=no_caches)
        for layer in LAYERS:
            shutil.copytree(ROOT / layer, package / layer, ignore=no_caches)
        shutil.copy(ROOT / "pyproject.toml", folder)  # both tools read their settings there
        environment = os.environ | {"PYTHONPATH": folder}
        return max(subprocess.run(command, cwd=folder, env=environment).returncode for command in COMMANDS)


if __name__ == "__main__":
    sys.exit(main())

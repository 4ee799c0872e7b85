"""What an installed Halfshaft needs, which an editable one has without asking."""

import subprocess
import sys
import tomllib

from tests.support.builds import ROOT, run_cli


def test_every_data_file_is_packaged():
    layout = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    for folder in (ROOT / name for name in layout["package-dir"].values()):
        packaged = {path for pattern in layout["package-data"]["*"] for path in folder.glob(pattern)}
        data = {path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")}
        assert data - packaged == set()


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert run_cli("--version").out == f"halfshaft {project['version']}\n"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "halfshaft", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"casadi", "fmpy", "matplotlib", "numpy", "pydantic", "sympy"})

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


def test_a_command_imports_nothing_from_the_current_folder(tmp_path):
    # Python itself loads these to carry out -m, before any code of ours.
    for name in sys.stdlib_module_names - {"importlib", "runpy", "types", "warnings"}:
        (tmp_path / f"{name}.py").write_text("print('a stray module ran')")
    command = [sys.executable, "-m", "halfshaft", "presets"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert "hatchback" in result.stdout and "stray" not in result.stdout


def test_python_started_in_the_checkout_finds_every_layer():
    command = [sys.executable, "-S", "-c", "import halfshaft.model.base.limits, halfshaft.validation"]
    assert subprocess.run(command, cwd=ROOT).returncode == 0  # -S hides what is installed

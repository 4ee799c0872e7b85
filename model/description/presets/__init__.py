"""The bundled drivetrains: one TOML file each, whose first line says what it is."""

from importlib import resources


def preset_names() -> list[str]:
    files = resources.files(__name__).iterdir()
    return sorted(file.name.removesuffix(".toml") for file in files if file.name.endswith(".toml"))


def preset_text(name: str) -> str:
    return (resources.files(__name__) / f"{name}.toml").read_text(encoding="utf-8")


def presets() -> dict[str, str]:
    """Each one's summary, by name."""
    return {name: preset_text(name).partition("\n")[0].lstrip("# ") for name in preset_names()}

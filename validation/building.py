"""Builds an FMU that is about to be run here."""

from pathlib import Path

from halfshaft.fmu.package import build_fmu
from halfshaft.model.derivation import Model, derive
from halfshaft.model.description import Description


def build_for_running(description: Description, path: Path, vehicle: bool = True) -> Model:
    """A model without wheels has no vehicle, whatever is asked."""
    has_wheels = any(part.type == "wheel" for part in description.parts.values())
    model = derive(description, vehicle=vehicle and has_wheels)
    build_fmu(model, path)
    return model

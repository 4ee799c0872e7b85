"""Builds an FMU that is about to be run here."""

from pathlib import Path

from halfshaft.fmu.package import build_fmu
from halfshaft.model.catalogue import component_types
from halfshaft.model.derivation import Model, derive
from halfshaft.model.description import Description


def build_for_running(description: Description, path: Path, vehicle: bool = True) -> Model:
    """A model with neither wheels nor a body has no vehicle, whatever is asked."""
    road_going = {name for name, kind in component_types().items() if kind.role in ("wheel", "body")}
    model = derive(
        description, vehicle and any(part.type in road_going for part in description.parts.values())
    )
    build_fmu(model, path)
    return model

"""Builds an FMU that is about to be run here."""

from pathlib import Path

from halfshaft.fmu.package import build_fmu
from halfshaft.fmu.reuse import write_runnable
from halfshaft.model.derivation.derive import Model, derive
from halfshaft.model.description.description import Description
from halfshaft.model.description.vehicle import is_road_going


def build_for_running(description: Description, path: Path, vehicle: bool = True) -> Model:
    model = derive(description, vehicle and is_road_going(description))
    build_fmu(model, path)
    return model


def build_runnable(description: Description, path: Path, vehicle: bool = True) -> None:
    """An FMU that is only run, and then thrown away. After a change of numbers it takes a few milliseconds."""
    write_runnable(description, vehicle and is_road_going(description), path)

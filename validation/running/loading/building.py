"""Builds an FMU that is about to be run here."""

from pathlib import Path

from halfshaft.fmu.package import build_fmu
from halfshaft.fmu.reuse import write_runnable
from halfshaft.model.base.building import building
from halfshaft.model.derivation.derive import Model, derive
from halfshaft.model.description.description import Description
from halfshaft.model.description.vehicle import possible
from halfshaft.model.options import WITH_VEHICLE, BuildOptions


@building()
def build_for_running(description: Description, path: Path, options: BuildOptions = WITH_VEHICLE) -> Model:
    model = derive(description, possible(options, description))
    build_fmu(model, path)
    return model


def build_runnable(description: Description, path: Path, options: BuildOptions = WITH_VEHICLE) -> None:
    """An FMU that is only run, and then thrown away. After a change of numbers it takes a few milliseconds."""
    write_runnable(description, possible(options, description), path)

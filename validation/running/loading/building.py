"""Builds an FMU that is about to be run here."""

import logging
from pathlib import Path

from halfshaft.fmu.package import build_fmu
from halfshaft.fmu.reuse import write_runnable
from halfshaft.model.base.errors import notices
from halfshaft.model.derivation.derive import Model, derive
from halfshaft.model.description.description import Description
from halfshaft.model.library.catalogue import component_types


def build_for_running(
    description: Description, path: Path, vehicle: bool = True, *, quietly: bool = False
) -> Model:
    """`quietly` is for a variant of a model whose notices were already given."""

    def audible(_: logging.LogRecord) -> bool:
        return not quietly

    notices.addFilter(audible)
    try:
        model = derive(description, vehicle and _is_road_going(description))
    finally:
        notices.removeFilter(audible)
    build_fmu(model, path)
    return model


def build_runnable(description: Description, path: Path, vehicle: bool = True) -> None:
    """An FMU that is only run, and then thrown away. After a change of numbers it takes a few milliseconds."""
    write_runnable(description, vehicle and _is_road_going(description), path)


def _is_road_going(description: Description) -> bool:
    """A model with neither wheels nor a body has no vehicle, whatever is asked."""
    road_going = {name for name, kind in component_types().items() if kind.role in ("wheel", "body")}
    return any(part.type in road_going for part in description.parts.values())

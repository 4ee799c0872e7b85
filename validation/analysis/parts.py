"""Earlier names for the manifest."""

from typing import Any

from halfshaft.model.manifest import Manifest
from halfshaft.validation.analysis import ratings
from halfshaft.validation.running.instance import Instance

Parts = Manifest
start_in = ratings.start_in


def parts_of(fmu: Instance) -> Manifest:
    return fmu.manifest


def ratios(fmu: Instance, gearbox: Any) -> list[float]:
    return ratings.ratios(fmu, fmu.manifest.gearboxes[gearbox])

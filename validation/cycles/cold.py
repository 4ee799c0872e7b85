"""A start with the engine at the air's temperature."""

from collections.abc import Mapping

from halfshaft.model.base.errors import Place, located, notices
from halfshaft.model.base.variables import FOLLOW
from halfshaft.model.description.description import Description
from halfshaft.validation.running.instances.instance import Instance

_START, _AMBIENT = "InitialEngineTemperature", "AmbientTemperature"


def with_warm_up(description: Description) -> Description:
    """A copy in which every engine that burns fuel warms up."""
    from halfshaft.model.library.catalogue import declared  # it imports SymPy

    warming = description.copy()
    for name, part in warming.parts.items():
        burns = declared(part.type, "coldFuel") and part.values.keys() & {"indicatedEfficiency", "fuelMap"}
        if burns and not part.values.keys() & {"displacement", "heatCapacity"}:
            warming.set(f"{name}.heatCapacity", FOLLOW)
    return warming


def started_cold(fmu: Instance, settings: Mapping[str, float]) -> dict[str, float]:
    """A start temperature that the user sets wins."""
    if _START not in fmu:
        return dict(settings)
    fmu.restart({name: value for name, value in settings.items() if name == _AMBIENT})
    return {_START: fmu[_AMBIENT], **settings}


def remark_if_always_warm(fmu: Instance) -> None:
    if fmu.manifest.engines and _START not in fmu:
        advice = "build it with a displacement or a heatCapacity, and indicatedEfficiency or a fuelMap"
        notices.warning(located(Place(fmu.name), f"starts warm, since its engine has no warm-up; {advice}"))

from collections.abc import Mapping
from typing import Any

from halfshaft.api.load import Source, load
from halfshaft.model.derivation.derive import derive
from halfshaft.model.inspection.render.report import Inspection


def inspect(
    source: Source,
    gear: int | None = None,
    *,
    vehicle: bool = False,
    inputs: Mapping[str, float] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Inspection:
    """Derives the equations, and returns them as SymPy objects with their proofs. Nothing is compiled.

    Without `gear` they are in symbols; with it (-1 reverse, 0 neutral) they are numbers. `vehicle` includes
    the body and tires. `inputs` holds FMU inputs at a value, such as {"range.mode": 1} for low range.
    """
    return Inspection(derive(load(source, overrides=overrides), vehicle=vehicle), gear, inputs)

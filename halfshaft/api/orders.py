import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from sympy import Expr

from halfshaft.api.load import Source, load
from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.files import sparing_inputs
from halfshaft.model.base.variables import FRACTION, Range
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.description import Description
from halfshaft.model.description.vehicle import is_road_going, with_vehicle
from halfshaft.model.inspection.analysis.formulas import gear_name
from halfshaft.model.inspection.analysis.inertia import Gear
from halfshaft.model.inspection.analysis.notation import Notation
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.inspection.torsion.chain import Chain
from halfshaft.model.inspection.torsion.response import Response
from halfshaft.model.inspection.torsion.steady import Array
from halfshaft.model.language import interface
from halfshaft.model.library.catalogue import component_types
from halfshaft.validation.cycles.driving import drivers_in
from halfshaft.validation.orders.spectrum import Orders
from halfshaft.validation.running.files.folder import ReportFolder
from halfshaft.validation.running.files.scratch import scratch_folder
from halfshaft.validation.running.instances.settings import matching, number_at

MAX_SPEEDS = 5000
USUAL_SPEEDS = 401
_RPM = Range(1, 500_000)


@dataclass(frozen=True)
class _Study:
    """All that a `Chain` rests on. A plug-in that is run again defines new types."""

    description: Description = field(hash=False)
    gear: int | None
    throttle: float
    inputs: dict[str, float] = field(hash=False)
    types: tuple[type, ...] = field(default_factory=lambda: tuple(component_types().values()))


@sparing_inputs()
def orders(
    source: Source,
    rpm: Iterable[float] | float | None = None,
    outputs: Iterable[str] | None = None,
    *,
    gear: int | None = None,
    throttle: float = 1.0,
    inputs: Mapping[str, float] | None = None,
    overrides: Mapping[str, Any] | None = None,
    run_up: bool = False,
    output: str | Path | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> Orders:
    """Finds the critical speeds, and each output's amplitude by order, from the linear model at each speed.

    `rpm` are the speeds of the engine, or of whatever pulses first; by default from its idle to its redline.
    `outputs` are FMU outputs, with * for any text; by default the springs' torques and the main speeds.
    `gear` is by default the highest. `inputs` holds other FMU inputs at a value. Nothing is compiled, unless
    `run_up` asks for the same speeds to be swept in the FMU. With a folder as `output`, a page and CSV files
    are written there. `progress` is called with what is being done, and the share of it that is.
    """
    tell = progress or (lambda task, share: None)
    speeds = None if rpm is None else _checked(rpm)
    throttle = number_at(Place(key="--throttle"), throttle, FRACTION)
    destination = None if output is None else ReportFolder(Path(output))
    if destination:
        destination.check_free(["index.html", "orders.csv", *["run-up.csv"] * run_up])
    description = _on_the_bench(load(source, overrides=overrides))
    tell("deriving", 0)
    chain = _chain(_Study(description, gear, throttle, dict(inputs or {})))
    held = {chain.points.names.get(symbol, ""): value for symbol, value in chain.points.settings.items()}
    speeds = _own_speeds(chain) if speeds is None else speeds
    if run_up and not np.ptp(speeds):
        raise InputError(Place(key="--rpm"), "has one speed, and a run-up needs a range, as in 800:6000")

    def respond(rpm: Array) -> Response:
        return Response(chain, rpm * math.pi / 30)

    found = Orders(speeds, respond, _outputs(chain, outputs))
    if outputs is None:  # what stands still in this gear is of no interest
        moving = [name for name in found.outputs if found.amplitudes(name).any()]
        found = Orders(speeds, respond, _outputs(chain, moving or None))
    if run_up:
        from halfshaft.validation.orders.run_up import Dynamometer  # it imports CasADi

        tell("building", 0)
        dynamometer = Dynamometer(description, respond(speeds), speeds)
        found.run_up = dynamometer.run_up(
            found.outputs, found.orders, held, lambda done: tell("running up", done)
        )
    if destination and output is not None:
        from halfshaft.validation.orders.page import write_report  # it imports Matplotlib

        tell("drawing", 0)
        setting = f"Speeds and orders are those of {chain.reference}"
        setting += f", in {gear_name(chain.gear.number)}" * chain.points.has_neutral
        setting += "".join(f", with {name} at {value:g}" for name, value in held.items())
        with scratch_folder() as scratch:
            destination.replace_with(write_report(found, description.name, f"{setting}.", scratch))
        found.report = Path(output) / "index.html"
    return found


@lru_cache(maxsize=2)
def _chain(study: _Study) -> Chain:
    """Deriving takes ten times as long as solving, and scripts ask about one model again and again."""
    model = derive(study.description, vehicle=is_road_going(study.description))
    has_pedal = any(interface.THROTTLE in statement.inputs for statement in model.statements.values())
    points = Points(model, ({interface.THROTTLE.name: study.throttle} if has_pedal else {}) | study.inputs)
    points.check_gear(gear := max(points.gears) if study.gear is None else study.gear)
    return Chain(Gear(Notation(points), gear))


def _checked(rpm: Iterable[float] | float) -> Array:
    given = [rpm] if isinstance(rpm, str) or not isinstance(rpm, Iterable) else rpm
    speeds = [each for each, _ in zip(given, range(MAX_SPEEDS + 1), strict=False)]
    if not 0 < len(speeds) <= MAX_SPEEDS:
        cause = f"has {'too many' if speeds else 'no'} speeds; give 1 to {MAX_SPEEDS}"
        raise InputError(Place(key="--rpm"), cause)
    return np.array([number_at(Place(key="--rpm"), each, _RPM) for each in speeds], float)


def _on_the_bench(description: Description) -> Description:
    """With its vehicle, no driver, and each converter locked up."""
    types = component_types()
    for name in drivers_in(description):
        del description.parts[name]
    for part in (part for part in description.parts.values() if part.type in types):
        if types[part.type].plays("converter") and any(s.name == "lockup" for s in types[part.type].signals):
            part.signals.setdefault("lockup", 1)
    return with_vehicle(description)


def _own_speeds(chain: Chain) -> Array:
    values = chain.model.components[chain.reference.component].values
    if "idleRpm" not in values:
        cause = f"is needed, since {chain.reference.component} has no idle and redline; write it as 800:6000"
        raise InputError(Place(key="--rpm"), cause)
    return np.linspace(values["idleRpm"], values["redlineRpm"], USUAL_SPEEDS)


def _outputs(chain: Chain, asked: Iterable[str] | None) -> dict[str, tuple[Expr, str]]:
    known = {each.name: (value, each.unit) for each, value in chain.model.system.outputs.items()}
    if asked is None:
        return {name: known[name] for name in _usual_outputs(chain) if name in known}
    found: dict[str, tuple[Expr, str]] = {}
    for name in [asked] if isinstance(asked, str) else asked:
        if not (names := [name] if name in known else matching(name, list(known))):
            raise InputError(Place("--outputs", key=name), f"is no output; {suggest(name, known)}")
        found |= {each: known[each] for each in names}
    if not found:
        raise InputError(Place(key="--outputs"), "is empty; name an output, or leave it out")
    return found


def _usual_outputs(chain: Chain) -> list[str]:
    components = chain.model.components
    shown = {"spring": "torque", "gearbox": "shaftSpeed", "body": "acceleration"}
    beside = (port.component for port in chain.model.graph.neighbours(chain.reference))
    speeds = [f"{name}.speed" for name in (chain.reference.component, *beside)]
    known = {each.name for each in chain.model.system.outputs}
    return [
        *[name for name in speeds if name in known][:1],
        *(f"{name}.{shown[each.role]}" for name, each in components.items() if each.role in shown),
        *(f"DriveTorque_{wheel}" for wheel in chain.model.wheels if _is_braked(chain, wheel)),
    ]


def _is_braked(chain: Chain, wheel: str) -> bool:
    """One driven wheel stands for all."""
    shaft_of = chain.model.graph.shaft_of
    return any(
        port.component == wheel
        for each in chain.brakes[:1]
        for port in chain.model.graph.shafts[shaft_of[each]]
    )

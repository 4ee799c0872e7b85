"""Works out a model's manifest from what each component provides for its role."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from halfshaft.model import manifest
from halfshaft.model.base.variables import Variable
from halfshaft.model.derivation.derive import Model
from halfshaft.model.derivation.wheels import wheel_places, wheels_beyond
from halfshaft.model.language import roles
from halfshaft.model.language.component import Component
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.interface import CLUTCH_PEDAL, GEAR_REQUEST, SELECTOR
from halfshaft.model.language.primitives import Statement
from halfshaft.model.manifest import FrictionElement, FrictionKind, Manifest

#: By role, the kind of friction element that it is or holds, and the outputs for its torque and capacity.
_FRICTIONS: dict[str, tuple[FrictionKind, str, str]] = {
    "friction": ("clutch", "torque", "capacity"),
    "gearbox": ("clutch", "torque", "capacity"),
    "differential": ("differential", "crossTorque", "capacity"),
    "wheel": ("brake", "appliedBrakeTorque", "brakeCapacity"),
}


@dataclass(frozen=True)
class _Face:
    """One component, with the FMU's variables that are its own."""

    component: Component
    statement: Statement
    own: Mapping[roles.Kind, Mapping[str, Variable]]  # by the name within the component

    def variable(self, kind: roles.Kind, name: str, index: str = "") -> str:
        """The full name, or "" if the FMU lacks it."""
        roles.check_allowed(self.component.role, kind, name)
        return f"{self.component.name}.{name}{index}" if name + index in self.own[kind] else ""

    def key(self, name: str) -> str:
        return self.variable("key", name)

    def output(self, name: str) -> str:
        return self.variable("output", name)

    def keys(self, *names: str) -> tuple[str, ...]:
        return tuple(filter(None, map(self.key, names)))

    def listed(self, name: str, column: str = "") -> tuple[str, ...]:
        """The entries of a list, or of a table's column such as ",2"."""
        rows = range(1, len(self.own["key"]) + 1)
        return tuple(filter(None, (self.variable("key", name, f"[{row}{column}]") for row in rows)))

    def fact(self, name: str, default: Any) -> Any:
        roles.check_allowed(self.component.role, "fact", name)
        return self.statement.facts.get(name, default)

    def friction(self, kind: FrictionKind, slip: str, torque: str, capacity: str) -> FrictionElement | None:
        """`slip` is a full name, and the others are its own outputs."""
        if not (slip and self.output(torque) and self.output(capacity)):
            return None
        names = (torque, capacity, "lossEnergy", "temperature", "grip")
        return FrictionElement(kind, slip, *map(self.output, names))


def _faces(model: Model) -> dict[str, _Face]:
    system = model.system
    groups: dict[roles.Kind, Iterable[Variable]]
    groups = {"key": system.parameters, "signal": system.inputs, "output": system.outputs}
    own: dict[str, dict[roles.Kind, dict[str, Variable]]] = defaultdict(lambda: defaultdict(dict))
    for kind, group in groups.items():
        for variable in group:
            name, _, key = variable.name.rpartition(".")
            own[name][kind][key] = variable
    return {name: _Face(each, model.statements[name], own[name]) for name, each in model.components.items()}


def derive_manifest(model: Model) -> Manifest:
    graph, faces = model.graph, _faces(model)
    declared = {each.name for each in (*model.system.inputs, *model.system.outputs)}

    def playing(role: str) -> dict[str, _Face]:
        return {name: face for name, face in faces.items() if face.component.plays(role)}

    def outputs(key: str, role: str = "") -> dict[str, str]:
        return {name: variable for name, face in playing(role).items() if (variable := face.output(key))}

    units = {name: _power_unit(face, graph) for name, face in playing("powerUnit").items()}
    wheels = {
        name: manifest.Wheel(
            *place,
            f"WheelSpeed_{name}",
            grip=grip if (grip := f"Grip_{name}") in declared else "",
            torque=torque if (torque := f"DriveTorque_{name}") in declared else "",
            slip_ratio=_of_its_tire(name, graph, outputs("slipRatio", "tire")),
            used_grip=_of_its_tire(name, graph, outputs("usedGrip", "tire")),
        )
        for name, place in wheel_places(graph).items()
    }
    frictions = {
        name: face.friction(
            kind, wheels[name].speed if name in wheels else face.output("slip"), torque, capacity
        )
        for role, (kind, torque, capacity) in _FRICTIONS.items()
        for name, face in playing(role).items()
    }
    return Manifest(
        following={
            each.name: math.nextafter(each.range.low, math.inf) if each.range.open_low else each.range.low
            for each in model.system.parameters
            if each.range.may_follow
        },
        components={
            name: manifest.Entry(face.component.type, face.component.role, dict(face.statement.facts))
            for name, face in faces.items()
        },
        power_units=dict(sorted(units.items(), key=lambda item: item[1].kind != "engine")),
        launchers=_launchers(playing("clutch"), graph, any(unit.kind == "engine" for unit in units.values())),
        converters={name: _converter(face) for name, face in playing("converter").items()},
        gearboxes={name: _gearbox(face, graph) for name, face in playing("gearbox").items()},
        differentials={name: _differential(face, model) for name, face in playing("differential").items()},
        wheels=wheels,
        springs={
            name: manifest.Spring(face.output("twist"), face.output("torque"), face.key("gap"))
            for name, face in playing("spring").items()
        },
        frictions={name: element for name, element in frictions.items() if element},
        shafts={
            n: speed
            for n, speed in outputs("speed").items()
            if faces[n].own["output"]["speed"].unit == "rad/s"
        },
        tire_forces=tuple(outputs("force", "tire").values()),
        slip_ratios=tuple(outputs("slipRatio", "tire").values()),
        drag_forces=tuple(outputs("dragForce", "body").values()),
        account=manifest.Account(
            {
                name: power
                for name, power in outputs("power").items()
                if not _only_converts(faces[name].statement)
            },
            *map(outputs, ("storedEnergy", "lossEnergy", "heatEnergy")),
        ),
        regeneration=tuple(
            variable
            for face in (playing("powerUnit") | playing("supervisor")).values()
            for variable in (*face.keys("regenTorque"), *face.listed("regenCurve", ",2"))
        ),
        vehicle=model.vehicle,
        options=model.options,
        wheelbase=next((face.key("wheelbase") for face in playing("body").values() if graph.cornering), ""),
        load_transfer=next(iter(outputs("loadTransferRatio", "body").values()), ""),
        automatic=SELECTOR.name in declared,
        stores={
            name: manifest.Store(face.output("charge"), face.key("minCharge"), face.key("maxCharge"))
            for name, face in playing("store").items()
        },
    )


def _only_converts(statement: Statement) -> bool:
    """As a motor on a battery does: the power that it reports is not put into the model."""
    supplies = [each.supplies for each in statement.torques] + [each.supplies for each in statement.rows]
    return bool(supplies) and not any(supplies)


def _power_unit(face: _Face, graph: Graph) -> manifest.PowerUnit:
    idle, request = face.key("idleRpm"), face.variable("signal", "torqueRequest")
    is_steered = bool(request) or GEAR_REQUEST in face.statement.inputs
    top_speeds = (*face.keys("redlineRpm", "maxRpm"), *face.listed("torqueCurve", ",1")[-1:])
    return manifest.PowerUnit(
        kind="engine" if idle else "motor",
        speed=face.output("shaftSpeed") or face.output("speed"),
        torque=face.output("shaftTorque") or face.output("torque"),
        power=face.output("power"),
        throttle=face.variable("signal", "throttle"),
        torque_request=request,
        idle_rpm=idle,
        redline_rpm=next(iter(top_speeds), ""),
        torques=tuple(each.name for each in face.own["key"].values() if each.unit == "N.m"),
        torque_scale=face.key("torqueScale"),
        reverses=face.fact("reverses", not idle and is_steered),
        turns_with_wheels=_turns_with_wheels(Port(face.component.name, face.component.shafts[0]), graph),
    )


def _turns_with_wheels(shaft: Port, graph: Graph) -> bool:
    def is_fixed(part: Component) -> bool:
        return not part.plays("gearbox") and (len(part.shafts) == 2 or part.plays("differential"))

    return any(
        graph.components[end.component].plays("wheel")
        and all(is_fixed(graph.components[entry.component]) for entry, _ in route)
        for end, route in graph.routes(shaft)
    )


def _of_its_tire(wheel: str, graph: Graph, of_tires: Mapping[str, str]) -> str:
    rim = Port(wheel, "rim")
    touching = graph.neighbours(rim) if rim in graph.shaft_of else []
    return next((of_tires[port.component] for port in touching if port.component in of_tires), "")


def _launchers(clutches: Mapping[str, _Face], graph: Graph, has_engine: bool) -> dict[str, manifest.Launcher]:
    found = {}
    for name, face in clutches.items():
        if face.component.plays("fluidCoupling"):
            found[name] = manifest.Launcher("fluid")
        elif has_engine and not face.component.values.get("rigid"):
            bite = face.key("clutchBiteRpm")
            found[name] = manifest.Launcher("dry", bite, not bite and CLUTCH_PEDAL in face.statement.inputs)
    return {name: launcher for name, launcher in found.items() if graph.reaches_a_wheel(name)} or found


def _converter(face: _Face) -> manifest.Converter:
    needed = ["lockupClutchTorque"] + ["lockupRpm"] * (not face.fact("locksUp", False))
    return manifest.Converter(
        face.output("pumpSpeed"),
        face.output("turbineSpeed"),
        face.output("turbineTorque"),
        face.keys(*needed) if all(map(face.key, needed)) else (),
    )


def _gearbox(face: _Face, graph: Graph) -> manifest.Gearbox:
    schedule = manifest.Schedule(
        face.listed("shiftUpRpm"),
        face.listed("shiftDownRpm"),
        *map(face.key, ("shiftUpAt", "shiftDownAt", "shiftMargin")),
    )
    offgoing, oncoming = (
        face.friction("clutch", face.output(f"{side}Slip"), f"{side}Torque", f"{side}Capacity")
        for side in ("offgoing", "oncoming")
    )
    phases = tuple(face.fact("phases", ()))
    return manifest.Gearbox(
        face.output("gear"),
        face.output("engagement"),
        face.output("inputSpeed"),
        shaft_speed=face.output("shaftSpeed"),
        ratio=face.output("ratio"),
        gearing=face.output("gearing"),
        ratios=tuple(face.fact("ratios", face.listed("gears"))),
        reverse=face.key("reverse"),
        reverses=face.fact("reverses", True),
        drives_wheels=graph.reaches_a_wheel(face.component.name),
        schedule=schedule if (schedule.up_rpm or schedule.up_at) and not face.fact("mapped", False) else None,
        holding=face.output("holding"),
        loss_torque=face.output("lossTorque"),
        waits=face.keys("fillTime", "shiftTime", "inertiaTime", "shiftHold"),
        overlaps=face.component.shifts_under_load,
        phase=face.output("phase") if phases else "",
        phases=phases,
        table={int(number): tuple(closed) for number, closed in face.fact("table", {}).items()},
        offgoing=offgoing,
        oncoming=oncoming,
    )


def _differential(face: _Face, model: Model) -> manifest.Differential:
    component = face.component
    first, second = (
        tuple(wheels_beyond(model.graph, model.statements, Port(component.name, flange)))
        for flange in component.shafts[-2:]
    )
    types = component.values.get("diffType")
    return manifest.Differential(
        types=tuple(types) if isinstance(types, list) else (str(types or component.type),),
        mode=face.variable("signal", "mode"),
        wheels=(first, second),
        vectoring=face.output("vectoringTorque"),
        senses_itself="carrierTorque" not in component.rewired,
    )

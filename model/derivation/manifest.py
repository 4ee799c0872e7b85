"""Works out a model's manifest from its components' roles, facts and standard variables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from halfshaft.model import manifest
from halfshaft.model.derivation.derive import Model
from halfshaft.model.derivation.wheels import wheel_places, wheels_beyond
from halfshaft.model.language.component import Component
from halfshaft.model.language.graph import Graph, Port
from halfshaft.model.language.interface import GEAR_REQUEST, SELECTOR
from halfshaft.model.language.primitives import Statement
from halfshaft.model.manifest import FrictionElement, Manifest

#: Each FMU variable's causality and unit.
Declared = Mapping[str, tuple[str, str]]

_FRICTION = ("slip", "torque", "capacity")


def derive_manifest(model: Model) -> Manifest:
    system = model.system
    groups = {"parameter": system.parameters, "input": system.inputs, "output": system.outputs}
    declared = {each.name: (causality, each.unit) for causality, group in groups.items() for each in group}
    return manifest_of(model.graph, model.statements, declared)


@dataclass(frozen=True)
class _Face:
    """One component, with the FMU's variables that are its own."""

    component: Component
    facts: Mapping[str, Any]
    own: Declared  # by the name within the component

    def variable(self, *keys: str, causality: str = "") -> str:
        """The full name of the first that it has, or ""."""
        found = (key for key in keys if key in self.own and causality in ("", self.own[key][0]))
        return next((f"{self.component.name}.{key}" for key in found), "")

    def output(self, *keys: str) -> str:
        return self.variable(*keys, causality="output")

    def variables(self, *keys: str) -> tuple[str, ...]:
        return tuple(filter(None, map(self.variable, keys)))

    def listed(self, pattern: str) -> tuple[str, ...]:
        """The entries of a list or of a table's column, such as "gears[{}]"."""
        return self.variables(*(pattern.format(number) for number in range(1, len(self.own) + 1)))

    def friction(self, *keys: str) -> FrictionElement | None:
        slip, torque, capacity = map(self.output, keys)
        if not (slip and torque and capacity):
            return None
        kind: Any = "differential" if self.component.role == "differential" else "clutch"
        return FrictionElement(
            kind, slip, torque, capacity, *map(self.output, ("lossEnergy", "temperature", "grip"))
        )


def manifest_of(graph: Graph, statements: Mapping[str, Statement], declared: Declared) -> Manifest:
    own: dict[str, dict[str, tuple[str, str]]] = {name: {} for name in graph.components}
    for variable, declaration in declared.items():
        name, _, key = variable.rpartition(".")
        own.get(name, {})[key] = declaration
    faces = {name: _Face(each, statements[name].facts, own[name]) for name, each in graph.components.items()}

    def with_role(role: str) -> dict[str, _Face]:
        return {name: face for name, face in faces.items() if face.component.role == role}

    def outputs(key: str) -> dict[str, str]:
        return {name: variable for name, face in faces.items() if (variable := face.output(key))}

    def of_tires(key: str) -> tuple[str, ...]:
        return tuple(filter(None, (face.output(key) for face in with_role("tire").values())))

    units = {name: _power_unit(face, statements[name]) for name, face in with_role("powerUnit").items()}
    gearboxes = {name: box for name, face in with_role("gearbox").items() if (box := _gearbox(face, graph))}
    wheels = {
        name: manifest.Wheel(*place, speed, grip if (grip := f"Grip_{name}") in declared else "")
        for name, place in wheel_places(graph).items()
        if (speed := f"WheelSpeed_{name}") in declared
    }
    differentials = {
        name: _differential(face, graph, statements)
        for name, face in with_role("differential").items()
        if face.friction("slip", "crossTorque", "capacity")
    }
    return Manifest(
        components={
            name: manifest.Entry(face.component.type, face.component.role, dict(face.facts))
            for name, face in faces.items()
        },
        power_units=dict(sorted(units.items(), key=lambda item: item[1].kind != "engine")),
        launchers=_launchers(faces, graph, any(unit.kind == "engine" for unit in units.values())),
        converters={name: _converter(faces[name]) for name in outputs("speedRatio")},
        gearboxes=gearboxes,
        differentials=differentials,
        wheels=wheels,
        springs={
            name: manifest.Spring(twist, faces[name].output("torque"), faces[name].variable("gap"))
            for name, twist in outputs("twist").items()
        },
        frictions=_frictions(faces, wheels),
        shafts={name: speed for name, speed in outputs("speed").items() if declared[speed][1] == "rad/s"},
        tire_forces=of_tires("force"),
        slip_ratios=of_tires("slipRatio"),
        drag_forces=tuple(outputs("dragForce").values()),
        account=manifest.Account(
            {name: power for name, power in outputs("power").items() if not _only_converts(statements[name])},
            *map(outputs, ("storedEnergy", "lossEnergy", "heatEnergy")),
        ),
        regeneration=tuple(
            variable
            for face in faces.values()
            for variable in (*face.variables("regenTorque"), *face.listed("regenCurve[{},2]"))
        ),
        vehicle="Speed" in declared,
        automatic=SELECTOR.name in declared,
    )


def _only_converts(statement: Statement) -> bool:
    """As a motor on a battery does: the power that it reports is not put into the model."""
    supplies = [each.supplies for each in statement.torques] + [each.supplies for each in statement.rows]
    return bool(supplies) and not any(supplies)


def _frictions(
    faces: Mapping[str, _Face], wheels: Mapping[str, manifest.Wheel]
) -> dict[str, FrictionElement]:
    """Clutches, then gearboxes that slip, differentials and the wheels' brakes."""
    order = {"gearbox": 1, "differential": 2, "wheel": 3}
    found = {}
    for name, face in sorted(faces.items(), key=lambda item: order.get(item[1].component.role, 0)):
        if name in wheels:
            brake = [face.output("appliedBrakeTorque"), face.output("brakeCapacity")]
            heat = (
                face.output("lossEnergy"),
                face.output("temperature", "brakeTemperature"),
                face.output("grip"),
            )
            element = (
                FrictionElement("brake", wheels[name].speed, brake[0], brake[1], *heat)
                if all(brake)
                else None
            )
        else:
            element = face.friction(*_FRICTION) or face.friction("slip", "crossTorque", "capacity")
        if element:
            found[name] = element
    return found


def _power_unit(face: _Face, statement: Statement) -> manifest.PowerUnit:
    idle, redline = face.variable("idleRpm"), face.variable("redlineRpm", "maxRpm")
    request = face.variable("torqueRequest", causality="input")
    is_steered = bool(request) or GEAR_REQUEST in statement.inputs
    return manifest.PowerUnit(
        kind="engine" if idle else "motor",
        speed=face.output("speed"),
        torque=face.output("torque"),
        power=face.output("power"),
        throttle=face.variable("throttle", causality="input"),
        torque_request=request,
        idle_rpm=idle,
        redline_rpm=redline or "".join(face.listed("torqueCurve[{},1]")[-1:]),
        torques=face.variables(*(key for key, each in face.own.items() if each == ("parameter", "N.m"))),
        torque_scale=face.variable("torqueScale"),
        reverses=face.facts.get("reverses", not idle and is_steered),
    )


def _launchers(faces: Mapping[str, _Face], graph: Graph, has_engine: bool) -> dict[str, manifest.Launcher]:
    found = {}
    for name, face in faces.items():
        if not face.friction(*_FRICTION):
            continue
        if face.component.plays("fluidCoupling"):
            found[name] = manifest.Launcher("fluid")
        elif has_engine and face.variable("clutchBiteRpm", "engageStartRpm"):
            found[name] = manifest.Launcher("dry", face.variable("clutchBiteRpm"))
    return {name: launcher for name, launcher in found.items() if graph.reaches_a_wheel(name)} or found


def _converter(face: _Face) -> manifest.Converter:
    needed = ["lockupClutchTorque"] + ["lockupRpm"] * (not face.facts.get("locksUp"))
    return manifest.Converter(
        face.output("pumpSpeed"),
        face.output("turbineSpeed"),
        face.output("turbineTorque"),
        face.variables(*needed) if all(map(face.variable, needed)) else (),
    )


def _gearbox(face: _Face, graph: Graph) -> manifest.Gearbox | None:
    gear, engagement, asked = map(face.output, ("gear", "engagement", "inputSpeed"))
    if not (gear and engagement and asked):
        return None
    facts = face.facts
    schedule = manifest.Schedule(
        face.listed("shiftUpRpm[{}]"),
        face.listed("shiftDownRpm[{}]"),
        *map(face.variable, ("shiftUpAt", "shiftDownAt", "shiftMargin")),
    )
    table = {int(number): tuple(closed) for number, closed in facts.get("table", {}).items()}
    offgoing, oncoming = (
        FrictionElement("clutch", *facts[side])
        if side in facts
        else face.friction(f"{side}Slip", f"{side}Torque", f"{side}Capacity")
        for side in ("offgoing", "oncoming")
    )
    return manifest.Gearbox(
        gear,
        engagement,
        asked,
        shaft_speed=face.output("shaftSpeed"),
        ratio=face.output("ratio"),
        gearing=face.output("gearing"),
        ratios=tuple(facts.get("ratios", face.listed("gears[{}]"))),
        reverse=face.variable("reverse"),
        reverses=facts.get("reverses", True),
        drives_wheels=graph.reaches_a_wheel(face.component.name),
        schedule=schedule if (schedule.up_rpm or schedule.up_at) and not facts.get("mapped") else None,
        holding=face.output("holding"),
        waits=face.variables("fillTime", "shiftTime", "inertiaTime", "shiftHold"),
        overlaps=bool(table or oncoming or face.output("oldClutchTorque")),
        phase=face.output("phase") if "phases" in facts else "",
        phases=tuple(facts.get("phases", ())),
        table=table,
        offgoing=offgoing,
        oncoming=oncoming,
    )


def _differential(face: _Face, graph: Graph, statements: Mapping[str, Statement]) -> manifest.Differential:
    component = face.component

    def wheels(flange: str) -> tuple[str, ...]:
        port = Port(component.name, flange)
        return tuple(wheels_beyond(graph, statements, port)) if port in graph.shaft_of else ()

    return manifest.Differential(
        types=tuple(component.values.get("diffType", [component.type])),
        mode=face.variable("mode", causality="input"),
        wheels=(wheels("output1"), wheels("output2")),
        vectoring=face.output("vectoringTorque"),
        senses_itself="carrierTorque" not in component.rewired,
    )

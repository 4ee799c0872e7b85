"""What turns with what in one gear, and which rows are then rigid, springs or dampers."""

from functools import cached_property

import numpy as np
from sympy import Expr, Symbol

from halfshaft.model import system
from halfshaft.model.base.errors import InputError, Place, located, notices
from halfshaft.model.inspection.analysis.elasticity import springs
from halfshaft.model.inspection.analysis.inertia import Gear, speeds_in
from halfshaft.model.inspection.analysis.locks import Span, hub
from halfshaft.model.inspection.analysis.mechanics import Vector, WrittenRow
from halfshaft.model.inspection.torsion.steady import Array, Steady
from halfshaft.model.language.graph import Port
from halfshaft.model.language.primitives import Pulsation, speed_after, speed_of

#: s. Rates are taken over a substep of this length.
INSTANT = 1e-6
_AT_REST = 1e-9  # of the reference's speed


class Chain:
    """Vectors have an entry for each free speed. The reference is the shaft of the first part that pulses."""

    def __init__(self, gear: Gear) -> None:
        self.gear, self.points, self.numbers = gear, gear.notation.points, gear.numbers
        self.model = model = self.points.model
        stated = sorted(model.statements.items(), key=lambda item: not model.components[item[0]].role)
        self.pulsations = [each for _, statement in stated for each in statement.pulsations]
        if not self.pulsations:
            cause = "has nothing that pulses; set pulses = true on its engine, or add a cylinder or a ripple"
            raise InputError(Place(model.description.file or model.description.name), cause)
        self.reference = self.pulsations[0].port
        #: For each, the parts of its torque that are the same at every speed, once they are worked out.
        self.shapes: dict[Pulsation, dict[Expr, Array]] = {each: {} for each in self.pulsations}
        self.speeds = {
            port: self.dense(self.numbers.speed(shaft)) for port, shaft in self.numbers.shaft_of.items()
        }
        self._lumps = [(float(lump.inertia), self.dense(lump.speed)) for lump in self.numbers.lumps]
        self.mass: Array = np.sum([inertia * np.outer(speed, speed) for inertia, speed in self._lumps], 0)
        #: The free speeds while the reference turns steadily at 1 rad/s.
        self.motion = self._steady_motion()
        for name in dict.fromkeys(
            each.port.component for each in self.pulsations if not self.ratio(each.port)
        ):
            remark = f"does not turn with {self.reference.component} in this gear, so its pulses are left out"
            notices.warning(located(model.description.place(name), remark))
        self.springs = springs(gear)
        self._elastic = {spring.constraint.component for spring in self.springs}

    def dense(self, vector: Vector) -> Array:
        values = np.zeros(len(self.numbers.coordinates))
        values[list(vector)] = [float(weight) for weight in vector.values()]
        return values

    def ratio(self, port: Port) -> float:
        """Its steady speed over the reference's."""
        ratio = float(self.speeds[port] @ self.motion)
        return ratio if abs(ratio) > _AT_REST else 0.0

    def steady(self, speeds: Array) -> Steady:
        """At these speeds of the reference, in rad/s."""
        turning = {
            at(port): self.ratio(port) * speeds for port in self.speeds for at in (speed_of, speed_after)
        }
        return Steady(self.points, self.gear.number, self._definitions, {system.STEP: INSTANT, **turning})

    @cached_property
    def rigid(self) -> list[WrittenRow]:
        """Independent of each other. Rigid play is taken up, and friction beside a spring slides."""
        statements, span = self.model.statements, Span()
        stuck = [
            each
            for each in self.numbers.constraints
            if not (each.yields or each.component in self._elastic or statements[each.component].vibrations)
            and abs(self.dense(each.jacobian) @ self.motion) < _AT_REST
            and self.gear.locks.is_closed(each)
        ]
        return [each for each in (*stuck, *self.imposed) if span.add(each.jacobian) is not None]

    @cached_property
    def imposed(self) -> list[WrittenRow]:
        """The rows of speed sources."""
        return [row for name in self.gear.locks.holding() if (row := self.numbers.named[name]).row.supplies]

    @cached_property
    def dampers(self) -> list[WrittenRow]:
        """Tires, fluids and viscous couplings."""
        locks = self.gear.locks
        yielding = (c for c in self.numbers.constraints if c.yields and c.component not in self._elastic)
        return [each for each in yielding if locks.is_fluid(each) or locks.is_closed(each)]

    @cached_property
    def plays(self) -> dict[str, Expr]:
        """By name, the torque in each joint with play that turns."""
        outputs = {variable.name: value for variable, value in self.model.system.outputs.items()}
        return {
            name: outputs[f"{name}.torque"]
            for name, each in self.model.components.items()
            if each.role == "spring" and each.values.get("gap") and f"{name}.torque" in outputs
            if self.ratio(Port(name, each.shafts[0]))
        }

    @cached_property
    def brakes(self) -> list[Port]:
        """Where a dynamometer takes the mean torque, in equal parts: the driven hubs, or else the greatest inertia."""
        graph = self.model.graph
        if any(self.dense(each.jacobian) @ self.motion for each in self.imposed):
            return []
        hubs = (graph.shafts[hub(self.numbers, wheel)] for wheel in self.model.wheels)
        if driven := [ports[0] for ports in hubs if ports[1:] and self.ratio(ports[0])]:
            return driven
        statements = self.model.statements
        pulsed = {self.model.kinematics.root(graph.shaft_of[each.port])[0] for each in self.pulsations}

        def rank(port: Port, inertia: Expr) -> tuple[bool, float]:
            is_driven = self.model.kinematics.root(graph.shaft_of[port])[0] not in pulsed
            return is_driven, self.points(self.gear.number).number(inertia) * self.ratio(port) ** 2

        ranks = {
            each.port: rank(each.port, each.value)
            for statement in statements.values()
            for each in statement.inertias
            if each.port in self.speeds and self.ratio(each.port) and not statement.vibrations
        }
        return [max(ranks, key=lambda port: ranks[port], default=self.reference)]

    @cached_property
    def _definitions(self) -> dict[Symbol, Expr]:
        """With the flanges' torques, and the sums behind a step's means. They end at the flanges' speeds, and at the pulses."""
        ends = {*self.points.ports, *(each.applied for each in self.pulsations)}
        sums = {each.after: each.update for each in self.model.system.states if each.kind == "counter"}
        both = {**self.model.system.definitions, **self.points.definitions, **sums}
        return {symbol: value for symbol, value in both.items() if symbol not in ends}

    def _steady_motion(self) -> Array:
        """With nothing slipping. Where that leaves a choice, as in neutral, it has the least energy."""
        locks, turning = self.gear.locks, self.numbers.speed(self.model.graph.shaft_of[self.reference])
        locked = [*locks.driving(turning, on_tires=True).locked, *locks.lockups()]
        size = len(self.numbers.coordinates)
        basis = speeds_in(
            [{i: 1} for i in range(size)], self.gear.motions(locks.rows(locked, self.numbers)), size
        )
        pushed = self.speeds[self.reference] @ basis
        if not pushed.any():
            cause = "is held still, so it has no speed to take orders of; free its shaft, or choose another --gear"
            raise self.model.description.error(str(self.reference), cause)
        response = np.linalg.solve(basis.T @ self.mass @ basis, pushed)
        motion: Array = basis @ response / (pushed @ response)
        return motion

"""Proves the equations that `inspect` shows, and those that the code generator gets, against the reference."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, islice
from typing import TypeVar

from sympy import Expr, S

from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.boxes import Box, geared_boxes
from halfshaft.model.inspection.analysis.formulas import TEXT, factored, written
from halfshaft.model.inspection.analysis.mechanics import Entries, Mechanics, Vector, upper_triangle
from halfshaft.model.inspection.analysis.notation import Form, Notation
from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.inspection.proof.algebra import Brackets, is_zero
from halfshaft.model.inspection.proof.factors import wrong_motions, wrong_torques
from halfshaft.model.inspection.proof.ratios import textbook_laws
from halfshaft.model.inspection.proof.reference import Reference
from halfshaft.model.language.component import HOUSING
from halfshaft.model.language.graph import Port
from halfshaft.model.language.opaque import Maximum
from halfshaft.model.system import STEP

Key = TypeVar("Key", bound=Hashable)
_MOST_FAULTS = 2
_LONGEST_FORMULA = 120


@dataclass(frozen=True)
class Proof:
    claim: str
    passed: bool
    #: What was proved, or else where it fails.
    detail: str


def prove(model: Model, notation: Notation | None = None, boxes: Sequence[Box] | None = None) -> list[Proof]:
    """In symbols, so for any values and every gear; neutral is proved apart, since it moves an inertia."""
    notation = notation or Notation(Points(model))
    points = notation.points
    cases = [_Case(model, notation.general, "")]
    if points.has_neutral:
        cases.append(_Case(model, notation.in_gear(0), "in neutral, "))
    shafts = Mechanics(model, notation.general)
    size = len(shafts.coordinates)
    relations = {
        relation.owner for statement in model.statements.values() for relation in statement.relations
    }
    geared = [c.name for c in model.components.values() if any(textbook_laws(c, points.gears))]
    gears = points.all_gears
    claims = {
        "Every shaft's speed solves the connections and relations": (
            f"{_count(len(set(shafts.shaft_of.values())), 'shaft')} in {_count(size, 'free speed')}",
            (fault for case in cases for fault in case.speeds()),
        ),
        "Each gear and carrier turns as its parameters say": (
            _count(len(geared), "component"),
            _wrong_ratios(points, geared),
        ),
        "No gear or carrier makes or loses power": (
            f"{_count(len(relations), 'component')}, at any speeds and torques",
            (fault for case in cases for fault in case.powers()),
        ),
        "M is the Hessian of the kinetic energy, summed part by part": (
            f"{size} x {size}, as shown and as compiled",
            (fault for case in cases for fault in case.masses()),
        ),
        "M is symmetric and positive definite": (
            "by exact pivots" + (f", in each of {len(gears)} gears" if gears[1:] else ""),
            _indefinite(notation, Mechanics(model, notation.general, circuits=True), gears),
        ),
        "J is the gradient of each relative speed": (
            f"{_count(len(shafts.constraints), 'constraint')}, as shown and as compiled",
            (fault for case in cases for fault in case.jacobians()),
        ),
    }
    if boxes := geared_boxes(model) if boxes is None else boxes:
        scope = f"{_count(sum(len(box.gears) for box in boxes), 'gear')} of {', '.join(box.name for box in boxes)}"
        claims["Each gear's ratio, slips and inertia follow from J and M"] = (
            scope,
            (fault for box in boxes for fault in wrong_motions(box, notation)),
        )
        claims["Each gear's torque factors keep every shaft in balance"] = (
            scope,
            (fault for box in boxes for fault in wrong_torques(box, notation)),
        )
    return [_verdict(claim, scope, faults) for claim, (scope, faults) in claims.items()]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _verdict(claim: str, scope: str, faults: Iterable[str]) -> Proof:
    first = list(islice(faults, _MOST_FAULTS))
    return Proof(claim, not first, "; ".join(first) or scope)


def _shown(expression: Expr) -> str:
    text = written([factored(expression)], TEXT)
    return text if len(text) <= _LONGEST_FORMULA else f"{text[: _LONGEST_FORMULA - 3]}..."


def _differences(
    ours: Mapping[Key, Expr], theirs: Mapping[Key, Expr], brackets: Brackets
) -> Iterator[tuple[Key, str]]:
    for key in {**ours, **theirs}:
        if not brackets.is_zero(difference := ours.get(key, S.Zero) - theirs.get(key, S.Zero)):
            yield key, _shown(brackets.opened(difference))


class _Case:
    """Each method yields its faults."""

    def __init__(self, model: Model, form: Form, label: str) -> None:
        self._model, self._label, self._brackets = model, label, Brackets()
        self._form: Form = cache(lambda expression: self._brackets.closed(form(expression)))
        self.shown, self._reference = (
            Mechanics(model, self._form, circuits=True),
            Reference(model, self._form),
        )
        self._names = self.shown.coordinates
        self._rows = {row.name: row for statement in model.statements.values() for row in statement.rows}
        # The code generator gets each shaft as a sum over earlier ones, and each row as a sum over shafts.
        self._shafts: list[Vector] = [{i: S.One} for i in range(len(self._names))]
        for shaft in model.system.shafts[len(self._names) :]:
            self._shafts.append(self._compiled(shaft.terms))

    def speeds(self) -> Iterator[str]:
        if not self._reference.is_determined:
            yield f"{self._label}the speeds of {', '.join(self._names)} are not a complete and independent set"
        for port, shaft in self._model.graph.shaft_of.items():
            yield from self._compare(
                str(port), self.shown.speed(shaft), self._reference.gradient({port: S.One})
            )

    def powers(self) -> Iterator[str]:
        """Each flange feels its weight times the relation's torque, and turns as the derivation says."""
        shaft_of = self._model.graph.shaft_of
        for relation in (
            each for statement in self._model.statements.values() for each in statement.relations
        ):
            power = weighted_sum(
                (self._form(w), self.shown.speed(shaft_of[p])) for p, w in relation.terms.items()
            )
            for i, gain in _differences(power, {}, self._brackets):
                yield f"{self._label}{relation.owner} makes {gain} W per N.m and per rad/s of {self._names[i]}"

    def masses(self) -> Iterator[str]:
        for which, matrix in (
            ("", upper_triangle(self.shown.mass_matrix)),
            ("the compiled ", self._compiled_masses()),
        ):
            for (i, j), excess in _differences(matrix, self._reference.hessian, self._brackets):
                yield f"{self._label}{which}M[{self._names[i]},{self._names[j]}] is out by {excess}"

    def jacobians(self) -> Iterator[str]:
        compiled = {constraint.name: constraint for constraint in self._model.system.constraints}
        for shown in self.shown.constraints:
            expected = self._reference.gradient(shown.row.terms)
            yield from self._compare(shown.name, shown.jacobian, expected)
            ours = self._compiled(compiled[shown.name].terms)
            yield from self._compare(f"the compiled {shown.name}", ours, expected)

    def _compare(self, name: str, ours: Vector, expected: Vector) -> Iterator[str]:
        for i, excess in _differences(ours, expected, self._brackets):
            yield f"{self._label}{name} is out by {excess} times the speed of {self._names[i]}"

    def _compiled(self, terms: Vector) -> Vector:
        return weighted_sum((self._form(weight), self._shafts[shaft]) for shaft, weight in terms.items())

    def _compiled_masses(self) -> Entries:
        """An inertia that couples free speeds is a row of compliance h / inertia. At h = 0 no damping is added."""

        def at_no_step(inertia: Expr) -> Expr:
            unfloored = inertia.args[0] if isinstance(inertia, Maximum) else inertia
            return self._form(unfloored.xreplace({STEP: S.Zero}))

        system = self._model.system
        parts = [(at_no_step(speed.inertia), self._shafts[i]) for i, speed in enumerate(system.speeds)]
        for row in system.constraints:
            if row.name not in self._rows or self._rows[row.name].inertia is not None:
                parts.append((at_no_step(STEP / row.compliance), self._compiled(row.terms)))
        return weighted_sum(
            (inertia, {(i, j): left * right for i, left in t.items() for j, right in t.items() if i <= j})
            for inertia, t in parts
        )


def _wrong_ratios(points: Points, names: Iterable[str]) -> Iterator[str]:
    """A law must hold by itself, or once one of the component's own constraints is closed.

    Every parameter stays a symbol here, so a ratio of 1 or a split of 1/2 hides nothing.
    """
    kinematics = points.model.kinematics
    for name in names:
        statement = points.model.statements[name]
        for gear, law in textbook_laws(points.model.components[name], points.gears):
            formula = points(gear).formula
            terms = {Port(name, flange): weight for flange, weight in law.items()}
            if HOUSING in points.model.components[name].flanges:  # turning all of it as one breaks no law
                terms |= weighted_sum([(-sum(law.values(), S.Zero), {Port(name, HOUSING.name): S.One})])
            error = {i: formula(entry) for i, entry in kinematics.jacobian(terms).items()}
            rows = ({p: formula(weight) for p, weight in row.terms.items()} for row in statement.rows)
            if not (all(map(is_zero, error.values())) or any(_parallel(row, terms) for row in rows)):
                yield f"{name} does not" + (
                    f", in gear {gear}" if "gears" in points.model.components[name].values else ""
                )


def _parallel(first: Mapping[Port, Expr], second: Mapping[Port, Expr]) -> bool:
    if first.keys() != second.keys():
        return False
    pivot = next(iter(first))
    return first[pivot] != 0 and all(
        is_zero(first[k] * second[pivot] - second[k] * first[pivot]) for k in first
    )


def _indefinite(notation: Notation, symbolic: Mechanics, gears: list[int]) -> Iterator[str]:
    matrix, names = symbolic.mass_matrix, symbolic.coordinates
    for (i, j), excess in _differences(matrix.todok(), matrix.T.todok(), Brackets()):
        yield f"M[{names[i]},{names[j]}] exceeds its mirror image by {excess}"
    for gear in gears:
        rows: list[dict[int, Fraction]] = [{} for _ in names]
        for (i, j), entry in upper_triangle(
            Mechanics(symbolic.model, notation.numeric(gear), circuits=True).mass_matrix
        ).items():
            rows[i][j] = Fraction(entry.p, entry.q)
        for i, pivot_row in enumerate(rows):
            if (pivot := pivot_row.pop(i, Fraction())) <= 0:
                yield f"in gear {gear}, the pivot of {names[i]} is {float(pivot):.4g}"
                break
            for j, k in combinations_with_replacement(sorted(pivot_row), 2):
                rows[j][k] = rows[j].get(k, 0) - pivot_row[j] * pivot_row[k] / pivot

"""The efficiency of each gear of a box of gear sets, as a formula in the efficiencies of its meshes.

A lossy mesh shares out torque as an ideal one of a slightly different ratio would. So the box's torque ratio
is its speed ratio with those in place of the true ones, and its efficiency is the quotient of the two.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from sympy import Dummy, Expr, S, Symbol, sign

from halfshaft.model.base.linear import weighted_sum
from halfshaft.model.derivation.derive import Model
from halfshaft.model.inspection.analysis.boxes import Box
from halfshaft.model.inspection.analysis.notation import Form, Notation
from halfshaft.model.language.primitives import Statement
from halfshaft.model.library.control.shift.gear_sets import gear_sets_of
from halfshaft.model.library.friction.losses import Mesh, mesh_of


class Efficiency(NamedTuple):
    """In the parameters, at a steady speed, without drag and maps."""

    drive: Expr
    coast: Expr  # with the output driving


def efficiencies(box: Box, notation: Notation) -> dict[int, Efficiency]:
    """By gear. There are none if nothing in the box has an efficiency."""
    model = notation.points.model
    meshes = {name: mesh for name, each in model.statements.items() if (mesh := mesh_of(name, each))}
    if not meshes:
        return {}
    own = meshes.pop(box.name, None)
    scales = {name: Dummy(name) for name in meshes if len(model.statements[name].relations) == 1}
    statements = {name: _scaled(model, name, meshes[name], scale) for name, scale in scales.items()}
    sets, table = gear_sets_of(model.graph, {**model.statements, **statements}, box.name)
    found, has_any = {}, own is not None
    for number, gear in box.gears.items():
        lossy, formula = sets.gear(table[number]).ratio, notation.points(number).formula
        loaded = {scale: meshes[name] for name, scale in scales.items() if lossy.has(scale)}
        drive, coast = _torque_ratios(lossy, loaded, formula, notation.numeric(number))
        overall = (formula(own.efficiency), formula(own.back_efficiency)) if own else (S.One, S.One)
        found[number] = Efficiency(overall[0] * drive / gear.ratio, overall[1] * gear.ratio / coast)
        has_any |= bool(loaded)
    return found if has_any else {}


def _scaled(model: Model, name: str, mesh: Mesh, scale: Symbol) -> Statement:
    """The mesh as it shares out torque when its input takes `scale` times what its teeth pass on."""
    statement = model.statements[name]
    (relation,) = statement.relations
    terms = weighted_sum([(S.One, relation.terms), (scale - 1, mesh.input)])
    parameters = {**statement.parameters, replace(next(iter(statement.parameters)), name=name): scale}
    return replace(statement, relations=[replace(relation, terms=terms)], parameters=parameters)


def _torque_ratios(
    ratio: Expr, meshes: Mapping[Dummy, Mesh], formula: Form, number: Form
) -> tuple[Expr, Expr]:
    """Driving and coasting. Power flows into a mesh's input if more torque there means less at the box's output."""
    ideal = dict.fromkeys(meshes, S.One)
    drive, coast = {}, {}
    for scale, mesh in meshes.items():
        ways = [1 / formula(mesh.efficiency), formula(mesh.back_efficiency)]
        is_driven_by_input = sign(number((ratio.diff(scale) / ratio).xreplace(ideal))) == -1
        drive[scale], coast[scale] = ways if is_driven_by_input else ways[::-1]
    return ratio.xreplace(drive).factor(), ratio.xreplace(coast).factor()

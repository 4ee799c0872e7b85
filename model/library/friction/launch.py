"""A launch device's part in a car's standard outputs."""

from sympy import Expr

from halfshaft.model.language.equations import Equations


def report_launch(m: Equations, slip: Expr, torque: Expr, *, fallback: bool = False) -> None:
    m.report("ClutchSlip", slip, fallback=fallback)
    m.report("ClutchTorque", torque, fallback=fallback)

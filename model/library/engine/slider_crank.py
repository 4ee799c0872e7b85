"""A piston's motion, in crank radii from top dead centre."""

from typing import NamedTuple

from sympy import Expr

from halfshaft.model.language.functions import Value


class SliderCrank(NamedTuple):
    sine: Expr  # of the crank's angle
    cosine: Expr
    ratio: Value  # the crank's radius over the rod's length
    upright: Expr  # the cosine of the rod's angle: √(1 − (ratio · sine)²)

    @property
    def travel(self) -> Expr:
        return 1 - self.cosine + (1 - self.upright) / self.ratio

    @property
    def lever(self) -> Expr:
        """dx/dθ."""
        return self.sine * (1 + self.ratio * self.cosine / self.upright)

    @property
    def bend(self) -> Expr:
        """d²x/dθ²."""
        sine, cosine, ratio, upright = self
        return cosine + ratio * (cosine**2 - sine**2 + ratio**2 * sine**4) / upright**3

from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations


class Ground(Component):
    """The housing: it holds a shaft still, such as a planetary set's ring or one end of a spring."""

    type = "ground"
    flanges = (Flange("shaft", "What it holds"),)

    def equations(self, m: Equations) -> None:
        m.output("torque", m.relate(m.speed("shaft")), "N.m", "What it applies to the shaft")

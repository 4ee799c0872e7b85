from halfshaft.model.base.variables import NON_ZERO
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import REQUIRED, Number


class Planetary(Component):
    """An ideal planetary set: (1 + ratio) · carrier speed = sun speed + ratio · ring speed."""

    type = "planetary"
    flanges = (Flange("sun", "Sun gear"), Flange("carrier", "Planet carrier"), Flange("ring", "Ring gear"))
    parameters = (Number("ratio", REQUIRED, "Ring teeth over sun teeth; negative for paired planets", "", NON_ZERO),)  # fmt: skip

    def equations(self, m: Equations) -> None:
        ratio = m["ratio"]
        m.require(ratio != -1, "ratio", "must not be -1, which would leave the carrier loose")
        m.relate(m.speed("sun") + ratio * m.speed("ring") - (1 + ratio) * m.speed("carrier"))
        for flange in self.flanges:
            m.output(f"{flange.name}Speed", m.speed_after(flange.name), "rad/s", "Positive forwards")
            m.output(f"{flange.name}Torque", m.flange_torque(flange.name), "N.m", "What its shaft puts in")

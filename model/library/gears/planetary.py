from halfshaft.model.base.variables import NON_ZERO
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.parameters import REQUIRED, Number
from halfshaft.model.library.friction.losses import LOSSES, add_losses


class Planetary(Component):
    """A planetary set: (1 + ratio) · carrier speed = sun speed + ratio · ring speed.

    Its losses are those of its meshes, as measured with the carrier held, the sun as the input and the ring as
    the output. They go by the speeds relative to the carrier, so a set that turns as a block loses nothing.
    """

    type = "planetary"
    flanges = (Flange("sun", "Sun gear"), Flange("carrier", "Planet carrier"), Flange("ring", "Ring gear"))
    parameters = (
        Number("ratio", REQUIRED, "Ring teeth over sun teeth; negative for paired planets", "", NON_ZERO),
        *LOSSES,
    )

    def equations(self, m: Equations) -> None:
        ratio = m["ratio"]
        m.require(ratio != -1, "ratio", "must not be -1, which would leave the carrier loose")
        reaction = m.relate(m.speed("sun") + ratio * m.speed("ring") - (1 + ratio) * m.speed("carrier"))
        may_lock = any(each.plays("commandedFriction") or each.plays("dog") for each in m.components())
        add_losses(m, m.speed("sun") - m.speed("carrier"), -reaction, may_lock=may_lock)
        for name in self.shafts:
            m.output(f"{name}Speed", m.speed_after(name), "rad/s", "Positive forwards")
            m.output(f"{name}Torque", m.flange_torque(name), "N.m", "What its shaft puts in")

from halfshaft.model.base.variables import FRACTION, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import maximum, select
from halfshaft.model.language.parameters import Number
from halfshaft.model.language.parts import Wheel, inertia_on
from halfshaft.model.library.control import wheel_slip


class AntiLockBrakes(Component):
    """Eases each wheel's service brake as that wheel slips. It finds the wheels itself.

    Without `--vehicle`, the importer gives each wheel's `RollingSpeed_<W>`.
    """

    type = "antiLockBrakes"
    supervises = True
    parameters = (
        Number("slipTarget", 0.12, "The braking slip above which it eases a brake", "", FRACTION, tunable=True),
        Number("slipRelease", 0.3, "The slip at which only floor is left", "", FRACTION, tunable=True),
        Number("floor", 0, "The least share of the pedal that it leaves; 1 switches it off", "", FRACTION, tunable=True),
        Number("minSpeed", 2, "Below this it lets the wheels lock", "m/s", POSITIVE, tunable=True),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        m.require(m["slipTarget"] < m["slipRelease"], "slipTarget", "must be below slipRelease")
        wheels = [
            each for each in Wheel.all(m) if each.has("signal", "brake") and each.has("key", "brakeTorque")
        ]
        m.require(bool(wheels), "type", "is antiLockBrakes, which needs wheels with brakes")
        pedal = interface.pedal(m, interface.BRAKE)
        for wheel in wheels:
            is_wired = "brake" in wheel.m.component.rewired
            m.advise(
                not is_wired,
                "type",
                f"is antiLockBrakes, which leaves {wheel.name} alone: its brake is rewired",
            )
            rolling, slowest = wheel_slip.rolling_speed(m, wheel), m["minSpeed"] / wheel_slip.radius(wheel)
            size = m.let(f"{wheel.name}:rolling", maximum(abs(rolling), slowest))
            slip = select(size > slowest, 1 - wheel.speed / rolling, 0)
            inertia = inertia_on(m, m.graph.shaft_of[wheel.m.port(wheel.hub)])
            authority = pedal * wheel.m["brakeTorque"] / (inertia * size)
            share = wheel_slip.share_left(
                m, wheel.name, m.let(f"{wheel.name}:slip", slip), authority, m["floor"]
            )
            m.drive(wheel.name, "brake", pedal * share)
            m.output(f"share_{wheel.name}", share, "", "Of the pedal, what it leaves to that wheel's brake")

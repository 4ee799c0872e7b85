from halfshaft.model.base.variables import FOLLOW
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Flag, Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.control import launching
from halfshaft.model.library.control.power_units import PowerUnits
from halfshaft.model.library.friction import launch, plates
from halfshaft.model.library.friction.element import FOLLOWS, friction_row

_LEAST_SIZE = 400  # N·m, a car's


class Clutch(Component):
    """A car's launch clutch. Its capacity is what the pedal leaves, times an automatic law.

    It moves the car off at a touch of the throttle, lets it idle along, and opens before the brake would stall
    the engine. It opens for the shifts of a gearbox directly behind it, and closes gently after a downshift.
    With the engine switched off it is closed.
    """

    type = "clutch"
    role = "clutch"
    supervises = True
    flanges = (Flange("a", "Engine side"), Flange("b", "Gearbox side"))
    parameters = (
        Number("maxTorque", FOLLOW, "Capacity when fully closed; follows 1.5 × the peak torque ahead, or 400", "N.m", FOLLOWS, tunable=True),
        launching.BITE,
        Flag("rigid", False, "A motor's coupling: no limit and no pedal; it opens only for shifts"),
        *plates.KEYS,
    )  # fmt: skip
    signals = (
        Signal("pedal", "1 is open; ClutchPedal unless rewired"),
        Signal("idleSpeed", "The engine's; 0 turns the automatic law off", "rad/s", via="a", geared="speed"),
        power_unit.gearing("a"),
        Signal("throttle", "For moving off; Throttle unless rewired"),
        Signal("fullTorque", "The engine's, at its present speed", "N.m", via="a", geared="torque"),
        *launching.signals("a"),
        Signal("gentleTorque", "The gearbox's limit while the wheels spin the engine up after a shift", "N.m", via="b", adjacent=True),
        Signal("inNeutral", "1 leaves it to the pedal alone, since the gearbox's input shaft is free", via="b", adjacent=True),
        Signal("engagement", "The gearbox's factor on the capacity", via="b", adjacent=True, start=1),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        engagement = clamp(m.signal("engagement", 1))
        is_closed, in_neutral = engagement > 0, m.signal("inNeutral", 0)
        speeds = m.speed("b") - m.speed("a")
        if m.option("rigid"):
            row = friction_row(m, "friction", speeds, m.let("capacity", select(is_closed, UNBOUNDED, 0)))
        else:
            pedal = clamp(m.signal("pedal", m.input(interface.CLUTCH_PEDAL, shared=True)))
            units = PowerUnits(m, "a")
            full = m.following("maxTorque", units.clutch_torque(_LEAST_SIZE))
            bite = launching.bite(m, units, m.speed("a"), m.speed("b"), full, in_gear=is_closed, creeps=False)
            gentle = m.signal("gentleTorque", full) / maximum(full, TINY)
            command = select(in_neutral, 1 - pedal, minimum(engagement * (1 - pedal) * bite, gentle))
            row = plates.plates_row(m, "friction", speeds, command, full, m.speed("a"))
            m.report("Clutch", pedal)

        capacity = row.upper
        slip = select(is_closed, row.slip_after, 0)
        m.publish("clutchCapacity", capacity, "b")
        m.output(
            "slip",
            select(in_neutral, row.slip_after, slip),
            "rad/s",
            "Speed of b minus a; 0 while the gearbox holds it open",
        )
        m.output("torque", row.torque, "N.m", "Positive when a drives b")
        m.output("capacity", capacity, "N.m", "The most that it can carry")
        launch.report_launch(m, slip, row.torque)

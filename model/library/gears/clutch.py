from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange, Signal
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, UNBOUNDED, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Flag, Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.friction import launch, plates
from halfshaft.model.library.friction.element import friction_row


class Clutch(Component):
    """A car's launch clutch. Its capacity is what the pedal leaves, times an automatic law.

    It bites as its faster side goes from idle to `clutchBiteRpm` above idle, and opens with the brake once
    the gearbox input is below idle speed. It opens for the shifts of a gearbox directly behind it, and
    closes gently after a downshift. With the engine switched off it is closed.
    """

    type = "clutch"
    role = "clutch"
    flanges = (Flange("a", "Engine side"), Flange("b", "Gearbox side"))
    parameters = (
        Number("maxTorque", 400, "Capacity when fully closed", "N.m", NON_NEGATIVE, tunable=True),
        launch.BITE,
        Flag("rigid", False, "A motor's coupling: no limit and no pedal; it opens only for shifts"),
        *plates.KEYS,
    )  # fmt: skip
    signals = (
        Signal("pedal", "1 is open; ClutchPedal unless rewired"),
        Signal("idleSpeed", "The engine's; 0 turns the automatic law off", "rad/s", via="a", geared="speed"),
        power_unit.gearing("a"),
        launch.switched_on("a"),
        Signal("gentleTorque", "The gearbox's limit while the wheels spin the engine up after a shift", "N.m", via="b", adjacent=True),
        Signal("engagement", "The gearbox's factor on the capacity", via="b", adjacent=True, start=1),
    )  # fmt: skip

    def equations(self, m: Equations) -> None:
        engagement = clamp(m.signal("engagement", 1))
        is_closed = engagement > 0
        speeds = m.speed("b") - m.speed("a")
        if m.option("rigid"):
            row = friction_row(m, "friction", speeds, m.let("capacity", select(is_closed, UNBOUNDED, 0)))
        else:
            pedal = clamp(m.signal("pedal", m.input(interface.CLUTCH_PEDAL, shared=True)))
            command = engagement * (1 - pedal) * launch.bite(m, m.speed("a"), m.speed("b"))
            gentle = m.signal("gentleTorque", m["maxTorque"])
            command = minimum(command, gentle / maximum(m["maxTorque"], TINY))
            row = plates.plates_row(m, "friction", speeds, command, m["maxTorque"], m.speed("a"))
            m.report("Clutch", pedal)

        capacity = row.upper
        slip = select(is_closed, row.slip_after, 0)
        m.publish("clutchCapacity", capacity, "b")
        m.output("slip", slip, "rad/s", "Speed of b minus a; 0 while the gearbox holds it open")
        m.output("torque", row.torque, "N.m", "Positive when a drives b")
        m.output("capacity", capacity, "N.m", "The most that it can carry")
        launch.report_launch(m, slip, row.torque)

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language import interface
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import TINY, clamp, maximum, minimum, select
from halfshaft.model.language.parameters import Choice, Flag, Number
from halfshaft.model.library import power_unit
from halfshaft.model.library.control import crawling
from halfshaft.model.library.control.direction import chosen_direction

_WALKING = 0.05  # of maxWheelSpeed


class DirectDrive(Component):
    """A torque that falls linearly with the carrier's speed, with no engine state: the cheap drive for traffic."""

    type = "directDrive"
    role = "powerUnit"
    flanges = (Flange("shaft", "On the differential's carrier"),)
    parameters = (
        Number("maxWheelTorque", 2200, "At rest, for all driven wheels together", "N.m", NON_NEGATIVE, tunable=True),
        Number("maxWheelSpeed", 160, "Where the torque has fallen to 0", "rad/s", POSITIVE, tunable=True),
        Number("inertia", 0.05, "Of the carrier", "kg.m2", NON_NEGATIVE),
        Choice("mode", "automatic", "Whether a GearRequest of 0 is drive or neutral", ("automatic", "manual")),
        Flag("reversible", True, "Whether a negative GearRequest is reverse, or neutral"),
        crawling.KEY,
        power_unit.CONTROL,
    )  # fmt: skip
    signals = power_unit.SIGNALS

    def equations(self, m: Equations) -> None:
        speed, request = m.speed("shaft"), m.input(interface.GEAR_REQUEST, shared=True)
        direction = chosen_direction(
            m, request, speed, m.option("mode") == "manual", int(m.option("reversible"))
        )
        share = m.let("share", clamp(1 - abs(speed) / m["maxWheelSpeed"]))
        full = m["maxWheelTorque"] * share
        if m.option("control") == "pedal":
            throttle = minimum(power_unit.throttle(m), power_unit.ceiling(m))
            crawl = crawling.crawl_torque(m, full, is_a_cars=crawling.is_under_a_foot(m))
            pace, linear = _WALKING * m["maxWheelSpeed"], throttle * full
            added, _ = crawling.motor_crawl(crawl, throttle, direction * speed, pace, full, linear)
            asked = direction * minimum(linear + added, power_unit.limit(m))
        else:
            asked = power_unit.requested(m, speed, full)
        torque = m.let("torque", select(m.signal("running"), asked, 0))

        m.inertia("shaft", m["inertia"])
        # The law's own slope: the torque is gone at maxWheelSpeed, so no substep can overshoot that.
        fall = abs(torque) / maximum(share * m["maxWheelSpeed"], TINY)
        m.torque("shaft", torque, m.let("slope", select(torque * speed < 0, 0, fall)), supplies=True)
        m.output("speed", m.speed_after("shaft"), "rad/s", "Of the carrier")
        m.output("torque", torque, "N.m", "On the carrier, at the speed with which the substep started")
        for channel, value in (("Gear", direction), ("EngineRpm", 0), ("EngineTorque", 0)):
            m.report(channel, value, fallback=True)

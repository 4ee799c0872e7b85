"""A user's own parts. They share no flange's name with ours, and state only what their roles require."""

from halfshaft.authoring import (
    BRAKE,
    GEAR_REQUEST,
    INITIAL_GEAR,
    INITIAL_SPEED,
    RPM,
    THROTTLE,
    Component,
    Flange,
    Number,
    Numbers,
    Signal,
    clamp,
    drives,
    parts,
    pedal,
    pick,
)

WORK_PER_FUEL = 12e6  # J/kg


class Engine(Component):
    type = "ownEngine"
    role = "powerUnit"
    flanges = (Flange("crank", "Flywheel"),)
    parameters = (
        Number("idleRpm", 700, "", "rpm"),
        Number("redlineRpm", 4000, "", "rpm"),
        Number("heatingValue", 43e6, "", "J/kg"),
        Number("fuelDensity", 800, "", "kg/m3"),
        Number("carbonDioxide", 3, ""),
    )

    def equations(self, m):
        speed, idle = m.speed("crank"), m["idleRpm"] * RPM
        m.inertia("crank", 0.2)
        m.start_at("crank", idle)
        opening = pedal(m, THROTTLE) * clamp((m["redlineRpm"] * RPM - speed) / 10) + clamp(
            (idle - speed) / 10
        )
        power = m.torque("crank", 150 * opening, supplies=True) * m.mean_speed("crank")
        used = m.state("used", unit="kg")
        m.der(used, power / WORK_PER_FUEL)
        m.output("fuelRate", power / WORK_PER_FUEL, "kg/s", "")
        m.output("fuelUsed", used.after, "kg", "")
        m.output("combustionLoss", used.after * (m["heatingValue"] - WORK_PER_FUEL), "J", "")
        m.fact("fuel", True)


class Clutch(Component):
    type = "ownClutch"
    role = "clutch"
    flanges = (Flange("cover", "Engine side"), Flange("disc", "Gearbox side"))
    signals = (
        Signal("idleSpeed", "", "rad/s", via="cover"),
        Signal("engagement", "", via="disc", adjacent=True, start=1),
    )

    def equations(self, m):
        most = 300 * m.signal("engagement") * clamp((m.speed("cover") - m.signal("idleSpeed")) / 100)
        row = m.row("lining", m.speed("disc") - m.speed("cover"), -most, most)
        m.output("slip", row.slip_after, "rad/s", "")
        m.output("torque", row.torque, "N.m", "")
        m.output("capacity", most, "N.m", "")


class Gearbox(Component):
    type = "ownGearbox"
    role = "gearbox"
    flanges = (Flange("fast", "Input"), Flange("slow", "Output"))
    parameters = (Numbers("gears", [12, 7], ""),)

    def equations(self, m):
        gear = m.state("held", clamp(m.parameter(INITIAL_GEAR), 1, 2))
        gear.update = clamp(m.input(GEAR_REQUEST, shared=True), 1, 2)
        ratio = m.let("ratio", pick(gear.before, m.numbers("gears"), 1))
        m.inertia("slow", 0.05)
        m.row("teeth", m.speed("fast") - ratio * m.speed("slow"))
        m.output("gear", gear.after, "", "", "Integer")
        m.output("engagement", 1, "", "")
        m.output("inputSpeed", ratio * m.speed_after("slow"), "rad/s", "")


class Wheel(Component):
    type = "ownWheel"
    role = "wheel"
    flanges = (Flange("axle", "Half-shaft", optional=True), Flange("rim", "Tire"))
    parameters = (Number("brakeTorque", 1000, "", "N.m"),)
    signals = (Signal("frictionShare", "", start=1), Signal("rollingSpeed", "", "rad/s", via="rim"))

    def equations(self, m):
        m.inertia("axle", 1)
        m.relate(m.speed("rim") - m.speed("axle"))
        m.start_at("axle", m.signal("rollingSpeed"))
        most = m["brakeTorque"] * pedal(m, BRAKE) * m.signal("frictionShare", 1)
        m.output("appliedBrakeTorque", m.row("pads", m.speed("axle"), -most, most).torque, "N.m", "")
        m.output("brakeCapacity", most, "N.m", "")


class Belt(Component):
    """It has the names of a converter, a clutch, a spring and a body, and no role."""

    type = "ownBelt"
    flanges = (Flange("pulley", "Driven"),)
    parameters = (Number("cutInRpm", 1e5, "", "rpm"), Number("regenTorque", 0.01, "", "N.m"))

    def equations(self, m):
        drag = m.torque("pulley", -m["regenTorque"] * m.speed("pulley") / m["cutInRpm"])
        for name in ("speedRatio", "slip", "torque", "capacity", "twist", "dragForce"):
            m.output(name, drag, "", "")


class Observer(Component):
    """Shows what a controller between two shafts can read."""

    type = "ownObserver"
    supervises = True
    flanges = (Flange("input", "Towards the power units"), Flange("output", "Towards the wheels"))

    def equations(self, m):
        for drive in drives.drives_of(m, "input"):
            m.output(f"{drive.unit.name}Gearing", drive.gearing, "", "")
            m.output(f"{drive.unit.name}Torque", drive.unit.torque, "N.m", "")
            for each in drive.couplings:
                m.output(f"{drive.unit.name}Slip", each.part.slip, "rad/s", "")
                m.output(f"{drive.unit.name}Capacity", each.part.capacity, "N.m", "")
        (body,) = parts.Body.all(m)
        m.output("mass", body.mass, "kg", "")
        m.output("roadLoad", body.road_load(m.parameter(INITIAL_SPEED)), "N", "")

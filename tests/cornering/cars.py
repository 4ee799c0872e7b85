"""One plain car for the closed forms: a torque on three differentials that can each be a spool."""

from halfshaft import Description
from tests.support import Rig, fmu_of

GRAVITY = 9.80665
MASS, YAW_INERTIA, WHEELBASE, AHEAD, TRACK, RADIUS = 1400, 2300, 2.7, 1.2, 1.5, 0.3
BEHIND = WHEELBASE - AHEAD
FRONT_WEIGHT, REAR_WEIGHT = (MASS * GRAVITY * arm / WHEELBASE for arm in (BEHIND, AHEAD))
#: Force per slip, over the load.
FRONT_STIFFNESS, REAR_STIFFNESS, SLIP_STIFFNESS = 10, 15, 22
WHEELS = ("FL", "FR", "RL", "RR")


def description():
    car = Description("plain")
    car.add("drive", "torqueSource")
    for name in ("center", "front", "rear"):
        car.add(name, "differential", diffType=["open", "spool"])
    geometry = {"wheelbase": WHEELBASE, "cgToFrontAxle": AHEAD, "cgHeight": 0, "trackWidth": TRACK}
    car.add("body", "body", mass=MASS, yawInertia=YAW_INERTIA, airDensity=0, **geometry)
    car.connect("drive.shaft", "center.input")
    for position, (axle, stiffness) in enumerate({"front": FRONT_STIFFNESS, "rear": REAR_STIFFNESS}.items()):
        car.connect(f"center.output{position + 1}", f"{axle}.input")
        for number, wheel in enumerate(WHEELS[2 * position :][:2], 1):
            car.add(wheel, "wheel", inertia=0.5, brakeTorque=2000, handbrakeTorque=2000 * position)
            laws = {"corneringStiffness": stiffness, "rollingResistance": 0, "loadSensitivity": 0}
            car.add(f"tire{wheel}", "tire", position=position, radius=RADIUS, **laws)
            car.connect(f"{axle}.output{number}", f"{wheel}.hub")
            car.connect(f"{wheel}.rim", f"tire{wheel}.hub")
            car.connect(f"tire{wheel}.road", "body.road")
    return car


def plain_fmu():
    return fmu_of(description(), cornering=True)


def car(speed, start=None, step=0.001):
    return Rig(plain_fmu(), {"InitialSpeed": speed, **(start or {})}, step)


def on_tires(wheels=WHEELS, **values):
    return {f"tire{wheel}.{key}": value for wheel in wheels for key, value in values.items()}

"""A MuJoCo car that keeps its own wheels, and powers out of a corner on the coupe's limited slip differential.

It needs `pip install mujoco`, and writes mujoco_car.png into the current folder.
"""

from pathlib import Path

import mujoco
import numpy as np
from matplotlib.figure import Figure

import halfshaft

WHEELS = ("FL", "FR", "RL", "RR")
STEP = 0.002  # s
TRACK = 1.56  # m
WHEEL_MASS = 20  # kg
TRAIL = 0.03  # m; with none, the front wheels splay as the nose dives, and their tires fight each other

CAR = """
<mujoco>
  <option timestep="{step}" integrator="implicitfast" cone="elliptic" impratio="10" gravity="{back} 0 {down}"/>
  <default><geom friction="{friction} 0 0"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body name="body" pos="0 0 {height}">
      <freejoint/>
      <inertial pos="0 0 0" mass="{mass}" diaginertia="500 2000 2200"/>
      {wheels}
    </body>
  </worldbody>
  <actuator>
    <position joint="steerFL" kp="20000" kv="1000"/>
    <position joint="steerFR" kp="20000" kv="1000"/>
  </actuator>
</mujoco>
"""
WHEEL = """
<body pos="{x} {y} {z}">
  <joint type="slide" axis="0 0 1" stiffness="40000" damping="3500" springref="{sag}" armature="60"/>
  {steering}
  <joint name="{name}" axis="0 1 0"/>
  <inertial pos="0 0 0" mass="{mass}" diaginertia="{inertia} {inertia} {inertia}"/>
  <geom type="sphere" size="{radius}"/>
</body>
"""


class MujocoCar:
    """The body, suspension and wheels of a description. The FMU must know each wheel's inertia, and nothing else."""

    def __init__(
        self, car: halfshaft.Description, step: float, friction: float = 1, grade: float = 0
    ) -> None:
        body, wheels = car.parts["body"].values, ""
        for name in WHEELS:
            radius, is_front = car.parts[f"tire{name}"].values["radius"], name[0] == "F"
            x = body["cgToFrontAxle"] - body["wheelbase"] * (not is_front)
            wheels += WHEEL.format(
                name=name,
                x=x,
                y=TRACK / 2 if name[1] == "L" else -TRACK / 2,
                z=radius - body["cgHeight"],
                sag=-(body["mass"] - 4 * WHEEL_MASS) * 9.81 * (1 - abs(x) / body["wheelbase"]) / 2 / 40000,
                steering=f'<joint name="steer{name}" pos="{TRAIL} 0 0" axis="0 0 1" armature="20"/>'
                * is_front,
                mass=WHEEL_MASS,
                inertia=car.parts[name].values["inertia"],
                radius=radius,
            )
        back, down = -9.81 * np.sin(np.arctan(grade)), -9.81 * np.cos(np.arctan(grade))
        mass, height = body["mass"] - 4 * WHEEL_MASS, body["cgHeight"]
        self.model = mujoco.MjModel.from_xml_string(
            CAR.format(
                step=step, back=back, down=down, friction=friction, height=height, mass=mass, wheels=wheels
            )
        )
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)
        self.spins = [self.model.joint(name).dofadr[0] for name in WHEELS]

    @property
    def wheel_speeds(self) -> np.ndarray:
        return self.data.qvel[self.spins]

    @property
    def speed(self) -> float:
        return float(self.data.qvel[:3] @ self.data.xmat[1, ::3])

    @property
    def yaw_rate(self) -> float:
        return float(self.data.qvel[5])

    def roll_at(self, speed: float) -> None:
        self.data.qvel[0], self.data.qvel[self.spins] = speed, speed / self.model.geom_size[1:, 0]

    def step(self, torques: list[float], steer: float) -> None:
        self.data.qfrc_applied[self.spins] = torques
        self.data.ctrl[:] = steer
        mujoco.mj_step(self.model, self.data)


def corner(**differential: float) -> dict[str, np.ndarray]:
    """Turns left in second gear, and opens the throttle after 2 s."""
    car = halfshaft.load("coupe")
    host, rows = MujocoCar(car, STEP), []
    host.roll_at(9)
    start = {f"InitialWheelSpeed_{name}": each for name, each in zip(WHEELS, host.wheel_speeds, strict=True)}
    start |= {"InitialGear": 2, "GearRequest": 2} | {
        f"rear.{key}": value for key, value in differential.items()
    }

    with halfshaft.start(car, wheels="host", overrides=start) as drivetrain:
        for time in np.arange(0, 3.5, STEP):
            speeds = {
                f"WheelSpeed_{name}": each for name, each in zip(WHEELS, host.wheel_speeds, strict=True)
            }
            drivetrain.step(STEP, Throttle=np.interp(time, [2, 2.3], [0.15, 0.5]), **speeds)
            host.step([drivetrain[f"WheelTorque_{name}"] for name in WHEELS], steer=0.13 * min(time, 1))
            torques = [drivetrain[f"DriveTorque_{name}"] for name in ("RL", "RR")]
            rows.append([time, host.speed, host.yaw_rate, *host.wheel_speeds[2:], *torques])
    names = ("time", "speed", "yawRate", "innerSpeed", "outerSpeed", "innerTorque", "outerTorque")
    return dict(zip(names, np.transpose(rows), strict=True))


def compare() -> dict[str, dict[str, np.ndarray]]:
    return {"Limited slip": corner(), "Open": corner(lsdPreload=0, lsdLockCoef=0, lsdRevLockCoef=0)}


def plot(runs: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(8, 8), layout="constrained")
    speed, yaw, wheels, torque = figure.subplots(4, sharex=True)
    for (label, run), colour in zip(runs.items(), ("C0", "C1"), strict=True):
        speed.plot(run["time"], 3.6 * run["speed"], colour, label=label)
        yaw.plot(run["time"], np.degrees(run["yawRate"]), colour)
        for side, line in (("inner", "-"), ("outer", "--")):
            wheels.plot(run["time"], run[f"{side}Speed"], colour + line, label=f"{label}, {side}")
            torque.plot(run["time"], run[f"{side}Torque"], colour + line)
    speed.set(title="The coupe in MuJoCo opens the throttle in a left turn", ylabel="Speed, km/h")
    yaw.set(ylabel="Yaw rate, °/s")
    wheels.set(ylabel="Rear wheels, rad/s")
    torque.set(ylabel="Half-shafts, N·m", xlabel="Time, s")
    speed.legend()
    wheels.legend()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    runs = compare()
    for label, run in runs.items():
        inner, outer = run["innerTorque"][-1], run["outerTorque"][-1]
        print(f"{label}: {inner:.0f} N·m on the inner wheel, and {outer:.0f} N·m on the outer")
    plot(runs, Path("mujoco_car.png"))

import numpy as np

from halfshaft import Description
from tests.support import shared

BORE, STROKE, ROD, MASS = 0.105, 0.137, 0.207, 2.521
GEOMETRY = {"bore": BORE, "stroke": STROKE, "rodLength": ROD, "reciprocatingMass": MASS}


def lever(angle, stroke=STROKE, rod=ROD):
    """dx/dθ, by a difference of the piston's positions."""

    def travel(at):
        return -stroke / 2 * np.cos(at) - np.sqrt(rod**2 - (stroke / 2 * np.sin(at)) ** 2)

    return (travel(angle + 1e-5) - travel(angle - 1e-5)) / 2e-5


def amplitude(values, angle, order):
    """Over a whole number of cycles."""
    return 2 * abs(np.mean((values - values.mean()) * np.exp(-1j * order * angle)))


def published(name):
    return np.genfromtxt(shared("torsion", "six-cylinder", name), delimiter=",", names=True)


def six_cylinder():
    """Its springs are shaft0 to shaft7. The published inertias hold the pistons' mean share, which is taken out."""
    folder, engine = shared("torsion", "six-cylinder"), Description("six-cylinder")
    share = MASS * np.mean(lever(np.linspace(0, 2 * np.pi, 360, endpoint=False)) ** 2)
    files = {"pressure": str(folder / "pressure.csv"), "peakPressure": str(folder / "peak_pressure.csv")}
    for node, _, inertia, damping, stiffness in published("chain.csv"):
        name = f"node{node:.0f}"
        engine.add(name, "inertia", inertia=inertia - share * bool(damping))
        if node:
            engine.connect(f"shaft{node - 1:.0f}.b", f"{name}.a")
        if np.isfinite(stiffness):
            engine.add(f"shaft{node:.0f}", "springDamper", stiffness=stiffness, lossFactor=0.035)
            engine.connect(f"{name}.b", f"shaft{node:.0f}.a")
        if damping:
            number = int(node) - 1
            late = 120 * [1, 5, 3, 6, 2, 4].index(number)
            engine.add(f"cylinder{number}", "cylinder", **GEOMETRY, **files, firingAngleDeg=late)
            engine.add(f"oil{number}", "drag", dynamicFriction=damping)
            engine.connect(f"{name}.a", f"cylinder{number}.crank", f"oil{number}.shaft")
    return engine


def exact_bend(angle):
    """d²x/dθ²."""
    return (lever(angle + 1e-3) - lever(angle - 1e-3)) / 2e-3


def published_bend(angle):
    """The series of OpenTorsion's example. It lacks λ³/4 in cos 2θ, which is 2.7 % of that term."""
    ratio = STROKE / 2 / ROD
    terms = {1: 1, 2: ratio, 4: -(ratio**3) / 4, 6: 9 * ratio**5 / 128}
    return STROKE / 2 * sum(size * np.cos(order * angle) for order, size in terms.items())


def cylinder_terms(speeds, bend=exact_bend):
    """One cylinder's complex torques, by speed and by order from 0.5 to 12."""
    trace, peaks, rpm = published("pressure.csv"), published("peak_pressure.csv"), np.c_[speeds]
    angle = np.radians(np.arange(0, 720, 0.5))
    shape = np.interp(np.degrees(angle), trace["crank_deg"], trace["MPa"] / trace["MPa"].max())
    gas = shape * 1e6 * np.interp(rpm, peaks["rpm"], peaks["MPa"]) * np.pi * BORE**2 / 4
    torque = (gas - MASS * bend(angle) * (rpm * np.pi / 30) ** 2) * lever(angle)
    return 2 * np.fft.rfft(torque)[:, 1:25] / len(angle)


def open_torsion(speeds):
    """The amplitudes by speed, shaft and order. The pistons' acceleration is exact, and not a series."""
    import opentorsion

    chain, found = published("chain.csv"), []
    shafts = [opentorsion.Shaft(i, i + 1, k=row[4], I=0) for i, row in enumerate(chain[:-1])]
    disks = [opentorsion.Disk(i, I=row[2], c=row[3]) for i, row in enumerate(chain)]
    assembly, orders = opentorsion.Assembly(shafts, disk_elements=disks), np.arange(1, 25) / 2
    for speed, terms in zip(speeds * np.pi / 30, cylinder_terms(speeds), strict=True):
        pulses = opentorsion.PeriodicExcitation(len(chain), orders * speed)
        for place, number in enumerate([1, 5, 3, 6, 2, 4]):
            phases = np.angle(terms) - orders * np.radians(120 * place)
            pulses.add_sines(number + 1, orders * speed, abs(terms), phases)
        torques, _ = assembly.vibratory_torque(
            pulses, C_func=lambda pace: assembly.C + 0.035 * assembly.K / pace
        )
        found.append(abs(torques))
    return np.array(found)


TRACE = [[0, 0], [300, 1e5], [360, 4e6], [380, 6e6], [450, 1e6], [540, 1e5], [700, 5e4]]


def benches():
    """Small rigs that have nothing to do with each other, so that one FMU serves them all."""
    rig = Description("benches")
    rig.add("dyno", "speedSource")
    rig.add("crank", "inertia", inertia=0.1, initialSpeed=200)
    for number, late in enumerate((0, 540, 180, 360), 1):
        rig.add(f"piston{number}", "cylinder", **GEOMETRY, firingAngleDeg=late)
    rig.connect("dyno.shaft", "crank.a", *(f"piston{number}.crank" for number in range(1, 5)))

    rig.add("free", "inertia", inertia=0.02, initialSpeed=300)
    rig.add("lone", "cylinder", **GEOMETRY, firingAngleDeg=40)
    rig.connect("free.a", "lone.crank")

    rig.add("heavy", "inertia", inertia=1e9, initialSpeed=50 * np.pi)
    peaks = [[1000, 6e6], [2000, 12e6]]
    rig.add("fired", "cylinder", **GEOMETRY, firingAngleDeg=90, pressure=TRACE, peakPressure=peaks)
    rig.add("twoStroke", "cylinder", **GEOMETRY, pressure=[[180, 0], [360, 2e6], [540, 0]], twoStroke=True)
    terms = {"orders": [3, 4.5], "amplitudes": [7, 2], "phasesDeg": [30, 0]}
    rig.add("blades", "ripple", **terms, scaling="speedSquared", ratedRpm=3000)
    rig.add("slots", "ripple", {"unitTorque": 80}, orders=[6], amplitudes=[0.05], scaling="torque")
    rig.connect("heavy.a", "fired.crank", "twoStroke.crank", "blades.shaft", "slots.shaft")

    rig.add("wall", "ground")
    tube = {"length": 1.2, "diameter": 0.05, "innerDiameter": 0.03, "shearModulus": 26e9, "density": 2700}
    rig.add("tube", "roundShaft", **tube, lossFactor=0.04, initialTwist=0.01)
    rig.add("disc", "inertia", inertia=0.05)
    rig.connect("wall.shaft", "tube.a")
    rig.connect("tube.b", "disc.a")
    return rig


def absorber(order=2.0):
    """A flywheel with a pendulum that is tuned to order 2, shaken at `order`."""
    rig = Description("absorber")
    rig.add("flywheel", "inertia", inertia=0.2, initialSpeed=200)
    rig.add("shaker", "ripple", orders=[order], amplitudes=[20])
    rig.add("pendulum", "pendulumAbsorber", mass=1.0, pivotRadius=0.08, length=0.02)
    rig.connect("flywheel.a", "shaker.shaft", "pendulum.carrier")
    return rig

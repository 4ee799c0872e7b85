"""Random drivetrains: trees of every component that has a shaft, with no source of power."""

import random
from itertools import cycle

from halfshaft import Description


def _kinds(draw):
    """Each type with its flanges, the one towards the root first, and random values."""

    def spread(low, high):
        return low * (high / low) ** draw.random()

    def ratio():
        return draw.choice([1, 1, -1]) * spread(0.4, 4)

    def perhaps(**values):
        return values if draw.random() < 0.5 else {}

    losses = perhaps(
        friction=spread(0.1, 20), dynamicFriction=spread(0.001, 0.5), torqueLossCoef=spread(0.01, 0.3)
    )
    losses |= perhaps(efficiency=draw.uniform(0.5, 1), **perhaps(backEfficiency=draw.uniform(0.1, 1)))
    losses |= perhaps(lossMap=[[0, -300, 0, 300], [0, 9, spread(0.1, 5), 7], [3000, 30, 6, spread(6, 60)]])
    commanded = {"maxTorque": spread(5, 500), "peakFactor": spread(1, 1.5)}
    spring = {"stiffness": spread(100, 1e6), **perhaps(damping=spread(0.1, 100))}
    gears = {"gears": [spread(2.5, 4), spread(1.3, 2.5), 1], "reverse": 3, **losses}
    differential = {
        "diffType": ["open", "lsd", "viscous", "locked", "spool"],
        "gearRatio": ratio(),
        "diffTorqueSplit": draw.uniform(0.2, 0.8),
        "lsdLockCoef": draw.uniform(0, 0.5),
        "viscousCoef": spread(1, 1e5),
        "lockSpring": spread(500, 5e6),
    }
    return {
        "differential": ("input output1 output2", differential | losses),
        "planetary": (
            " ".join(draw.sample(["sun", "ring", "carrier"], 3)),
            {"ratio": spread(1.5, 4), **losses},
        ),
        "splitShaft": (
            "input primary secondary",
            {"splitType": draw.choice(["viscous", "locked"]), **losses},
        ),
        "gear": ("input output", {"gearRatio": ratio(), **losses}),
        "gearbox": ("input output", gears | perhaps(sequential=True)),
        "automaticGearbox": ("input output", gears),
        "dualClutchGearbox": ("input output", gears),
        "cvt": ("input output", {"sweepTime": spread(0.05, 2), **losses}),
        "rangeBox": ("input output", {"gearRatios": [ratio(), ratio(), 0], **losses}),
        "disconnect": ("input output", {"gearRatio": ratio(), **losses}),
        "springDamper": ("a b", spring),
        "backlash": ("a b", {"gap": spread(0.001, 0.5), **perhaps(**spring, **perhaps(smoothContact=True))}),
        "freewheel": ("a b", perhaps(maxTorque=spread(10, 1000))),
        "clutch": ("a b", {"maxTorque": spread(20, 800)}),
        "plainClutch": ("a b", commanded),
        "dogClutch": ("a b", {"engageSlipRpm": spread(20, 2000), **perhaps(releaseTorque=spread(1, 100))}),
        "synchronizer": ("a b", {"cones": draw.randint(1, 3)}),
        "torqueConverter": ("a b", {"stallTorqueRatio": spread(1, 4), "lockupRpm": spread(100, 1500)}),
        "centrifugalClutch": ("a b", {"engageStartRpm": 100, "engageEndRpm": spread(200, 2000)}),
        "viscousClutch": ("a b", {"viscousCoef": spread(0.5, 1e4)}),
        "brake": ("shaft", commanded),
        "drag": ("shaft", {"quadraticFriction": spread(1e-5, 0.01), **perhaps(friction=spread(0.1, 10))}),
        "wheel": ("hub", {"brakeTorque": spread(10, 500)}),
        "combustionEngine": ("shaft", {"signals": {"running": 0}}),
        "electricMotor": ("shaft", {"signals": {"running": 0}}),
    }


TYPES = list(_kinds(random.Random(0)))


def torsional_kinds(draw):
    """What a crankshaft's chain is made of."""
    tube = {"length": draw.uniform(0.2, 2), "diameter": draw.uniform(0.015, 0.05), "lossFactor": 0.04}
    pendulum = {"mass": draw.uniform(0.3, 3), "pivotRadius": 0.09, "length": draw.uniform(0.005, 0.04)}
    usual = _kinds(draw)
    kinds = {"roundShaft": ("a b", tube), "pendulumAbsorber": ("carrier", pendulum)}
    return kinds | {kind: usual[kind] for kind in ("plainClutch", "springDamper")}


_MOUNTED = (
    "differential",
    "gear",
    "gearbox",
    "automaticGearbox",
    "cvt",
    "brake",
    "combustionEngine",
    "electricMotor",
)


def random_tree(seed, size=11, kinds_of=_kinds):
    """Trees with consecutive seeds deal their types from one deck, so a few of them cover every type."""
    draw, deck = random.Random(seed), list(kinds_of(random.Random(0)))
    random.Random(seed * size // len(deck)).shuffle(deck)
    kinds = cycle(deck[seed * size % len(deck) :] + deck[: seed * size % len(deck)])
    tree = Description(f"tree{seed}")

    def add_inertia(flange):
        name = f"J{len(tree.parts)}"
        tree.add(name, "inertia", inertia=0.01 * 1000 ** draw.random(), initialSpeed=0)
        if flange:
            tree.connect(flange, f"{name}.a")
        return f"{name}.a"

    shafts, bare = [add_inertia(None)], []
    for number in range(size):
        kind = next(kinds)
        flanges, values = kinds_of(draw)[kind]
        tree.add(name := f"{kind}{number}", kind, **values)
        first, *others = (f"{name}.{flange}" for flange in flanges.split())
        # Bare ends go first, so that many shafts have no inertia of their own.
        tree.connect(bare.pop() if bare else draw.choice(shafts), first)
        for flange in others:
            shafts.append(flange)
            if draw.random() < 0.4:
                bare.append(flange)
            else:
                add_inertia(flange)
    for flange in bare:
        add_inertia(flange)
    if housings := [
        f"{name}.housing"
        for name, part in tree.parts.items()
        if part.type in _MOUNTED and draw.random() < 0.5
    ]:
        tree.add("mount", "springDamper", stiffness=1e4, damping=5)
        tree.add("frame", "ground")
        tree.connect(add_inertia(None), "mount.a", *housings)
        tree.connect("mount.b", "frame.shaft")
    return tree

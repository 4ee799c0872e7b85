"""Cars with the `eight-speed` preset's engine and body, and other gearboxes; and a quick way to drive one."""

from functools import cache

import numpy as np

import halfshaft
from tests.support import fmu_of

_SHAFTS = ("turbine", "suns", "ring1", "ring2", "ring3", "ring4", "carrier3", "propShaft")
_EIGHT_SPEED_PARTS = ("tcu", "P1", "P2", "P3", "P4", *"ABCDE", *_SHAFTS)
#: Oil to fill, pressure that lags, friction that falls towards rest, and drag while open.
HYDRAULICS = {"fillTime": 0.1, "pressureLag": 0.03, "frictionBySlip": [[0, 0.9], [50, 1]], "openDrag": 0.002}
TURBO = {"airLag": 0.05, "boostLag": 0.3, "unboostedTorque": 160, "sparkAuthority": 0.7, "sparkLag": 0.02}


def without_gearbox(name, *also):
    car = halfshaft.load("eight-speed")
    car.name = name
    for part in (*_EIGHT_SPEED_PARTS, *also):
        del car.parts[part]
    kept = ([end for end in ends if end.partition(".")[0] in car.parts] for ends in car.connections)
    car.connections[:] = [ends for ends in kept if len(ends) > 1]
    return car


def _geared(name, sets, clutches, brakes, shafts, element, **control):
    """`shafts` lists the flanges on each one, the input's first and the output's last, with its inertia."""
    car = without_gearbox(name)
    car.add("tcu", "transmissionControl", **control)
    for part, ratio in sets.items():
        car.add(part, "planetary", ratio=ratio)
    for kind, names in (("plainClutch", clutches), ("brake", brakes)):
        for part in names:
            car.add(part, kind, maxTorque=2000, **element)
    for number, (inertia, *flanges) in enumerate(shafts):
        car.add(f"shaft{number}", "inertia", inertia=inertia)
        car.connect(f"shaft{number}.a", *flanges)
    car.connect("converter.b", "tcu.input", "shaft0.a")
    car.connect("rear.input", "tcu.output", f"shaft{len(shafts) - 1}.a")
    return car


def simpson(**control):
    """Two sets with a common sun: 2.45, 1.45, 1 and −2.2."""
    shafts = [
        (0.05, "forward.a", "direct.a"),
        (0.01, "forward.b", "front.ring"),
        (0.015, "direct.b", "front.sun", "back.sun", "band.shaft"),
        (0.01, "back.carrier", "low.shaft"),
        (0.03, "front.carrier", "back.ring"),
    ]
    table = {
        "gears": [["forward", "low"], ["forward", "band"], ["forward", "direct"]],
        "reverse": ["direct", "low"],
    }
    sets = {"front": 2.2, "back": 2.2}
    return _geared("simpson", sets, ["forward", "direct"], ["band", "low"], shafts, {}, **table | control)


def lepelletier():
    """A simple set ahead of a Ravigneaux set, with the teeth of the ZF 6HP26, real hydraulics and a turbo."""
    shafts = [
        (0.05, "first.ring", "E.a"),
        (0.01, "first.carrier", "A.a", "B.a"),
        (0.005, "A.b", "paired.sun"),
        (0.012, "B.b", "plain.sun", "C.shaft"),
        (0.02, "E.b", "paired.carrier", "plain.carrier", "D.shaft"),
        (0.03, "paired.ring", "plain.ring"),
    ]
    sets = {"first": 71 / 37, "plain": 85 / 38, "paired": -85 / 31}
    table = {"gears": [list(row) for row in ("AD", "AC", "AB", "AE", "BE", "CE")], "reverse": ["B", "D"]}
    car = _geared("lepelletier", sets, "ABE", "CD", shafts, HYDRAULICS, **table)
    for key, value in TURBO.items():
        car.set(f"engine.{key}", value)
    car.add("housing", "ground")
    car.connect("housing.shaft", "first.sun")
    return car


def nine_speed(**control):
    """The sets of the ZF 9HP, in which `A` and `F` are dogs."""
    shafts = [
        (0.05, "A.a", "B.a", "E.a"),
        (0.003, "P1.sun", "B.b", "C.shaft"),
        (0.004, "P1.ring", "P2.sun", "A.b"),
        (0.01, "P2.ring", "D.shaft"),
        (0.02, "P1.carrier", "P2.carrier", "P3.ring"),
        (0.015, "P3.carrier", "P4.ring", "E.b"),
        (0.002, "P3.sun", "P4.sun", "F.a"),
        (0.03, "P4.carrier"),
    ]
    sets = {"P1": 86 / 42, "P2": 38 / 26, "P3": 110 / 42, "P4": 110 / 42}
    *gears, reverse = map(list, ["ADF", "ACF", "ABF", "AEF", "ABE", "ACE", "ADE", "CDE", "BDE", "BDF"])
    car = _geared(
        "nine-speed", sets, "BE", "CD", shafts, {}, **{"gears": gears, "reverse": reverse} | control
    )
    car.add("A", "dogClutch")
    car.add("F", "dogClutch")
    car.add("housing", "ground")
    car.connect("housing.shaft", "F.b")
    car.set("rear.gearRatio", 3.73)
    return car


def four_speed(**control):
    """A Ravigneaux set, whose carrier a freewheel holds in first gear: 2.85, 1.55, 1, 0.7 and −2.33."""
    shafts = [
        (0.05, "forward.a", "back.a", "direct.a"),
        (0.005, "forward.b", "paired.sun"),
        (0.012, "back.b", "plain.sun", "band.shaft"),
        (0.02, "direct.b", "paired.carrier", "plain.carrier", "low.shaft", "sprag.b"),
        (0.03, "paired.ring", "plain.ring"),
    ]
    rows = ("forward sprag", "forward band", "forward direct", "direct band", "back low")
    *gears, reverse = (row.split() for row in rows)
    sets, table = {"plain": 7 / 3, "paired": -2.85}, {"gears": gears, "reverse": reverse}
    car = _geared(
        "four-speed", sets, ["forward", "back", "direct"], ["band", "low"], shafts, {}, **table | control
    )
    car.add("sprag", "freewheel")
    car.add("housing", "ground")
    car.connect("housing.shaft", "sprag.a")
    car.set("rear.gearRatio", 3.73)
    return car


def dual_clutch():
    car = without_gearbox("dual", "converter")
    car.add("gearbox", "dualClutchGearbox", gears=[3.9, 2.3, 1.53, 1.15, 0.86, 0.69], reverse=3.3)
    car.connect("engine.shaft", "gearbox.input")
    car.connect("gearbox.output", "rear.input")
    return car


def source_of(name):
    made = {"simpson": simpson, "lepelletier": lepelletier, "dual": dual_clutch}
    made |= {"nine-speed": nine_speed, "four-speed": four_speed}
    return made[name]() if name in made else name


def box_of(name):
    return "tcu" if name.endswith("-speed") or name in ("simpson", "lepelletier") else "gearbox"


def table_of(inputs, duration):
    """An input is a number, or a mapping from the times at which it jumps to its new values."""
    jumps = {name: values if isinstance(values, dict) else {0: values} for name, values in inputs.items()}
    moments = sorted({time for values in jumps.values() for time in values} - {0})
    times = [0, *(time + offset for time in moments for offset in (-1e-6, 0)), duration]
    return {"time": times} | {
        name: np.array(list(values.values()))[np.searchsorted(list(values), times, "right") - 1]
        for name, values in jumps.items()
    }


def drive(fmu, duration, inputs, start=None, record=(), step=0.001):
    return halfshaft.simulate(
        fmu,
        input=table_of(inputs, duration),
        step=max(step, 0.002),
        record=["Gear", "Speed", "body.acceleration", *record],
        overrides={"MaxSubstep": step, **(start or {})},
    ).results


@cache
def car(name):
    return fmu_of(source_of(name), vehicle=True)


def gears_of(run):
    gear = run["Gear"]
    return gear[np.r_[True, np.diff(gear) != 0]].astype(int).tolist()


#: The ZF 8HP45, worked out apart from Halfshaft: the ratio, and the sizes of the torque and the slip factors.
EIGHT_SPEED = {
    1: (4.7143, {"A": 1.2381, "B": 2.4762, "C": 1.0000}, {"D": 0.980, "E": 0.500}),
    2: (3.1429, {"A": 0.4921, "B": 1.6508, "E": 0.6667}, {"C": 0.500, "D": 1.182}),
    3: (2.1064, {"B": 1.1064, "C": 0.6596, "E": 1.1064}, {"A": 1.000, "D": 0.525}),
    4: (1.6667, {"B": 0.6667, "D": 0.3974, "E": 0.5138}, {"A": 1.800, "C": 0.400}),
    5: (1.2854, {"B": 0.2854, "C": 0.5719, "D": 0.7420}, {"A": 2.155, "E": 0.577}),
    6: (1.0000, {"C": 1.0000, "D": 1.0000, "E": 0.3846}, {"A": 1.000, "B": 1.000}),
    7: (0.8387, {"A": 0.1613, "C": 0.5161, "D": 0.8387}, {"B": 1.866, "E": 0.500}),
    8: (0.6667, {"A": 0.3333, "D": 0.6667, "E": 0.4103}, {"B": 2.250, "C": 0.500}),
    -1: (-3.2952, {"A": 1.6540, "B": 2.6413, "D": 1.7333}, {"C": 2.431, "E": 2.931}),
}

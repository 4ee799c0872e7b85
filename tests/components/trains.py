"""Each kind of gearbox and gear between a torque source and a flywheel, with no engine to lend it any limits."""

from tests.components.benches import Bench

STEPPED = ["gearbox", "dualClutchGearbox", "automaticGearbox", "transmissionControl"]
GEARS, FINAL, REVERSE = [3, 2, 1.5], 2, 2.5
RATIOS = [FINAL * each for each in GEARS]
LOSSES = {"friction": 0, "dynamicFriction": 0, "torqueLossCoef": 0}  # stated, so that the FMU has them


def add_train(bench, name, kind, *outputs, **values):
    """Driven by the input `<name>In.torque`, into the flywheel `<name>Out`."""
    bench.add(name, kind, **values).add(f"{name}In", "torqueSource").connect(
        f"{name}In.shaft", f"{name}.input"
    )
    bench.mass(f"{name}Out", *(f"{name}.{flange}" for flange in outputs or ["output"]), inertia=1e7)


def add_stepped(bench, name, kind, **values):
    if kind != "transmissionControl":
        return add_train(bench, name, kind, gears=GEARS, finalDrive=FINAL, reverse=REVERSE, **values)
    # A layshaft box, with a clutch for each pair of wheels.
    pairs = {f"{name}{number}": ratio for number, ratio in enumerate([-FINAL * REVERSE, *RATIOS])}
    reverse, *gears = ([f"{pair}Clutch"] for pair in pairs)
    add_train(bench, name, kind, gears=gears, reverse=reverse, **values)
    bench.add(f"{name}Shaft", "inertia", inertia=0.05).connect(f"{name}Shaft.a", f"{name}.input")
    for pair, ratio in pairs.items():
        bench.add(pair, "gear", gearRatio=ratio).connect(f"{name}.input", f"{pair}.input")
        bench.add(f"{pair}Clutch", "plainClutch", maxTorque=1e4)
        bench.connect(f"{pair}.output", f"{pair}Clutch.a").connect(f"{pair}Clutch.b", f"{name}.output")


def stepped_bench(title, **values):
    """One of each kind, named for it."""
    bench = Bench(title)
    for kind in STEPPED:
        add_stepped(bench, kind, kind, **values, **({} if kind == "transmissionControl" else LOSSES))
    return bench


AUTOMATIC = stepped_bench("automatics", shiftProgression=0, kickdownHold=0)

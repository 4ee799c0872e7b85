"""An automatic with an elastic, loose propeller shaft, and noisy logs of it with other values than its own."""

import numpy as np

import halfshaft

TRUTH = {
    "shaft.stiffness": 1040.0,
    "shaft.gap": 0.135,
    "engine.inertia": 0.262,
    "body.mass": 1745.0,
    "gearbox.shiftUpAt": 0.857,
}
FREE = {
    "shaft.stiffness": (500, 1500),
    "shaft.gap": (0.02, 0.25),
    "engine.inertia": (0.1, 0.4),
    "body.mass": (1200, 2200),
    "gearbox.shiftUpAt": (0.75, 0.98),
}
#: Each sensor's standard deviation.
NOISE = {"EngineRpm": 10.0, "Speed": 0.05, "RL.speed": 0.1, "shaft.twist": 0.005}
#: Tip-ins and lift-offs cross the lash, and then a long push shifts up.
PEDAL = {
    "time": [0, 1, 1, 1.8, 1.8, 2.4, 2.4, 3, 3, 7],
    "Throttle": [0.7, 0.7, 0, 0, 0.6, 0.6, 0, 0, 0.8, 0.8],
}


def car():
    description = halfshaft.load("automatic")
    description.connections.remove(["gearbox.output", "rear.input"])
    description.add("shaft", "backlash", gap=0.1, stiffness=800, damping=2)
    description.connect("gearbox.output", "shaft.a")
    description.connect("shaft.b", "rear.input")
    description.set("gearbox.shiftUpAt", 0.93)
    return description


def clean_log(fmu):
    """At 100 Hz. The pedal is the one that each row's step used."""
    times = np.arange(701) / 100
    pedal = np.interp(times + 1e-9, PEDAL["time"], PEDAL["Throttle"])
    with halfshaft.start(fmu, overrides=TRUTH) as plant:
        rows = []
        for throttle in pedal:
            rows.append([plant[name] for name in NOISE])
            plant.step(0.01, Throttle=throttle)
    return {"time": times, "Throttle": pedal, **dict(zip(NOISE, np.array(rows).T, strict=True))}


def fit_noisy(fmu, clean, seed, **options):
    random = np.random.default_rng(seed)
    log = clean | {name: clean[name] + random.normal(0, size, 701) for name, size in NOISE.items()}
    drive = {"Throttle": {"column": "Throttle", "between": "previous"}}
    return halfshaft.fit(
        fmu, log, free=FREE, drive=drive, compare={name: name for name in NOISE}, seed=seed, jobs=1, **options
    )

"""What a step keeps from earlier ones never shows in its results."""

import zipfile

import numpy as np

import halfshaft
from halfshaft.authoring import Component, Flange, Signal, select, tanh
from halfshaft.codegen.settling import seldom_changing
from halfshaft.model.derivation.derive import derive
from tests.support import fmu_of


def shifter(expects):
    """Its phases share work, which its torque, a state and an output each read."""

    class Shifter(Component):
        """Pushes in two phases."""

        type = "expectingShifter" if expects else "plainShifter"
        flanges = (Flange("shaft", ""),)
        signals = (Signal("u", ""),)

        def equations(self, m):
            u, speed, phase = (
                m.signal("u"),
                m.speed("shaft"),
                m.mode("phase", ("push", "rest", "pull"), "rest"),
            )
            phase.switch("rest", "push", u > 0.5)
            phase.switch("push", "pull", phase.elapsed > 0.005)
            phase.switch("pull", "rest", u < 0)
            if expects:
                phase.expect("rest")
            law, shown = m.let("law", tanh(u - speed)), m.let("shown", tanh(u + speed) ** 3)
            m.torque("shaft", select(phase["push"], law + shown, select(phase["pull"], -law * shown, u)))
            work = m.state("work")
            work.update = work.before + select(phase["pull"], law * m.speed_after("shaft"), 0)
            for name, value in (("work", work.after), ("shown", shown + 1), ("phase", phase.after)):
                m.output(f"{name}Now", value, "", "")

    bench = halfshaft.Description("shifter")
    bench.add("p", Shifter)
    bench.add("flywheel", "inertia", inertia=0.01)
    bench.connect("p.shaft", "flywheel.a")
    try:
        return fmu_of(bench)
    finally:
        del Component.registry[Shifter.type]


def test_expecting_a_mode_skips_work_and_changes_no_bit():
    paths, phases = [shifter(expects) for expects in (False, True)], set()
    assert [b"IS_BUSY" in zipfile.Path(each, "sources/kernels.h").read_bytes() for each in paths] == [0, 1]
    with halfshaft.start(paths[0]) as plain, halfshaft.start(paths[1]) as skipping:
        for value in np.random.default_rng(0).uniform(-1, 1, 300):
            plain["p.u"] = skipping["p.u"] = value
            plain.step(0.002), skipping.step(0.002)
            assert [plain[each] for each in plain.outputs] == [skipping[each] for each in plain.outputs]
            phases.add(plain["p.phaseNow"])
        assert phases == {0, 1, 2} and plain["p.workNow"] != 0


def test_gears_brakes_and_slope_are_watched_and_a_tire_s_torque_is_not():
    car = halfshaft.load("coupe")
    with_body, without = (
        {s.name.partition(":")[0] for s in seldom_changing(derive(car, vehicle=v).system)}
        for v in (True, False)
    )
    assert {"gearbox.gear", "GearRequest", "Brake", "Grade"} <= with_body
    assert not [name for name in without if name.startswith("Tire")]


def test_restoring_before_every_step_changes_no_bit():
    """Restoring drops all that is kept. Each input changes alone, so that no other makes up for it."""
    random, path = np.random.default_rng(0), fmu_of("coupe", vehicle=True)
    choices = {
        "GearRequest": [1, 2, 3, 0],
        "Throttle": [0, 0.4, 1],
        "Brake": [0, 0, 0.1],
        "Handbrake": [0, 0.2],
    }
    choices |= {
        "Grade": [0, 0.1, -0.1],
        "ClutchPedal": [0, 0, 1],
        "Grip_RL": [1, 0.2],
        "rear.lsdPreload": [0, 90],
    }
    with halfshaft.start(path) as kept, halfshaft.start(path) as dropped:
        for _ in range(300):
            name = str(random.choice(list(choices)))
            kept[name] = dropped[name] = random.choice(choices[name])
            for _ in range(20):
                dropped.restore(dropped.save())
                kept.step(0.001), dropped.step(0.001)
            dropped.restore(dropped.save())
            assert [kept[each] for each in kept.outputs] == [dropped[each] for each in kept.outputs]
        assert abs(kept["Distance"]) > 1

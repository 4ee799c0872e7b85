from halfshaft.model.base.variables import NON_NEGATIVE
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import (
    TINY,
    all_of,
    any_of,
    clamp,
    equal,
    greater,
    less,
    maximum,
    minimum,
    negation,
    select,
)
from halfshaft.model.language.parameters import Number
from halfshaft.model.library.laws import launch, power_unit, shifting
from halfshaft.model.library.laws.friction import LOSSES, add_losses, is_stuck

_PATIENCE = 1  # s past shiftTime, after which the new clutch closes fully whatever its slip
_POWER_ON = 0.3  # throttle above which the engine reaches a lower gear's speed by itself
_FLARE_SHARE = 0.4  # of the engine's torque: what the old clutch still passes meanwhile
_SYNC_SHARE = 0.7  # of the engine's torque: the capacity that the throttle is held to in an upshift


class DualClutchGearbox(Component):
    """A gearbox with two clutches of its own, which hangs directly on the engine and shifts under load.

    The new gear's clutch takes the torque over during `shiftTime`, and then pulls the engine to its speed.
    The old one lets go as its torque reaches 0, so the two never fight. In a downshift under power it slips
    until the engine has run up. A launch follows the automatic law of `clutch`.
    """

    type = "dualClutchGearbox"
    role = "gearbox"
    flanges = (Flange("input", "The engine"), Flange("output", "After the final drive"))
    parameters = (
        *shifting.RATIOS,
        Number("maxTorque", 500, "Capacity of each clutch", "N.m", NON_NEGATIVE, tunable=True),
        launch.BITE,
        Number("shiftTime", 0.1, "How long the clutches overlap", "s", NON_NEGATIVE, tunable=True),
        Number("syncTorque", 120, "What the new clutch adds to the engine's torque to change its speed", "N.m", NON_NEGATIVE, tunable=True),
        *shifting.SCHEDULE,
        Number("inputInertia", 0.05, "Clutch housing, at engine speed", "kg.m2", NON_NEGATIVE),
        Number("outputInertia", 0.05, "At the speed after the final drive", "kg.m2", NON_NEGATIVE),
        shifting.PARK_TORQUE,
        *LOSSES,
    )  # fmt: skip
    signals = shifting.SIGNALS

    def equations(self, m: Equations) -> None:
        selection = shifting.select_gear(m, m["shiftTime"])
        engine, output, starts = m.speed("input"), m.speed("output"), selection.starts
        left, unfinished = m.state("leftRatio"), m.state("unfinished")
        was_forwards = select(greater(selection.initial_gear, 0), selection.initial_ratio, 0)
        old_ratio = left.update = m.let("oldRatio", select(starts, was_forwards, left.before))
        in_shift = m.let("inShift", any_of(starts, unfinished.before))
        progress = m.let("progress", clamp(selection.elapsed / maximum(m["shiftTime"], TINY)))

        throttle = power_unit.throttle(m)
        demand = m.let("demand", throttle * maximum(m.signal("fullTorque", 0), 0))
        in_gear = negation(equal(selection.gear, 0))
        overlaps = m.let("overlaps", all_of(in_shift, greater(selection.gear, 0), greater(old_ratio, 0)))
        goes_down = greater(selection.ratio, old_ratio)
        flares = m.let("flares", all_of(overlaps, goes_down, greater(throttle, _POWER_ON)))
        whole = m.let("whole", m["maxTorque"] * launch.bite(m, engine, selection.ratio * output))

        taking = select(flares, whole, minimum(progress * (demand + m["syncTorque"]), whole))
        capacity = m.let("capacity", select(in_gear, select(in_shift, taking, whole), 0))
        new = m.row("clutch", selection.ratio * output - engine, select(flares, 0, -capacity), capacity)

        fading = (1 - progress) * whole
        holding = select(less(engine, selection.ratio * output), minimum(_FLARE_SHARE * demand, whole), 0)
        giving = m.let("oldCapacity", select(overlaps, select(flares, holding, fading), 0))
        coasts = m.let("coasts", all_of(goes_down, negation(flares)))
        old = m.row(
            "oldClutch", old_ratio * output - engine, select(coasts, -giving, 0), select(coasts, 0, giving)
        )

        overdue = greater(selection.elapsed, m["shiftTime"] + _PATIENCE)
        unfinished.update = all_of(in_shift, in_gear, negation(any_of(is_stuck(new.slip_after), overdue)))
        pulls_down = all_of(in_shift, equal(progress, 1))
        shifting.limit_throttle(m, selection, engine, 0, pulls_down, _SYNC_SHARE * demand)

        m.inertia("input", m["inputInertia"])
        m.inertia("output", m["outputInertia"])
        add_losses(m, "input")
        shifting.start_in_gear(m, selection.initial_ratio)
        shifting.report_engagement(m, selection.gear, select(in_gear, select(in_shift, progress / 2, 1), 0))
        if m.option("mode") == "automatic":
            shifting.hold_in_park(m, selection.parked)
        slip = select(in_gear, new.slip_after, 0)
        m.output("slip", slip, "rad/s", "What the gear asks of the input, minus its speed; 0 in neutral")
        m.output("torque", new.torque, "N.m", "Carried by the present gear's clutch")
        m.output("capacity", capacity, "N.m", "The most that this clutch can carry")
        m.output("oldClutchTorque", old.torque, "N.m", "Carried by the other clutch, during a shift")
        launch.report_launch(m, slip, new.torque + old.torque)

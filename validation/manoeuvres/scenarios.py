"""The named drives. Each starts from rest and finds its own speeds, so it suits any vehicle."""

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.validation.manoeuvres import (
    braking,
    cornering,
    driving,
    hills,
    shifting,
    starting,
    tip_in,
    traction,
)
from halfshaft.validation.manoeuvres.scenario import THROTTLE
from halfshaft.validation.manoeuvres.scenario import Scenario as Scenario
from halfshaft.validation.running.instances.instance import Instance

SCENARIOS = {
    each.name: each
    for each in (
        driving.drive,
        driving.full_throttle,
        starting.launch,
        shifting.upshifts,
        driving.cruise,
        shifting.kickdown,
        braking.braking,
        hills.hill_hold,
        hills.hill_starts,
        tip_in.tip_in,
        traction.split_grip,
        traction.locker,
        starting.converter_lockup,
        driving.regeneration,
        driving.reverse,
        cornering.skidpad,
        cornering.step_steer,
        cornering.power_on,
        cornering.lift_off,
        cornering.tight_turn,
        driving.free,
    )
}


def scenario_named(name: str) -> Scenario:
    if name not in SCENARIOS:
        raise InputError(Place("--scenario", key=name), f"is not a scenario; {suggest(name, SCENARIOS)}")
    return SCENARIOS[name]


def usual_scenario(fmu: Instance) -> Scenario:
    """The first of drive, full-throttle and free that the model's parts allow."""
    if not THROTTLE.met(fmu):
        return SCENARIOS["free"]
    return SCENARIOS["drive" if fmu.manifest.wheels else "full-throttle"]

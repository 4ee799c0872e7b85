"""The FMU variables that every car has, whatever its layout."""

import math

from sympy import Expr

from halfshaft.model.base.constants import ROOM_TEMPERATURE
from halfshaft.model.base.variables import NON_NEGATIVE, Range, Variable
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import clamp

THROTTLE = Variable("Throttle", "", "Accelerator pedal, clamped to 0..1")
BRAKE = Variable("Brake", "", "Brake pedal, clamped to 0..1")
HANDBRAKE = Variable("Handbrake", "", "Handbrake lever, clamped to 0..1")
CLUTCH_PEDAL = Variable("ClutchPedal", "", "Clutch pedal, clamped to 0..1; 1 is open")
GEAR_REQUEST = Variable(
    "GearRequest",
    "",
    "Manual: negative reverse, 0 neutral, else the gear. Automatic: negative reverse, else drive",
    "Integer",
)
SELECTOR = Variable(
    "Selector",
    "",
    "0 drive or reverse, 1 neutral, 2 park, 3 follow GearRequest like a manual",
    "Integer",
    range=Range(0, 3),
)
GRADE = Variable("Grade", "rad", "Road slope; positive is uphill", range=Range(-math.pi / 2, math.pi / 2))
STEER = Variable("Steer", "rad", "The front wheels' mean angle; positive to the left, and clamped to ±1.2")
CAR_INPUTS = (THROTTLE, BRAKE, HANDBRAKE, CLUTCH_PEDAL, GEAR_REQUEST)

SUBSTEP_RANGE = Range(1e-7, 1)
INITIAL_GEAR = Variable(
    "InitialGear",
    "",
    "0 is neutral in a manual; an automatic then takes the gear that suits its speed",
    "Integer",
)
INITIAL_ENGINE_RPM = Variable(
    "InitialEngineRpm",
    "rpm",
    "0 means the gearbox input speed, or idle if that is higher",
    range=NON_NEGATIVE,
)
INITIAL_SPEED = Variable("InitialSpeed", "m/s", "The body's speed at the start; the wheels roll at it")
AMBIENT_TEMPERATURE = Variable(
    "AmbientTemperature",
    "K",
    "Of the air. It acts on the air's density, an engine's cooling and a battery's resistance",
    start=ROOM_TEMPERATURE,
    range=Range(200, 350),
    tunable=True,
)
INITIAL_ENGINE_TEMPERATURE = Variable(
    "InitialEngineTemperature",
    "K",
    "Of coolant and oil; 0 means warm, and AmbientTemperature's value a cold start",
    range=Range(0, 420),
)
SOAK_TIME = Variable(
    "SoakTime",
    "s",
    "Each time that it changes, engines cool at once as if they had been off for this long",
    range=NON_NEGATIVE,
    tunable=True,
)
CAR_PARAMETERS = (INITIAL_GEAR, INITIAL_ENGINE_RPM)

CAR_OUTPUTS = (
    Variable("EngineRpm", "rpm", "Speed of the engine or motor; 0 for a direct drive"),
    Variable("EngineTorque", "N.m", "Net torque of the engine or motor; 0 for a direct drive"),
    Variable(
        "Gear", "", "-1 reverse, 0 neutral, else the gear; the new one from the start of a shift", "Integer"
    ),
    Variable(
        "ClutchSlip", "rad/s", "Gearbox input minus engine speed; 0 in neutral and while a shift is open"
    ),
    Variable("ClutchTorque", "N.m", "Positive when the engine drives"),
    Variable("Clutch", "", "The clutch pedal that the step used; 1 is open"),
    Variable("DiffLockTorque_F", "N.m", "Added to the front left wheel and taken from the right"),
    Variable("DiffLockTorque_R", "N.m", "Added to the rear left wheel and taken from the right"),
    Variable("CenterLockTorque", "N.m", "Added to the front axle and taken from the rear"),
)


def pedal(m: Equations, variable: Variable) -> Expr:
    """A shared input of the FMU, such as `THROTTLE`, held between 0 and 1."""
    return clamp(m.input(variable, shared=True))

"""The fields and defaults of Skidpad's vehicle JSON that bear on a flat body.

A cornering key that is None is left to the component, which names its estimate.

Ranges are the components' to check. They are repeated here only for values that may never reach one as written.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

_NonNegative = Annotated[float, Field(ge=0)]
_Bias = Annotated[float, Field(ge=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True, allow_inf_nan=False)


class Chassis(Section):
    mass: float = 1300
    wheelbase: float = 2.6
    cgToFrontAxle: float = 1.15
    cgHeight: float = 0.5
    trackWidth: float | None = None
    yawInertia: float | None = None


class Steering(Section):
    ackermann: float | None = None


class Aero(Section):
    dragCoefficient: float = 0.32
    frontalArea: float = 2.2
    airDensity: float = 1.225
    liftCoefficientFront: float = 0
    liftCoefficientRear: float = 0
    dragHeightAboveCg: float = 0


class Tire(Section):
    model: Literal["feel", "magicFormula"] = "feel"
    radius: float = 0.31
    unloadedRadius: float | None = None
    nominalLoad: float = 4000
    peakFriction: _NonNegative = 1
    longitudinalFrictionRatio: _NonNegative = 1
    loadSensitivity: float = 0.1
    peakSlipRatio: float = 0.12
    longitudinalStiffness: float = 22
    falloffLong: float = 0.85
    rollingResistance: float = 0.012
    rollingResistanceSpeed: float = 0
    lowSpeedFloor: float = 0.5
    corneringStiffness: float | None = None
    peakSlipAngleDeg: float | None = None
    falloffLat: float | None = None


class Axle(Section):
    """An axle that is written takes these defaults, the front one's, even when it is the rear."""

    tire: Tire = Tire()
    driven: bool = True
    steered: bool | None = None
    wheelInertia: float = 2.4
    maxBrakeTorque: _NonNegative = 3600


class Brakes(Section):
    handbrakeTorque: _NonNegative = 1500


class Simulation(Section):
    substepRateHz: Annotated[float, Field(ge=60, le=10_000)] = 1000
    model: Literal["fourWheel", "singleTrack"] = "fourWheel"


class DirectUnit(Section):
    maxWheelTorque: float = 2200
    maxWheelSpeed: float = 160


class CombustionUnit(Section):
    idleRpm: float = 850
    redlineRpm: float = 6500
    inertia: float = 0.25
    torqueCurve: list[list[float]] = [
        [1000, 120],
        [2000, 160],
        [3500, 180],
        [4500, 178],
        [5500, 165],
        [6500, 140],
    ]
    engineBrakingIdle: float = 15
    engineBrakingRedline: float = 60
    engineBrakingCurve: list[list[float]] = []
    idleTorqueMax: float = 60


class ElectricUnit(Section):
    maxTorque: float = 300
    maxPower: float = 150_000
    maxRpm: float = 12_000
    inertia: float = 0.05
    regenTorque: float = 60


class PowerUnit(Section):
    kind: Literal["direct", "combustion", "electric"] = "direct"


class Transmission(Section):
    gears: Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1)] = [1]
    reverse: _NonNegative = 0
    finalDrive: float = 1
    mode: Literal["automatic", "manual"] = "automatic"
    shiftTime: float = 0.25
    shiftHold: float = 0.5
    shiftUpAt: float = 0.9
    shiftDownAt: float = 0.45
    shiftLightFactor: Annotated[float, Field(gt=0, le=1)] = 0.55
    clutchMaxTorque: float = 400
    clutchEngageTime: float = 0.3
    clutchBiteRpm: float = 1200
    inputInertia: float = 0.05
    outputInertia: float = 0.05


class AxleDifferential(Section):
    kind: Literal["open", "locked", "lsd"] = "open"
    preload: _NonNegative = 0
    biasDrive: _Bias = 2.5
    biasCoast: _Bias = 1.5


class CenterDifferential(AxleDifferential):
    biasDrive: _Bias = 2
    frontTorqueFraction: Annotated[float, Field(gt=0, lt=1)] = 0.4


class Drivetrain(Section):
    powerUnit: PowerUnit = PowerUnit()
    transmission: Transmission = Transmission()
    front: AxleDifferential = AxleDifferential()
    rear: AxleDifferential = AxleDifferential()
    center: CenterDifferential = CenterDifferential()


class Assist(Section):
    enabled: bool = False


class AntiLock(Assist):
    slipTarget: float = 0.12
    slipRelease: float = 0.3
    floor: float = 0.15
    minSpeed: float = 2


class Traction(Assist):
    slipTarget: float = 0.1
    slipRelease: float = 0.25


class Assists(Section):
    abs: AntiLock = AntiLock()
    tractionControl: Traction = Traction()


class Vehicle(Section):
    formatVersion: Annotated[float, Field(ge=0, le=1)] = 1
    name: str = ""
    chassis: Chassis = Chassis()
    steering: Steering = Steering()
    aero: Aero = Aero()
    axles: Annotated[list[Axle], Field(min_length=2, max_length=2)] = [
        Axle(),
        Axle(driven=False, maxBrakeTorque=2000),
    ]
    brakes: Brakes = Brakes()
    simulation: Simulation = Simulation()
    drivetrain: Drivetrain = Drivetrain()
    drive: DirectUnit | None = None  # what files had before `drivetrain`
    assists: Assists = Assists()

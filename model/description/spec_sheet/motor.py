"""A permanent-magnet motor with its inverter and battery."""

from halfshaft.model.base.constants import RPM
from halfshaft.model.description.spec_sheet.draft import Draft, Estimate, given_or
from halfshaft.model.description.spec_sheet.sheet import Sheet
from halfshaft.model.description.spec_sheet.unit import Unit, within

_BASE_RPM = 4500  # where a car's motor reaches its peak power
_SPEED_RANGE, _TOP_RPM = 3.1, (9000, 20_000)  # the top speed over the base speed, and its limits
_TRUCK = 6000  # kg
#: A cell's open-circuit voltage over its mean, by state of charge.
_CELL = [[0, 0.84], [0.1, 0.935], [0.5, 0.993], [1, 1.11]]
_MOST_CURRENT = 1000  # A; beyond this a pack takes the higher voltage
_VOLTAGES = 360, 720  # V
_SAG = 0.1  # of the voltage, at peak power
_MOST_CHARGE_RATE = 2.5 / 3600  # 1/s
_FIRST_CHARGE = 0.9  # it leaves room to regenerate
_AUXILIARIES = 300  # W, with no heating or cooling
#: Losses, as shares of the peak power: in the copper and the inverter at peak torque, and in the iron and the air at top speed.
_COPPER, _INVERTER, _IRON, _WINDAGE = 0.05, 0.01, 0.006, 0.004
_SPINNING = 100  # W/kg; a car with more has further motors, which idle with little loss
_COASTING, _BLENDED = 0.2, 0.25  # of the peak torque: on a closed throttle, and more under the brake


def add_motor(draft: Draft, sheet: Sheet, energy: float) -> Unit:
    torque = draft.assume(sheet.torque, sheet.power / (_BASE_RPM * RPM), "{:.0f} N·m")
    base = sheet.power / torque
    top = round(within(_SPEED_RANGE * base / RPM, *_TOP_RPM), -2) * RPM
    draft.add(
        "motor",
        "electricMotor",
        maxPower=sheet.power,
        maxTorque=given_or(sheet.torque, torque, "from the power"),
        maxRpm=Estimate(top / RPM),
        inertia=Estimate(1.5e-4 * torque),
        regenTorque=Estimate(_COASTING * torque, "on a closed throttle"),
        brakeRegenTorque=Estimate(_BLENDED * torque, "in place of the brakes"),
        **_losses(sheet, torque, top),
    )
    voltage = _VOLTAGES[sheet.mass > _TRUCK or sheet.power / _VOLTAGES[0] > _MOST_CURRENT]
    draft.add(
        "battery",
        "battery",
        voltageCurve=Estimate([[charge, share * voltage] for charge, share in _CELL]),
        capacity=Estimate(energy / voltage, f"for {energy / 3.6e6:g} kWh", 5),
        resistance=Estimate(_SAG * voltage**2 / sheet.power),
        maxChargePower=Estimate(_MOST_CHARGE_RATE * energy),
        initialCharge=_FIRST_CHARGE,
    )
    draft.add("auxiliaries", "auxiliaryLoad", demand=Estimate(_AUXILIARIES))
    draft.connect("battery.terminal", "motor.terminal", "auxiliaries.terminal")
    return Unit("motor.shaft", torque, base, top)


def _losses(sheet: Sheet, torque: float, top_speed: float) -> dict[str, Estimate]:
    spinning = min(sheet.power, _SPINNING * sheet.mass)
    return {
        "copperLoss": Estimate(_COPPER * sheet.power / torque**2),
        "inverterLoss": Estimate(_INVERTER * sheet.power / torque),
        "ironLoss": Estimate(_IRON * spinning / top_speed),
        "windageLoss": Estimate(_WINDAGE * spinning / top_speed**3),
    }

"""Each kind of motor with each law of losses, and with regeneration on the brake pedal."""

from pytest import approx

from tests.components.benches import RPM, Bench

LOSSES = {"copperLoss": 0.1, "inverterLoss": 3, "ironLoss": 0.8, "windageLoss": 2e-6, "constantLoss": 90}
BENCH = Bench("motors").add("pack", "battery", voltage=300, resistance=0.1, capacity=1e6, initialCharge=0.5)
BENCH.add(
    "table", "tableMotor", torqueCurve=[[0, 200], [9000, 200]], regenTorque=0, brakeRegenTorque=50, **LOSSES
)
BENCH.add("wheel", "wheel", brakeTorque=1000).dynamometer("tableLoad", "table.shaft", "wheel.hub")
BENCH.add("mapped", "electricMotor", efficiencyMap=[[0, 100, 300], [1000, 0.85, 0.7], [4000, 0.94, 0.88]])
BENCH.dynamometer("mappedLoad", "mapped.shaft").connect("pack.terminal", "table.terminal", "mapped.terminal")


def test_a_table_motor_loses_by_its_coefficients():
    rig = BENCH.rig().run(0.1, {"tableLoad.speed": 400, "Throttle": 0.5})
    lost = 0.1 * 100**2 + 3 * 100 + 0.8 * 400 + 2e-6 * 400**3 + 90
    assert rig["table.electricPower"] == approx(100 * 400 + lost)


def test_an_electric_motor_loses_by_its_map():
    rig = BENCH.rig({"mapped.maxTorque": 200}).run(0.1, {"mappedLoad.speed": 2500 * RPM, "Throttle": 1})
    assert rig["mapped.electricPower"] == approx(200 * 2500 * RPM / ((0.85 + 0.7 + 0.94 + 0.88) / 4))


def test_a_table_motor_takes_over_from_the_brake_up_to_its_regeneration_torque():
    assert BENCH.rig().run(0.01, {"tableLoad.speed": 100, "Brake": 0.3})["table.torque"] == approx(-50)

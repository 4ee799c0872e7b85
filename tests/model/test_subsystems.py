"""Groups of components, against the same model written flat."""

import pytest

import halfshaft
from halfshaft import InputError
from halfshaft.model.derivation.derive import derive
from tests.support import run_cli

PARTS = """\
format = 1
[subsystems.corner]
ports = { shaft = "wheel.hub" }
parameters = { inertia = 1.5, pedal = "Brake" }
connect = [["wheel.hub", "bearing.shaft"]]
[subsystems.corner.components.wheel]
type = "wheel"
inertia = "$inertia"
signals = { brake = "$pedal" }
[subsystems.corner.components.bearing]
type = "drag"
frictionCurve = [[0, 1], [100, "$inertia"]]

[subsystems.axle]
ports = { input = "diff.input" }
parameters = { ratio = "required", inertia = 2 }
connect = [["diff.output1", "left.shaft"], ["diff.output2", "right.shaft"]]
[subsystems.axle.components.diff]
type = "differential"
gearRatio = "$ratio"
[subsystems.axle.components.left]
type = "corner"
inertia = "$inertia"
pedal = "diff.slip"
[subsystems.axle.components.right]
type = "corner"
"""
CAR = """\
format = 1
include = ["parts/axles.toml"]
connect = [["motor.shaft", "front.input", "rear.input"]]
[components.motor]
type = "electricMotor"
signals = { throttle = "rear.left.shaft.speed" }
[components.front]
type = "axle"
ratio = 3
[components.rear]
like = "front"
inertia = 4
names = { diff = "final" }
"""


@pytest.fixture
def load(tmp_path):
    def written(car=CAR, parts=PARTS, **overrides):
        (tmp_path / "parts").mkdir(exist_ok=True)
        (tmp_path / "parts" / "axles.toml").write_text(parts)
        (tmp_path / "car.toml").write_text(car)
        return halfshaft.load(tmp_path / "car.toml", overrides=overrides)

    return written


def flat(front_inertia=2, rear_ratio=3):
    car = halfshaft.Description("car")
    car.add("motor", "electricMotor", {"throttle": "rear.left.wheel.hub.speed"})
    car.connect("motor.shaft", "front.diff.input", "final.input")
    for axle, diff, ratio, inertia in (
        ("front", "front.diff", 3, front_inertia),
        ("rear", "final", rear_ratio, 4),
    ):
        car.add(diff, "differential", gearRatio=ratio)
        car.connect(f"{diff}.output1", f"{axle}.left.wheel.hub")
        car.connect(f"{diff}.output2", f"{axle}.right.wheel.hub")
        for side, own, pedal in (("left", inertia, f"{diff}.slip"), ("right", 1.5, "Brake")):
            car.add(f"{axle}.{side}.wheel", "wheel", {"brake": pedal}, inertia=own)
            car.add(f"{axle}.{side}.bearing", "drag", frictionCurve=[[0, 1], [100, own]])
            car.connect(f"{axle}.{side}.wheel.hub", f"{axle}.{side}.bearing.shaft")
    return car


def test_nested_included_subsystems_are_the_flat_model(load):
    assert load() == flat()
    assert derive(load()).places["front.left.wheel"] == ("front", "left")


def test_setting_a_subsystems_parameter_sets_all_that_takes_it(load):
    assert load(**{"front.inertia": 7, "rear.ratio": 5}) == flat(7, 5)
    assert {part.values.get("gearRatio") for part in load(**{"*.ratio": 9}).parts.values()} == {9, None}
    with pytest.raises(InputError, match=r"did you mean front\.ratio"):
        load(**{"front.ratoi": 1})


def test_a_converted_file_stands_alone_and_runs(load, tmp_path):
    halfshaft.convert(load(), tmp_path / "alone.toml")
    (tmp_path / "parts" / "axles.toml").unlink()
    assert halfshaft.load(tmp_path / "alone.toml") == flat()
    (tmp_path / "still.csv").write_text("time,Brake\n0,0\n0.1,0\n")
    result = run_cli(
        "simulate", tmp_path / "alone.toml", "--input", tmp_path / "still.csv", "-o", tmp_path / "out"
    )
    assert result.code == 0, result.err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('right]\ntype = "corner"', 'right]\ntype = "axle"', r"axles.toml:26: .*right.type makes a cycle, axle -> axle"),
        ("format = 1\n[sub", 'format = 1\ninclude = ["../car.toml"]\n[sub', r"axles.toml:2: .* a cycle, car.toml -> axles.toml -> car.toml"),
        ("parts/axles.toml", "parts/evil.py", r"car.toml:2: include\[1\] is 'parts/evil.py', but .* is no .toml file"),
        ("ratio = 3", "ratoi = 3", r"car.toml:9: front.ratoi is not a parameter of axle; did you mean ratio"),
        ("ratio = 3", "", r"car.toml:7: front.ratio is missing; axle requires it"),
        ("ratio = 3", "ratio = 0", r"car.toml:9: front.ratio is 0; it must be"),
        ("inertia = 1.5,", "inertia = -1,", r"axles.toml:4: subsystems.corner.parameters.inertia is -1"),
        ('"$ratio"', '"$ration"', r"axles.toml:20: .*gearRatio is '\$ration', which is no parameter; did you mean ratio"),
        ('"$ratio"', "3", r"axles.toml:16: subsystems.axle.parameters.ratio is used by no member"),
        ('"front.input"', '"front.inptu"', r"car.toml:3: connect\[1\] has 'front.inptu', but front has no such port; did you mean input"),
        ('"bearing.shaft"', '"motor.shaft"', r"axles.toml:5: .*connect\[1\] has 'motor.shaft', which is no member's flange"),
        ('"bearing.shaft"', '"bearing.shft"', r"axles.toml:5: .*has no such flange; did you mean shaft"),
        ('{ diff = "final" }', '{ dif = "final" }', r"car.toml:13: rear.names has 'dif', which is no member"),
        ('{ diff = "final" }', '{ diff = "motor" }', r"motor names two components"),
        ("ports = { input", "port = { input", r"axles.toml:15: subsystems.axle.port is not a key of a subsystem; did you mean ports"),
        ('input = "diff.input"', "input = 3", r"axles.toml:15: subsystems.axle.ports.input is 3; it must be"),
        ("ratio = 3", 'ratio = 3\nsignals = { a = "Brake" }', r"car.toml:10: front.signals is for a component"),
    ],
)  # fmt: skip
def test_a_slip_is_refused_where_it_stands(load, old, new, message):
    assert old in CAR + PARTS
    with pytest.raises(InputError, match=message):
        derive(load(CAR.replace(old, new), PARTS.replace(old, new)))


def test_a_file_that_multiplies_itself_is_refused_at_once(load):
    levels = "".join(
        f"[subsystems.s{n}.components]\n" + "".join(f'm{i} = {{ type = "s{n + 1}" }}\n' for i in range(10))
        for n in range(12)
    )
    with pytest.raises(InputError, match="one component too many"):
        load(f'format = 1\n{levels}[components.all]\ntype = "s0"\n')

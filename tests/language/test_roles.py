"""A part is what its role says, whoever wrote it and whatever its names are."""

import ast
import re
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

import halfshaft
from halfshaft.api.load import load_plugin
from halfshaft.authoring import CLUTCH_PEDAL, RPM, Choice, Component, Flange, Number, pedal
from halfshaft.model.derivation.derive import derive
from halfshaft.model.derivation.manifest import derive_manifest
from halfshaft.model.language import roles
from halfshaft.validation.analysis.findings import Section
from halfshaft.validation.cycles.consumption import Fuel, Stores, consumption
from halfshaft.validation.report.study_sections import differential_types
from halfshaft.validation.running.runs.results import Results
from tests.support import Rig, fmu_of
from tests.support.builds import ROOT

WHEELS = ("FL", "FR", "RL", "RR")


@pytest.fixture(scope="module", autouse=True)
def own():
    known = set(Component.registry)
    yield runpy.run_path(str(ROOT / "tests" / "language" / "own_parts.py"))
    for name in Component.registry.keys() - known:
        if not Component.registry[name].is_built_in():
            del Component.registry[name]


def with_own(preset, flanges, **types):
    """The preset with own wheels and other parts. `flanges` maps the old names to the new."""
    car = halfshaft.load(preset)
    for name, kind in (dict.fromkeys(WHEELS, "ownWheel") | types).items():
        car.parts[name].type, car.parts[name].values = kind, {}
    flanges = flanges | {f"{wheel}.hub": f"{wheel}.axle" for wheel in WHEELS}
    car.connections = [type(ends)(flanges.get(end, end) for end in ends) for ends in car.connections]
    return car


@pytest.fixture(scope="module")
def petrol():
    """An own engine and clutch ahead of our gearbox."""
    flanges = {"engine.shaft": "engine.crank", "clutch.a": "clutch.cover", "clutch.b": "clutch.disc"}
    car = with_own("hatchback", flanges, engine="ownEngine", clutch="ownClutch")
    car.add("belt", "ownBelt")
    car.connect("belt.pulley", "engine.crank")
    return car


@pytest.fixture(scope="module")
def hybrid():
    """Our motor ahead of an own gearbox, with an engine behind a gear and a clutch, and a motor on the output."""
    car = with_own(
        "electric", {"gearbox.input": "gearbox.fast", "gearbox.output": "gearbox.slow"}, gearbox="ownGearbox"
    )
    car.add("engine", "ownEngine")
    car.add("K0", "plainClutch", maxTorque=40)
    car.add("step", "gear", gearRatio=0.5)
    car.add("axleMotor", "electricMotor", maxTorque=0, regenTorque=0)
    car.add("observer", "ownObserver")
    car.connect("engine.crank", "K0.a")
    car.connect("K0.b", "step.input")
    car.connect("step.output", "motor.shaft", "observer.input")
    car.connect("gearbox.slow", "axleMotor.shaft", "observer.output")
    return car


@pytest.fixture(scope="module")
def launch(petrol):
    names = ["Gear", "EngineRpm", "ClutchSlip", "ClutchTorque", "FuelUsed", "WheelSpeed_FL", "engine.power"]
    names += ["clutch.slip", "clutch.torque", "clutch.capacity", "gearbox.engagement", "engine.fuelVolume"]
    return Rig(fmu_of(petrol, vehicle=True)).record(5, names, {"Throttle": 1}, every=0.005)


def test_our_gearbox_shifts_by_an_own_engine_s_redline(launch):
    shift = np.flatnonzero(launch["Gear"] == 2)[0]
    assert launch["EngineRpm"][shift - 1] == approx(0.99 * 4000, rel=0.01)
    assert launch["WheelSpeed_FL"][shift - 1] * 3.42 * 4.06 == approx(0.99 * 4000 * np.pi / 30, rel=0.01)


def test_an_own_clutch_hears_the_engine_s_idle_and_opens_for_shifts(launch, petrol):
    assert Rig(fmu_of(petrol, vehicle=True)).run(0.5)["clutch.capacity"] == 0
    is_open = launch["gearbox.engagement"] == 0
    assert is_open.sum() * 0.005 >= 0.29
    assert not launch["clutch.capacity"][is_open].any()
    assert launch["clutch.capacity"].max() == 300
    assert np.array_equal(launch["ClutchSlip"], launch["clutch.slip"])
    assert np.array_equal(launch["ClutchTorque"], launch["clutch.torque"])


def test_an_own_engine_s_fuel_is_the_car_s(launch, own):
    burnt = np.trapezoid(launch["engine.power"], launch["time"]) / own["WORK_PER_FUEL"]
    assert launch["FuelUsed"][-1] == approx(burnt, rel=0.01)
    assert launch["engine.fuelVolume"][-1] == approx(burnt / 800, rel=0.01)


def test_the_manifest_lists_own_parts_by_their_roles_alone(petrol):
    manifest = derive_manifest(derive(petrol, vehicle=True))
    assert (manifest.engines, manifest.launch_clutches, tuple(manifest.wheels)) == (
        ["engine"],
        ["clutch"],
        WHEELS,
    )
    assert list(manifest.frictions) == ["clutch", "front", *WHEELS]
    assert (manifest.converters, manifest.springs, manifest.regeneration) == ({}, {}, ())
    assert manifest.drag_forces == ("body.dragForce",)


def test_scenarios_work_the_pedal_of_an_own_clutch_that_reads_it(petrol, own):
    class PedalClutch(own["Clutch"]):
        type = "ownPedalClutch"

        def equations(self, m):
            super().equations(m)
            m.output("travel", pedal(m, CLUTCH_PEDAL), "", "")

    car = petrol.copy()
    car.parts["clutch"].type = PedalClutch.type
    launchers = [derive_manifest(derive(each)).launchers["clutch"] for each in (petrol, car)]
    assert [each.needs_pedal for each in launchers] == [False, True]


def rolling(hybrid):
    return Rig(fmu_of(hybrid, vehicle=True), {"InitialSpeed": 17, "InitialGear": 2, "GearRequest": 2})


def test_a_motor_starts_at_the_speed_of_an_own_gearbox_s_gear(hybrid):
    rig = rolling(hybrid)
    assert (rig["Gear"], rig["motor.speed"]) == (2, approx(17 / 0.34 * 7))


def test_a_motor_takes_over_an_own_wheel_s_braking(hybrid):
    rig = rolling(hybrid).run(0.2, {"Brake": 0.2})
    friction = sum(rig[f"{wheel}.brakeCapacity"] for wheel in WHEELS)
    assert rig["motor.blendedTorque"] == approx(60)
    assert friction + 60 * 7 == approx(4 * 1000 * 0.2, rel=0.01)


def test_a_controller_finds_each_power_unit_on_its_input_and_what_lies_between(hybrid):
    rig = rolling(hybrid).run(0.02, {"Throttle": 0.5, "K0.command": 0.5})
    slip = rig["K0.slip"]
    rig.run()
    assert (rig["observer.engineGearing"], rig["observer.motorGearing"]) == (2, 1)
    assert (rig["observer.engineTorque"], rig["observer.motorTorque"]) == approx((75, 360 / 2 - 95 / 2))
    assert (rig["observer.engineSlip"], rig["observer.engineCapacity"]) == approx((slip, 20))
    assert {"observer.motorSlip", "observer.axleMotorGearing"}.isdisjoint(rig.variables)
    assert rig["observer.mass"] == 1830
    assert rig["observer.roadLoad"] == approx(0.009 * 1830 * 9.81 + 1.225 / 2 * 0.24 * 2.25 * 17**2, rel=1e-3)


@pytest.mark.parametrize(
    ("role", "cause"),
    [
        ("clutch", "but lacks the output slip and the output capacity"),
        ("converter", "but lacks the output pumpSpeed and"),
        ("commandedFriction", "but lacks the key maxTorque and the signal command"),
        ("gearbox", "but lacks the output gear and the output engagement and the output inputSpeed"),
        ("differential", "but lacks the output slip and the output crossTorque"),
        ("spring", "but lacks the output twist"),
        ("store", "but lacks the output terminalPower"),
        ("powerUnit", "and reads torqueChange, so it must publish driverTorque"),
    ],
)
def test_a_broken_contract_is_an_error_in_the_plugin_s_file(tmp_path, role, cause):
    plugin = tmp_path / "half.py"
    plugin.write_text(
        "from halfshaft.authoring import Component, Flange, Signal\n"
        "class Half(Component):\n"
        f"    type, role = 'half', {role!r}\n"
        "    flanges, signals = (Flange('a', ''), Flange('b', '')), (Signal('torqueChange', ''),)\n"
        "    def equations(self, m):\n"
        "        m.output('torque', m.relate(m.speed('a') - m.speed('b')), 'N.m', '')\n"
    )
    runpy.run_path(str(plugin))
    bench = halfshaft.Description("bench")
    bench.add("half", "half")
    bench.add("flywheel", "inertia", inertia=1)
    bench.connect("half.a", "flywheel.a")
    bench.add("load", "inertia", inertia=1)
    bench.connect("half.b", "load.a")
    with pytest.raises(halfshaft.InputError, match=rf"half\.py:5: half has the role '{role}', {cause}"):
        derive(bench)


@pytest.mark.parametrize("role", ["powerunit", None, ["powerUnit"]])
def test_a_role_that_does_not_exist_is_an_error_at_its_class_and_spoils_no_other_model(tmp_path, role):
    plugin = tmp_path / "typo.py"
    plugin.write_text(
        "from halfshaft.authoring import Component\n"
        "class Typo(Component):\n"
        f"    type, role = 'typo', {role!r}\n"
        "    def equations(self, m): pass\n"
    )
    with pytest.raises(halfshaft.InputError, match=r"typo\.py:2: .*which does not exist; .*powerUnit"):
        load_plugin(plugin)
    assert "typo" not in Component.registry


def test_runs_read_a_power_unit_s_shaft_whatever_it_calls_speed_and_torque():
    class Rated(Component):
        type, role = "ratedMotor", "powerUnit"
        flanges = (Flange("shaft", ""),)
        parameters = (Number("torque", 150, "Rated", "N.m"),)

        def equations(self, m):
            m.inertia("shaft", 0.2)
            m.torque("shaft", m["torque"], supplies=True)
            m.output("speed", m.speed_after("shaft") / RPM, "rpm", "")

    model = derive(with_part("engine", Rated))
    unit, units = derive_manifest(model).power_unit, {each.name: each.unit for each in model.system.outputs}
    assert (units[unit.speed], units[unit.torque], units["engine.speed"]) == ("rad/s", "N.m", "rpm")


def with_part(name, kind):
    """The hatchback with a part of this class in the place of one of its own."""
    car = halfshaft.load("hatchback")
    car.parts[name].type, car.parts[name].values = kind.type, {}
    return car


@pytest.mark.parametrize(("unit", "is_refused"), [("rpm", True), ("rad/sec", False), ("m/s", False)])
def test_a_slip_in_another_unit_than_the_role_s_is_refused(unit, is_refused):
    class Slipper(Component):
        type, role = "slipper", "clutch"
        flanges = (Flange("a", ""), Flange("b", ""))

        def equations(self, m):
            row = m.row("lining", m.speed("b") - m.speed("a"), -200, 200)
            m.output("slip", row.slip_after / RPM, unit, "")
            m.output("torque", row.torque, "Nm", "")
            m.output("capacity", 200, "", "")

    if is_refused:
        with pytest.raises(halfshaft.InputError, match=r"roles\.py:\d+: .*slip is in rpm; give it in rad/s"):
            derive(with_part("clutch", Slipper))
    else:
        assert list(derive_manifest(derive(with_part("clutch", Slipper))).launchers) == ["clutch"]


def test_a_number_of_gears_is_not_taken_for_a_ratio(own):
    class Counted(own["Gearbox"]):
        type = "countedGearbox"
        flanges = (Flange("input", ""), Flange("output", ""))
        parameters = (Number("gears", 5, "How many"),)

    with pytest.raises(
        halfshaft.InputError, match="gears is the list of its ratios; declare it with Numbers"
    ):
        derive(with_part("gearbox", Counted))


def test_an_own_differential_may_have_a_single_type_which_a_validation_leaves_it():
    class Torsen(Component):
        type, role = "torsen", "differential"
        flanges = tuple(Flange(name, "") for name in ("input", "output1", "output2"))
        parameters = (Choice("diffType", "helical", "", ("helical", "worm")),)

        def equations(self, m):
            m.relate(2 * m.speed("input") - m.speed("output1") - m.speed("output2"))
            row = m.row("gears", m.speed("output1") - m.speed("output2"), -50, 50)
            for name, value in {"slip": row.slip_after, "crossTorque": row.torque, "capacity": 50}.items():
                m.output(name, value, "", "")

    manifest = derive_manifest(model := derive(with_part("front", Torsen)))
    assert manifest.differentials["front"].types == ("helical",)
    section = Section("differential-types", "")
    differential_types(SimpleNamespace(model=model, fmu=SimpleNamespace(manifest=manifest)), section)
    assert section.remarks == ["front is left as it is: it cannot be given these types"]


def test_a_wheel_without_a_rim_takes_a_tire_on_its_hub_and_no_default_one():
    class Disc(Component):
        type, role = "disc", "wheel"
        flanges = (Flange("hub", "", optional=True),)

        def equations(self, m):
            m.inertia("hub", 1)

    car = halfshaft.Description("barrow")
    car.add("wheel", Disc)
    with pytest.raises(halfshaft.InputError, match="wheel has no flange rim for the default tire"):
        derive(car, vehicle=True)
    car.add("tire", "tire")
    car.add("body", "body")
    car.connect("wheel.hub", "tire.hub")
    car.connect("tire.road", "body.road")
    assert list(derive(car, vehicle=True).components) == ["wheel", "tire", "body"]


def test_a_hybrid_s_charge_is_made_up_for_by_an_engine_that_has_no_drag():
    """It turns 30 % of its fuel into work, so more fuel is needed than the charge's own energy."""
    columns = {"time": [0, 1], "Distance": [0, 0], "engine.fuelUsed": [0, 1]}
    columns |= {"battery.storedEnergy": [3e6, 0], "battery.energyDrawn": [0, 3e6]}
    columns |= {"engine.combustionLoss": [0, 28e6]}
    stores = Stores({"engine": Fuel(40e6, 750, 3)}, {"battery": 3e6}, True)
    found = consumption(stores, Results({name: np.array(each) for name, each in columns.items()}, {}), 0, 1)
    assert 1 + 3 / 12 < found["correctedFuelMass"] < 1 + 3 / 12 / 0.7


def test_the_manual_has_every_role_with_all_that_it_must_provide():
    page = (ROOT / "docs" / "roles.md").read_text("utf-8")
    for role in filter(None, roles.ROLES):
        row = re.search(rf"^\| `{role}` \|.*", page, re.MULTILINE)[0]
        assert [
            name
            for names in roles.ROLES[role].must.values()
            for name in names.split()
            if f"`{name}`" not in row
        ] == []


def probes(source):
    """Each place that asks what a part is in another way than by its role."""
    for node in ast.walk(ast.parse(source)):
        text = ast.unparse(node) if isinstance(node, ast.Call | ast.Compare) else ""
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            is_literal = isinstance(node.left, ast.Constant)
            if is_literal and re.search(r"\.(values|published|outputs|facts|signals)$", text):
                yield text
        if isinstance(node, ast.Compare) and re.search(r"\.type (==|!=|in|not in) [('\"]", text):
            yield from () if re.search(r"'(Real|Integer|Boolean)'", text) else (text,)
        if re.fullmatch(
            r"(getattr|hasattr)\(.*|[\w.]*\.is_built_in\(\)|[\w.]*\.(type|label)\.(ends|starts)with\(.*", text
        ):
            yield text


def test_nothing_learns_what_a_part_is_by_probing():
    # These locate an error in a user's code, list the types, and read tables.
    exempt = {"custom.py", "catalogue.py", "inputs.py"}
    rooms = (
        "model/library",
        "model/derivation",
        "validation/cycles",
        "validation/analysis",
        "validation/manoeuvres",
    )
    files = {path for room in rooms for path in (ROOT / room).rglob("*.py") if path.name not in exempt}
    assert len(files) > 100
    assert [(path.name, each) for path in sorted(files) for each in probes(path.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "line",
    [
        "each.type == 'wheel'",
        "entry.type in ('auxiliaryLoad', 'currentLoad')",
        "getattr(other, 'overlaps', False)",
        "unit.is_built_in()",
        "'idleRpm' in component.values",
        "'idleSpeed' not in unit.statement.published",
        "entry.label.endswith(' gained')",
    ],
)
def test_that_check_sees_each_kind_of_probe(line):
    assert list(probes(line)) == [line]

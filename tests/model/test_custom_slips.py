"""The slips that are easy to make in a component of one's own."""

import pytest

from halfshaft.model.language.component import Component
from tests.support import run_cli

PLUGIN = """\
import sympy
from halfshaft.authoring import *

class Paddle(Component):
    type = "paddle"
    flanges = (Flange("shaft", ""),)
    parameters = (Number("drag", 1, ""),)
    signals = (Signal("depth", ""),)

    def equations(self, m):
        speed = m.speed("shaft")
        m.inertia("shaft", 1)
        {line}
"""
BOAT = """\
format = 1
connect = [["p.shaft", "q.shaft"]]
components = { p = { type = "paddle" }, q = { like = "p" } }
"""
SLIPS = {
    'm["drga"]': "paddle.py:13: LookupError: paddle declares no parameter 'drga'; did you mean drag?",
    'm.speed("shft")': "paddle.py:13: LookupError: paddle declares no flange 'shft'; did you mean shaft?",
    'm.signal("dept")': "paddle.py:13: LookupError: paddle declares no signal 'dept'; did you mean depth?",
    "1 if greater(speed, 0) else 0": "paddle.py:13: TypeError: a condition is known only while running; use select",
    "100 if speed == 1 else 0": "paddle.py:13: TypeError: a condition is known only while running; use select",
    "100 if speed + 1 != 2 else 0": "paddle.py:13: TypeError: a condition is known only while running",
    "100 if speed else 0": "paddle.py:13: TypeError: a condition is known only while running",
    "max(speed, 0)": "paddle.py:13: TypeError: a condition is known only while running",
    "0 < speed < 1": "paddle.py:13: TypeError: a condition is known only while running",
    'm.der(m.state("x").before, 1)': "paddle.py:13: TypeError: der takes the state itself",
    'm.mode("x", ("on", "off"))["of"]': "paddle.py:13: LookupError: there is no mode 'of'; did you mean off?",
    'm.torque("shaft", sympy.erf(speed))': "erf(p.shaft:speed) cannot be generated",
    'm.row("r", speed**2)': "paddle.py:13: ValueError: paddle: p.shaft:speed**2 is not a weighted sum",
    'm.state("heat")': "paddle.py:10: in the equations of paddle, the state p.heat has no update",
    'm.torque("shaft", m.speed_after("shaft"))': "which is known only after the substep",
    'm.inertia("shaft", speed)': "an inertia uses p.shaft:speed; it may depend on parameters only",
    "return (": "paddle.py:13: SyntaxError",
}  # fmt: skip


@pytest.fixture
def convert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "boat.toml").write_text(BOAT)

    def run(plugin):
        (tmp_path / "paddle.py").write_text(plugin)
        return run_cli("convert", "boat.toml", "--plugin", "paddle.py", "-o", "copy.toml")

    yield run
    Component.registry.pop("paddle", None)


@pytest.mark.parametrize("line", SLIPS)
def test_a_slip_is_an_error_in_the_users_file(convert, line):
    result = convert(PLUGIN.format(line=line))
    assert result.code == 2
    assert SLIPS[line] in result.err


def test_a_component_needs_its_equations(convert):
    result = convert(PLUGIN.format(line="").replace("def equations", "def equation"))
    assert "paddle.py:4: TypeError: Paddle needs a method equations(self, m)" in result.err


def test_roots_and_whole_powers_are_accepted(convert):
    assert convert(PLUGIN.format(line='m.torque("shaft", -speed * sympy.sqrt(speed**2 + 1))')).code == 0

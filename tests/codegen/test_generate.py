"""The C that is printed: its text, its size, and what is refused."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import casadi
import pytest
import sympy
from sympy import Symbol

import halfshaft
from halfshaft.codegen.generate import generate
from halfshaft.model.base.variables import Variable
from halfshaft.model.derivation.derive import derive
from tests.benchmarks.speed.cars import many_wheeled
from tests.support.builds import ROOT

GOLDEN = Path(__file__).parent / "golden" / "braked_flywheel.txt"
PRINTED = ("sizes.h", "calls.h", "kernels.h")


def braked_flywheel():
    description = halfshaft.Description("flywheel")
    description.add("motor", "torqueSource")
    description.add("flywheel", "inertia", inertia=2)
    description.add("brake", "brake", maxTorque=100)
    description.connect("motor.shaft", "flywheel.a")
    description.connect("flywheel.b", "brake.shaft")
    return derive(description).system


def with_output(system, value, definitions=None):
    outputs = {**system.outputs, Variable("extra", "", ""): value}
    return replace(system, outputs=outputs, definitions={**system.definitions, **(definitions or {})})


def instructions(files):
    found = re.findall(r"(\d+) instructions\. \*/\n.* kernel_(\w+)", files["kernels.h"])
    return {name: int(count) for count, name in found}


def test_a_small_step_is_printed_as_it_was_reviewed(request):
    files = generate(braked_flywheel())
    text = "".join(f"==== {name}\n{files[name]}\n" for name in PRINTED)
    if request.config.getoption("--refresh"):
        GOLDEN.write_text(text, encoding="utf-8")
    versions = f"CasADi {casadi.__version__} and SymPy {sympy.__version__}"
    assert text == GOLDEN.read_text("utf-8"), f"review what {versions} print, and run pytest --refresh"


def test_the_same_description_gives_the_same_bytes_whatever_the_hash_seed():
    script = (
        "import halfshaft; from halfshaft.codegen.generate import generate;"
        "from halfshaft.model.derivation.derive import derive;"
        "print(ascii(generate(derive(halfshaft.load('4x4'), vehicle=True).system)))"
    )
    first, second = (
        subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=ROOT,
            capture_output=True,
            check=True,
        ).stdout
        for seed in "12"
    )
    assert first == second


def test_the_solver_grows_in_step_with_a_tree_and_calls_no_library():
    small, large = (generate(derive(many_wheeled(count)).system) for count in (4, 16))
    for kernel in ("factor", "first_round", "judge"):
        assert instructions(large)[kernel] < 4 * instructions(small)[kernel]
    bodies = "".join(re.findall(r"^  .*", large["kernels.h"], flags=re.MULTILINE))
    assert {"fabs"} <= set(re.findall(r"(\w+)\(", bodies)) <= {"fabs", "sqrt", "is_set", "IS_BUSY"}


def test_a_chain_of_definitions_may_be_deeper_than_pythons_stack():
    system, links = braked_flywheel(), [Symbol(f"link{i}") for i in range(sys.getrecursionlimit())]
    speed = system.speeds[0].after
    chain = {link: earlier * speed + 1 for link, earlier in zip(links, [speed, *links], strict=False)}
    assert max(instructions(generate(with_output(system, links[-1], chain))).values()) >= 2 * len(links)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda speed: speed + Symbol("stray"), "stray is used, but nothing defines it"),
        (sympy.erf, "erf cannot be generated"),
    ],
)
def test_what_cannot_be_generated_is_refused(make, cause):
    system = braked_flywheel()
    with pytest.raises(ValueError, match=cause):
        generate(with_output(system, make(system.speeds[0].after)))


def test_a_bound_may_not_use_what_its_substep_solves():
    system = braked_flywheel()
    row = replace(system.constraints[0], upper=system.speeds[0].after)
    with pytest.raises(ValueError, match="is used before it is known"):
        generate(replace(system, constraints=(row,)))

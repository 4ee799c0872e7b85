"""WebAssembly and a Cortex-M7 give the bits of the native build."""

import math
import struct

import lief
import pytest
import unicorn
import wasmtime
from unicorn import arm_const as arm

from halfshaft.fmu.code.sources import bare_names
from halfshaft.fmu.toolchain.compiler import compile_c, zig
from halfshaft.fmu.toolchain.platforms import choose_targets
from halfshaft.model.base.variables import Variable
from tests.fmu.conformance import standard_functions
from tests.fmu.importer import CO_SIMULATION, ERROR, OK, Unit
from tests.fmu.programs import DRIVERS, binary, need_program, run, source_files
from tests.fmu.unpacked import Unpacked
from tests.support import fmu_of
from tests.support.builds import ROOT

pytestmark = pytest.mark.long

EXAMPLES = ROOT / "examples" / "targets"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    return Unpacked(fmu_of("hatchback", vehicle=True, platform="wasm32"), tmp_path_factory.mktemp("web"))


class WasmUnit:
    """An instance in a module that is given no imports."""

    def __init__(self, fmu, library):
        self.variables, self.store = library.variables, wasmtime.Store()
        module = wasmtime.Module(self.store.engine, binary(fmu.folder, "wasm32").read_bytes())
        self.exports = wasmtime.Instance(self.store, module, []).exports(self.store)
        self.names = {each.name for each in module.exports}
        self.call("_initialize")
        name, guid = (self.put(text.encode() + b"\0") for text in ("unit", library.description.guid))
        self.component = self.call("fmi2Instantiate", name, CO_SIMULATION, guid, 0, 0, 0, 0)
        self.cell = self.put(bytes(16))
        assert self.fmi("EnterInitializationMode") == self.fmi("ExitInitializationMode") == OK

    def call(self, name, *arguments):
        return self.exports[name](self.store, *arguments)

    def fmi(self, name, *arguments):
        return self.call(f"fmi2{name}", self.component, *arguments)

    def put(self, data, at=None):
        at = at or self.call("malloc", len(data))
        self.exports["memory"].write(self.store, data, at)
        return at

    def read(self, at, size):
        return bytes(self.exports["memory"].read(self.store, at, at + size))

    def access(self, verb, name, value=0):
        variable = self.variables[name]
        layout = "<dI" if variable.type == "Real" else "<i4xI"
        self.put(struct.pack(layout, value, variable.valueReference), self.cell)
        assert self.fmi(verb + variable.type, self.cell + 8, 1, self.cell) == OK
        return struct.unpack(layout, self.read(self.cell, 12))[0]


def test_webassembly_gives_the_native_bits_through_a_launch_shifts_and_a_stop(web, car):
    unit, native, gears = WasmUnit(web, car.library), Unit(car.library).start(), set()
    for _ in range(25):
        pedals = {"Throttle": float(native.time < 15), "Brake": float(native.time >= 15)}
        for name, value in pedals.items():
            unit.access("Set", name, value)
        assert unit.fmi("DoStep", native.time, 1.0, 1) == OK
        expected = native.set(pedals).step(1.0).bits()
        assert {name: float(unit.access("Get", name)).hex() for name in expected} == expected
        gears.add(native["Gear"])
    assert gears >= {1, 2, 3} and native["Speed"] == 0


def test_the_module_exports_the_standard_and_says_why_it_refuses(web, car):
    unit, native = WasmUnit(web, car.library), Unit(car.library).start()
    own = {"memory", "malloc", "free", "lastMessage", "_initialize", "__indirect_function_table"}
    assert unit.names - {"__stack_pointer"} == {*standard_functions("2.0", ["CoSimulation"]), *own}
    assert unit.fmi("DoStep", 1e-7, 1e-6, 1) == native.call("fmi2DoStep", 1e-7, 1e-6, 1) == ERROR
    assert unit.read(unit.call("lastMessage"), 200).partition(b"\0")[0].decode() == native.log[-1][2]
    assert "wasi-libc" in (web.folder / "documentation/licenses/license.txt").read_text("utf-8")


def test_the_javascript_example_prints_the_native_speeds(web, car):
    need_program("node")
    native = Unit(car.library).start().set({"Throttle": 1})
    printed = run("node", EXAMPLES / "launch.mjs", web.folder).split()
    assert list(map(float, printed)) == [native.step(1.0)["Speed"] for _ in range(10)]


def test_all_platforms_are_those_that_importers_load():
    assert ".wasm" not in {target.suffix for target in choose_targets(["all"])}
    assert ".wasm" in {target.suffix for target in choose_targets(["all", "wasm32"])}


class CortexM7:
    """An emulated one, with a program in its memory and nothing else."""

    STACK_TOP, STACK_BYTES = 0x2001_0000, 0x1_0000
    RETURN = 0x100  # no code is there: a call ends when it comes back to it

    def __init__(self, program):
        self.program = lief.ELF.parse(program)
        self.core = core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        core.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_M7)
        core.mem_map(0, 1 << 20)
        core.mem_map(self.STACK_TOP - self.STACK_BYTES, self.STACK_BYTES)
        for segment in self.program.segments:
            if segment.type == segment.TYPE.LOAD:
                core.mem_write(segment.virtual_address, bytes(segment.content))

    def call(self, name, *numbers):
        """Returns both registers that may hold a result: the pointer, and the double."""
        for register, number in enumerate(numbers, arm.UC_ARM_REG_D0):
            self.core.reg_write(register, *struct.unpack("<Q", struct.pack("<d", number)))
        self.core.reg_write(arm.UC_ARM_REG_SP, self.STACK_TOP)
        self.core.reg_write(arm.UC_ARM_REG_LR, self.RETURN | 1)
        self.core.emu_start(self.program.get_symbol(name).value, self.RETURN)
        bits = struct.pack("<Q", self.core.reg_read(arm.UC_ARM_REG_D0))
        return self.core.reg_read(arm.UC_ARM_REG_R0), *struct.unpack("<d", bits)


def for_cortex_m7(folder):
    """examples/targets/plant.c as a program. The C library lends its headers, and none of its code."""
    files = source_files(folder) | {
        path.name: path.read_text("utf-8") for path in (EXAMPLES / "plant.c", DRIVERS / "bare_runtime.c")
    }
    processor = "-mcpu=cortex_m7+fp_armv8d16"
    flags = [
        processor,
        "-c",
        "-g0",
        "-fno-pic",
        "-fno-unwind-tables",
        "-Wall",
        "-Werror",
    ]
    objects = {
        f"{name}.o": compile_c(files, [*flags, f"{name}.c"], "out.o", zig("thumb-linux-musleabihf"))
        for name in ("plant", "bare_runtime")
    }
    linking = [processor, "-nostdlib", "-static", "-Wl,--entry=plant_start", "-Wl,--no-gc-sections", *objects]
    return compile_c(objects, linking, "plant.elf", zig("thumb-freestanding-eabihf"))


def test_a_cortex_m7_without_a_c_library_gives_the_native_bits(car):
    board, native = CortexM7(for_cortex_m7(car.folder)), Unit(car.library).set({"body.mass": 1100}).start()
    assert board.call("plant_start", 1100)[0] == 0
    gears = set()
    for pedals, ticks in (((1, 0), 4000), ((0, 1), 2500)):
        native.set(dict(zip(("Throttle", "Brake"), pedals, strict=True)))
        for _ in range(ticks):
            assert board.call("plant_tick", *pedals)[1] == native.step(0.001)["Speed"]
        gears.add(native["Gear"])
    assert 2 in gears and native["Speed"] == 0
    board.call("plant_start", math.inf)
    assert math.isnan(board.call("plant_tick", 1, 0)[1])


def test_names_in_c_stay_apart():
    names = ["a.b", "a_b", "a_b_2", "gears[1]", "map[1,2]", "*/ ä"]
    found = bare_names("input", [Variable(name, "", "") for name in names])
    assert list(found) == [f"INPUT_{name}" for name in ("a_b", "a_b_", "a_b_2", "gears_1", "map_1_2", "____")]

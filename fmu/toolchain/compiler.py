"""Compiling C for any platform from any other, with the zig toolchain or the compiler that CC names."""

import errno
import os
import platform
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from halfshaft.fmu.toolchain.cache import cached, digest, folder, is_writable
from halfshaft.fmu.toolchain.platforms import TARGETS, Target, this_target
from halfshaft.model.base.errors import HalfshaftError, InputError, Place, notices

# Without fused multiply-add every platform gives the same bits. Without errno, sqrt is one instruction.
EXACT_ARITHMETIC = ("-O2", "-ffp-contract=off", "-fno-math-errno")
# Vector loads of scalars that were just stored stall the processor.
_TUNING = ("-fno-tree-slp-vectorize", "-fomit-frame-pointer")
# LLVM would move operations past a branch but not their loads, and hold those on the stack meanwhile.
_ZIG_TUNING = ("-mllvm", "-instcombine-code-sinking=false")
# Copies of code that seldom runs take a fifth of the compiler's time. What a step needs asks to be inlined or unrolled.
_NO_COPIES = ("-finline-hint-functions", "-fno-unroll-loops", "-fno-vectorize")
# The kernels have thousands of variables, and a step gains nothing from notes on each one's life and type.
_NO_NOTES = ("-Xclang", "-disable-lifetime-markers", "-fno-strict-aliasing")
_PLAIN_EXPORTS = (
    "-s",
    "-fvisibility=hidden",
    "-DFMI2_OVERRIDE_FUNCTION_PREFIX",
    "-DFMI3_OVERRIDE_FUNCTION_PREFIX",
)
_SHARED_LIBRARY = ("-shared", "-fPIC", *_PLAIN_EXPORTS)
# The host needs the module's memory for its arguments, and its table for a logger. The stack holds a copy of the state.
_WASM_MODULE = (
    *(
        "-mexec-model=reactor",
        "-rdynamic",
        "-Wl,--export=malloc,--export=free,--export-table,--growable-table",
    ),
    *(f"-Wl,-z,stack-size={1 << 20}", *_PLAIN_EXPORTS),
)
# As the system, gcc, clang and zig put it.
_NO_ROOM = re.compile(r"no ?space ?left|not enough space|disk ?quota", re.IGNORECASE)
_THIS_FILE = Path(__file__).read_bytes()


class NoRoomError(HalfshaftError):
    """The disk is full, which no other compiler or option would mend."""


def package_folder(name: str, needed_for: str) -> Path:
    """Where a package is installed. Importing it would take longer."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise HalfshaftError(f"{name} is not installed, and {needed_for} with it; run: pip install {name}")
    return Path(spec.origin).parent


def fmi_headers() -> Path:
    """The folder of the standard's headers."""
    return package_folder("fmpy", "the FMI headers come") / "c-code"


def native_library(files: Mapping[str, str], main: str, name: str) -> bytes:
    """A shared library for this machine."""
    return compile_library(files, main, name, this_target())


def compile_library(
    files: Mapping[str, str], main: str, name: str, target: Target, parts: Mapping[str, str] | None = None
) -> bytes:
    """A shared library, from the cache if it is there. CC is used for this machine's processor only.

    `parts` are C files that together stand for `main`. zig compiles them side by side.
    """
    uses_cc = bool(os.environ.get("CC", "").strip()) and target.name == this_target().name
    compiler = _default_compiler() if uses_cc else zig(target.triple)
    machine = (platform.node(), platform.machine()) if target.is_tuned else ()
    tools = (_installed(compiler) if uses_cc else _zig_version(), _fixed_inputs(), machine)
    key = digest("library", sorted(files.items()), main, parts, name, target, tools)
    output = name + target.suffix
    if parts and not uses_cc and target.suffix in (".so", ".dylib"):
        return cached(key, lambda: _link({**files, **parts}, list(parts), output, target, compiler, uses_cc))
    return cached(key, lambda: _link(files, [main], output, target, compiler, uses_cc))


def _link(
    files: Mapping[str, str],
    mains: list[str],
    output: str,
    target: Target,
    compiler: list[str],
    uses_cc: bool,
) -> bytes:
    if target.suffix == ".wasm":
        return compile_c(files, [*_WASM_MODULE, *mains], output, compiler)
    own_processor = "-march=native" if target.name.startswith("x86_64") else "-mcpu=native"
    arguments = [*_SHARED_LIBRARY, *[own_processor] * target.is_tuned, *mains]
    if uses_cc:
        return compile_c(files, [*arguments, "-lm"], output, compiler)
    if target.suffix == ".dll":
        try:
            return compile_for_windows(files, arguments, ["-shared", "-Wl,--entry=enter_library"], output)
        except NoRoomError:
            raise
        except HalfshaftError:
            # Another release of zig may link otherwise. Any other failure repeats below.
            notices.warning(
                "linking win64 with MinGW's runtime; the first time, this takes up to two minutes"
            )
    naming = [f"-Wl,-install_name,@rpath/{output}"] if target.suffix == ".dylib" else []
    return compile_c(files, [*naming, *arguments], output, compiler)


def compile_for_windows(
    files: Mapping[str, str], compiling: Sequence[str], linking: Sequence[str], output: str
) -> bytes:
    """One C file, linked to Windows' own C library alone. It takes two calls: -nostdlib also hides the headers."""
    compiler = zig(TARGETS["x86_64-windows"].triple)
    arguments = ["-c", "-include", "windows_runtime.h", *compiling]
    compiled = compile_c({**files, "windows_runtime.h": _windows_runtime()}, arguments, "main.obj", compiler)
    arguments = ["-s", "-nostdlib", "-rtlib=compiler-rt", "main.obj", *linking, "-lucrtbase"]
    return compile_c({"main.obj": compiled}, arguments, output, compiler)


def zig(triple: str) -> list[str]:
    program = package_folder("ziglang", "the C compiler comes") / "zig"
    return [str(program), "cc", "-target", triple, *_ZIG_TUNING, *_NO_COPIES, *_NO_NOTES]


def compile_c(
    files: Mapping[str, str | bytes], arguments: Sequence[str], output: str, compiler: Sequence[str] = ()
) -> bytes:
    """Compiles in a scratch folder that holds `files`, with the FMI headers in reach. Returns `output`.

    `arguments` name the files to compile. The default compiler is CC, or else zig for this machine.
    """
    command = [*(compiler or _default_compiler()), *EXACT_ARITHMETIC, *_TUNING, "-I", str(fmi_headers())]
    try:
        # On Windows, a virus scanner may still hold the new file when the folder goes.
        with TemporaryDirectory(prefix="halfshaft-", ignore_cleanup_errors=True) as scratch:
            for name, content in files.items():
                Path(scratch, name).write_bytes(content.encode() if isinstance(content, str) else content)
            _run(command, [*arguments, "-o", output], Path(scratch))
            return Path(scratch, output).read_bytes()
    except OSError as error:
        kind = NoRoomError if error.errno in (errno.ENOSPC, errno.EDQUOT) else HalfshaftError
        raise kind(
            f"the C compiler's temporary files cannot be written: {error.strerror}; "
            "make room, or set TMPDIR (TEMP on Windows) to another folder"
        ) from None


def _run(command: list[str], arguments: list[str], scratch: Path) -> None:
    # zig would keep a copy of every object in the user's cache for ever.
    folders = {"ZIG_LOCAL_CACHE_DIR": scratch / "cache", "ZIG_GLOBAL_CACHE_DIR": _folder_for_zig()}
    environment = os.environ | {name: str(path) for name, path in folders.items()}
    try:
        result = subprocess.run(
            [*command, *arguments], cwd=scratch, env=environment, capture_output=True, check=False
        )
    except OSError as error:
        raise HalfshaftError(
            f"the C compiler {command[0]} cannot be run: {error.strerror}; check CC"
        ) from None
    if result.returncode == 0 and (scratch / arguments[-1]).is_file():
        return
    report = (result.stdout + result.stderr).decode(errors="replace").strip()
    if _NO_ROOM.search(report) or not is_writable(scratch):
        raise NoRoomError(
            f"the C compiler ran out of disk space, in {scratch.parent} or {folders['ZIG_GLOBAL_CACHE_DIR']}; "
            "make room, or set TMPDIR (TEMP on Windows) and ZIG_GLOBAL_CACHE_DIR to other folders"
        )
    raise HalfshaftError(
        f"the C compiler failed with status {result.returncode}: {shlex.join(command)}\n{report[:4000]}"
    )


def _folder_for_zig() -> Path:
    """Where it keeps each platform's C library. Its own choice is in the home folder, which may not be writable."""
    named = os.environ.get("ZIG_GLOBAL_CACHE_DIR")
    try:
        usual = Path(named).absolute() if named else user_cache_path("zig", False, opinion=False)
    except RuntimeError:  # there is no home folder
        return folder() / "zig"
    return usual if usual.is_absolute() and is_writable(usual) else folder() / "zig"


def _default_compiler() -> list[str]:
    named = os.environ.get("CC", "").strip()
    if not named:
        return zig(this_target().triple)
    try:
        words = [named] if Path(named).is_file() else shlex.split(named, posix=os.name != "nt")
    except ValueError as error:
        raise InputError(Place(key="CC"), f"is not a command: {error}") from None
    program = Path(words[0].strip('"'))
    # The compiler runs in another folder, so a relative path must be fixed first.
    return [str(program.absolute() if program.is_file() else program), *words[1:]]


def _installed(command: Sequence[str]) -> list[object]:
    """The command, and the size and date of each program in it, which change when it is upgraded."""
    programs = [Path(found).stat() for word in command if (found := shutil.which(word))]
    return [*command, *((program.st_size, program.st_mtime_ns) for program in programs)]


@cache
def _zig_version() -> str:
    from importlib.metadata import version  # slow to import

    package_folder("ziglang", "the C compiler comes")
    return version("ziglang")


def _windows_runtime() -> bytes:
    return resources.files("halfshaft.fmu").joinpath("templates/windows_runtime.h").read_bytes()


@cache
def _fixed_inputs() -> str:
    """All that goes into a library beside its sources and the compiler."""
    headers = [path.read_bytes() for path in sorted(fmi_headers().glob("fmi[23]*.h"))]
    return digest(_THIS_FILE, _windows_runtime(), headers)

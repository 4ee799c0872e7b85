"""Compiling C for any platform from any other, with the zig toolchain or the compiler that CC names."""

import os
import platform
import shlex
import struct
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from halfshaft.model.base.errors import HalfshaftError, InputError, Place, notices, suggest


@dataclass(frozen=True)
class Platform:
    name: str  # its folder under binaries/
    suffix: str
    targets: tuple[str, ...]


PLATFORMS = {
    "linux64": Platform("linux64", ".so", ("x86_64-linux-gnu.2.17",)),
    "win64": Platform("win64", ".dll", ("x86_64-windows-gnu",)),
    "darwin64": Platform("darwin64", ".dylib", ("x86_64-macos.11.0", "aarch64-macos.11.0")),
}

# Without fused multiply-add every platform gives the same bits. Without errno, sqrt is one instruction.
EXACT_ARITHMETIC = ("-O2", "-ffp-contract=off", "-fno-math-errno")
# Vector loads of scalars that were just stored stall the processor.
_TUNING = ("-fno-tree-slp-vectorize", "-fomit-frame-pointer")
_SHARED_LIBRARY = ("-s", "-shared", "-fPIC", "-fvisibility=hidden", "-DFMI2_OVERRIDE_FUNCTION_PREFIX")

_UNIVERSAL_MAGIC = 0xCAFEBABE
_UNIVERSAL_ALIGNMENT_BITS = 14  # the page size of Apple's processors


def this_platform() -> Platform:
    if sys.platform.startswith("linux") and platform.machine() == "aarch64":
        # FMI 2.0 has no folder of its own for it.
        return Platform("linux64", ".so", ("aarch64-linux-gnu.2.17",))
    return PLATFORMS[{"win32": "win64", "darwin": "darwin64"}.get(sys.platform, "linux64")]


def choose_platforms(names: Sequence[str]) -> list[Platform]:
    accepted = [*PLATFORMS, "all"]
    for name in names:
        if name not in accepted:
            raise InputError(Place(key="platform"), f"is {name!r}; {suggest(name, accepted)}")
    return [each for each in PLATFORMS.values() if each.name in names or "all" in names] or [this_platform()]


def fmi_headers() -> Path:
    """The folder of the standard's headers, which come with FMPy. Importing FMPy would take longer."""
    spec = find_spec("fmpy")
    if spec is None or spec.origin is None:
        raise HalfshaftError("FMPy is not installed, and the FMI headers come with it; run: pip install fmpy")
    return Path(spec.origin).parent / "c-code"


def compile_library(files: Mapping[str, str], main: str, name: str, destination: Platform) -> bytes:
    """The shared library for a platform. CC is used for this machine's platform only."""
    output = name + destination.suffix
    if os.environ.get("CC", "").strip() and destination == this_platform():
        return compile_c(files, [*_SHARED_LIBRARY, main, "-lm"], output)
    if destination.name == "win64":
        try:
            return compile_for_windows(
                files, [*_SHARED_LIBRARY, main], ["-shared", "-Wl,--entry=enter_library"], output
            )
        except HalfshaftError:
            # Another release of zig may link otherwise. Any other failure repeats below.
            notices.warning(
                "linking win64 with MinGW's runtime; the first time, this takes up to two minutes"
            )
    slices = []
    for target in destination.targets:
        naming = [f"-Wl,-install_name,@rpath/{output}"] if "macos" in target else []
        slices.append(compile_c(files, [*_SHARED_LIBRARY, *naming, main], output, zig(target)))
    return slices[0] if len(slices) == 1 else _universal(slices)


def compile_for_windows(
    files: Mapping[str, str], compiling: Sequence[str], linking: Sequence[str], output: str
) -> bytes:
    """One C file, linked to Windows' own C library alone. It takes two calls: -nostdlib also hides the headers."""
    compiler = zig(PLATFORMS["win64"].targets[0])
    runtime = resources.files("halfshaft.fmu").joinpath("templates/windows_runtime.h").read_bytes()
    arguments = ["-c", "-include", "windows_runtime.h", *compiling]
    compiled = compile_c({**files, "windows_runtime.h": runtime}, arguments, "main.obj", compiler)
    arguments = ["-s", "-nostdlib", "-rtlib=compiler-rt", "main.obj", *linking, "-lucrtbase"]
    return compile_c({"main.obj": compiled}, arguments, output, compiler)


def zig(target: str) -> list[str]:
    return [sys.executable, "-m", "ziglang", "cc", "-target", target]


def compile_c(
    files: Mapping[str, str | bytes], arguments: Sequence[str], output: str, compiler: Sequence[str] = ()
) -> bytes:
    """Compiles in a scratch folder that holds `files`, with the FMI headers in reach. Returns `output`.

    `arguments` name the files to compile. The default compiler is CC, or else zig for this machine.
    """
    command = [*(compiler or _default_compiler()), *EXACT_ARITHMETIC, *_TUNING, "-I", str(fmi_headers())]
    # On Windows, a virus scanner may still hold the new file when the folder goes.
    with TemporaryDirectory(prefix="halfshaft-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for name, content in files.items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        # zig would keep a copy of every object in the user's cache for ever.
        environment = os.environ | {"ZIG_LOCAL_CACHE_DIR": str(folder / "cache")}
        try:
            result = subprocess.run(
                [*command, *arguments, "-o", output],
                cwd=folder,
                env=environment,
                capture_output=True,
                check=False,
            )
        except OSError as error:
            raise HalfshaftError(
                f"the C compiler {command[0]} cannot be run: {error.strerror}; check CC"
            ) from None
        if result.returncode != 0 or not (folder / output).is_file():
            report = (result.stdout + result.stderr).decode(errors="replace").strip()[:4000]
            raise HalfshaftError(
                f"the C compiler failed with status {result.returncode}: {shlex.join(command)}\n{report}"
            )
        return (folder / output).read_bytes()


def _default_compiler() -> list[str]:
    named = os.environ.get("CC", "").strip()
    if not named:
        targets = this_platform().targets
        return zig(targets[-1] if platform.machine() == "arm64" else targets[0])
    try:
        words = [named] if Path(named).is_file() else shlex.split(named, posix=os.name != "nt")
    except ValueError as error:
        raise InputError(Place(key="CC"), f"is not a command: {error}") from None
    program = Path(words[0].strip('"'))
    # The compiler runs in another folder, so a relative path must be fixed first.
    return [str(program.absolute() if program.is_file() else program), *words[1:]]


def _universal(slices: Sequence[bytes]) -> bytes:
    """One macOS library from one for each processor, as Apple's lipo joins them."""
    page = 1 << _UNIVERSAL_ALIGNMENT_BITS
    header = struct.pack(">II", _UNIVERSAL_MAGIC, len(slices))
    body = b""
    for library in slices:
        body += bytes(-len(body) % page)
        processor = struct.unpack_from("<II", library, 4)
        header += struct.pack(">5I", *processor, page + len(body), len(library), _UNIVERSAL_ALIGNMENT_BITS)
        body += library
    return header.ljust(page, b"\0") + body

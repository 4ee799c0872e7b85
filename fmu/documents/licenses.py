"""The notices of all that an FMU is made from, read from the packages that supply it."""

from collections.abc import Sequence
from importlib import resources

from halfshaft.fmu.toolchain.compiler import fmi_headers


def licenses(platforms: Sequence[str], version: int) -> dict[str, str]:
    """The text of each notice, by file name."""
    header = (fmi_headers() / f"fmi{version}Functions.h").read_text("utf-8")
    start = header.rindex("\n", 0, header.index("Copyright")) + 1
    zig = resources.files("ziglang")
    notices = {
        "halfshaft.txt": resources.files("halfshaft.fmu")
        .joinpath("templates/license.txt")
        .read_text("utf-8"),
        "fmi.txt": header[start : header.index("*/", start)],
        "zig.txt": zig.joinpath("LICENSE").read_text("utf-8"),  # its runtime routines may be linked in
    }
    if "win64" in platforms:
        notices["mingw-w64.txt"] = zig.joinpath("lib/libc/mingw/COPYING").read_text("utf-8")
    if "wasm32" in platforms:
        texts = (
            "LICENSE",
            "LICENSE-MIT",
            "libc-bottom-half/cloudlibc/LICENSE",
            "libc-top-half/musl/COPYRIGHT",
        )
        notices["wasi-libc.txt"] = "\n".join(
            zig.joinpath(f"lib/libc/wasi/{name}").read_text("utf-8") for name in texts
        )
    # The standard has importers look for this one.
    summary = "This FMU was built by Halfshaft. These notices cover all that it is made from.\n"
    whole = "".join(f"\n---- {name} ----\n\n{text.strip()}\n" for name, text in notices.items())
    return {"license.txt": summary + whole, **notices}

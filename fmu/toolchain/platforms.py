"""The systems and processors that an FMU can be built for, and the folders that their libraries go in."""

import platform
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from halfshaft.model.base.errors import InputError, Place, suggest


@dataclass(frozen=True)
class Target:
    """One processor under one system."""

    name: str  # its folder in FMI 3.0
    platform: str  # the --platform that asks for it, and its folder in FMI 2.0
    suffix: str
    triple: str  # as zig names it
    is_tuned: bool = False  # for this machine's own processor
    is_in_all: bool = True  # desktop importers load it


TARGETS = {
    target.name: target
    for target in (
        Target("x86_64-linux", "linux64", ".so", "x86_64-linux-gnu.2.17"),
        Target("aarch64-linux", "aarch64-linux", ".so", "aarch64-linux-gnu.2.17"),
        Target("x86_64-windows", "win64", ".dll", "x86_64-windows-gnu"),
        Target("x86_64-darwin", "darwin64", ".dylib", "x86_64-macos.11.0"),
        Target("aarch64-darwin", "darwin64", ".dylib", "aarch64-macos.11.0"),
        Target("wasm32-wasi", "wasm32", ".wasm", "wasm32-wasi", is_in_all=False),
    )
}


def this_target() -> Target:
    system = {"win32": "windows", "darwin": "darwin"}.get(sys.platform, "linux")
    is_arm = platform.machine().lower() in ("aarch64", "arm64") and system != "windows"
    return TARGETS[f"{'aarch64' if is_arm else 'x86_64'}-{system}"]


def choose_targets(names: Sequence[str]) -> list[Target]:
    """`names` are platforms, "all" or "native". With none, it is this machine's platform."""
    here = this_target()
    accepted = [*dict.fromkeys(target.platform for target in TARGETS.values()), "all", "native"]
    for name in names:
        if name not in accepted:
            raise InputError(Place(key="platform"), f"is {name!r}; {suggest(name, accepted)}")
    wanted = {here.platform if name == "native" else name for name in names} or {here.platform}
    return [
        replace(target, is_tuned=target == here and "native" in names)
        for target in TARGETS.values()
        if target.platform in wanted or ("all" in wanted and target.is_in_all)
    ]


def library_here(folder: str | Path, identifier: str) -> Path | None:
    """The library for this machine in an unpacked FMU of either version."""
    here = this_target()
    for name in (here.name, here.platform):
        if (path := Path(folder, "binaries", name, identifier + here.suffix)).is_file():
            return path
    return None

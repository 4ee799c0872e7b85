"""`inspect` against an uncached build, on a chain of 500 parts. Each runs in a process of its own.

python -m tests.benchmarks.inspect_chain [gears|springs|clutches|mixed]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PARTS = 500
LINKS = {
    "gears": ["gear"],
    "springs": ["springDamper"],
    "clutches": ["plainClutch"],
    "mixed": ["gear", "springDamper"],
}


def chain(links):
    """An inertia, a link, an inertia and so on, behind a torque source."""
    parts, connections, last = ['drive = {type="torqueSource"}'], [], "drive.shaft"
    for i in range(PARTS - 1):
        kind = links[i // 2 % len(links)] if i % 2 else "inertia"
        values = {
            "inertia": f"inertia={0.1 + i / 1000:g}",
            "gear": f"gearRatio={1.01 if i % 8 < 4 else 0.99}",
            "springDamper": "stiffness=1000, damping=1",
            "plainClutch": "maxTorque=100, signals={command=1}",
        }
        near, far = ("input", "output") if kind == "gear" else "ab"
        parts.append(f'p{i} = {{type="{kind}", {values[kind]}}}')
        connections.append([last, f"p{i}.{near}"])
        last = f"p{i}.{far}"
    return "\n".join(["format = 1", f"connect = {json.dumps(connections)}", "[components]", *parts])


def cpu_time(*arguments):
    start = sum(os.times()[2:4])
    environment = os.environ | {"HALFSHAFT_CACHE_MB": "0"}
    command = [sys.executable, "-m", "halfshaft", *map(str, arguments)]
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ["springs"]:
            (path := Path(folder, "chain.toml")).write_text(chain(LINKS[name]), encoding="utf-8")
            inspecting, building = (
                cpu_time("inspect", path),
                cpu_time("build", path, "-o", path.with_suffix(".fmu")),
            )
            print(
                f"{name}: inspect {inspecting:.1f} s, build {building:.1f} s, ratio {inspecting / building:.2f}",
                flush=True,
            )

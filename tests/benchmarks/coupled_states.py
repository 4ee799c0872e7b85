"""How a build grows with a component's coupled states: python -m tests.benchmarks.coupled_states [TURNS]

Each build is a new process with an empty cache, and each figure the least of the turns.
"""

import sys
import tempfile
from pathlib import Path

import halfshaft
from tests.benchmarks.first_build import least
from tests.benchmarks.speed.release import installed
from tests.language import coupled
from tests.support.builds import ROOT

#: Each model's keys, the row that it is compared with, and the most that their ratio may be.
MODELS = {
    "A planar body, with updates written by hand": ({"form": "updates"}, 0, 1),
    "The same with `m.der`: 4 states": ({}, 0, 2),
    "Ten of them, hitched in a row: 40 states": ({"states": "40"}, 1, 15),
    "4 states, each of which depends on all": ({"law": "dense"}, 3, 1),
    "40 such states": ({"law": "dense", "states": "40"}, 3, 15),
}


def main(scratch, turns):
    place, plugin = installed(ROOT, scratch / "ours"), scratch / "plugin.py"
    plugin.write_text(f"{Path(coupled.__file__).read_text('utf-8')}\ndefine()\n", "utf-8")
    files = [
        halfshaft.convert(coupled.bench(**keys), scratch / f"{number}.toml")
        for number, (keys, *_) in enumerate(MODELS.values())
    ]
    times = least([(place, [file, "--plugin", plugin]) for file in files], scratch, turns)
    print("| Component | CPU, s | Ratio | Clock, s | Ratio | At most |\n" + "|---" * 6 + "|")
    for (label, (_, other, most)), own in zip(MODELS.items(), times, strict=True):
        cells = (f"{new:.2f} | {new / old:.2f} |" for new, old in zip(own, times[other], strict=True))
        print(f"| {label} |", *cells, f"{most} |")
    return all(
        own[0] <= most * times[other][0] for (_, other, most), own in zip(MODELS.values(), times, strict=True)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 3))

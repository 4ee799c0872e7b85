"""Makes each parameter of each component act wrongly in turn, and says whether a test notices.

    python -m tests.benchmarks.planted_faults [TYPE.KEY[:FAULT] ...] [--keep FOLDER]

A number is `halved` or `negated` inside the FMU, a list or table is also made `flat`, and a choice is
`ignored`. The FMUs are built once, with a switch for the fault. The exit code is 1 if a fault goes unnoticed.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from halfshaft.fmu import sources
from halfshaft.model.language.core import Core
from halfshaft.model.language.parameters import ABSENT, REQUIRED, Grid, Number, Numbers, Table
from halfshaft.model.library.catalogue import component_types

TESTS = Path(__file__).parents[1]
# The other folders test the tools around the physics, often by comparing two runs of ours.
PHYSICS = ("components", "cycles", "drivetrain", "shifting")
SECONDS_FOR_A_FAULT = 40

SWITCH = """
#include <stdio.h>
#include <stdlib.h>
static const struct { int index, first, whole; const char *label; } PLANTED[] = { %s {0, 0, 0, NULL} };

static const char *drivetrain_configure(Drivetrain *d, const double *given) {
    const char *label = getenv("PLANTED_IN"), *fault = getenv("PLANTED_FAULT"), *log = getenv("PLANTED_LOG");
    FILE *file = log ? fopen(log, "a") : NULL;
    for (int i = 0; file && PLANTED[i].label; i++) {
        if (given[PLANTED[i].index] != 0) fprintf(file, "%%s\\n", PLANTED[i].label);
    }
    if (file) fclose(file);
    /* A fault that breaks a rule between parameters would be noticed for that alone, so a milder one is tried. */
    const double factors[] = { fault && !strcmp(fault, "negated") ? -1 : 0.5, 1.5, 0.9 };
    for (int attempt = 0; label && attempt < 3; attempt++) {
        double wrong[N_PARAMETERS];
        memcpy(wrong, given, sizeof wrong);
        for (int i = 0; PLANTED[i].label; i++) {
            double *value = &wrong[PLANTED[i].index];
            if (strcmp(PLANTED[i].label, label) || *value == -1) continue;
            if (!strcmp(fault, "flat")) *value = given[PLANTED[i].first];
            else *value = PLANTED[i].whole ? *value + 1 : *value * factors[attempt];
        }
        if (!configure_as_given(d, wrong)) return NULL;
    }
    return configure_as_given(d, given);
}
"""


def build_with_the_switch():
    numbers, option, step_code, known = Core.numbers, Core.option, sources.step_code, {}

    def noting_numbers(m, key):
        symbols = numbers(m, key)
        declared = next(each for each in m.component.parameters if each.key == key)
        entries = list(symbols)
        if isinstance(declared, Table | Grid):  # the values, and not the axes
            width = len(m.component.values[key][0])
            entries = [
                s for i, s in enumerate(symbols) if i % width and (i > width or isinstance(declared, Table))
            ]
        known.update({s.name: None for s in symbols})
        known.update({s.name: (f"{m.component.type}.{key}", entries[0].name) for s in entries})
        return symbols

    def wrong_option(m, key):
        label, value = f"{m.component.type}.{key}", option(m, key)
        declared = next(each for each in m.component.parameters if each.key == key)
        if declared.default in (REQUIRED, ABSENT) or value == (usual := declared.check(declared.default)):
            return value
        if "PLANTED_LOG" in os.environ:
            with Path(os.environ["PLANTED_LOG"]).open("a") as log:
                print(label, file=log)
        return usual if os.environ.get("PLANTED_IN") == label else value

    def switched(system):
        index = {variable.name: i for i, variable in enumerate(system.parameters)}
        rows = "".join(
            f'{{{index[v.name]}, {index.get(found[1], 0)}, {int(v.type != "Real")}, "{found[0]}"}}, '
            for v in system.parameters
            if (found := known.get(v.name))
        )
        files = step_code(system)
        step = files["step.h"].replace("*drivetrain_configure(", "*configure_as_given(", 1)
        return files | {"step.h": step + SWITCH % rows}

    Core.numbers, Core.option, sources.step_code = noting_numbers, wrong_option, switched


def all_faults():
    """A choice with no default has no usual value to fall back to, so its tests cannot pass without it."""
    for name, kind in component_types().items():
        for each in kind.parameters if kind.is_built_in() else ():
            if isinstance(each, Number | Table | Grid):
                yield f"{name}.{each.key}", "halved"
            elif each.default not in (REQUIRED, ABSENT):
                yield f"{name}.{each.key}", "ignored"
            if isinstance(each, Numbers | Table | Grid):
                yield f"{name}.{each.key}", "flat"


def in_a_child(work):
    """So that no fixture or cached run outlives the fault."""
    with tempfile.TemporaryFile("w+") as result:
        if (child := os.fork()) == 0:
            try:
                json.dump(work(), result)
                result.flush()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        result.seek(0)
        return json.loads(result.read() or '"crashed"')


def failures(items, before=lambda item: None):
    for item, following in zip(items, [*items[1:], None], strict=False):
        before(item)
        yield item, any(report.failed for report in runtestprotocol(item, log=False, nextitem=following))


class Planter:
    def __init__(self, faults, folder):
        self.faults, self.folder, self.unnoticed = faults, folder, []

    def survey(self, items):
        """By each test that passes, the parameters that its FMUs use."""
        log, used = self.folder / "used.txt", {}
        os.environ["PLANTED_LOG"] = str(log)
        for item, failed in failures(items, lambda _: log.write_text("")):
            used[item.nodeid] = None if failed else sorted(set(log.read_text().split()))
        return used

    def first_to_notice(self, label, fault, items):
        os.environ.update(PLANTED_IN=label, PLANTED_FAULT=fault)
        if fault == "ignored":  # it changes the structure
            os.environ["HALFSHAFT_TEST_BUILDS"] = tempfile.mkdtemp(dir=self.folder)
        for item, failed in failures(items):
            if failed or time.process_time() > SECONDS_FOR_A_FAULT:
                return item.nodeid if failed else None
        return None

    def pytest_runtestloop(self, session):
        record = self.folder / "survey.json"
        used = json.loads(record.read_text()) if record.exists() else {}
        if new := [item for item in session.items if used.get(item.nodeid) is None]:
            used |= in_a_child(lambda: self.survey(new))
        record.write_text(json.dumps(used))
        items = [item for item in session.items if used[item.nodeid] is not None]
        print(f"\n{len(items)} of {len(session.items)} tests pass with no fault")
        by_file, texts = defaultdict(set), {item.path: item.path.read_text("utf-8") for item in items}
        for item in items:
            by_file[item.path].update(used[item.nodeid])
        for label, fault in self.faults:
            kind, key = label.split(".")
            likely = sorted(
                (item for item in items if label in by_file[item.path]),
                key=lambda item: (
                    key not in texts[item.path],
                    kind not in texts[item.path],
                    len(by_file[item.path]),
                ),
            )
            found = in_a_child(lambda: self.first_to_notice(label, fault, likely))  # noqa: B023
            print(f"{label} {fault}: {found or 'UNNOTICED'}", flush=True)
            self.unnoticed += [] if found else [label]
        print(f"{len(self.faults) - len(self.unnoticed)} of {len(self.faults)} faults are noticed")
        return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "faults", nargs="*", default=["*"], help="such as body.mass, 'tire.*' or body.mass:negated"
    )
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the FMUs, while the source stays the same"
    )
    arguments = parser.parse_args()
    faults = [tuple(each.split(":")) for each in arguments.faults if ":" in each]
    faults += [
        each for each in all_faults() if any(fnmatchcase(each[0], asked) for asked in arguments.faults)
    ]
    folders = [str(each) for each in sorted(TESTS.iterdir()) if each.is_dir() and each.name in PHYSICS]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        os.environ.update(HALFSHAFT_TEST_BUILDS=str(folder), HALFSHAFT_CACHE=str(folder / "cache"))
        build_with_the_switch()
        planter = Planter(faults, folder)
        pytest.main([*folders, "-n", "0", "-q", "--capture=no", "-p", "no:cacheprovider"], [planter])
    return int(bool(planter.unnoticed))


if __name__ == "__main__":
    sys.exit(main())

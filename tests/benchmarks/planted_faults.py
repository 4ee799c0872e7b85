"""Makes each parameter of each component act wrongly in turn, and says whether a test notices.

    python -m tests.benchmarks.planted_faults [TYPE.KEY[:FAULT] ...] [--tests PATH ...] [--keep FOLDER]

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
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from halfshaft.fmu import package
from halfshaft.model.language.component import Component
from halfshaft.model.language.core import Core
from halfshaft.model.language.parameters import ABSENT, Choice, Flag, Grid, Number, Numbers, Table
from halfshaft.model.library.catalogue import component_types

TESTS = Path(__file__).parents[1]
# The other folders test the tools around the physics, often by comparing two runs of ours.
PHYSICS = ("components", "cycles", "drivetrain", "shifting")
FAULTS = ("halved", "negated", "flat", "ignored")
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
    /* The mildest is in a single entry of a list. */
    for (int i = 0; label && PLANTED[i].label; i++) {
        double wrong[N_PARAMETERS];
        if (strcmp(PLANTED[i].label, label) || given[PLANTED[i].index] == 0) continue;
        memcpy(wrong, given, sizeof wrong);
        wrong[PLANTED[i].index] *= 0.9;
        if (!configure_as_given(d, wrong)) return NULL;
    }
    return configure_as_given(d, given);
}
"""


def build_with_the_switch():
    numbers, create, step_code, known = Core.numbers, Component.__init__, package.step_code, {}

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

    def ignoring_a_choice(component, name, values, given, rewired):
        for each in (each for each in component.parameters if isinstance(each, Choice | Flag)):
            label = f"{component.type}.{each.key}"
            usual = None if each.default is ABSENT else each.check(each.default)
            if values[each.key] != usual and "PLANTED_LOG" in os.environ:
                with Path(os.environ["PLANTED_LOG"]).open("a") as log:
                    print(label, file=log)
            if os.environ.get("PLANTED_IN") == label:
                values, given = {**values, each.key: usual}, given - {each.key}
        create(component, name, values, given, rewired)

    def switched(system):
        index = {variable.name: i for i, variable in enumerate(system.parameters)}
        rows = "".join(
            f'{{{index[v.name]}, {index.get(found[1], 0)}, {int(v.type != "Real")}, "{found[0]}"}}, '
            for v in system.parameters
            if (found := known.get(v.name))
        )
        code = step_code(system)
        step = code.files["step.h"].replace("*drivetrain_configure(", "*configure_as_given(", 1)
        return replace(code, files=code.files | {"step.h": step + SWITCH % rows})

    Core.numbers, Component.__init__, package.step_code = noting_numbers, ignoring_a_choice, switched


def all_faults():
    for name, kind in component_types().items():
        for each in kind.parameters if kind.is_built_in() else ():
            if isinstance(each, Number | Table | Grid):
                yield f"{name}.{each.key}", "halved"
            elif isinstance(each, Choice | Flag):
                yield f"{name}.{each.key}", "ignored"
            if isinstance(each, Numbers | Table | Grid):
                yield f"{name}.{each.key}", "flat"


def in_a_child(work):
    """So that no fixture or cached run outlives the fault. A child that crashes gives None."""
    with tempfile.TemporaryFile("w+") as result:
        if (child := os.fork()) == 0:
            try:
                json.dump(work(), result)
                result.flush()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        result.seek(0)
        return json.loads(result.read() or "null")


def failures(items, before=lambda item: None):
    for item, following in zip(items, [*items[1:], None], strict=False):
        before(item)
        yield item, any(report.failed for report in runtestprotocol(item, log=False, nextitem=following))


class Planter:
    def __init__(self, faults, folder):
        self.faults, self.folder, self.noticed = faults, folder, 0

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
            self.noticed += bool(found)
        print(f"{self.noticed} of {len(self.faults)} faults are noticed")
        return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "faults", nargs="*", default=["*"], help="such as body.mass, 'tire.*' or body.mass:negated"
    )
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the FMUs, while the source stays the same"
    )
    parser.add_argument("--tests", nargs="+", help="only these files or folders, which is much quicker")
    arguments = parser.parse_args()
    faults_of_all = list(all_faults())
    faults = [tuple(each.split(":")) for each in arguments.faults if ":" in each]
    faults += [
        each for each in faults_of_all if any(fnmatchcase(each[0], asked) for asked in arguments.faults)
    ]
    for asked in arguments.faults:
        label, _, fault = asked.partition(":")
        if fault not in ("", *FAULTS) or not any(fnmatchcase(each, label) for each, _ in faults_of_all):
            parser.error(f"{asked} names no parameter, or no fault of {', '.join(FAULTS)}")
    folders = arguments.tests or [str(TESTS / name) for name in PHYSICS]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        os.environ.update(HALFSHAFT_TEST_BUILDS=str(folder), HALFSHAFT_CACHE=str(folder / "cache"))
        build_with_the_switch()
        planter = Planter(faults, folder)
        pytest.main(
            [*folders, "-m", "", "-n", "0", "-q", "--capture=no", "-p", "no:cacheprovider"], [planter]
        )
    return int(planter.noticed < len(faults))


if __name__ == "__main__":
    sys.exit(main())

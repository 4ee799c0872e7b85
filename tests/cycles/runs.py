"""Follows cycles on FMUs that are built once."""

from contextlib import contextmanager

import halfshaft
from halfshaft.validation.cycles.charge import judged
from halfshaft.validation.cycles.driving import drive_of, with_driver
from halfshaft.validation.cycles.outcome import needed, outcome
from halfshaft.validation.cycles.reading import read_cycle
from halfshaft.validation.running.instances.instance import opened
from tests.support import fmu_of


@contextmanager
def driven(source, overrides=None):
    with opened(fmu_of(with_driver(halfshaft.load(source, overrides=overrides)), vehicle=True)) as fmu:
        yield fmu


def follow(fmu, cycle, settings=None, record=(), plots=True, battery=False):
    """`battery` adds the runs that find a range and a corrected fuel."""
    cycle = read_cycle(cycle) if isinstance(cycle, str) else cycle
    results = drive_of(cycle, fmu).run(fmu, settings, record=[*needed(fmu, plots), *record])
    return judged(cycle, results, fmu, settings or {}) if battery else outcome(cycle, results, fmu)

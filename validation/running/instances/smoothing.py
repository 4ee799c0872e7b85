"""A model that pulses is never steady, and its slopes change with the crank's angle. Its mean has neither fault."""

from collections.abc import Iterator
from contextlib import contextmanager

from halfshaft.validation.running.instances.instance import Instance


@contextmanager
def without_pulses(fmu: Instance) -> Iterator[None]:
    if scale := fmu.get("PulseScale"):
        fmu["PulseScale"] = 0
    try:
        yield
    finally:
        if scale:
            fmu["PulseScale"] = scale

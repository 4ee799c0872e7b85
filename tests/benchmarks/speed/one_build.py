"""Builds one FMU in a process of its own: a preset, or a car with a number of wheels.

Prints the CPU time, and the sum of the greatest memory of Python and of the compiler.
"""

import os
import resource
import sys

import halfshaft
from tests.benchmarks.speed.cars import many_wheeled

if __name__ == "__main__":
    source, vehicle, output = sys.argv[1:]
    os.environ["HALFSHAFT_CACHE_MB"] = "0"
    halfshaft.build(many_wheeled(int(source)) if source.isdigit() else source, output, vehicle=vehicle == "1")
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    print("seconds", sum(usage.ru_utime + usage.ru_stime for usage in usages))
    print("megabytes", sum(usage.ru_maxrss for usage in usages) / 1024)

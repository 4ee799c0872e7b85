"""Reads 199 MiB logs under a 2 GB cap, and prints the memory as a multiple of the file's size. Linux only.

python -m tests.benchmarks.long_log
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZE = 199 * 2**20
CAP = 2 * 10**9
FILES = {
    "four channels": ("time,Throttle,Brake,GearRequest\n", "{:.3f},0.437,0,3\n"),
    "two rates": ("time,Throttle,Brake,Grade\n", "{0:.3f},0.4372,0.0131,\n{0:.3f}5,0.4381,0.0127,0.0213\n"),
}


def measure(path):
    from halfshaft.validation.logs.reading import read_log

    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    log = read_log(path)
    columns = [log.series(heading) for heading in log.headings]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(
        f"{len(log.times)} rows of {len(columns) + 1}: the process peaks at {peak / 2**20:.0f} MiB,"
        f" {peak / path.stat().st_size:.1f} times the file, in {time.process_time():.0f} s of CPU"
    )


def main():
    for name, (header, row) in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "long.csv")
            with path.open("w") as file:
                size, count = file.write(header), 0
                while size < SIZE:
                    size += file.write("".join(row.format(k / 1000) for k in range(count, count + 1000)))
                    count += 1000
            print(name, end=": ", flush=True)
            subprocess.run([sys.executable, "-m", __spec__.name, path], check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else main()

"""The six-cylinder's 63 speeds and 24 orders, beside OpenTorsion in the same run, and the hatchback with pulses.

python -m tests.benchmarks.orders
"""

import time

import numpy as np

import halfshaft
from tests.torsion.models import absorber, open_torsion, published, six_cylinder


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    engine, rpm = halfshaft.load(six_cylinder()), np.unique(published("peer_orders.csv")["rpm"])
    names = [f"shaft{number}.torque" for number in range(8)]
    halfshaft.orders(absorber(), 1000)  # so that no import is timed
    first = seconds(lambda: halfshaft.orders(engine, rpm, names))
    ours = min(seconds(lambda: halfshaft.orders(engine, rpm, names)) for _ in range(5))
    peer = min(seconds(lambda: open_torsion(rpm)) for _ in range(5))
    print(f"OpenTorsion {peer:.3f} s; Halfshaft {ours:.3f} s, and {first:.3f} s with its derivation")
    print(f"ratio {ours / peer:.2f}, limit 1")
    car = halfshaft.load("hatchback", overrides={"engine.pulses": True, "engine.displacement": 0.0015})
    smooth, rough = (halfshaft.simulate(each, cycle="udds") for each in ("hatchback", car))
    pace = rough.results.time[-1] / seconds(lambda: halfshaft.simulate(car, cycle="udds"))
    fuel = rough.metrics["fuelMass"] / smooth.metrics["fuelMass"] - 1
    print(f"the UDDS with pulses: {pace:.0f} times real time, limit 100; fuel {fuel:+.2%}, limit 1 %")
    raise SystemExit(bool(ours > peer or pace < 100 or abs(fuel) > 0.01))


if __name__ == "__main__":
    main()

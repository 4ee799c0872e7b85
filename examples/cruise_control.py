"""A controller in the loop: PI cruise control holds 90 km/h while the road turns uphill, and then down."""

import math

import halfshaft

PERIOD = 0.01  # s
TARGET = 25.0  # m/s
GAIN = 0.6  # pedal per m/s
INTEGRAL_TIME = 3.0  # s


def grade_at(time: float) -> float:
    """The road's angle, rad."""
    return math.atan(0.0 if time < 20 else 0.06 if time < 50 else -0.06)


def drive(source: str = "electric", seconds: float = 80.0) -> list[tuple[float, float, float]]:
    """The time, speed and pedal after each step. A pedal below 0 is the brake."""
    rows, integral = [], 0.0
    with halfshaft.start(source, overrides={"InitialSpeed": TARGET}) as car:
        while car.time < seconds:
            error = TARGET - car["Speed"]
            wanted = GAIN * error + integral
            pedal = min(max(wanted, -1.0), 1.0)
            if pedal == wanted:  # the integral must not wind up against a stop
                integral += GAIN * error * PERIOD / INTEGRAL_TIME
            car.step(PERIOD, Throttle=max(pedal, 0.0), Brake=max(-pedal, 0.0), Grade=grade_at(car.time))
            rows.append((car.time, car["Speed"], pedal))
    return rows


if __name__ == "__main__":
    print("time, s   speed, km/h   pedal")
    for time, speed, pedal in drive()[499::500]:
        print(f"{time:7.0f} {3.6 * speed:13.2f} {pedal:7.2f}")

"""What `orders` returns."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import numpy as np
from sympy import Expr

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.inspection.torsion.response import Response
from halfshaft.model.inspection.torsion.steady import Array

NOTABLE = 0.05  # of an output's largest amplitude
_APART = 0.1  # of the larger of the two
_SIZABLE = 0.2  # of an output's largest; a difference in less is no matter
_MOST_SPANS = 4  # that a remark names
_SAME_ORDER = 1e-3  # relative; a geared order is typed with few digits
_SAMPLES = 24  # in a period of the highest order; its peak is then within 1 %
_MOST_TURNS = 16  # over which orders that share no period are summed


@dataclass(frozen=True)
class CriticalSpeed:
    """Where an order meets a natural frequency."""

    rpm: float
    order: float
    #: Hz.
    frequency: float
    #: Of that order there, by output.
    amplitudes: dict[str, float]


class Spectrum:
    """Outputs by speed and order. An amplitude is half of peak to peak, in the output's unit."""

    def __init__(self, rpm: Array, orders: Array, terms: Mapping[str, Array]) -> None:
        #: The speeds of the shaft whose turns the orders count.
        self.rpm = rpm
        #: How often each repeats in a turn, rising.
        self.orders = orders
        self._terms = terms

    @property
    def outputs(self) -> list[str]:
        """The names of those that were asked for."""
        return list(self._terms)

    def amplitudes(self, output: str) -> Array:
        """A row for each speed, and a column for each order."""
        if output not in self._terms:
            raise InputError(
                Place("outputs", key=output), f"was not asked for; {suggest(output, self._terms)}"
            )
        return np.asarray(abs(self._terms[output]))

    def amplitude(self, output: str, order: float) -> Array:
        """Of one order, at each speed."""
        nearest = int(np.argmin(abs(self.orders - order)))
        if not math.isclose(self.orders[nearest], order, rel_tol=_SAME_ORDER):
            listed = ", ".join(f"{each:g}" for each in self.orders)
            raise InputError(
                Place(key="order"), f"is {order:g}, at which nothing pulses; the orders are {listed}"
            )
        return self.amplitudes(output)[:, nearest]

    def summed(self, output: str) -> Array:
        """All orders' amplitudes added up, at each speed: what they would reach if their peaks met."""
        return np.asarray(self.amplitudes(output).sum(axis=1))

    def overall(self, output: str) -> Array:
        """Half of peak to peak of all orders together, with their phases, at each speed."""
        self.amplitudes(output)
        turns = math.lcm(
            *(Fraction(order).limit_denominator(_MOST_TURNS).denominator for order in self.orders)
        )
        angles = np.arange(0, math.tau * min(turns, _MOST_TURNS), math.tau / (_SAMPLES * self.orders[-1]))
        waves = np.exp(1j * np.outer(self.orders, angles))
        return np.array([np.ptp((row @ waves).real) / 2 for row in self._terms[output]])


class RunUp(Spectrum):
    """The same, measured in the FMU while a dynamometer raises the speed slowly."""

    def __init__(
        self,
        rpm: Array,
        orders: Array,
        terms: Mapping[str, Array],
        hertz: Array,
        waterfalls: Mapping[str, Array],
    ) -> None:
        super().__init__(rpm, orders, terms)
        #: The frequencies of the waterfalls.
        self.hertz = hertz
        #: By output, its amplitudes with a row for each speed and a column for each frequency.
        self.waterfalls = dict(waterfalls)


class Orders(Spectrum):
    """The linear answer to a drivetrain's pulses, in one gear."""

    def __init__(
        self, rpm: Array, respond: Callable[[Array], Response], outputs: Mapping[str, tuple[Expr, str]]
    ) -> None:
        self._respond, self._response = respond, respond(rpm)
        self._values = {name: value for name, (value, _) in outputs.items()}
        super().__init__(rpm, self._response.orders, self._terms_of(self._response))
        #: By output.
        self.units = {name: unit for name, (_, unit) in outputs.items()}
        #: If one was asked for.
        self.run_up: RunUp | None = None
        #: The page, if one was written.
        self.report: Path | None = None

    @property
    def frequencies(self) -> Array:
        """The natural frequencies in Hz, with a row for each speed. One that is damped away there is NaN."""
        return self._response.frequencies

    @cached_property
    def critical_speeds(self) -> list[CriticalSpeed]:
        """Those between the lowest and the highest speed, of each order that pulses, rising."""
        rising = np.argsort(self.rpm)
        rpm, found = self.rpm[rising], []
        for column in np.flatnonzero(self._response.excited):
            gaps = self.frequencies[rising] - self.orders[column] * rpm[:, None] / 60
            for row, mode in np.argwhere((gaps[:-1] > 0) & (gaps[1:] <= 0)):
                found.append((float(np.interp(0, -gaps[row : row + 2, mode], rpm[row : row + 2])), column))
        if not found:
            return []
        found.sort()
        terms = self._terms_of(self._respond(np.array([speed for speed, _ in found])))
        return [
            CriticalSpeed(
                speed,
                order := float(self.orders[column]),
                order * speed / 60,
                {name: float(abs(each[row, column])) for name, each in terms.items()},
            )
            for row, (speed, column) in enumerate(found)
        ]

    @cached_property
    def rattles(self) -> dict[str, Array]:
        """By joint with play, whether its torque passes through 0 at each speed. The linear answer fails there."""
        torques = self._response.chain.plays
        swings = Spectrum(
            self.rpm, self.orders, {n: self._response.amplitudes(t) for n, t in torques.items()}
        )
        return {n: swings.overall(n) > abs(self._response.mean_torque(t)) for n, t in torques.items()}

    def _terms_of(self, response: Response) -> dict[str, Array]:
        return {name: response.amplitudes(value) for name, value in self._values.items()}

    def __str__(self) -> str:
        lines = []
        for name in self.outputs:
            overall = self.overall(name)
            row = int(overall.argmax())
            order = self.orders[self.amplitudes(name)[row].argmax()]
            size = f"{overall[row]:.4g} {self.units[name]}".strip()
            lines.append(f"{name}: up to ±{size}, at {self.rpm[row]:.0f} rpm, mostly of order {order:.4g}")
        lines += [
            f"critical speed: {each.rpm:.0f} rpm, where order {each.order:.4g} meets {each.frequency:.4g} Hz"
            for each in notable_speeds(self)
        ]
        return "\n".join([*lines, *remarks(self)])


def notable_speeds(found: Orders) -> list[CriticalSpeed]:
    """The critical speeds at which some output reaches a notable share of its largest amplitude."""
    largest = {name: found.amplitudes(name).max() for name in found.outputs}
    return [
        each
        for each in found.critical_speeds
        if any(size > NOTABLE * largest[name] for name, size in each.amplitudes.items())
    ]


def remarks(found: Orders) -> list[str]:
    """Where the linear answer does not hold."""
    rattling = [
        f"{name} rattles {_spans(found.rpm, does)}, so the linear answer does not hold there"
        for name, does in found.rattles.items()
        if does.any()
    ]
    return [*rattling, *(_parting_remarks(found, found.run_up) if found.run_up else [])]


def _parting_remarks(found: Orders, run_up: RunUp) -> Iterator[str]:
    """Where the run-up leaves the linear answer."""
    rising = np.argsort(found.rpm)
    for output in found.outputs:
        linear = np.interp(run_up.rpm, found.rpm[rising], found.overall(output)[rising])
        measured = run_up.overall(output)
        larger = np.maximum(linear, measured)
        if (apart := (abs(measured - linear) > _APART * larger) & (larger > _SIZABLE * larger.max())).any():
            worst = int(np.argmax(abs(measured - linear) * apart))
            yield (
                f"{output} parts from the linear answer by over {_APART:.0%} "
                f"{_spans(run_up.rpm, apart)}. At {run_up.rpm[worst]:.0f} rpm "
                f"the run-up has ±{measured[worst]:.4g} {found.units[output]} against ±{linear[worst]:.4g}"
            )


def _spans(rpm: Array, holds: Array) -> str:
    """Each stretch of speeds in which it holds. Of too many, the closest are joined."""
    rising = np.argsort(rpm)
    rows = np.flatnonzero(holds[rising])
    gaps = np.diff(rows)
    widest = [each + 1 for each in np.argsort(-gaps)[: _MOST_SPANS - 1] if gaps[each] > 1]
    ends = [rpm[rising][span[[0, -1]]] for span in np.split(rows, sorted(widest))]
    return ", and ".join(
        f"between {low:.0f} and {high:.0f} rpm" if high > low else f"at {low:.0f} rpm" for low, high in ends
    )

"""A linear model as users get it."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfshaft.model.base.errors import HalfshaftError, InputError, Place
from halfshaft.model.base.files import replacing

Array = NDArray[np.float64]

# Hz. What swings more slowly is a controller, and no spring.
_SLOWEST_SHUFFLE = 0.5
# Of a pole's size. Equal real poles part by about this much through rounding.
_NO_SWING = 1e-4


@dataclass(frozen=True)
class Pole:
    """One of a pair that oscillates."""

    #: 1/s, in continuous time.
    value: complex
    #: By state, its share in the mode, largest first.
    shares: dict[str, float]

    @property
    def frequency(self) -> float:
        """Hz, as a trace shows it."""
        return self.value.imag / math.tau

    @property
    def natural_frequency(self) -> float:
        return abs(self.value) / math.tau

    @property
    def damping_ratio(self) -> float:
        return -self.value.real / abs(self.value)


@dataclass(frozen=True, repr=False, eq=False)
class LinearModel:
    """dx/dt = A·x + B·u, or with a `step` x⁺ = A·x + B·u, and y = C·x + D·u.

    x, u and y are the departures from the run that goes on from the operating point.
    """

    A: Array
    B: Array
    C: Array
    D: Array
    states: list[str]
    inputs: list[str]
    outputs: list[str]
    #: By name; "" for none.
    units: dict[str, str]
    #: s; None in continuous time.
    step: float | None
    #: The operating point,
    x0: Array
    u0: Array
    y0: Array
    #: and dx/dt there, which is 0 only in a steady state.
    drift: Array
    #: What switches at the point. If anything does, the model holds on one side of it only.
    switches: list[str]

    def __repr__(self) -> str:
        def listed(names: list[str]) -> str:
            return ", ".join(f"{n} [{self.units[n]}]" if self.units[n] else n for n in names) or "none"

        lines = [f"Linear model, {'continuous' if self.step is None else f'sampled every {self.step:g} s'}"]
        lines += [f"  {key + ':':<9}{listed(getattr(self, key))}" for key in ("states", "inputs", "outputs")]
        lines += [f"  mode:    {m.frequency:.4g} Hz, damping ratio {m.damping_ratio:.3g}" for m in self.modes]
        return "\n".join(lines + [f"  on a switch in {', '.join(self.switches)}"] * bool(self.switches))

    @property
    def poles(self) -> NDArray[np.complex128]:
        """The eigenvalues of A."""
        return np.sort(np.linalg.eigvals(self.A).astype(complex))

    @property
    def modes(self) -> list[Pole]:
        """The poles that oscillate, slowest first. A state's share is its participation factor."""
        values, shapes = np.linalg.eig(self.A)
        shares, modes = np.abs(shapes * np.linalg.pinv(shapes).T), []
        for value, share in zip(values, shares.T, strict=True):
            if value.imag > _NO_SWING * abs(value if self.step is None else value - 1):
                ranked = sorted(
                    zip(self.states, share / share.sum(), strict=True), key=lambda s: -round(s[1], 6)
                )
                rate = value if self.step is None else np.log(value) / self.step
                modes.append(Pole(complex(rate), {name: float(part) for name, part in ranked}))
        return sorted(modes, key=lambda mode: abs(mode.value))

    @property
    def shuffle(self) -> Pole | None:
        """The lowest mode of the driveline."""
        return next((mode for mode in self.modes if mode.natural_frequency > _SLOWEST_SHUFFLE), None)

    def response(self, frequencies: ArrayLike) -> NDArray[np.complex128]:
        """At frequencies in Hz, indexed by frequency, output and input."""
        s = 1j * math.tau * np.atleast_1d(frequencies)[:, None, None]
        s = s if self.step is None else np.exp(s * self.step)
        states = np.linalg.solve(s * np.eye(len(self.states)) - self.A, self.B[None])
        return np.asarray(self.C @ states + self.D)

    def to_control(self) -> Any:
        """A `control.StateSpace`. python-control allows no dot in a signal's name, so each becomes _."""
        try:
            import control
        except ImportError:
            raise HalfshaftError(
                'python-control is not installed; pip install "halfshaft[control]"'
            ) from None
        names = {
            key: [name.replace(".", "_") for name in getattr(self, key)]
            for key in ("states", "inputs", "outputs")
        }
        return control.ss(self.A, self.B, self.C, self.D, self.step or 0, **names)

    def save(self, path: str | Path) -> Path:
        """Writes a MATLAB file, from which `ss(A, B, C, D, Ts)` makes the model."""
        from scipy.io import savemat

        if (path := Path(path)).suffix.lower() != ".mat":
            raise InputError(Place(str(path)), "cannot be the output; its name must end in .mat")
        entries: dict[str, Any] = {key: getattr(self, key) for key in (*"ABCD", "x0", "u0", "y0", "drift")}
        entries["Ts"] = self.step or 0.0
        for kind, names in (("State", self.states), ("Input", self.inputs), ("Output", self.outputs)):
            entries[f"{kind}Name"] = np.array(names, dtype=object)
            entries[f"{kind}Unit"] = np.array([self.units[name] for name in names], dtype=object)
        with replacing(path) as scratch:
            savemat(scratch, entries, appendmat=False, oned_as="column")
        return path

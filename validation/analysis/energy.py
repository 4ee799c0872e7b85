"""Where a run's energy came from and where it went."""

from dataclasses import dataclass

import numpy as np

from halfshaft.validation.running.instance import Instance
from halfshaft.validation.running.results import Column, Results

_SUFFIXES = (".power", ".storedEnergy", ".lossEnergy")


@dataclass(frozen=True)
class EnergyAccount:
    """Running totals by component, J, from the start of the run."""

    time: Column
    work: dict[str, Column]  # net: a motor that regenerates takes work back
    stored: dict[str, Column]
    lost: dict[str, Column]
    #: All the work that went in, without what was taken back. A run with none is judged by its initial store.
    put_in: float

    def total(self, entries: dict[str, Column]) -> Column:
        return sum(entries.values(), np.zeros_like(self.time))

    @property
    def residual(self) -> Column:
        imbalance: Column = self.total(self.work) - self.total(self.stored) - self.total(self.lost)
        return imbalance

    @property
    def residual_share(self) -> float:
        """The largest residual at any time, over the work put in."""
        worst = float(np.abs(self.residual).max())
        return worst / self.put_in if self.put_in else (np.inf if worst else 0.0)

    def entries(self) -> list[tuple[str, str, float]]:
        """Kind, component and final total; within a kind the largest comes first."""
        kinds = {"work in": self.work, "stored": self.stored, "lost": self.lost}
        return [
            (kind, name, float(entries[name][-1]))
            for kind, entries in kinds.items()
            for name in sorted(entries, key=lambda name: -abs(entries[name][-1]))
        ]


def energy_variables(fmu: Instance) -> list[str]:
    return [name for name in fmu.names("output") if name.endswith(_SUFFIXES)]


def energy_account(results: Results) -> EnergyAccount:
    """`results` needs a row for every substep, since a power describes the last substep alone."""
    powers, stores, losses = (results.ending(suffix) for suffix in _SUFFIXES)
    lengths = np.diff(results.time, prepend=results.time[0])
    put_in = sum(float(np.maximum(power, 0) @ lengths) for power in powers.values())
    return EnergyAccount(
        time=results.time,
        work={name: np.cumsum(power * lengths) for name, power in powers.items()},
        stored={name: store - store[0] for name, store in stores.items()},
        lost={name: loss - loss[0] for name, loss in losses.items()},
        put_in=max(put_in, sum(float(store[0]) for store in stores.values())),
    )

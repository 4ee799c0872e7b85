"""Where a run's energy came from and where it went."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from halfshaft.model.manifest import Manifest
from halfshaft.validation.running.runs.results import Column, Results


@dataclass(frozen=True)
class EnergyAccount:
    """Running totals by component, J, from the start of the run."""

    time: Column
    work: dict[str, Column]  # net: a motor that regenerates takes work back
    stored: dict[str, Column]
    lost: dict[str, Column]
    passed_on: dict[str, Column]  # the part of a loss that left through a heat port
    #: All the work that went in, without what was taken back; or what the stores gave up, if that is more.
    put_in: float

    def total(self, entries: dict[str, Column]) -> Column:
        return sum(entries.values(), np.zeros_like(self.time))

    @property
    def kinds(self) -> dict[str, dict[str, Column]]:
        """Work in equals the sum of the other two."""
        kept = {name: loss - self.passed_on.get(name, 0) for name, loss in self.lost.items()}
        return {"work in": self.work, "stored": self.stored, "lost": kept}

    @cached_property
    def residual(self) -> Column:
        work, stored, lost = map(self.total, self.kinds.values())
        imbalance: Column = work - stored - lost
        return imbalance

    @property
    def residual_share(self) -> float:
        """The largest residual at any time, over the work put in."""
        worst = float(np.abs(self.residual).max())
        return worst / self.put_in if self.put_in else (np.inf if worst else 0.0)

    def entries(self) -> list[tuple[str, str, float]]:
        """Kind, component and final total; within a kind the largest comes first."""
        return [
            (kind, name, float(entries[name][-1]))
            for kind, entries in self.kinds.items()
            for name in sorted(entries, key=lambda name: -abs(entries[name][-1]))
        ]


#: Each part's net work since the first row, and all the work that went in.
Work = tuple[dict[str, Column], float]


def work_done(results: Results, manifest: Manifest) -> Work:
    """`results` needs a row for every substep, since a power describes the last substep alone."""
    powers = {name: results[variable] for name, variable in manifest.account.power.items()}
    lengths = np.diff(results.time, prepend=results.time[0])
    put_in = sum(float((np.maximum(power, 0) * lengths).sum()) for power in powers.values())
    return {name: np.cumsum(power * lengths) for name, power in powers.items()}, put_in


def energy_account(results: Results, manifest: Manifest, done: Work | None = None) -> EnergyAccount:
    """Rows may be left out of `results` only if the work that was `done` is given.

    A loss that went on through a heat port is counted where it ends: stored, or taken by an ambient.
    """
    account = manifest.account
    stores, losses, heats = (
        {name: results[variable] for name, variable in each.items()}
        for each in (account.stored, account.lost, account.heat)
    )
    work, put_in = done or work_done(results, manifest)
    # A full battery is no measure of a run, so a store counts by what it gives up.
    released = sum(float(store[0] - store.min()) for store in stores.values())
    moving = sum(float(stores[name][0]) for name in stores.keys() & manifest.moving)
    return EnergyAccount(
        time=results.time,
        work=work,
        stored={name: store - store[0] for name, store in stores.items()},
        lost={name: loss - loss[0] for name, loss in losses.items()},
        passed_on={name: heat - heat[0] for name, heat in heats.items()},
        put_in=max(put_in, released, moving),
    )

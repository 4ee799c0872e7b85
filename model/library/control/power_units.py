"""All the power units that drive a flange, taken together. Speeds, torques and inertias are referred to it."""

from functools import cached_property

from sympy import Add, Expr

from halfshaft.model.language.drives import Coupling, Drive, drives_of
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import all_of, clamp, maximum, minimum, select
from halfshaft.model.language.parts import Converter, inertia_on
from halfshaft.model.library.friction.element import is_stuck

_LEAST_INERTIA = 1e-4  # kg·m²; laws divide by it


class PowerUnits:
    """A unit behind a clutch counts while that is stuck. One behind a converter always does."""

    def __init__(self, m: Equations, flange: str) -> None:
        self._m, self._shaft = m, m.graph.shaft_of[m.port(flange)]
        self.drives = drives_of(m, flange)
        self._stuck: dict[str, Expr] = {}

    @cached_property
    def top_speed(self) -> Expr | None:
        """The lowest of theirs, if any tells."""
        tops = [d.unit.top_speed * abs(d.gearing) for d in self.drives if d.unit.top_speed is not None]
        return minimum(*tops) if tops else None

    @cached_property
    def own_inertia(self) -> Expr:
        """On the flange's own shaft."""
        return self._m.let("ownInertia", maximum(inertia_on(self._m, self._shaft), _LEAST_INERTIA))

    @cached_property
    def inertia(self) -> Expr:
        """With all that turns with that shaft now."""
        ahead = {
            shaft: self._is_coupled(self._before(drive, shaft)) * inertia_on(self._m, shaft) / gearing**2
            for drive in self.drives
            for shaft, gearing in drive.shafts.items()
            if shaft != self._shaft
        }
        return self._m.let("inertiaAhead", self.own_inertia + Add(*ahead.values()))

    def driver_torque(self, converter_gain: Expr) -> Expr:
        """What they give if left alone, and what slipping clutches pass, on the pump's side of any converter."""
        parts = {d.unit.name: (d.couplings, d.unit.driver_torque / d.gearing) for d in self.drives}
        for drive in self.drives:
            for place, clutch in enumerate(drive.couplings):
                if not isinstance(clutch.part, Converter):
                    way = 1 if clutch.near == clutch.part.shafts[-1] else -1
                    passed = select(self._is_coupled((clutch,)), 0, way * clutch.part.last_torque)
                    parts[clutch.part.name] = drive.couplings[:place], passed / clutch.gearing
        return Add(
            *(
                self._is_coupled(way) * torque / (1 if _has_converter(way) else converter_gain)
                for way, torque in parts.values()
            )
        )

    @property
    def change(self) -> Expr:
        """What they add to the driver's torque now."""
        return Add(
            *(self._is_coupled(d.couplings) * (d.unit.torque - d.unit.driver_torque) / d.gearing for d in self.drives)
        )  # fmt: skip

    @property
    def lag(self) -> Expr:
        """s: with which the slowest follows a change."""
        return maximum(0, *(self._is_coupled(d.couplings) * d.unit.cut_lag for d in self.drives))

    def ask(self, change: Expr) -> None:
        """Motors give what they can, since they are quick and waste nothing. The rest is asked of the engine."""
        asked = [drive for drive in reversed(self.drives) if drive.unit.takes_changes]
        for drive in asked:
            unit, share = drive.unit, self._is_coupled(drive.couplings) * change * drive.gearing
            if drive is not asked[-1]:
                share = clamp(
                    share, *(end - unit.driver_torque for end in (unit.least_torque, unit.most_torque))
                )
                change -= share / drive.gearing
            self._m.drive(unit.name, "torqueChange", share)

    def _before(self, drive: Drive, shaft: int) -> tuple[Coupling, ...]:
        """The couplings between the flange and one of a drive's shafts."""
        order, shaft_of = list(drive.shafts), self._m.graph.shaft_of
        ends = (order.index(shaft_of[each.part.m.port(each.far)]) for each in drive.couplings)
        return drive.couplings[: sum(end <= order.index(shaft) for end in ends)]

    def _is_coupled(self, couplings: tuple[Coupling, ...]) -> Expr:
        clutches = [each.part for each in couplings if not isinstance(each.part, Converter)]
        for clutch in (each for each in clutches if each.name not in self._stuck):
            stuck = self._m.state(f"{clutch.name}:isStuck", 1, kind="mode")
            stuck.update = is_stuck(clutch.slip_after) & (clutch.output("capacity") > 0)
            self._stuck[clutch.name] = stuck.before
        return all_of(*(self._stuck[each.name] for each in clutches))


def _has_converter(couplings: tuple[Coupling, ...]) -> bool:
    return any(isinstance(each.part, Converter) for each in couplings)

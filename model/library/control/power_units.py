"""All the power units that drive a flange, taken together. Speeds, torques and inertias are referred to it."""

from functools import cached_property

from sympy import Add, Expr, S

from halfshaft.model.language.drives import Coupling, Drive, drives_of
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import UNBOUNDED, all_of, any_of, clamp, maximum, minimum, select
from halfshaft.model.language.parts import Converter, inertia_on
from halfshaft.model.library.control.sensing import memo
from halfshaft.model.library.control.speed_range import USUAL_REDLINE, SpeedRange
from halfshaft.model.library.friction.element import is_stuck

#: Of the top speed. An engine's limiter begins at its redline, and a motor's torque fades over the last 5 %.
_FULL_UP_TO = {"engine": 0.99, "motor": 0.95}
_PEAK_TORQUE_AT = (
    0.1,
    0.35,
    0.65,
)  # of the range from idle to the top speed; a motor's, a diesel's and a petrol engine's
_CLUTCH_RESERVE = 1.5  # over the peak torque, as clutches are sized for wear and heat
_LIMITER_BAND = 0.04  # of the top speed; twice an engine's own, since this one acts a substep late
_SAFE_CAPACITY = 0.9  # of a closed clutch's; the most that a shift puts through it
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
        return minimum(*(top for top, _ in self._tops)) if self._tops else None

    @cached_property
    def speed_range(self) -> SpeedRange:
        """An engine's, if there is one."""
        idle, gearing = next(((d.unit.idle_speed, abs(d.gearing)) for d in self.drives), (S.Zero, S.One))
        return SpeedRange(
            idle * gearing, USUAL_REDLINE if self.top_speed is None else self.top_speed, gearing
        )

    def latest_speed(self, redline: Expr) -> Expr:
        """The highest at which they all give their full torque, within a `redline`."""
        return minimum(
            _FULL_UP_TO["engine"] * redline, *(_FULL_UP_TO[kind] * top for top, kind in self._tops)
        )

    def full_torque_at(self, speed: Expr) -> Expr:
        """Whether or not their clutches are closed. It is 1 if none tells, which is a flat curve."""
        return (
            Add(*(curve.xreplace({own: speed / gearing}) / gearing for curve, own, gearing in self._curves))
            if self._curves
            else S.One
        )

    def clutch_torque(self, least: float) -> Expr:
        """What a clutch that they drive is sized for."""
        speeds = self.speed_range
        samples = (
            self.full_torque_at(speeds.idle + share * (speeds.top - speeds.idle)) for share in _PEAK_TORQUE_AT
        )
        return maximum(least, _CLUTCH_RESERVE * maximum(*samples))

    @cached_property
    def _tops(self) -> list[tuple[Expr, str]]:
        return [
            (d.unit.top_speed * abs(d.gearing), d.unit.kind)
            for d in self.drives
            if d.unit.top_speed is not None
        ]

    @cached_property
    def _curves(self) -> list[tuple[Expr, Expr, Expr]]:
        return [
            (curve, d.unit.speed, abs(d.gearing))
            for d in self.drives
            if (curve := d.unit.torque_curve) is not None
        ]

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

    @cached_property
    def slips_in_fluid(self) -> Expr:
        """Whether a converter on the way is open."""
        converters = {
            each.part.name: each.part
            for d in self.drives
            for each in d.couplings
            if isinstance(each.part, Converter)
        }
        return any_of(*(~is_stuck(each.slip) for each in converters.values()))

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
    def drag_torque(self) -> Expr:
        """What they lose at a closed throttle and their present speed."""
        return Add(*(drive.unit.drag_torque / abs(drive.gearing) for drive in self.drives))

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

    @property
    def throttle_ceiling(self) -> Expr:
        """Each unit limits its own speed, but one could still drive another past its top speed."""
        if len(self.drives) < 2 or self.top_speed is None:
            return S.One
        near = min(self.drives, key=lambda drive: len(drive.shafts))
        return clamp(1 - (abs(near.unit.speed * near.gearing) / self.top_speed - 1) / _LIMITER_BAND)

    def ask(self, change: Expr) -> None:
        """Motors give what they can, since they are quick and waste nothing. The rest is asked of the engine."""
        asked = [drive for drive in reversed(self.drives) if drive.unit.takes_changes]
        for drive in asked:
            unit, share = drive.unit, self._is_coupled(drive.couplings) * change * drive.gearing
            if drive is not asked[-1]:
                room = self._room(asked[-1], drive) * abs(drive.gearing)
                share = clamp(
                    share, *(end - unit.driver_torque for end in (unit.least_torque, unit.most_torque))
                )
                share = clamp(share, -room, room)
                change -= share / drive.gearing
            self._m.drive(unit.name, "torqueChange", share)

    def _room(self, far: Drive, near: Drive) -> Expr:
        """How much the near unit may add, before a clutch between them slips on the far one's inertia."""
        rooms, given = [UNBOUNDED], abs(far.unit.driver_torque / far.gearing)
        for clutch in far.couplings[len(near.couplings) :]:
            if not isinstance(clutch.part, Converter):
                capacity = memo(self._m, f"{clutch.part.name}:capacity:{near.unit.name}")
                capacity.update = clutch.part.output("capacity")
                spare = _SAFE_CAPACITY * capacity.before / abs(clutch.gearing) - given
                rooms.append(select(self._is_coupled((clutch,)), maximum(spare, 0), UNBOUNDED))
        return minimum(*rooms)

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

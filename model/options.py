"""What a build makes of a description."""

from collections.abc import Iterable
from dataclasses import dataclass

from halfshaft.model.base.errors import InputError, Place, suggest

WHEEL_OWNERS = ("fmu", "host")


@dataclass(frozen=True)
class BuildOptions:
    """All that changes the equations and is not in the description."""

    vehicle: bool = False  # the body and the tires are built in
    wheels: str = "fmu"  # who integrates the wheels' speeds
    taps: tuple[str, ...] = ()  # names of signals, in which * stands for any text
    cornering: bool = False  # the body also moves sideways and yaws

    def __post_init__(self) -> None:
        if self.wheels not in WHEEL_OWNERS:
            raise InputError(
                Place(key="--wheels"), f"is {self.wheels!r}; {suggest(str(self.wheels), WHEEL_OWNERS)}"
            )
        if self.vehicle and self.wheels == "host":
            flag = "--cornering" if self.cornering else "--vehicle"
            cause = f"is host, which leaves the body and the tires to the host too; leave out {flag}"
            raise InputError(Place(key="--wheels"), cause)


WITH_VEHICLE, WITHOUT_VEHICLE = BuildOptions(vehicle=True), BuildOptions()


def build_options(
    vehicle: bool | None, wheels: str = "fmu", taps: str | Iterable[str] | None = (), cornering: bool = False
) -> BuildOptions:
    """From a public function's arguments. If `vehicle` is None, there is one unless a host has the wheels.

    `cornering` brings the vehicle with it.
    """
    names = (
        list(taps)
        if isinstance(taps, Iterable) and not isinstance(taps, str)
        else [taps] * (taps is not None)
    )
    for name in names:
        if not isinstance(name, str):
            raise InputError(Place(key="--tap"), f'is {name!r}; it must name a signal, such as "E.command"')
    vehicle = bool(cornering or (wheels != "host" if vehicle is None else vehicle))
    return BuildOptions(vehicle, wheels, tuple(sorted(set(map(str, names)))), bool(cornering))

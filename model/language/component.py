"""What every component declares: its purpose (the docstring), flanges, parameters, signals and equations."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

from halfshaft.model.base.errors import suggest
from halfshaft.model.base.variables import ANY, Range, ValueType
from halfshaft.model.language.parameters import Parameter
from halfshaft.model.language.roles import ROLES, lineage

Domain = Literal["mechanical", "electric", "thermal"]


@dataclass(frozen=True)
class Flange:
    """Where a component is joined to others. An electric one has a voltage, and a thermal one a temperature."""

    name: str
    meaning: str
    _: KW_ONLY
    optional: bool = False  # may be left unconnected
    linear: bool = False  # moves in m/s under forces in N
    domain: Domain = "mechanical"

    @property
    def unit(self) -> str:
        """Of its speed, or of what stands for that."""
        return {"electric": "V", "thermal": "K"}.get(self.domain, "m/s" if self.linear else "rad/s")


#: What any lossy component gains when a description connects it.
HEAT = Flange("heat", "Takes the component's loss", optional=True, domain="thermal")
#: The same for any that reacts against the ground. Its speeds are then relative to this flange's.
HOUSING = Flange("housing", "Takes the component's reaction, in place of the ground", optional=True)


@dataclass(frozen=True)
class Signal:
    """A value that a component reads from elsewhere, and that a description may rewire.

    Left alone, it takes the nearest signal of its name that is published towards the flange `via`.
    """

    name: str
    meaning: str
    unit: str = ""
    _: KW_ONLY
    via: str | None = None
    adjacent: bool = False  # only from a component on that very shaft
    anywhere: bool = False  # in place of `via`: from the first component that offers it, connected or not
    geared: Literal["speed", "torque"] | None = None  # it is converted by the fixed gears on the way
    # As an FMU input:
    type: ValueType = "Real"
    start: float = 0.0
    range: Range = ANY


class Component(ABC):
    """Subclassing with a `type` makes that name available to descriptions."""

    type: ClassVar[str]
    #: One of `roles.ROLES`, whose contract it then keeps.
    role: ClassVar[str] = ""
    #: Its equations are stated after the others', so that it can read what they said.
    supervises: ClassVar[bool] = False
    #: Of a gearbox: it hands the load from one friction element to another, and asks the power units to help.
    shifts_under_load: ClassVar[bool] = False
    flanges: tuple[Flange, ...] = ()
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    signals: ClassVar[tuple[Signal, ...]] = ()
    #: Its flanges and keys that only a build with `--cornering` uses. Other builds leave them out without a notice.
    for_cornering: ClassVar[tuple[str, ...]] = ()

    registry: ClassVar[dict[str, builtins.type[Component]]] = {}

    def __init_subclass__(cls) -> None:
        if "type" not in vars(cls):
            return
        taken = Component.registry.get(cls.type)
        # A user's own class may be defined again, as happens in a notebook.
        if taken and taken.is_built_in():
            raise TypeError(f"the component type {cls.type!r} is built in; choose another name")
        if cls.equations is Component.equations:
            raise TypeError(f"{cls.__name__} needs a method equations(self, m)")
        if cls.role not in list(ROLES):
            hint = suggest(str(cls.role), filter(None, ROLES))
            raise TypeError(f"{cls.type} has the role {cls.role!r}, which does not exist; {hint}")
        Component.registry[cls.type] = cls

    @classmethod
    def plays(cls, role: str) -> bool:
        """Whether that is its role, or one that its role extends."""
        return role in lineage(cls.role)

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith("halfshaft.")

    def __init__(
        self, name: str, values: Mapping[str, Any], given: frozenset[str], rewired: Mapping[str, str | float]
    ) -> None:
        self.name = name
        self.values = values  # checked, with defaults filled in
        self.given = given
        self.rewired = rewired

    @abstractmethod
    def equations(self, m: Any) -> None:
        """States the physics, by calling `m`, an `Equations`."""

    @property
    def shafts(self) -> list[str]:
        """Its mechanical flanges, without the housing."""
        return [each.name for each in self.flanges if each.domain == "mechanical" and each is not HOUSING]

    @property
    def is_vehicle_part(self) -> bool:
        return self.role in ("body", "tire", "trailer", "driver")

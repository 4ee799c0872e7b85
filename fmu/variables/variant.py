"""Which version of FMI an FMU follows, and which of its interfaces it offers."""

from dataclasses import dataclass

from halfshaft.model.base.errors import InputError, Place, suggest

_INTERFACES = {
    "co-simulation": "co-simulation",
    "model-exchange": "Model Exchange",
    "both": "co-simulation and Model Exchange",
}


@dataclass(frozen=True)
class Variant:
    version: int
    interface: str

    @property
    def co_simulation(self) -> bool:
        return self.interface != "model-exchange"

    @property
    def model_exchange(self) -> bool:
        return self.interface != "co-simulation"

    @property
    def flags(self) -> str:
        """What `halfshaft build` needs for it."""
        return " --fmi 3" * (self.version == 3) + f" --interface {self.interface}" * self.model_exchange

    def __str__(self) -> str:
        return f"FMI {self.version}.0 {_INTERFACES[self.interface]}"


#: Some importers choose Model Exchange when they are offered both.
USUAL = Variant(2, "co-simulation")


def choose_variant(fmi: int | str, interface: str) -> Variant:
    if (version := str(fmi).removesuffix(".0")) not in ("2", "3"):
        raise InputError(Place(key="fmi"), f"is {fmi!r}; it must be 2 or 3")
    if interface not in tuple(_INTERFACES):
        raise InputError(Place(key="interface"), f"is {interface!r}; {suggest(str(interface), _INTERFACES)}")
    return Variant(int(version), interface)

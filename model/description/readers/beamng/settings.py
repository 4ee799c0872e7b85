"""Typed access to the keys of a device, a wheel or a controller, with errors that point at the key."""

from dataclasses import dataclass
from typing import Any

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.description.readers.beamng.syntax import Object, is_number, printable, shown

#: Stands for infinity, which authors write for a capacity and our parameters do not take.
_UNBOUNDED = 1e12
#: The keys that are limits, and so may be infinite.
_LIMITS = frozenset({
    "lockTorque", "viscousTorque", "converterTorque", "lockupClutchTorque", "parkLockTorque", "brakeTorque",
    "parkingTorque", "maxRegenTorque", "maxRegenPower", "maximumWantedRegenTorque", "maxRPM", "revLimiterRPM",
    "torqueConverterLockupRPM", "clutchLaunchTargetRPM",
})  # fmt: skip


@dataclass(frozen=True, eq=False)
class Settings:
    name: str
    values: Object

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str, default: Any = None) -> Any:
        value = self.values.get(key, "")
        return default if value == "" else value

    def number(self, key: str, default: float | None = None) -> float:
        """Without a default, the key is required."""
        value = self.get(key, default)
        if value is None:
            raise self.error(key, "is missing; give a number")
        if value == "FLT_MAX" or (is_number(value) and value > _UNBOUNDED):
            if key in _LIMITS:
                return _UNBOUNDED
            cause = "is infinite or huge, as after a division by 0; only a limit such as lockTorque may be so"
            raise self.error(key, f"{cause}. Give a finite number")
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= _UNBOUNDED:
            raise self.error(key, f"is {shown(value)}; it must be a finite number, without quotes")
        return float(value)

    def numbers(self, key: str, default: list[float] | None = None) -> list[float]:
        """A number or a list of them. An entry that an undefined variable left empty is dropped."""
        value = self.get(key, default)
        entries = [entry for entry in (value if isinstance(value, list) else [value]) if entry is not None]
        if not entries:
            raise self.error(key, "is missing or empty; give a list of numbers")
        for entry in entries:
            if not is_number(entry) or not abs(entry) <= _UNBOUNDED:
                raise self.error(key, f"holds {shown(entry)}; it must be a list of numbers, without quotes")
        return entries

    def place(self, key: str = "") -> Place:
        return self.values.origin_of(key).place(printable(f"{self.name}.{key}" if key else self.name))

    def error(self, key: str, cause: str) -> InputError:
        return InputError(self.place(key), cause)

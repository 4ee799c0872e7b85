"""What an import has to tell its user."""

from dataclasses import dataclass, field

from halfshaft.model.base.errors import located
from halfshaft.model.description.readers.beamng.syntax import Origin, printable

_MOST_LISTED = 8


@dataclass
class Report:
    read: list[str] = field(default_factory=list)
    #: An outline of each tree of devices.
    drivetrain: list[str] = field(default_factory=list)
    #: What makes the results differ plainly from the game's. These lines come first.
    warnings: list[str] = field(default_factory=list)
    #: The FMU inputs at the open ends of a fragment.
    ports: list[str] = field(default_factory=list)
    estimated: list[str] = field(default_factory=list)
    defaulted: list[str] = field(default_factory=list)
    #: Variables that the configuration sets beyond their range.
    clamped: list[str] = field(default_factory=list)
    #: Names of the parts that a slot asks for and no file holds.
    missing: list[str] = field(default_factory=list)
    #: Faults in the files that the game, too, passes over.
    skipped: list[str] = field(default_factory=list)
    not_modelled: list[str] = field(default_factory=list)

    def skip(self, origin: Origin, cause: str, key: str = "") -> None:
        # Finding a line costs a pass over the file, and only the first few are shown.
        if len(self.skipped) < 100 * _MOST_LISTED:
            self.skipped.append(located(origin.place(printable(key)), cause))

    def lines(self) -> list[str]:
        lines = self._warning_lines()
        for title, items in (
            ("Read", self.read),
            ("Drivetrain", self.drivetrain),
            ("Open ends, as inputs", self.ports),
            ("Estimated", self.estimated),
            ("Defaulted", self.defaulted),
            ("Held to their range, as in the game", [listed(self.clamped)] if self.clamped else []),
            ("Not modelled", self.not_modelled),
        ):
            if items:
                lines.append(f"{title}: {'; '.join(dict.fromkeys(items))}.")
        return lines + self._fault_lines()

    def explained(self, cause: str) -> str:
        """The cause of a refusal, followed by whatever may lie behind it."""
        return "\n".join([cause, *self._warning_lines(), *self._fault_lines()])

    def _warning_lines(self) -> list[str]:
        return [f"WARNING: {warning}." for warning in dict.fromkeys(self.warnings)]

    def _fault_lines(self) -> list[str]:
        skipped = list(dict.fromkeys(self.skipped))
        lines = [f"Missing parts: {listed(self.missing, 40)}."] if self.missing else []
        lines += [f"Skipped: {fault}." for fault in skipped[:_MOST_LISTED]]
        if len(skipped) > _MOST_LISTED:
            lines.append(f"Skipped: {len(skipped) - _MOST_LISTED} more.")
        return lines


def listed(names: list[str], most: int = _MOST_LISTED) -> str:
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(printable(name) for name in distinct[:most]) + rest

"""What a validation found."""

from dataclasses import dataclass, field
from pathlib import Path

from halfshaft.validation.analysis.events import Transition
from halfshaft.validation.analysis.loads import Loads
from halfshaft.validation.analysis.shifts import Shift


@dataclass(frozen=True)
class Check:
    claim: str
    passed: bool
    measured: str


@dataclass(frozen=True)
class Picture:
    file: str
    caption: str


@dataclass
class Section:
    """A scenario or a study."""

    name: str
    summary: str
    checks: list[Check] = field(default_factory=list)
    #: What the reader should know that is neither a pass nor a failure, such as a check that could not be made.
    remarks: list[str] = field(default_factory=list)
    #: Headline figures as text, by label.
    figures: dict[str, str] = field(default_factory=dict)
    shifts: list[Shift] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)
    #: Kind ("work in", "stored", "lost" or "residual"), component, and J.
    energy: list[tuple[str, str, float]] = field(default_factory=list)
    #: What each shaft had to bear.
    loads: list[Loads] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    #: A table of text, with its header first.
    table: list[list[str]] = field(default_factory=list)
    data: str = ""  # the name of its CSV file

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


@dataclass(frozen=True)
class Validation:
    name: str
    sections: list[Section]
    #: Why each scenario that was not run does not apply.
    skipped: dict[str, str]
    report: Path

    @property
    def passed(self) -> bool:
        return all(section.passed for section in self.sections)

    @property
    def failures(self) -> list[tuple[str, Check]]:
        """Each with the name of its section."""
        return [(s.name, check) for s in self.sections for check in s.checks if not check.passed]

    @property
    def verdict(self) -> str:
        total = sum(len(section.checks) for section in self.sections)
        return (
            f"all {total} checks passed" if self.passed else f"{len(self.failures)} of {total} checks failed"
        )

    def __str__(self) -> str:
        lines = []
        for section in self.sections:
            lines.append(f"{'pass' if section.passed else 'FAIL'}  {section.name}")
            lines += [
                f"        {check.claim}: {check.measured}" for check in section.checks if not check.passed
            ]
            lines += [f"        note: {remark}" for remark in section.remarks]
        return "\n".join([*lines, f"{self.name}: {self.verdict}"])

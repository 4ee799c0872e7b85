"""Keeps every finished row on disk at once, so that an interrupted sweep resumes."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from halfshaft.model.base.errors import InputError, Place
from halfshaft.validation.sweep.batch import Job, Outcome
from halfshaft.validation.sweep.variants import Variant


class Journal:
    """One line of JSON for each row. Lines of another job, in the same file, are left alone."""

    def __init__(self, path: Path, job: Job) -> None:
        self._path = path
        settings = json.dumps(
            [
                version("halfshaft"),
                job.course.fingerprint,
                job.duration,
                job.settings,
                job.targets,
                job.finals,
            ]
        )
        self._job = hashlib.sha256(job.fmu + settings.encode()).hexdigest()[:16]

    def read(self) -> dict[Variant, Outcome]:
        found: dict[Variant, Outcome] = {}
        with self._refusing():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch()
            text = self._path.read_bytes().decode("utf-8-sig", errors="replace")
        for line in text.splitlines():
            with suppress(
                ValueError, KeyError, TypeError, AttributeError, RecursionError
            ):  # a torn line: it runs again
                row = json.loads(line)
                if row["job"] == self._job:
                    figures = {name: float(value) for name, value in row["figures"].items()}
                    remarks = {kind: str(text) for kind, text in row.get("remarks", {}).items()}
                    found[tuple(map(float, row["values"]))] = Outcome(figures, str(row["failure"]), remarks)
        if text and not text.endswith("\n"):
            self._append("\n")
        return found

    def add(self, outcomes: Mapping[Variant, Outcome]) -> None:
        rows = (
            {"job": self._job, "values": variant, **asdict(outcome)} for variant, outcome in outcomes.items()
        )
        self._append("".join(json.dumps(row) + "\n" for row in rows))

    def _append(self, text: str) -> None:
        with self._refusing(), self._path.open("ab") as file:
            file.write(text.encode())

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                Place(str(self._path)), f"cannot be written: {error.strerror}; choose another path"
            ) from None

"""Keeps each finished piece of work on disk at once, so that an interrupted sweep or fit resumes."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Generic, TypeVar

from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import replaceable

Result = TypeVar("Result")


class Journal(Generic[Result]):
    """One line of JSON for each result. Lines of another job, in the same file, are left alone."""

    def __init__(self, folder: str | Path | None, job: str, parse: Callable[[Any], Result]) -> None:
        """`job` is a digest of all that the results depend on. Without a folder, they are only kept in memory."""
        self._path, self._job = None if folder is None else replaceable(Path(folder, "journal.jsonl")), job
        self.known: dict[str, Result] = {}
        text = ""
        with suppress(OSError):
            text = self._path.read_text("utf-8-sig", "replace") if self._path else ""
        for line in text.splitlines():
            with suppress(
                ValueError, TypeError, KeyError, AttributeError, RecursionError
            ):  # torn: done again
                entry = json.loads(line)
                if entry["job"] == job:
                    self.known[entry["of"]] = parse(entry["is"])
        self._open_end = "\n" * (text[-1:] not in "\n")

    def add(self, results: Mapping[str, Result]) -> None:
        self.known |= results
        if self._path is None or not results:
            return
        entries = ({"job": self._job, "of": key, "is": result} for key, result in results.items())
        text = self._open_end + "".join(json.dumps(entry, default=asdict) + "\n" for entry in entries)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(text.encode())
        except OSError as error:
            cause = f"cannot be written: {error.strerror}; choose another -o"
            raise InputError(Place(str(self._path)), cause) from None
        self._open_end = ""

"""What to fit to what, as a TOML file or the arguments say it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, model_validator

from halfshaft.model.base.errors import InputError, Place, suggest
from halfshaft.model.base.files import read_text
from halfshaft.model.description.readers.structure import toml_data, validated
from halfshaft.model.description.readers.toml_places import places_in

#: In `drive`, the column that a driver follows.
SPEED = "speed"
Weight = Annotated[FiniteFloat, Field(ge=0)]
_BY_NAME = BeforeValidator(lambda value: {"column": value} if isinstance(value, str) else value)


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow")


class Column(_Table):
    column: str
    unit: str | None = None  # in place of the log's own
    scale: FiniteFloat = 1.0


class Driving(Column):
    #: Between two rows: a straight line, or the value of the row before, or of the row after.
    between: Literal["linear", "previous", "next"] = "linear"


class Comparison(Column):
    output: str | None = None  # if it is not the comparison's name
    weight: Weight = 1.0
    total: Weight = 0.0
    #: Each is seconds, or the bounds within which to fit them.
    delay: Any = 0.0
    lag: Any = 0.0


Drives = dict[str, Annotated[Driving, _BY_NAME]]


class LogEntry(_Table):
    file: Any  # a path, or arrays by name
    name: str | None = None
    check: bool = False
    start: FiniteFloat = 0.0
    end: FiniteFloat | None = None
    weight: Weight = 1.0
    delay: Any = 0.0
    drive: Drives | None = None
    compare: list[str] | None = None
    set: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _by_path(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and isinstance(entry.get("set"), dict):
            return entry | {"set": _flat(entry["set"])}
        return entry if isinstance(entry, dict) else {"file": entry}


class Content(_Table):
    description: str | None = None
    cornering: bool = False
    seed: Annotated[int, Field(ge=0)] = 0
    trials: Annotated[int, Field(ge=1)] | None = None
    set: dict[str, Any] = {}
    free: dict[str, Any] = {}
    drive: Drives | None = None
    compare: dict[str, Annotated[Comparison, _BY_NAME]] = {}
    columns: dict[str, str | None] = {}
    logs: list[LogEntry] = []


@dataclass(frozen=True)
class Job:
    content: Content
    file: str = ""
    places: Mapping[str, Place] = field(default_factory=dict)

    def place(self, key: str) -> Place:
        """Where `key`, such as "logs[2].start", was written, or failing that what holds it."""
        holder = key
        while holder and holder not in self.places:
            holder = re.sub(r"(\[\d+\]|\.?[^.]*)$", "", holder, count=1)
        return replace(self.places.get(holder, Place(self.file)), key=key)


def is_job(path: Path) -> bool:
    """Whether a TOML file holds a job rather than a description."""
    if path.suffix.lower() != ".toml" or not path.is_file():
        return False
    text = read_text(path)
    keys = {key.partition(".")[0] for key in places_in(text, str(path))}
    return "format" not in keys and ("[[logs]]" in text or bool(keys & Content.model_fields.keys()))


def job_of(path: Path | None, given: Mapping[str, Any], log_folder: Path | None = None) -> Job:
    """What is `given` is added to the file's tables and logs, and replaces its other values.

    The file's logs are looked for in `log_folder`, or else beside it.
    """
    data, places = _read(path) if path else ({}, {})
    for key in ("set", "free", "columns"):
        if isinstance(data.get(key), dict):
            data[key] = _flat(data[key])
    own = len(data["logs"]) if isinstance(data.get("logs"), list) else 0
    for key, value in given.items():
        if isinstance(value, dict) and value and isinstance(data.get(key, {}), dict):
            data[key] = data.get(key, {}) | value
            places |= {f"{key}.{name}": Place() for name in value}
        elif isinstance(value, list) and isinstance(data.get(key, []), list):
            data[key] = data.get(key, []) + value
            places |= {f"{key}[{own + number}]": Place() for number in range(1, len(value) + 1)}
        elif value is not None and not isinstance(value, dict | list):
            data[key], places[key] = value, Place()
    draft = Job(Content(), str(path or ""), places)
    job = replace(draft, content=validated(Content, data, draft.place))
    _refuse_unknown_keys(job, "", job.content)
    for number, entry in enumerate(job.content.logs[:own], 1):
        if not isinstance(entry.file, str):
            raise InputError(job.place(f"logs[{number}].file"), "must be a file's name, in quotes")
        entry.file = (log_folder or Path(job.file).parent) / entry.file.replace("\\", "/")
    if not job.content.logs:
        raise InputError(
            Place(job.file), "there is no log to compare with; give --log FILE, or [[logs]] in a job"
        )
    return job


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Place]]:
    text, file = read_text(path), str(path)
    data = toml_data(text, file)
    numbers = iter(range(1, len(text)))
    numbered = re.sub(r"(?m)^[ \t]*\[\[\s*logs\s*\]\]", lambda _: f'["logs[{next(numbers)}]"]', text)
    return data, places_in(numbered, file)


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """To TOML, a name such as body.mass without quotes is a table within a table."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


def _refuse_unknown_keys(job: Job, prefix: str, table: _Table) -> None:
    known = type(table).model_fields
    for key in table.model_extra or {}:
        raise InputError(job.place(prefix + key), f"is not a key here; {suggest(key, known)}")
    for key in known.keys() & {"drive", "compare", "logs"}:
        value = getattr(table, key) or {}
        named = value.items() if isinstance(value, dict) else enumerate(value, 1)
        for name, inner in named:
            if isinstance(inner, _Table):
                step = f"[{name}]" if isinstance(name, int) else f".{name}"
                _refuse_unknown_keys(job, f"{prefix}{key}{step}.", inner)

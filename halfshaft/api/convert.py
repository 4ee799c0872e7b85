from collections.abc import Mapping
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source, load, output_path
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import replacing, sparing_inputs
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.presets import preset_names, preset_text
from halfshaft.model.description.writer import to_toml


@sparing_inputs()
def convert(
    source: Source, output: str | Path | None = None, *, overrides: Mapping[str, Any] | None = None
) -> Path:
    """Writes the drivetrain as an editable description, and returns its path.

    An existing file is replaced only if `output` names it.
    """
    description = load(source, overrides=overrides)
    path = output_path(description, output, ".toml")
    derive(description)  # what is written must build
    text = to_toml(description)
    if description.file in preset_names() and text == to_toml(load(description.file)):
        text = preset_text(description.file)  # with its comments
    if output is None and path.is_file() and path.read_bytes() != text.encode():
        cause = f"is already there, with other content that may be your edits; to replace it, give -o {path}"
        raise InputError(Place(str(path)), cause)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
    return path

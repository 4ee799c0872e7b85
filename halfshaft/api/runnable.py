"""From any source to an FMU that can be run here."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from halfshaft.api.load import Source, file_stem, load
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import note_input
from halfshaft.model.description.description import Description
from halfshaft.model.options import WITH_VEHICLE, BuildOptions
from halfshaft.validation.running.instances.instance import opened
from halfshaft.validation.running.instances.settings import left_for_the_fmu, may_be_a_taps, may_be_described

if TYPE_CHECKING:
    from halfshaft.validation.course.request import Request


def is_fmu(source: Source) -> bool:
    return not isinstance(source, Description) and Path(source).suffix.lower() == ".fmu"


def prepared(
    source: Source, overrides: Mapping[str, Any] | None, request: "Request | None" = None
) -> tuple[Description | None, dict[str, Any]]:
    """The description to build, if there is one, and the overrides that are left to set on the FMU."""
    overrides = overrides or {}
    if is_fmu(source):
        note_input(str(source))
        return None, dict(overrides)
    described = {name: value for name, value in overrides.items() if may_be_described(name)}
    adds_driver = request and request.cycle
    late = {name: described.pop(name) for name in list(described) if adds_driver and is_the_drivers(name)}
    description = load(source, overrides=described)
    keys = {
        name: value for name, value in overrides.items() if may_be_a_taps(name) and description.matching(name)
    }
    description = load(description, overrides=keys) if keys else description
    if request:
        description = load(request.completed(description), overrides=late)
    return description, left_for_the_fmu(description, overrides)


def is_the_drivers(name: str) -> bool:
    """Such a value must wait until a cycle has added its driver."""
    return name.startswith("driver.")


def fmu_for(
    source: Source,
    description: Description | None,
    folder: Path,
    options: BuildOptions = WITH_VEHICLE,
    *,
    whole: bool = False,
) -> Path:
    """`source` itself, or else `description` built in `folder`. Only a `whole` FMU is fit to be handed on."""
    if description is None:
        if options.taps or options.wheels == "host":
            raise InputError(
                Place(str(source)),
                "is already built, with its own wheels and taps; leave out --wheels and --tap",
            )
        if options.cornering:
            with opened(Path(str(source))) as fmu:
                if not fmu.manifest.cornering:
                    raise InputError(
                        Place(str(source)), "goes only straight; build it again with --cornering"
                    )
        return Path(str(source))
    from halfshaft.validation.running.loading import (
        building,  # a ready FMU runs without the compiler's imports
    )

    path = folder / f"{file_stem(description)}.fmu"
    if whole:
        building.build_for_running(description, path, options)
    else:
        building.build_runnable(description, path, options)
    return path

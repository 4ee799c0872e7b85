from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source, load, output_path
from halfshaft.fmu.package import build_fmu
from halfshaft.fmu.variables.variant import choose_variant
from halfshaft.model.base.building import building
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import replacing, sparing_inputs
from halfshaft.model.derivation.derive import derive
from halfshaft.model.library.vehicle.hosted_wheels import LONGEST_LATE_STEP
from halfshaft.model.options import build_options


@sparing_inputs()
@building()
def build(
    source: Source,
    output: str | Path | None = None,
    *,
    vehicle: bool = False,
    cornering: bool = False,
    wheels: str = "fmu",
    taps: Iterable[str] = (),
    platform: str | Sequence[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    fmi: int | str = 2,
    interface: str | None = None,
    modelica: bool = False,
) -> Path:
    """Builds the FMU and returns its path.

    `vehicle` includes the body and tires, which go straight; `cornering` includes them too, and lets them steer.
    With `wheels="host"` the importer keeps its own wheels: it gives their speeds, and gets their torques. `taps` names
    signals, such as "E.command", that can then be read, forced or offset while running; a * stands for any text.

    `platform` is "linux64", "aarch64-linux", "win64",
    "darwin64", "all" of those, "wasm32", "native" for this very processor, or several; the default is this
    machine's. `fmi` is 2 or 3. `interface` is "co-simulation", "model-exchange" or "both"; the default is the
    first, or with `modelica` both. `modelica` also writes a wrapper with a flange for each wheel, under the
    FMU's name with the suffix .mo.
    """
    variant = choose_variant(
        fmi, ("both" if modelica else "co-simulation") if interface is None else interface
    )
    if modelica and not (variant.version == 2 and variant.model_exchange):
        cause = f"OpenModelica imports FMI 2.0 Model Exchange, not {variant}; leave out --fmi and --interface"
        raise InputError(Place("--modelica"), cause)
    options = build_options(bool(vehicle), wheels, taps, cornering)
    if modelica and wheels == "host":
        raise InputError(
            Place("--modelica"), "turns a flange with each of the FMU's own wheels; leave out --wheels"
        )
    description = load(source, overrides=overrides)
    path = output_path(description, output, ".fmu")
    platforms = [platform] if isinstance(platform, str) else list(platform or ())
    model = derive(description, options)
    if wheels == "host" and variant.model_exchange and description.max_substep > LONGEST_LATE_STEP:
        cause = f"must be at most {LONGEST_LATE_STEP:g} s for --wheels host in Model Exchange, whose torques come a substep late"
        raise description.error("maxSubstep", cause)
    if not modelica:
        build_fmu(model, path, platforms, variant)
        return path

    from halfshaft.fmu.documents.modelica import check_replaceable, modelica_wrapper

    wrapper = modelica_wrapper(model)
    check_replaceable(path.with_suffix(".mo"))
    with replacing(path.with_suffix(".mo")) as scratch:
        scratch.write_bytes(wrapper.encode())
        build_fmu(model, path, platforms, variant)
    return path

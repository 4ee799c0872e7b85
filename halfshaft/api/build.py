from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from halfshaft.api.load import Source, load, output_path
from halfshaft.fmu.package import build_fmu
from halfshaft.fmu.variables.variant import choose_variant
from halfshaft.model.base.errors import InputError, Place
from halfshaft.model.base.files import replacing, sparing_inputs
from halfshaft.model.derivation.derive import derive


@sparing_inputs()
def build(
    source: Source,
    output: str | Path | None = None,
    *,
    vehicle: bool = False,
    platform: str | Sequence[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    fmi: int | str = 2,
    interface: str | None = None,
    modelica: bool = False,
) -> Path:
    """Builds the FMU and returns its path.

    `vehicle` includes the straight-line body and tires. `platform` is "linux64", "aarch64-linux", "win64",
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
    description = load(source, overrides=overrides)
    path = output_path(description, output, ".fmu")
    platforms = [platform] if isinstance(platform, str) else list(platform or ())
    model = derive(description, vehicle=vehicle)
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

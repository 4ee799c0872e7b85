"""The documentation folder: a page that needs no network, the description, and the licences."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from halfshaft.fmu.documents.licenses import licenses
from halfshaft.fmu.toolchain.rendering import render
from halfshaft.fmu.variables.interface import declare, list_entries, markup_safe
from halfshaft.fmu.variables.variant import Variant
from halfshaft.model.base.variables import ANY
from halfshaft.model.derivation.derive import Model
from halfshaft.model.description.writer import to_toml
from halfshaft.model.inspection.render.equations import equations_html
from halfshaft.model.inspection.render.layout import layout_svg


def documentation(model: Model, guid: str, platforms: Sequence[str], variant: Variant) -> dict[str, str]:
    """Each file's text, by its path within the folder."""
    notices = {f"licenses/{name}": text for name, text in licenses(platforms, variant.version).items()}
    page = render(
        "index.html.j2",
        {},
        model=model,
        declared=declare(list_entries(model.system, variant), variant),
        variant=variant,
        layout=layout_svg(model),
        equations=equations_html(model),
        any_value=ANY,
        guid=guid,
        platforms=platforms,
        licenses=notices,
        version=version("halfshaft"),
    )
    description = to_toml(replace(model.description, name=markup_safe(model.description.name)))
    return {"index.html": markup_safe(page), "description.toml": description, **notices}

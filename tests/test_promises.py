"""Whatever a release offered to programs and descriptions is still offered."""

import inspect
import re
from pathlib import Path

import typer

import halfshaft
from halfshaft import authoring
from halfshaft.cli import application
from halfshaft.model.derivation.derive import derive
from halfshaft.model.description.presets import preset_names
from halfshaft.model.library.catalogue import component_types

PROMISES = Path(__file__).with_name("promises.txt")
# The preset `automatic` as it was released, with a plain gearbox behind its converter.
RELEASED = Path(__file__).with_name("model") / "released_automatic.toml"
# The derivation calls it, and no component does.
INTERNAL = ("finish",)


def arguments(name, function):
    if inspect.isfunction(function):
        parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
        for position, parameter in enumerate(parameters, 1):
            where = "by keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"at {position}"
            yield f"python {name} takes {parameter.name} {where}"


def python_names():
    for name in halfshaft.__all__:
        yield f"python {name}"
        yield from arguments(name, getattr(halfshaft, name))
    yield from (f"python authoring.{name}" for name in authoring.__all__)
    for owner in (authoring.Equations, halfshaft.Description):
        for name in dir(owner):
            if not name.startswith("_") and name not in INTERNAL:
                yield f"python {owner.__name__}.{name}"
                yield from arguments(f"{owner.__name__}.{name}", getattr(owner, name))


def command_names():
    for name, command in typer.main.get_command(application()).commands.items():
        yield from (
            f"command {name} {flag}" for option in command.params for flag in option.opts if flag[0] == "-"
        )
        yield f"command {name}"
    for kind, names in halfshaft.presets().items():
        yield from (f"{kind} {name}" for name in names)


def description_names():
    for name, kind in component_types().items():
        if kind.is_built_in():
            yield from (f"type {name} flange {flange.name}" for flange in kind.flanges)
            yield from (f"type {name} signal {signal.name}" for signal in kind.signals)
            for parameter in kind.parameters:
                yield f"type {name} key {parameter.key} = {parameter.default}"
                yield from (
                    f"type {name} key {parameter.key} accepts {word}"
                    for word in getattr(parameter, "choices", ())
                )


def variable_names():
    """Those of the presets, with each component's type in place of its name."""
    builds = [(name, {"vehicle": True}) for name in (*preset_names(), RELEASED)]
    for source, options in [("hatchback", {}), ("traffic", {"vehicle": True, "cornering": True}), *builds]:
        model = derive(halfshaft.load(source), **options)
        for causality in ("inputs", "outputs", "parameters"):
            for variable in getattr(model.system, causality):
                owner, _, name = re.sub(r"\[.*", "[]", variable.name).rpartition(".")
                name = (
                    f"<{model.components[owner].type}>.{name}"
                    if owner
                    else re.sub(rf"_({'|'.join(model.wheels)})$", "_<W>", name)
                )
                yield f"fmu {causality} {name} {variable.type} {variable.unit}".strip()


def test_nothing_promised_is_gone_and_nothing_public_is_unlisted(request):
    offered = {*python_names(), *command_names(), *description_names(), *variable_names()}
    promised = set(PROMISES.read_text(encoding="utf-8").splitlines())
    assert sorted(promised - offered) == [], "released programs or descriptions rely on these"
    if request.config.getoption("--refresh"):
        PROMISES.write_text("".join(f"{line}\n" for line in sorted(offered)), encoding="utf-8", newline="\n")
    else:
        assert sorted(offered - promised) == [], "if these are meant to last, run pytest --refresh"

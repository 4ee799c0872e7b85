"""The directives that list the Python API, so that a new name needs no line in a page.

`result-classes` has every class that the public functions hand out, found by their annotations.
`authoring-names` has all of `halfshaft.authoring`.
"""

import ast
import inspect
import sys
import typing
from functools import cache, cached_property

from sphinx.util.docutils import SphinxDirective

import halfshaft
from halfshaft import authoring


def is_ours(member):
    return (getattr(member, "__module__", None) or "").startswith("halfshaft.")


def statements(module):
    return ast.parse(inspect.getsource(module)).body


@cache
def import_for_annotations(module):
    """Runs the imports that the module keeps for type checkers."""
    for statement in statements(module):
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            exec(ast.unparse(ast.Module(statement.body, [])), vars(module))


def hints(owner):
    for each in filter(is_ours, getattr(owner, "__mro__", [owner])):
        import_for_annotations(sys.modules[each.__module__])
    return typing.get_type_hints(owner)


def classes_in(annotation):
    if inspect.isclass(annotation) and is_ours(annotation):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from classes_in(argument)


def returned_by(member):
    function = member.func if isinstance(member, cached_property) else getattr(member, "fget", member)
    return hints(function).get("return") if inspect.isfunction(function) and is_ours(function) else None


def handed_out_by(owner):
    """What a function returns, or what a class's public fields, properties and methods give."""
    if not inspect.isclass(owner):
        return classes_in(returned_by(owner))
    members = hints(owner) | {name: returned_by(each) for name, each in inspect.getmembers(owner)}
    return (kind for name, each in members.items() if not name.startswith("_") for kind in classes_in(each))


def reached(owner, seen):
    for kind in handed_out_by(owner):
        if kind not in seen:
            seen.add(kind)
            yield kind
            yield from reached(kind, seen)


def entry(module, name):
    """The reStructuredText that documents one name."""
    member = getattr(sys.modules[module], name)
    if inspect.ismodule(member):
        return f".. rubric:: {name}\n\n.. automodule:: {member.__name__}\n"
    if inspect.isclass(member):
        foreign = ", ".join(base.__name__ for base in member.__mro__ if not is_ours(base))
        directive = f"autoclass:: {name}\n   :inherited-members: {foreign}"
    elif inspect.isfunction(member):
        directive = f"autofunction:: {name}"
    else:
        directive = f"autodata:: {name}" + "\n   :no-value:" * is_ours(member)
    return f".. currentmodule:: {module}\n\n.. {directive}\n"


class Listing(SphinxDirective):
    def run(self):
        parts = (
            "\n".join([f"## {title}", "```{eval-rst}", *entries, "```"]) for title, entries in self.sections()
        )
        return self.parse_text_to_nodes("\n".join(parts), allow_section_headings=True)


class ResultClasses(Listing):
    def sections(self):
        public = {name: getattr(halfshaft, name) for name in halfshaft.__all__}
        seen = set(public.values())
        for name, owner in public.items():
            if kinds := list(reached(owner, seen)):
                yield f"From `{name}`", [entry(kind.__module__, kind.__name__) for kind in kinds]


class AuthoringNames(Listing):
    def sections(self):
        # A constant's comment is found only in the module that defines it.
        imports = [each for each in statements(authoring) if isinstance(each, ast.ImportFrom)]
        homes = {alias.name: each.module for each in imports for alias in each.names}
        groups = {"Classes": [], "Functions": [], "Constants": [], "Modules": []}
        for name in authoring.__all__:
            member = getattr(authoring, name)
            if callable(member) and member.__module__.startswith("sympy."):
                groups["Functions"].append(
                    f".. function:: {name}(...)\n\n   SymPy's function of that name.\n"
                )
            elif inspect.isclass(member) or inspect.isfunction(member):
                groups["Classes" if inspect.isclass(member) else "Functions"].append(
                    entry(authoring.__name__, name)
                )
            else:
                groups["Modules" if inspect.ismodule(member) else "Constants"].append(
                    entry(homes[name], name)
                )
        return groups.items()


def tidy_signature(app, what, name, member, options, signature, annotation):
    if signature is None:  # a dict's subclass has none, and Sphinx cannot replace what is not there
        return None
    if app.env.docname == "reference/results" and what == "class":
        return "", None  # users are handed these, and never make one
    return signature.replace("<factory>", "..."), annotation


def describe_constant(app, what, name, member, options, lines):
    """Without a comment of its own, a constant would get its type's docstring."""
    if what == "data" and "\n".join(lines).strip() == inspect.getdoc(type(member)):
        lines[:] = [meaning(member), ""]


def meaning(constant):
    if isinstance(constant, authoring.Variable):
        return f"The FMU's variable `{constant.name}`. {constant.meaning}."
    return f"A range: {constant}." if isinstance(constant, authoring.Range) else ""


def setup(app):
    app.add_directive("result-classes", ResultClasses)
    app.add_directive("authoring-names", AuthoringNames)
    app.connect("autodoc-process-signature", tidy_signature)
    app.connect("autodoc-process-docstring", describe_constant)

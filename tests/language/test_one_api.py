"""Our components are written with what a user's may use, and the guide has all of it."""

import ast
import re

from sympy import S

from halfshaft import authoring
from halfshaft.model.language import drives, functions, interface, parts, springs
from halfshaft.model.language.operators import natural_operators
from tests.support.builds import ROOT

GUIDE = (ROOT / "docs" / "custom-components.md").read_text(encoding="utf-8")
LIBRARY = {path: ast.parse(path.read_text("utf-8")) for path in (ROOT / "model" / "library").rglob("*.py")}
NODES = [node for path, tree in LIBRARY.items() if path.name != "catalogue.py" for node in ast.walk(tree)]
# Wording of messages, arithmetic on dictionaries, and names for what m.graph and m.statement hold.
NOT_NEEDED = {"shown", "suggest", "weighted_sum", "Crossing", "Graph", "Port", "Statement", "Terms"}


def attributes_of(name):
    return {n.attr for n in NODES if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") == name}


def test_all_that_they_import_is_public():
    imports = [
        node for node in NODES if isinstance(node, ast.ImportFrom) and node.module.startswith("halfshaft")
    ]
    names = {each.name for node in imports if ".library" not in node.module for each in node.names}
    names |= attributes_of("interface") & set(vars(interface))
    names |= attributes_of("f") & set(vars(functions))  # the driver's habits are handed that module
    views = [each for module in (parts, drives) for each in vars(module).values() if callable(each)]
    names -= {each.__name__ for each in views if each.__module__ in (parts.__name__, drives.__name__)}
    assert len(names) > 50
    names -= {"functions", "interface", *vars(springs).keys() & {"settled", "spring_row"}}
    assert names - set(authoring.__all__) <= NOT_NEEDED


def test_the_guide_has_all_that_they_ask_of_the_equations():
    asked = {name for name in dir(authoring.Equations) if name[0] != "_"} - {"finish"}
    asked |= {"name", "component", "graph", "statement"}
    assert [name for name in attributes_of("m") if name[0] == "_"] == []
    assert [name for name in sorted(asked) if not re.search(rf"\bm\.(other\(name\)\.)?{name}\b", GUIDE)] == []


def test_components_leave_the_substep_to_their_laws():
    classes = [n for n in NODES if isinstance(n, ast.ClassDef) and "Component" in map(ast.unparse, n.bases)]
    assert len(classes) > 40
    asked = {(c.name, n.attr) for c in classes for n in ast.walk(c) if isinstance(n, ast.Attribute)}
    assert [name for name, attribute in asked if attribute in ("step", "substep_index")] == []


def test_conditions_are_written_with_operators():
    """The functions remain for joining a list, which no operator can."""
    spelt = {"less", "greater", "equal", "negation", "magnitude", "all_of", "any_of"}
    calls = [n for n in NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") in spelt]
    assert [ast.unparse(n) for n in calls if not any(isinstance(a, ast.Starred) for a in n.args)] == []


def test_a_condition_known_at_the_build_can_be_negated():
    with natural_operators():
        assert (~authoring.less(1, 2), ~authoring.less(2, 1)) == (0, 1)
    assert ~S.One == -2

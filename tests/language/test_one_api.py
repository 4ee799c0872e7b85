"""Our components are written with what a user's may use, and the guide has all of it."""

import ast
import re

from halfshaft import authoring
from halfshaft.model.language import interface, springs
from tests.support.builds import ROOT

GUIDE = (ROOT / "docs" / "custom-components.md").read_text(encoding="utf-8")
LIBRARY = {path: ast.parse(path.read_text("utf-8")) for path in (ROOT / "model" / "library").rglob("*.py")}
NODES = [node for path, tree in LIBRARY.items() if path.name != "catalogue.py" for node in ast.walk(tree)]
# Wording of messages, arithmetic on dictionaries, and names for what m.graph and m.statement hold.
NOT_NEEDED = {"shown", "suggest", "weighted_sum", "Graph", "Port", "Statement", "Terms"}


def attributes_of(name):
    return {n.attr for n in NODES if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") == name}


def test_all_that_they_import_is_public():
    imports = [
        node for node in NODES if isinstance(node, ast.ImportFrom) and node.module.startswith("halfshaft")
    ]
    names = {each.name for node in imports if ".library" not in node.module for each in node.names}
    names |= attributes_of("interface") & set(vars(interface))
    assert len(names) > 50
    assert (
        names - {*authoring.__all__, "interface", *vars(springs).keys() & {"settled", "spring_row"}}
        <= NOT_NEEDED
    )


def test_the_guide_has_all_that_they_ask_of_the_equations():
    asked = {name for name in dir(authoring.Equations) if name[0] != "_"} - {"finish"}
    asked |= {"name", "component", "graph", "statement"}
    assert [name for name in attributes_of("m") if name[0] == "_"] == []
    assert [name for name in sorted(asked) if not re.search(rf"\bm\.(other\(name\)\.)?{name}\b", GUIDE)] == []


def test_only_the_shared_laws_mention_the_substep():
    def mentions(tree):
        return any(
            isinstance(n, ast.Attribute) and n.attr in ("step", "substep_index") for n in ast.walk(tree)
        )

    assert [path.name for path, tree in LIBRARY.items() if "laws" not in path.parts and mentions(tree)] == []

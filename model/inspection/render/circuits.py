"""The electric and thermal nodes, and the branches between them, as blocks of a document."""

from sympy import Add

from halfshaft.model.inspection.analysis.point import Points
from halfshaft.model.inspection.render.bounds import QUANTITIES, law_text
from halfshaft.model.inspection.render.document import Block, Cell, Heading, Table
from halfshaft.model.language.primitives import speed_of

_CAPACITY_UNITS = {"electric": "F", "thermal": "J/K"}


def circuit_blocks(points: Points) -> list[Block]:
    graph, statements = points.model.graph, points.model.statements
    stored = [inertia for statement in statements.values() for inertia in statement.inertias]
    nodes: list[list[Cell]] = []
    for ports in (ports for ports in graph.shafts if not graph.is_mechanical(ports[0])):
        domain = graph.flanges[ports[0]].domain
        capacity = sum(points(1).number(each.value) for each in stored if each.port in ports)
        nodes.append([QUANTITIES[domain], capacity, _CAPACITY_UNITS[domain], ", ".join(map(str, ports))])
    if not nodes:
        return []
    branches: list[list[Cell]] = [
        [row.name, law_text(points, owner, -Add(*(w * speed_of(port) for port, w in row.terms.items())))]
        for owner, statement in statements.items()
        for row in statement.rows
        if not all(map(graph.is_mechanical, row.terms))
    ]
    return [
        Heading("Electricity and heat"),
        "These nodes are solved together with the shafts. They have no part in the matrices and inertias above.",
        Table(["Node of one", "Capacity", "Unit", "Ports"], nodes),
        *[Table(["Branch", "The drop that drives its flow, beside any source of its own"], branches)]
        * bool(branches),
    ]

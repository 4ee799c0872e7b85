"""Which of the drivetrain's drag a measured road load already holds."""

from sympy import S

from halfshaft.model.language.equations import Equations
from halfshaft.model.language.graph import Crossing, Port
from halfshaft.model.language.parts import Gearbox

#: A body's keys, any of which states a road load.
KEYS = ("epaRoadLoad", "wltpRoadLoad", "roadLoadA", "roadLoadB", "roadLoadC")


def holds_drag(m: Equations, *keys: str) -> bool:
    """Whether a coast-down has measured the drag that these keys of a part give, which must not count twice."""
    bodies = [
        body
        for body in m.parts("body")
        if any(map(body.given, KEYS)) and body.component.values.get("coastDown")
    ]
    if not (bodies and any(map(m.given, keys)) and _turns_in_neutral(m)):
        return False
    remark = (
        "adds no drag without load, since the road load holds that; "
        f"if it does not, set {bodies[0].name}.coastDown = false"
    )
    for key in filter(m.given, keys):
        m.advise(S.Zero, key, remark)
    return True


def _turns_in_neutral(m: Equations) -> bool:
    """Nothing that can let go lies between it and a wheel, or between it and the drive beyond a gearbox."""
    graph = m.graph
    driven = {
        entry.component
        for box in Gearbox.for_the_wheels(m)
        for route in _routes_to_wheels(m, box.m.port(box.shafts[-1]))
        for entry, _ in route
    }

    def holds(name: str) -> bool:
        part = graph.components[name]
        if part.plays("gearbox"):  # an electric car's has one gear, and coasts in it
            return len(part.values.get("gears") or ()) == 1
        return name in driven or part.plays("differential") or not (part.shafts[2:] or part.plays("friction"))

    return holds(m.name) and any(
        all(holds(entry.component) for entry, _ in route)
        for shaft in m.component.shafts
        for route in _routes_to_wheels(m, m.port(shaft))
    )


def _routes_to_wheels(m: Equations, start: Port) -> list[tuple[Crossing, ...]]:
    parts = m.graph.components
    return [route for end, route in m.graph.routes(start) if parts[end.component].plays("wheel")]

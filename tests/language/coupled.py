"""Components whose states all pull on each other. The rates are written with no `let`, as a first draft is."""

from halfshaft import Description, authoring
from halfshaft.authoring import Choice, Component, Number, Signal

MASS, YAW_INERTIA, HALF_TRACK, HEIGHT, FRONT, REAR = 1500, 2500, 0.8, 0.55, 1.2, 1.5
HITCH = 2000  # N·s/m, of the dampers between bodies


def tire(f, along, across, load):
    """The side force by the magic formula."""
    angle = 10 * f.atan(across / f.maximum(abs(along), 0.5))
    return -load * (1 - load / 50_000) * f.sin(1.9 * f.atan(angle - 0.97 * (angle - f.atan(angle))))


def planar_rates(f, states, steer):
    """Of a row of bodies, each with a forward speed, a side speed, a yaw rate and a heading. `f` has the functions."""
    bodies, rates = [states[first : first + 4] for first in range(0, len(states), 4)], []
    for number, (u, v, r, heading) in enumerate(bodies):
        air = 0.4 * f.sqrt(u**2 + v**2)
        x, y, moment = -air * u - 300 * f.sin(heading), -air * v - 300 * f.cos(heading) + 300, 0
        for arm, angle in ((FRONT, steer), (-REAR, 0 * steer)):
            for side in (HALF_TRACK, -HALF_TRACK):
                along, across, cos, sin = u - r * side, v + r * arm, f.cos(angle), f.sin(angle)
                load = f.maximum(MASS * (9.81 - u * r * HEIGHT / side) / 4, 0)
                force = tire(f, along * cos + across * sin, across * cos - along * sin, load)
                x, y, moment = x - force * sin, y + force * cos, moment + force * (arm * cos + side * sin)
        for other in bodies[max(0, number - 1) : number] + bodies[number + 1 : number + 2]:
            x, y = x + HITCH * (other[0] - u), y + HITCH * (other[1] - v)
        rates += [x / MASS + v * r, y / MASS - u * r, moment / YAW_INERTIA, r]
    return rates


def dense_rates(f, states, steer):
    """Each depends on all."""
    return [steer - x + f.tanh(sum(states) - 2 * x) / (1 + number) for number, x in enumerate(states)]


def define():
    class Coupled(Component):
        type = "coupled"
        parameters = (
            Choice("law", "planar", "", ("planar", "dense")),
            Choice("form", "rates", "", ("rates", "updates")),
            Choice("states", "4", "", ("4", "8", "40")),
            Number("start", 20, ""),
        )
        signals = (Signal("steer", ""),)

        def equations(self, m):
            count, law = int(m.option("states")), globals()[f"{m.option('law')}_rates"]
            states = [m.state(f"x{i}", m["start"] / (1 + i / 40) * int(i % 4 == 0)) for i in range(count)]
            rates = law(authoring, [state.before for state in states], m.signal("steer"))
            for number, (state, rate) in enumerate(zip(states, rates, strict=True)):
                if m.option("form") == "rates":
                    m.der(state, rate)
                else:
                    state.update = state.before + m.step * rate
                m.output(f"x{number}", state.after, "", "")


def bench(**values):
    define()
    description = Description("coupled")
    description.add("p", "coupled", **values)
    description.add("flywheel", "inertia", inertia=1)
    return description

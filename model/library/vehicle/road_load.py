"""A vehicle's resistance and mass as a coast-down test states them, in SI or as EPA and WLTP publish them."""

from sympy import Expr, Rational

from halfshaft.model.base.variables import NON_NEGATIVE, POSITIVE
from halfshaft.model.language.equations import Equations
from halfshaft.model.language.functions import between, clamp, select
from halfshaft.model.language.parameters import ABSENT, Flag, Number, Numbers
from halfshaft.model.library import coast_down

POUND, _POUND_FORCE = Rational("0.45359237"), Rational("4.4482216152605")
_MPH, _KMH = Rational("0.44704"), Rational(5, 18)
_FADE_SPEED = 0.1  # m/s; a constant force fades out below this, so that it never moves a standing car

_SI_KEYS = ("roadLoadA", "roadLoadB", "roadLoadC")
_PUBLISHED = {"epaRoadLoad": (_POUND_FORCE, _MPH), "wltpRoadLoad": (1, _KMH)}  # units of force and speed

PARAMETERS = (
    Number("roadLoadA", 0, "Given any coefficient, A + B·v + C·v² replaces drag and the tires' rolling resistance", "N", NON_NEGATIVE, tunable=True),
    Number("roadLoadB", 0, "The road load's term in speed", "N.s/m", tunable=True),
    Number("roadLoadC", 0, "The road load's term in speed squared", "N.s2/m2", NON_NEGATIVE, tunable=True),
    Numbers("epaRoadLoad", ABSENT, "In their place: [A, B, C] in lbf, lbf/mph and lbf/mph²", tunable=True),
    Numbers("wltpRoadLoad", ABSENT, "Or: [f0, f1, f2] in N, N/(km/h) and N/(km/h)²", tunable=True),
    Flag("coastDown", True, "Whether the road load holds the drag of all that turns with the wheels in neutral"),
    Number("testMass", ABSENT, "In place of mass. What rotates adds its inertia to this", "kg", POSITIVE),
    Number("epaTestWeight", ABSENT, "Or the equivalent test weight, in lb", "", POSITIVE),
)  # fmt: skip


def is_stated(body: Equations) -> bool:
    return any(map(body.given, coast_down.KEYS))


def own_mass(body: Equations) -> Expr:
    if body.given("testMass"):
        return body["testMass"]
    return body["epaTestWeight"] * POUND if body.given("epaTestWeight") else body["mass"]


def trailers(body: Equations) -> list[Equations]:
    return [other for other, _ in body.neighbours("road") if other.component.role == "trailer"]


def resist(m: Equations, flange: str, constant: Expr, growing: Expr) -> Expr:
    """Applies a force against the motion, and returns it. `growing` is the part that has the speed's sign."""
    moving = m.speed(flange) / _FADE_SPEED
    slope = select(between(moving, -1, 1), constant / _FADE_SPEED, 0)
    return -m.torque(flange, -constant * clamp(moving, -1, 1) - growing, slope)


def apply(m: Equations, a: Expr, b: Expr, c: Expr) -> Expr:
    """Applies the body's road load, and returns the part in speed squared, which counts as the air's."""
    speed = m.speed("road")
    air = m.let("drag", c * speed * abs(speed))
    force = resist(m, "road", a, b * speed + air)
    m.output("roadLoad", force, "N", "All three terms; positive against forward motion")
    m.fact("roadLoad", True)
    return air


def coefficients(m: Equations) -> list[Expr]:
    stated = [key for key in coast_down.KEYS if m.given(key)]
    key = stated[0]
    if key in _SI_KEYS:
        return [m[each] for each in _SI_KEYS]
    if stated[1:]:
        m.require(False, stated[1], f"states the road load as {key} does; give only one of them")
    given = m.numbers(key)
    m.require(len(given) == 3, key, "must hold three numbers: the constant, linear and square terms")
    a, b, c = (*given, 0, 0)[:3]
    m.require(a >= 0, key, "must not start with a negative term")
    m.require(c >= 0, key, "must not end with a negative term")
    force, speed = _PUBLISHED[key]
    return [a * force, b * force / speed, c * force / speed**2]

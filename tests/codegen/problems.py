"""Seeded bounded QPs, and an FMU through which any of them reaches the compiled solver."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import daqp
import numpy as np
from scipy.optimize import lsq_linear
from sympy import Add, Rational

from halfshaft.model.base.variables import POSITIVE, Variable
from halfshaft.model.description.description import Description
from halfshaft.model.language.component import Component, Flange
from halfshaft.model.language.parameters import Numbers
from tests.support import Rig, fmu_of

NO_BOUND = 1e30
STEP = 0.001


@dataclass(frozen=True)
class Layout:
    """Shafts go by number: the free ones, then the `sums`. Each row may use any weights on its shafts."""

    name: str
    free: int
    rows: tuple[tuple[int, ...], ...]
    sums: tuple[tuple[tuple[int, float], ...], ...] = ()
    soft: tuple[int, ...] | None = None  # the rows that have a compliance, if not all do

    @cached_property
    def mask(self):
        return np.array([np.isin(range(self.free + len(self.sums)), row) for row in self.rows])

    @cached_property
    def transform(self):
        speeds = list(np.eye(self.free))
        for terms in self.sums:
            speeds.append(sum(weight * speeds[shaft] for shaft, weight in terms))
        return np.array(speeds)


_ALONE = tuple((shaft,) for shaft in range(5))
#: An engine and four wheels. Three rows use them all, three act as locks and five as brakes.
DENSE = Layout("dense", 5, (*[(0, 1, 2, 3, 4)] * 3, (1, 2, 3, 4), (1, 2), (3, 4), *_ALONE))
#: The same, with a body (5) that all wheels touch, carriers (6, 7, 8), a gear (9) and a loop (10).
TREE = Layout(
    "tree",
    6,
    (*_ALONE, (1, 5), (2, 5), (3, 5), (4, 5), (1, 2), (3, 4), (6, 7), (0, 9), (8,), (10,), (1, 8, 10)),
    (
        ((1, 0.5), (2, 0.5)),
        ((3, 0.5), (4, 0.5)),
        ((6, 0.4), (7, 0.6)),
        ((8, -3.5),),
        ((0, 1), (6, -2), (3, 1)),
    ),
)
#: With compliance in the tires alone, which makes them late rows, and the brakes rows to the ground.
CAR = replace(TREE, name="car", rows=TREE.rows[:-2], sums=TREE.sums[:-1], soft=(5, 6, 7, 8))


@dataclass(frozen=True)
class Problem:
    layout: Layout
    inertias: np.ndarray
    speeds: np.ndarray  # where the applied torques alone would take them
    weights: np.ndarray  # by row and shaft
    lower: np.ndarray
    upper: np.ndarray
    compliance: np.ndarray
    bias: np.ndarray
    answer: np.ndarray | None = None  # the speeds, if it was built backwards from them

    @cached_property
    def jacobian(self):
        return self.weights @ self.layout.transform

    def speeds_under(self, torques):
        return self.speeds + STEP / self.inertias * (torques @ self.jacobian)

    def energy(self, speeds):
        return self.inertias @ speeds**2 / 2


@cache
def fmu_for(layout):
    """One component, whose rows' every number is an input."""
    shafts = [f"s{i}" for i in range(len(layout.transform))]

    class AnyRows(Component):
        type = "anyRows"
        flanges = tuple(Flange(shaft, "", optional=True) for shaft in shafts)
        parameters = (Numbers("inertias", [1] * layout.free, "", "kg.m2", POSITIVE),)

        def equations(self, m):
            def given(name):
                return m.input(Variable(name, "", ""), shared=True)

            speeds = list(map(m.speed, shafts))
            for i, inertia in enumerate(m.numbers("inertias")):
                m.inertia(shafts[i], inertia)
                m.torque(shafts[i], given(f"push{i}"), supplies=True)
                m.output(f"speed{i}", m.speed_after(shafts[i]), "rad/s", "", shared=True)
            for i, terms in enumerate(layout.sums, layout.free):
                m.relate(speeds[i] - Add(*(Rational(str(weight)) * speeds[j] for j, weight in terms)))
            for r, used in enumerate(layout.rows):
                slip = Add(*(given(f"weight{r}_{i}") * speeds[i] for i in used))
                numbers = {key: given(f"{key}{r}") for key in ("lower", "upper", "compliance", "bias")}
                if layout.soft is not None and r not in layout.soft:
                    m.output(f"unused{r}", numbers.pop("compliance"), "", "", shared=True)  # keeps the input
                m.output(f"torque{r}", m.row(f"row{r}", slip, **numbers).torque, "N.m", "", shared=True)

    description = Description(layout.name)
    description.add("qp", AnyRows)
    try:
        return fmu_of(description)
    finally:
        del Component.registry[AnyRows.type]


class Solver:
    """Poses problems to the FMU. Each starts from the active set that the one before left."""

    def __init__(self, layout):
        self.rig, self._mask = Rig(fmu_for(layout)), layout.mask
        rows, speeds = range(len(layout.rows)), range(layout.free)
        inputs = [f"push{i}" for i in speeds] + [f"weight{r}_{i}" for r, i in np.argwhere(self._mask)]
        inputs += [f"{key}{r}" for key in ("lower", "upper", "compliance", "bias") for r in rows]
        self._inputs = self._references(inputs)
        self._outputs = self._references([*(f"speed{i}" for i in speeds), *(f"torque{r}" for r in rows)])
        self._inertias = self._references(f"qp.inertias[{i + 1}]" for i in speeds)

    def _references(self, names):
        return [self.rig.variables[name].valueReference for name in names]

    def start_cold(self, inertias):
        fmu = self.rig.fmu
        fmu.reset()
        fmu.setReal(self._inertias, inertias.tolist())
        fmu.enterInitializationMode()
        fmu.exitInitializationMode()
        self.rig.time, self._speeds = 0.0, np.zeros(len(inertias))

    def pose(self, p):
        push = p.inertias * (p.speeds - self._speeds) / STEP
        values = np.concatenate([push, p.weights[self._mask], p.lower, p.upper, p.compliance, p.bias])
        self.rig.fmu.setReal(self._inputs, values.tolist())

    def solve(self, p):
        """The speeds and the rows' torques."""
        self.pose(p)
        self.rig.run()
        self._speeds, torques = np.split(np.array(self.rig.fmu.getReal(self._outputs)), [len(p.speeds)])
        return self._speeds, torques


def random_inertias(random, layout):
    return 10 ** random.uniform(-1.5, 1, layout.free)


def random_problem(random, layout, inertias):
    """Passive: every row may carry no torque, and none has a bias."""
    mask, rows = layout.mask, len(layout.rows)
    ratios = np.exp(random.uniform(0, np.log(40), (rows, 1)))
    weights = mask * random.choice([1, -1, 0.5, -0.5, 0.4, 0.6, 0], mask.shape)
    weights *= np.where(random.random(mask.shape) < 0.3, ratios, 1)
    for row in np.flatnonzero(random.random(rows) < 0.25):  # a sum of two others, where the layout allows
        pair = random.choice(np.flatnonzero((mask <= mask[row]).all(axis=1)), 2)
        summed = random.choice([1, -1, 0.5, 0], 2) @ weights[pair]
        weights[row] = summed if abs(summed).max() <= 40 else weights[row]
    capacity = 10 ** random.uniform(0, 3.7, rows)
    kinds = np.array([(-1, 1), (-1, 0.3), (0, 1), (0, 0), (0, np.inf), (-np.inf, 0), (-np.inf, np.inf)])
    bounds = kinds[random.choice(len(kinds), rows, p=[0.52, 0.1, 0.05, 0.1, 0.07, 0.06, 0.1])]
    lower, upper = np.clip(bounds.T * capacity, -NO_BOUND, NO_BOUND)
    compliance = np.where(random.random(rows) < 0.2, 10 ** random.uniform(-5, 0, rows), 0)
    if layout.soft is not None:
        compliance = np.isin(range(rows), layout.soft) * random.choice([0, 1e-5, 1e-3, 1], rows)
    speeds = random.normal(size=layout.free) * random.choice([1e-3, 0.1, 1, 10, 300])  # most are near a stall
    return Problem(layout, inertias, speeds, weights, lower, upper, compliance, np.zeros(rows))


def nearby(random, problem):
    """What the next substep might be."""
    speeds = problem.speeds * random.uniform(0.7, 1.2, len(problem.speeds))
    factor = random.uniform(0.8, 1, len(problem.lower))
    return replace(problem, speeds=speeds, lower=problem.lower * factor, upper=problem.upper * factor)


def backwards(random, problem):
    """Chooses the speeds, which rows stick and what they carry, and then the problem that has that answer."""
    rows = len(problem.lower)
    low, high = np.maximum(problem.lower, -5000), np.minimum(problem.upper, 5000)
    side = random.choice([-1, 0, 1], rows)
    side[(side < 0) & (problem.lower < low) | (side > 0) & (problem.upper > high)] = 0
    torques = np.choose(side + 1, [low, random.uniform(low, high), high])
    errors = -side * random.choice([0, 1e-6, 0.01, 10], rows)  # 0 is on the very edge of slipping
    answer = problem.speeds
    return replace(
        problem,
        speeds=2 * answer - problem.speeds_under(torques),
        bias=errors - problem.jacobian @ answer - problem.compliance * torques,
        answer=answer,
    )


def speeds_by_daqp(p):
    """By proximal steps, since the matrix is singular. None where DAQP reports that it failed."""
    matrix = (p.jacobian * (STEP / p.inertias)) @ p.jacobian.T + np.diag(p.compliance)
    size = np.sqrt(np.where(np.diag(matrix) > 0, np.diag(matrix), 1))
    scaled, _, flag, _ = daqp.solve(
        matrix / np.outer(size, size),
        (p.jacobian @ p.speeds + p.bias) / size,
        np.empty((0, len(size))),
        np.minimum(p.upper * size, NO_BOUND),
        np.maximum(p.lower * size, -NO_BOUND),
        primal_tol=1e-11,
        eps_prox=1e-6,
        eta_prox=1e-11,
        iter_limit=3000,
    )
    return p.speeds_under(scaled / size) if flag == 1 else None


def speeds_by_least_squares(p):
    """Without biases, the torques are those that leave the least energy."""
    root, used = np.sqrt(STEP / p.inertias), p.lower < p.upper
    matrix = np.vstack([(p.jacobian * root).T, np.diag(np.sqrt(p.compliance))])[:, used]
    target = np.concatenate([-p.speeds / root, np.zeros(len(used))])
    bounds = [np.where(abs(b) > 1e25, np.copysign(np.inf, b), b) for b in (p.lower[used], p.upper[used])]
    torques = np.zeros(len(used))
    torques[used] = lsq_linear(matrix, target, bounds, method="bvls", tol=1e-15, max_iter=1000).x
    return p.speeds_under(torques)

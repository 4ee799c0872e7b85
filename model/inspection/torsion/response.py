"""The linear model of a `Chain` at each speed, and its answer to each order of the pulses.

With V the free speeds' complex amplitudes at the frequency Ω, s = iΩ, and F the rigid rows' torques:

    (s·M + C + K/s)·V = τ + Gᵀ·F        G·V = 0
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import null_space
from sympy import Expr, S, Symbol

from halfshaft.model import system
from halfshaft.model.inspection.torsion.chain import INSTANT, Chain
from halfshaft.model.inspection.torsion.steady import Array
from halfshaft.model.language.graph import Port
from halfshaft.model.language.primitives import Pulsation, Row, speed_of

_SAMPLES = 60  # for each harmonic of a pulse, so a cycle of two turns has one for each half degree
_CREEP = 0.05j  # rad/s: a motion this slow winds the springs up as a steady torque does
_STIFFEST = 1e-9  # rad/s per N·m; a tire at rest has no compliance at all
_MOST_DAMPED = 0.5  # a mode with a higher damping ratio has no resonance to speak of
_SLOWEST_MODE = 0.5  # rad/s; below it lies the turning of the whole


class _Element(NamedTuple):
    """A row whose torque is −(damping + stiffness / s) · slip. Each has a value for each speed."""

    row: Row
    weights: Array
    damping: Any
    stiffness: Any  # complex with a loss factor


class Motion(NamedTuple):
    """Complex amplitudes, by the reference's speed and then by order."""

    pace: Array  # s
    speeds: Array  # with a last axis of free speeds
    torques: dict[Symbol, Array]  # of the rows and the pulses


class Response:
    """Values that vary with the speed are columns, so that they broadcast over orders or angles."""

    def __init__(self, chain: Chain, speeds: Array) -> None:
        self.chain, self._speeds = chain, speeds[:, None]
        self._steady = chain.steady(self._speeds)
        self._statements = chain.model.statements
        self._ports = {symbol: port for symbol, port in chain.points.ports.items() if port in chain.speeds}
        self._angles = {symbol: state for symbol, state in chain.points.states.items() if state.unit == "rad"}
        self._terms = {each: self._fourier(each) for each in chain.pulsations if chain.ratio(each.port)}
        #: Of the reference's speed, rising.
        self.orders = np.array(sorted({o for each in self._terms for o in self._orders_of(each)}))
        self._elements = self._springs_and_dampers()
        self._elements += self._stages()

    @cached_property
    def motion(self) -> Motion:
        pace = 1j * self._speeds * self.orders
        pulses = {}
        for pulsation, terms in self._terms.items():
            spread = pulses[pulsation.applied] = np.zeros(pace.shape, complex)
            forwards = terms[:, 1:] if self.chain.ratio(pulsation.port) > 0 else terms[:, 1:].conj()
            spread[:, np.searchsorted(self.orders, self._orders_of(pulsation))] = 2 * forwards
        applied = sum(pulses[each.applied][..., None] * self.chain.speeds[each.port] for each in self._terms)
        return self._solved(pace, np.asarray(applied), pulses)

    @cached_property
    def excited(self) -> Array:
        """Whether anything pulses at each order."""
        sizes = np.max([abs(self.motion.torques[each.applied]).max(axis=0) for each in self._terms], axis=0)
        found: Array = sizes > 1e-6 * sizes.max()
        return found

    @cached_property
    def surplus(self) -> Array:
        """The mean of all applied torques, as it acts on the reference."""
        surplus: Array = self._mean_torques[:, 0] @ self.chain.motion
        return surplus

    def amplitudes(self, output: Expr) -> Array:
        """Complex, by speed and order."""
        return self._change(output, self.motion)

    def mean_torque(self, output: Expr) -> Array:
        """What a joint carries while the chain's brakes take the surplus."""
        return self._change(output, self._wound_up()).real[:, 0]

    @cached_property
    def frequencies(self) -> Array:
        """Natural ones in Hz, by speed and mode, rising. The lowest are NaN where they are damped away."""
        free = null_space(self._held) if len(self._held) else np.eye(len(self.chain.mass))
        mass, damping, stiffness = (
            free.T @ each.real @ free for each in (self.chain.mass, *self._matrices())
        )
        size = len(mass)
        rates = np.zeros((len(self._speeds), 2 * size, 2 * size))
        rates[:, :size, size:] = np.eye(size)
        rates[:, size:] = -np.linalg.solve(mass, np.concatenate([stiffness, damping], axis=2))
        poles = np.linalg.eigvals(rates)
        rings = (poles.imag > _SLOWEST_MODE) & (-poles.real < _MOST_DAMPED * abs(poles))
        found = np.sort(np.where(rings, abs(poles) / math.tau, 0), axis=1)
        return np.where(found > 0, found, np.nan)[:, found.any(axis=0)]

    def _fourier(self, pulsation: Pulsation) -> Array:
        """By speed and harmonic, from the mean on."""
        count = _SAMPLES * pulsation.harmonics
        angles = np.arange(count) * math.tau / (count * self._steady(pulsation.order))
        values, known = {pulsation.angle: angles, system.STEP: 0}, self.chain.shapes[pulsation]
        torques = self._steady.over(pulsation.torque, values, known)
        spectrum = np.fft.rfft(np.broadcast_to(torques, (len(self._speeds), count)))
        return spectrum[:, : pulsation.harmonics + 1] / count

    def _orders_of(self, pulsation: Pulsation) -> list[float]:
        first = self._steady(pulsation.order) * abs(self.chain.ratio(pulsation.port))
        return [round(first * harmonic, 6) for harmonic in range(1, pulsation.harmonics + 1)]

    def _weights(self, terms: Mapping[Port, Expr]) -> Array:
        return np.asarray(
            sum(self._steady(weight) * self.chain.speeds[port] for port, weight in terms.items())
        )

    def _springs_and_dampers(self) -> list[_Element]:
        chain = self.chain
        elastic = [
            _Element(s.constraint.row, chain.dense(s.constraint.jacobian), s.damping, s.stiffness * (1 + 1j * s.loss_factor))
            for s in chain.springs
        ]  # fmt: skip
        rows = (each.row for each in chain.dampers)
        return elastic + [
            _Element(r, self._weights(r.terms), 1 / (self._steady(r.compliance) + _STIFFEST), 0) for r in rows
        ]

    def _stages(self) -> list[_Element]:
        """Each joins in at the speeds at which the mean torque has reached it."""
        staged = [(s, each) for s in self._statements.values() for each in s.vibrations if each.onset != 0]
        if not staged:
            return []
        torques, found = self._wound_up().torques, []
        for statement, stage in staged:
            is_reached = abs(torques[statement.rows[0].torque].real) > self._steady(stage.onset)
            stiffness = self._steady(stage.stiffness) * is_reached
            found.append(_Element(stage.row, self._weights(stage.row.terms), 0, stiffness))
        return found

    @cached_property
    def _held(self) -> Array:
        """G."""
        rows = [self.chain.dense(each.jacobian) for each in self.chain.rigid]
        return np.reshape(rows, (len(rows), len(self.chain.mass)))

    @cached_property
    def _mean_torques(self) -> Array:
        """On the free speeds."""
        pulsed = {each.applied: terms[:, :1].real for each, terms in self._terms.items()}
        total = np.zeros((len(self._speeds), len(self.chain.mass)))
        for torque in (each for s in self._statements.values() for each in s.torques):
            if torque.port in self.chain.speeds:
                mean = pulsed[torque.applied] if torque.applied in pulsed else self._steady(torque.value)
                total += mean * self.chain.speeds[torque.port]
        return total[:, None]

    def _wound_up(self) -> Motion:
        applied = self._mean_torques
        if self.chain.brakes:
            braking = np.sum([self.chain.speeds[port] for port in self.chain.brakes], axis=0)
            applied = applied - self.surplus[:, None, None] * braking / (braking @ self.chain.motion)
        return self._solved(np.full(self._speeds.shape, _CREEP), applied, {})

    @cached_property
    def _slopes(self) -> list[tuple[Array, dict[int, Array]]]:
        """Of each applied torque, such as a drag: where it acts, and what it follows. Pulses follow cycle means."""
        return [
            (self.chain.speeds[torque.port], self._by_speeds(self._steady.slopes(torque.value, self._leaves)))
            for statement in self._statements.values()
            for torque in statement.torques
            if torque.port in self.chain.speeds and not statement.pulsations
        ]

    def _matrices(self) -> tuple[Array, Array]:
        """C and K, by speed."""
        size = len(self.chain.mass)
        damping, stiffness = np.zeros((2, len(self._speeds), size, size), complex)
        for each in self._elements:
            damping += (each.damping * each.weights)[..., None] * each.weights[..., None, :]
            stiffness += (each.stiffness * each.weights)[..., None] * each.weights[..., None, :]
        for where, powers in self._slopes:
            damping -= where[:, None] * powers[0][:, None]
            stiffness -= where[:, None] * powers[-1][:, None]
        return damping, stiffness

    def _solved(self, pace: Array, applied: Array, pulses: dict[Symbol, Array]) -> Motion:
        (damping, stiffness), held, size = self._matrices(), self._held, len(self.chain.mass)
        matrix = np.zeros((len(pace), size + len(held), size + len(held)), complex)
        matrix[:, size:, :size], matrix[:, :size, size:] = held, -held.T
        solved = np.zeros((*pace.shape, size + len(held)), complex)
        solved[..., :size] = applied
        for order, s in enumerate(pace.T[..., None, None]):
            matrix[:, :size, :size] = s * self.chain.mass + damping + stiffness / s
            solved[:, order] = np.linalg.solve(matrix, solved[:, order, :, None])[..., 0]
        speeds = solved[..., :size]

        def slip(weights: Array) -> Array:
            return np.asarray((speeds * weights[..., None, :]).sum(axis=-1))

        torques = pulses | {e.row.torque: solved[..., i] for i, e in enumerate(self.chain.rigid, size)}
        torques |= {e.row.torque: -(e.damping + e.stiffness / pace) * slip(e.weights) for e in self._elements}
        for row in (row for s in self._statements.values() for row in s.rows if row.inertia is not None):
            torques[row.torque] = -self._steady(row.inertia) * pace * slip(self._weights(row.terms))
        return Motion(pace, speeds, torques)

    @cached_property
    def _leaves(self) -> set[Symbol]:
        return {*self._ports, *self._angles}

    def _by_speeds(self, slopes: Mapping[Symbol, Any]) -> dict[int, Array]:
        """Slopes by speeds and angles, as weights on the free speeds for each power of s."""
        powers: dict[int, Array] = defaultdict(lambda: np.zeros((len(self._speeds), len(self.chain.mass))))
        for symbol, slope in slopes.items():
            if port := self._ports.get(symbol):
                weights = slope * self.chain.speeds[port]
                powers[0] += weights
                powers[1] += weights * INSTANT / (-2 if symbol == speed_of(port) else 2)
            elif state := self._angles.get(symbol):
                gains = self._steady.slopes(S(state.update), self._ports)
                powers[-1] += slope * self._by_speeds(gains)[0] / INSTANT
        return powers

    def _change(self, output: Expr, motion: Motion) -> Array:
        slopes = self._steady.slopes(output, self._leaves | motion.torques.keys())
        total = np.zeros(motion.pace.shape, complex)
        for power, weights in self._by_speeds(slopes).items():
            total += motion.pace**power * (motion.speeds * weights[:, None]).sum(axis=-1)
        for symbol in (each for each in slopes if each in motion.torques):
            total += slopes[symbol] * motion.torques[symbol]
        return total

"""Holds a differential's cross torque against the law of its type, worked out from its parameters."""

import numpy as np

from halfshaft.model.manifest import Differential
from halfshaft.validation.analysis.findings import Check
from halfshaft.validation.analysis.rows import STUCK, first
from halfshaft.validation.running.instances.instance import Instance
from halfshaft.validation.running.runs.results import Column, Results

TYPES = ("open", "lsd", "viscous", "locked", "spool")
_EXACT = 1e-5  # N·m
_LEAST_SLIP, _LEAST_TORQUE = 0.01, 0.1  # rad/s and N·m, for a law to be tested
_SENSED = 0.01  # of a limit that rests on a load or a twist which is sensed late


def active_type(differential: Differential, results: Results) -> str:
    return differential.types[int(results[differential.mode][-1]) if differential.mode else 0]


def not_loaded(name: str, fmu: Instance, results: Results) -> str | None:
    """A remark, if the run did not put its law to the test."""
    kind = active_type(fmu.manifest.differentials[name], results)
    slips = np.abs(results[f"{name}.slip"]).max() > _LEAST_SLIP
    holds = kind not in ("open", "viscous") and np.abs(results[f"{name}.crossTorque"]).max() > _LEAST_TORQUE
    return None if slips or holds else f"{name} ({kind}) is not checked: nothing pulls its outputs apart"


def _as_sensed(load: Column) -> Column:
    """It moves halfway to the last substep's load, which shows where an engine pulses."""
    return np.convolve(load, [0, *0.5 ** np.arange(1, 21)])[: len(load)]


def obeys_its_law(name: str, fmu: Instance, results: Results) -> Check:
    kind = active_type(fmu.manifest.differentials[name], results)
    slip, cross = results[f"{name}.slip"][1:], results[f"{name}.crossTorque"][1:]
    if vectoring := fmu.manifest.differentials[name].vectoring:
        cross = cross - results[vectoring][1:]
    slipping = np.abs(slip) > STUCK
    resisting = -np.sign(slip) * cross - fmu.get(f"{name}.friction")  # meaningful while it slips

    def value(key: str, follows: float = 0.0) -> float:
        given = fmu.get(f"{name}.{key}", -1)
        return follows if given < 0 else given

    if kind == "spool":
        claim, passed = "keeps its outputs together", not slipping.any()
    elif kind == "locked":
        cap = value("lockTorque")
        held = slice(first(np.abs(cross) >= cap - _EXACT))
        twist = np.abs(np.cumsum(slip * np.diff(results.time))[held]).max(initial=0)
        claim = "twists by at most lockTorque / lockSpring before it slips"
        passed = twist * value("lockSpring", cap) <= cap * (1 + _SENSED)
    elif kind == "lsd" and fmu.manifest.differentials[name].senses_itself:
        bias, load = value("biasDrive"), _as_sensed(results[f"{name}.inputTorque"])[1:]
        coefficient = (bias - 1) / (2 * (bias + 1)) if bias else value("lsdLockCoef")
        limit = value("lsdPreload") + coefficient * load
        excess = np.where(slipping, np.abs(resisting - limit), np.abs(cross) - value("friction") - limit)
        claim = f"sticks, or slips at {value('lsdPreload'):g} N·m + {coefficient:.3g} × its input torque"
        driving = (excess - _SENSED * limit)[load > 0]
        passed = not len(driving) or float(np.quantile(driving, 0.75)) <= _EXACT
    elif kind in ("open", "viscous"):
        coefficient = value("viscousCoef") if kind == "viscous" else 0.0
        expected = np.minimum(coefficient * np.abs(slip), value("viscousTorque", 10 * coefficient))
        claim = (
            f"passes {coefficient:g} N·m per rad/s, up to its cap"
            if coefficient
            else "passes no torque across"
        )
        claim += ", friction aside" if value("friction") else ""
        passed = np.abs(resisting - expected)[slipping].max(initial=0) <= _EXACT
    else:
        shortfall = results[f"{name}.capacity"][1:] + np.sign(slip) * cross
        claim, passed = (
            "sticks, or slips at its capacity",
            np.abs(shortfall[slipping]).max(initial=0) <= _EXACT,
        )
    measured = f"up to {np.abs(cross).max():.1f} N·m across and {np.abs(slip).max():.3g} rad/s of slip"
    return Check(f"{name} ({kind}) {claim}", bool(passed), measured)

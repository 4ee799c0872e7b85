"""Rates, lags, timers and modes, through the FMU."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from halfshaft import Description
from halfshaft.authoring import POSITIVE, Component, Number, Signal, lookup, tanh
from tests.components.benches import STEPS
from tests.language.probes import rig_of


@rig_of
def rig():
    class Probe(Component):
        type = "timeProbe"
        parameters = (
            Number("tau", 0.5, "", "s", POSITIVE),
            Number("lagTime", 0.5, ""),
            Number("pitch", 3, ""),
        )
        signals = (Signal("u", ""),)

        def equations(self, m):
            u, tau = m.signal("u"), m["tau"]
            names = ("plain", "named", "curved", "tabled", "hot", "cold", "place", "pace", "grown", "limited")
            x = {name: m.state(name, 1 if name in ("hot", "place", "grown") else 0) for name in names}
            m.der(x["plain"], (u - x["plain"].before) / tau)
            m.der(x["named"], m.let("pull", m.let("gap", u - x["named"].before) / tau))
            m.der(x["curved"], tanh(u - x["curved"].before) / tau)
            m.der(x["tabled"], (u - lookup(x["tabled"].before, [(-9, -9), (0, 0), (9, 18)])) / tau)
            flow = m.let("flow", (x["hot"].before - x["cold"].before) / tau)
            m.der(x["hot"], -flow)
            m.der(x["cold"], flow / 3)
            m.der(x["place"], x["pace"].before)
            m.der(x["pace"], -(m["pitch"] ** 2) * x["place"].before - m["pitch"] * x["pace"].before)
            m.der(x["grown"], x["grown"].before / 2)
            m.der(x["limited"], u, -0.25, 0.5)
            x["lag"], x["ramp"] = m.lag("lag", u, m["lagTime"]), m.ramp("ramp", u, 2, 4)
            x["timer"] = m.timer("timer", u > 0.5)
            x["mode"] = mode = m.mode("mode", ("off", "warming", "on"))
            mode.switch(None, "off", u <= 0)
            mode.switch("off", "warming", u > 0)
            mode.switch("warming", "on", mode.elapsed > 0.2995)
            for name, state in x.items():
                m.output(name, state.after, "", "")

    bench = Description("time")
    bench.add("p", Probe)
    bench.add("flywheel", "inertia", inertia=1)
    return bench


@pytest.mark.parametrize("name", ["plain", "named", "lag"])
def test_a_slow_lag_follows_its_closed_form(name):
    run = rig().record(2, [f"p.{name}"], {"p.u": 1})
    assert np.abs(run[f"p.{name}"] - (1 - np.exp(-run["time"] / 0.5))).max() < 1e-3


@pytest.mark.parametrize("step", STEPS)
def test_a_lag_of_a_microsecond_settles_without_overshoot(step):
    names = ["p.plain", "p.named", "p.lag", "p.tabled"]
    run = rig({"p.tau": 1e-6, "p.lagTime": 0}, step).record(20 * step, names, {"p.u": 1})
    for name, settled in zip(names, (1, 1, 1, 0.5), strict=True):
        assert run[name][-1] == approx(settled, abs=1e-12)
        assert run[name].max() <= settled + 1e-12


def test_a_curved_rate_agrees_with_an_ode_solver():
    expected = solve_ivp(lambda _, x: np.tanh(2 - x) / 0.5, (0, 1), [0], rtol=1e-10).y[0, -1]
    assert rig().run(1, {"p.u": 2})["p.curved"] == approx(expected, abs=1e-3)


def test_states_that_pull_on_each_other_keep_their_sum_however_stiff():
    stiff = rig({"p.tau": 1e-7}).run(0.005)
    assert [stiff["p.hot"], stiff["p.cold"]] == approx([0.25, 0.25], abs=1e-9)


def test_an_oscillator_matches_its_closed_form_and_a_fast_one_dies_out():
    expected = expm(np.array([[0, 1], [-9, -3]]))[0, 0]
    assert rig().run(1)["p.place"] == approx(expected, abs=2e-3)
    assert abs(rig({"p.pitch": 1e5}).run(0.05)["p.place"]) < 1e-12


def test_growth_is_followed():
    assert rig().run(2)["p.grown"] == approx(math.e, rel=1e-3)


def test_a_limited_state_does_not_wind_up():
    probe = rig().run(2, {"p.u": 1})
    assert probe["p.limited"] == 0.5
    assert probe.run(0.1, {"p.u": -1})["p.limited"] == approx(0.4)
    assert probe.run(2)["p.limited"] == -0.25


def test_a_ramp_rises_and_falls_at_its_rates():
    probe = rig()
    assert probe.run(0.25, {"p.u": 1})["p.ramp"] == approx(0.5)
    assert probe.run(1)["p.ramp"] == 1
    assert probe.run(0.1, {"p.u": 0})["p.ramp"] == approx(0.6)


def test_a_timer_restarts_and_a_mode_waits_its_time():
    probe = rig().run(0.29, {"p.u": 1})
    assert (probe["p.timer"], probe["p.mode"]) == (approx(0.29), 1)
    assert probe.run(0.02)["p.mode"] == 2
    probe.run(0.001, {"p.u": 0})
    assert (probe["p.timer"], probe["p.mode"]) == (0, 0)

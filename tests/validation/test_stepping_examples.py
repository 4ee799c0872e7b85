"""The examples of `halfshaft.start`."""

import numpy as np
import pytest

from tests.fmu.test_examples import example


def test_the_cruise_control_holds_its_speed_over_a_hill():
    cruise = example("cruise_control")
    _, speed, pedal = np.array(cruise.drive()).T
    flat, uphill, downhill = 1900, 4900, 7900
    assert speed[[flat, uphill, downhill]] == pytest.approx(cruise.TARGET, abs=0.01)
    assert pedal[downhill] < pedal[flat] < pedal[uphill]


def test_the_vector_environment_keeps_to_its_spaces_and_resets_cars_singly():
    pytest.importorskip("gymnasium")
    launch = example("gymnasium_launch")
    env = launch.Launch(16)
    assert launch.mean_return(env, launch.traction_control) > 1.05 * launch.mean_return(env, launch.flat_out)
    observations, _ = env.reset(seed=1)
    env.cars.reset(3, InitialSpeed=launch.GOAL + 1)
    observations, _, terminated, truncated, info = env.step(launch.flat_out(observations))
    assert observations in env.observation_space and not truncated.any()
    assert np.flatnonzero(terminated).tolist() == np.flatnonzero(env.cars.time == 0).tolist() == [3]
    assert info["final_obs"][3, 0] > launch.GOAL > observations[3, 0]
    env.close()

"""The examples of `halfshaft.start`."""

from contextlib import closing

import numpy as np
import pytest

from tests.fmu.test_examples import example


def test_the_cruise_control_holds_its_speed_over_a_hill():
    cruise = example("cruise_control")
    _, speed, pedal = np.array(cruise.drive()).T
    flat, uphill, downhill = 1900, 4900, 7900
    assert speed[[flat, uphill, downhill]] == pytest.approx(cruise.TARGET, abs=0.01)
    assert pedal[downhill] < pedal[flat] < pedal[uphill]


@pytest.fixture(scope="module")
def launch():
    pytest.importorskip("gymnasium")
    return example("gymnasium_launch")


@pytest.fixture(scope="module")
def env(launch):
    with closing(launch.Launch(16)) as env:
        yield env


def test_the_vector_environment_keeps_to_its_spaces_and_resets_cars_singly(launch, env):
    assert launch.mean_return(env, launch.traction_control) > 1.05 * launch.mean_return(env, launch.flat_out)
    observations, _ = env.reset(seed=1)
    env.cars.reset(3, InitialSpeed=launch.GOAL + 1)
    observations, _, terminated, truncated, _ = env.step(launch.flat_out(observations))
    assert observations in env.observation_space and not truncated.any()
    assert np.flatnonzero(terminated).tolist() == [3] and observations[3, 0] > launch.GOAL
    observations, rewards, terminated, *_ = env.step(launch.flat_out(observations))
    assert np.flatnonzero(env.cars.time == 0).tolist() == [3]
    assert (observations[3, 0], rewards[3], terminated.any()) == (0, 0, False)


def test_a_reset_mask_spares_the_other_cars(launch, env):
    launch.mean_return(env, launch.flat_out, steps=50)
    speeds, mask = env.cars["Speed"], np.arange(16) % 3 == 0
    observations, _ = env.reset(options={"reset_mask": mask})
    assert speeds.min() > 0 and observations[:, 0] == pytest.approx(np.where(mask, 0, speeds))


def test_gymnasiums_wrappers_take_it_through_whole_episodes(launch, env):
    from gymnasium.wrappers import vector

    wrapped = vector.RecordEpisodeStatistics(env)
    wrapped = vector.FlattenObservation(vector.DtypeObservation(wrapped, np.float64))
    wrapped = vector.NormalizeReward(vector.NormalizeObservation(vector.ClipAction(wrapped)))
    wrapped = vector.DictInfoToList(wrapped)
    wrapped.reset(seed=2)
    length = round(launch.EPISODE / launch.PERIOD)
    for _ in range(2):
        for _ in range(length):
            *_, truncated, infos = wrapped.step(np.full((16, 1), 0.1, np.float32))
        assert truncated.all() and [info["episode"]["l"] for info in infos] == [length] * 16
        assert [info["episode"]["r"] for info in infos] == pytest.approx(env.cars["Distance"])
        wrapped.step(np.zeros((16, 1), np.float32))

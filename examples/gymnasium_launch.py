"""A Gymnasium vector environment: launch a car on a road of unknown grip. It needs `pip install gymnasium`.

The action is the throttle, and the reward is the distance gained. One batch of plants holds all the cars.
"""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

import halfshaft

PERIOD = 0.01  # s
EPISODE = 4.0  # s
GOAL = 50 / 3.6  # m/s


class Launch(VectorEnv):
    """Observes the car's speed, m/s, and how much faster its quickest wheel rolls."""

    # As in Gymnasium's own environments, which its wrappers expect: a car starts again in the step after its last.
    metadata: ClassVar = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int, source: str = "electric") -> None:
        self.num_envs = num_envs
        self.single_observation_space = spaces.Box(-np.inf, np.inf, (2,), np.float32)
        self.single_action_space = spaces.Box(0.0, 1.0, (1,), np.float32)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.cars = halfshaft.start(source, count=num_envs)
        wheels = [name.partition("_")[2] for name in self.cars.outputs if name.startswith("WheelSpeed_")]
        self.radii = {wheel: self.cars[f"tire{wheel}.radius"] for wheel in wheels}
        self.ended = np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None):
        super().reset(seed=seed)
        self._start_again((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        return self._observe(), {}

    def step(self, actions):
        before = self.cars["Distance"]
        self.cars.step(PERIOD, Throttle=np.asarray(actions)[:, 0])
        rewards = np.nan_to_num(self.cars["Distance"] - before)  # a car that failed reads NaN
        if self.ended.any():
            rewards[self.ended] = 0
            self._start_again(self.ended)
        terminated = (self.cars["Speed"] >= GOAL) | self.cars.failed
        truncated = (
            self.cars.time > EPISODE - PERIOD / 2
        ) & ~terminated  # summed steps fall short by rounding
        self.ended = terminated | truncated
        return self._observe(), rewards, terminated, truncated, {}

    def close_extras(self, **_: Any) -> None:
        self.cars.close()

    def _start_again(self, which) -> None:
        self.cars.reset(which, {"Grip_*": self.np_random.uniform(0.1, 0.5, self.num_envs)})
        self.ended = self.ended & ~which

    def _observe(self):
        speed = self.cars["Speed"]
        rolling = np.max([self.cars[f"WheelSpeed_{w}"] * radius for w, radius in self.radii.items()], axis=0)
        return np.nan_to_num(np.stack([speed, rolling - speed], axis=1)).astype(np.float32)


def flat_out(observations):
    return np.ones((len(observations), 1), np.float32)


def traction_control(observations):
    """Backs off as the wheels spin beyond the slip at which a tire grips best."""
    speed, spin = observations.T
    return np.clip(0.3 + 0.6 * (0.3 + 0.08 * speed - spin), 0, 1)[:, None]


def mean_return(env: Launch, policy, steps: int = 300) -> float:
    observations, _ = env.reset(seed=0)
    total = 0.0
    for _ in range(steps):
        observations, rewards, *_ = env.step(policy(observations))
        total += rewards.mean()
    return total


if __name__ == "__main__":
    launch = Launch(256)
    for each in (flat_out, traction_control):
        print(f"{each.__name__}: {mean_return(launch, each):.2f} m in 3 s")
    launch.close()

"""An environment of your own: a room whose heater should hold it at 20 degrees.

python -m launch.rl --env_id=examples.custom_environment:Thermostat-v0 --num_steps=4000
"""

from typing import Any

import gymnasium
import numpy as np


class Thermostat(gymnasium.Env):
    def __init__(self, outside: float = 10.0) -> None:
        self.observation_space = gymnasium.spaces.Box(-50, 100, (1,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(2)
        self.outside = outside

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        # All chance comes from `np_random`, so that a run repeats and resumes exactly.
        self.degrees = self.np_random.uniform(15, 25)
        return np.array([self.degrees], np.float32), {}

    def step(self, heating: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        self.degrees += 2 * heating + 0.1 * (self.outside - self.degrees)
        return np.array([self.degrees], np.float32), -abs(self.degrees - 20), False, False, {}


gymnasium.register("Thermostat-v0", Thermostat, max_episode_steps=50)

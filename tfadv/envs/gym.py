"""Gymnasium environments, made by id and adapted to the episodic loop."""

import contextlib
import re
import warnings
from collections.abc import Iterator

import gymnasium
import numpy as np

from tfadv.core.errors import InputError, TrainingError, require_extra
from tfadv.envs.environment import Transition
from tfadv.envs.spaces import action_codec, observation_codec

# Without a limit, one evaluation of a policy that never ends its episode would never end.
FALLBACK_TIME_LIMIT = 1000


class GymEnvironment:
    """One copy of a Gymnasium environment."""

    stride = 1

    def __init__(self, env_id: str, time_limit: int | None = None, render: bool = False) -> None:
        self._env_id = env_id
        self._env = _make(env_id, time_limit, render)
        try:
            self.observations = observation_codec(self._env.observation_space)
            self.actions = action_codec(self._env.action_space)
        except InputError as error:
            self._env.close()
            raise InputError(f"--env_id={env_id}: {error}") from None
        self.time_limit = self._env.spec.max_episode_steps if self._env.spec else None

    def reset(self, seed: int) -> np.ndarray:
        with self._blamed():
            self._states = self._batch(self._env.reset(seed=seed)[0])
        return self._states

    def step(self, actions: np.ndarray) -> Transition:
        states = self._states
        with self._blamed():
            observation, reward, terminated, truncated, _ = self._env.step(self.actions.native(actions[0]))
            self._states, rewards = self._batch(observation), np.array(reward, float).reshape(1)
            if not np.isfinite(rewards[0]):
                raise ValueError(f"its reward is {reward}")
        ends = np.array([[terminated], [truncated]], bool)
        return Transition(states, actions, rewards, self._states, ends[0], ends[1])

    def random_actions(self, generator: np.random.Generator) -> np.ndarray:
        return self.actions.uniform(generator, 1)

    def close(self) -> None:
        self._env.close()

    def _batch(self, observation: object) -> np.ndarray:
        # A copy, since some environments write every observation into the same array.
        states = np.array([observation])
        if not np.isfinite(states).all():
            raise ValueError("its observation holds NaN or infinity")
        return states

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise TrainingError(f"{self._env_id} failed: {type(error).__name__}: {error}") from error


def _make(env_id: str, time_limit: int | None, render: bool) -> gymnasium.Env:
    if render:
        require_extra("pygame", "render", "--render")
    try:
        with warnings.catch_warnings():
            # Demonstrations belong to the version that they were recorded on, however old.
            warnings.filterwarnings("ignore", ".*out of date")
            if render:
                warnings.filterwarnings("error", ".*render_mode")
                return gymnasium.make(env_id, max_episode_steps=time_limit, render_mode="human")
            return gymnasium.make(env_id, max_episode_steps=time_limit)
    except gymnasium.error.DependencyNotInstalled as error:
        raise InputError(f"--env_id={env_id} needs another package: {error}") from error
    except gymnasium.error.UnregisteredEnv as error:
        raise InputError(
            f"--env_id={env_id} is unknown: {error} Give bandit, or a Gymnasium id such as CartPole-v1."
        ) from error
    except Exception as error:
        flags = f"--env_id={env_id}{' with --render' if render else ''}"
        cause = re.sub(r"\x1b\[\d+m", "", str(error))  # Gymnasium colours its warnings.
        raise InputError(f"{flags} cannot be made: {type(error).__name__}: {cause}") from error

"""Gymnasium environments, adapted to the episodic loop."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from tfadv.core.errors import InputError, TrainingError
from tfadv.envs.codecs import action_codec, observation_codec
from tfadv.envs.environment import Transition
from tfadv.envs.fields import Fields
from tfadv.envs.spaces import Choices
from tfadv.envs.task import Task, own_time_limit


class GymEnvironment:
    """One copy of a task. Whatever goes wrong in it is a `TrainingError` that names it."""

    stride = 1

    def __init__(self, task: Task, time_limit: int | None = None, render_mode: str | None = None) -> None:
        self._name = str(task).removeprefix("--env_id=")
        self.env = task.make(time_limit, render_mode)
        try:
            self.observations = observation_codec(self.env.observation_space)
            self.actions = action_codec(self.env.action_space)
        except (InputError, AttributeError) as error:
            self.env.close()
            raise InputError(f"{task}: {error}") from None
        self.time_limit = own_time_limit(self.env)

    def reset(self, seed: int) -> np.ndarray:
        self._states = self.checked_reset(seed)[None]
        return self._states

    def step(self, actions: np.ndarray) -> Transition:
        states = self._states
        state, reward, terminated, truncated = self.checked_step(actions[0])
        self._states, ends = state[None], np.array([[terminated], [truncated]])
        return Transition(states, actions, np.array([reward]), self._states, ends[0], ends[1])

    def random_actions(self, generator: np.random.Generator) -> np.ndarray:
        return self.actions.uniform(generator, 1)

    def frame(self) -> np.ndarray:
        try:
            return np.asarray(self.env.render())
        except Exception as error:
            remedy = " MuJoCo draws with no display through EGL or OSMesa: install one, or see MUJOCO_GL."
            raise TrainingError(f"{self._failure(error)}{remedy if 'GL' in str(error) else ''}") from error

    def close(self) -> None:
        self.env.close()

    def checked_reset(self, seed: int | None) -> np.ndarray:
        try:
            return self._state(self.env.reset(seed=seed)[0])
        except Exception as error:
            raise self._failure(error) from error

    def checked_step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool]:
        try:
            observation, reward, terminated, truncated, _ = self.env.step(self.actions.native(action))
            if not math.isfinite(reward := float(np.asarray(reward).item())):
                raise ValueError(f"its reward is {reward}")
            return self._state(observation), reward, bool(terminated), bool(truncated)
        except Exception as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> TrainingError:
        return TrainingError(f"{self._name} failed: {type(error).__name__}: {error}")

    def _state(self, observation: Any) -> np.ndarray:
        codec = self.observations
        # A copy, since some environments write every observation into the same array.
        state = codec.row(observation) if isinstance(codec, Fields) else np.array(observation)
        if state.shape != codec.shape:
            if state.size != math.prod(codec.shape):
                raise ValueError(f"its observation has shape {state.shape}, and its space {codec.shape}")
            state = state.reshape(codec.shape)
        if not np.isfinite(state).all():
            raise ValueError("its observation holds NaN or infinity")
        if isinstance(codec, Choices | Fields) and codec.outside(state):
            raise ValueError(f"its observation {observation} has a discrete value that is not in its space")
        return state


class GymVector:
    """Copies of a task in a Gymnasium vector environment. Each is reset only when asked, by its own seed."""

    def __init__(self, copies: Sequence[GymEnvironment]) -> None:
        self.stride = len(copies)
        self._vector = gymnasium.vector.SyncVectorEnv(
            [functools.partial(_Copy, each) for each in copies],
            autoreset_mode=gymnasium.vector.AutoresetMode.DISABLED,
        )

    def reset(self, seeds: dict[int, int]) -> np.ndarray:
        """Starts the copies that have a seed, and returns the states of all."""
        each_seed = [seeds.get(copy) for copy in range(self.stride)]
        chosen = np.array([seed is not None for seed in each_seed])
        self._states, _ = self._vector.reset(seed=each_seed, options={"reset_mask": chosen})
        return self._states

    def step(self, actions: np.ndarray) -> Transition:
        states = self._states
        self._states, rewards, terminated, truncated, _ = self._vector.step(actions)
        return Transition(states, actions, rewards, self._states, terminated, truncated)


class _Copy(gymnasium.Env):
    """A checked environment with flat observations, in the form that a vector environment takes."""

    def __init__(self, environment: GymEnvironment) -> None:
        self._environment = environment
        self.metadata = {"render_modes": []}
        self.action_space = environment.env.action_space
        shape = environment.observations.shape
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, shape, np.float64)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        return self._environment.checked_reset(seed), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict]:
        return *self._environment.checked_step(action), {}

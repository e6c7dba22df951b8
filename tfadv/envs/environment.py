"""What the episodic loop needs of an environment."""

from typing import NamedTuple, Protocol

import numpy as np


class Transition(NamedTuple):
    """One step, in the environment's own units. Each array has a leading axis over copies."""

    state: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    next_state: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray

    @property
    def done(self) -> bool:
        return all(self.terminated | self.truncated)


class Environment(Protocol):
    """Copies of a task that start and end together. Nothing resets but `reset`."""

    @property
    def stride(self) -> int:
        """How far one call of `step` moves a run's step counter."""

    def reset(self, seed: int) -> np.ndarray: ...

    def step(self, actions: np.ndarray) -> Transition: ...

    def random_actions(self, generator: np.random.Generator) -> np.ndarray:
        """A uniformly random action for each copy."""

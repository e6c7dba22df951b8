"""The training episodes in progress.

An environment's state cannot be saved, so these keep what rebuilds it: the number that seeded each
episode, and its actions so far.
"""

from typing import NamedTuple

import numpy as np

from tfadv.core.errors import warn
from tfadv.core.seeds import derive_seed
from tfadv.envs.environment import Environment, Transition
from tfadv.envs.gym import GymVector

_UNREPEATED = (
    "The environment did not repeat itself from its seed, so the episode in progress starts again, and this "
    "run will differ from an uninterrupted one."
)


class Outcome(NamedTuple):
    steps: int
    total_reward: float


class Episode:
    """One episode at a time."""

    stored = ("number", "actions", "states", "steps", "total_reward")

    def __init__(self, environment: Environment, seed: int) -> None:
        self._environment, self._seed = environment, seed
        self._begin(1)

    @property
    def completed(self) -> int:
        return self.number - 1

    @property
    def can_pause(self) -> bool:
        return not self.steps

    def step(self, actions: np.ndarray) -> Transition:
        transition = self._environment.step(actions)
        self.actions.append(actions.tolist())
        self.states = transition.next_state
        self.steps += len(actions)
        self.total_reward += float(transition.reward.sum())
        return transition

    def restart(self, transition: Transition) -> list[Outcome]:
        """Begins an episode wherever `transition` ended one, and returns those that it ended."""
        if not transition.done:
            return []
        outcome = Outcome(self.steps, self.total_reward)
        self._begin(self.number + 1)
        return [outcome]

    def restored(self) -> None:
        actions, states = self.actions, self.states
        self._begin(self.number)
        ended = any(self.step(np.array(action)).done for action in actions)
        if ended or not np.array_equal(self.states, states):
            warn(_UNREPEATED)
            self._begin(self.number)

    def _begin(self, number: int) -> None:
        self.number, self.steps, self.total_reward = number, 0, 0.0
        self.actions: list[list] = []
        self.states = self._environment.reset(derive_seed(self._seed, "episode", number))


class ParallelEpisodes:
    """An episode in each copy of a vector environment. They are numbered as they begin."""

    stored = ("completed", "numbers", "actions", "states", "total_rewards")

    # The copies seldom all stand between episodes, so nothing waits for that.
    can_pause = True

    def __init__(self, vector: GymVector, seed: int) -> None:
        self._vector, self._seed, self._copies = vector, seed, range(vector.stride)
        self.completed = 0
        self.numbers = [copy + 1 for copy in self._copies]
        self.actions: list[list] = [[] for _ in self._copies]
        self.total_rewards = np.zeros(vector.stride)
        self._begin(list(self._copies))

    def step(self, actions: np.ndarray) -> Transition:
        transition = self._vector.step(actions)
        for history, action in zip(self.actions, actions.tolist(), strict=True):
            history.append(action)
        self.states, self.total_rewards = transition.next_state, self.total_rewards + transition.reward
        return transition

    def restart(self, transition: Transition) -> list[Outcome]:
        ended = np.flatnonzero(transition.terminated | transition.truncated).tolist()
        outcomes = [Outcome(len(self.actions[copy]), float(self.total_rewards[copy])) for copy in ended]
        for copy in ended:
            self.completed += 1
            self.numbers[copy] = self.completed + len(self._copies)
        self._begin(ended)
        return outcomes

    def restored(self) -> None:
        """The copies step together, so each one begins when just its own actions are left to take."""
        histories, states = list(self.actions), self.states
        longest = max(histories, key=len)
        self._begin(list(self._copies))
        for left in range(len(longest), 0, -1):
            actions = [(history if len(history) >= left else longest)[-left] for history in histories]
            transition = self.step(np.array(actions))
            ended = transition.terminated | transition.truncated
            self._begin([copy for copy in self._copies if ended[copy] or len(histories[copy]) == left - 1])
        if self.actions != histories or not np.array_equal(self.states, states):
            warn(_UNREPEATED)
            self._begin(list(self._copies))

    def _begin(self, copies: list[int]) -> None:
        for copy in copies:
            self.actions[copy], self.total_rewards[copy] = [], 0.0
        if copies:
            seeds = {copy: derive_seed(self._seed, "episode", self.numbers[copy]) for copy in copies}
            self.states = self._vector.reset(seeds)

"""The built-in task: users with a hidden state, whose true answer to every slate is known."""

from collections.abc import Callable

import numpy as np

from tfadv.core.seeds import generator
from tfadv.data.ragged import Ragged
from tfadv.irecgan.visits import NONE, Visits

STATES, ITEMS, MOST_CLICKS = 10, 50, 20

# From each visit's hidden state and its clicks so far, to its slate.
Policy = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Simulator:
    """A user picks from the slate in proportion to r, accepts with probability r, and leaves otherwise."""

    def __init__(self, seed: int, slate_size: int) -> None:
        random = generator(seed, "world")
        self.rewards = random.random((STATES, ITEMS))
        self.next_states = random.integers(STATES, size=(STATES, ITEMS))
        self._seed, self._slate_size = seed, slate_size

    def informed(self, optimal_share: float, random: np.random.Generator) -> Policy:
        """Shows the items of highest r in the hidden state for this share of slates, and else random ones."""

        def policy(states: np.ndarray, _: np.ndarray) -> np.ndarray:
            optimal = random.random((len(states), 1)) < optimal_share
            scores = np.where(optimal, self.rewards[states], random.random((len(states), ITEMS)))
            return np.argsort(-scores, 1)[:, : self._slate_size]

        return policy

    def blind(self, top: Callable[[Visits, np.ndarray, int], np.ndarray]) -> Policy:
        """Shows a recommender's best items. It is told the clicks, and nothing else."""

        def policy(_: np.ndarray, clicks: np.ndarray) -> np.ndarray:
            visits = Visits.of_clicks(Ragged.unpadded(clicks, NONE))
            return top(visits, visits.lasts, self._slate_size)

        return policy

    def logs(self, count: int, optimal_share: float) -> Visits:
        random = generator(self._seed, "logs")
        policy = self.informed(optimal_share, random)
        clicks = np.full((count, MOST_CLICKS + 1), NONE, np.int32)
        slates = np.full((*clicks.shape, self._slate_size), NONE, np.int32)
        present, states = np.arange(count), np.zeros(count, int)
        for step in range(MOST_CLICKS):
            slates[present, step] = shown = policy(states, clicks[present])
            picks = _pick(shown, self.rewards[states[:, None], shown], random)
            accepted = random.random(len(picks)) < self.rewards[states, picks]
            present, states = present[accepted], self.next_states[states, picks][accepted]
            clicks[present, step] = picks[accepted]
        return Visits.of_rows(clicks, np.zeros(clicks.shape, bool), slates)

    def average_reward(self, policy: Policy, count: int) -> float:
        """Clicks a visit. To lower the variance, none leaves: a step counts by the chance of reaching it."""
        random = generator(self._seed, "evaluation")
        clicks = np.full((count, MOST_CLICKS), NONE, np.int32)
        states, chances, total = np.zeros(count, int), np.ones(count), 0.0
        for step in range(MOST_CLICKS):
            shown = policy(states, clicks)
            rewards = self.rewards[states[:, None], shown]
            chances *= np.sum(rewards**2, 1) / np.sum(rewards, 1)
            total += chances.mean()
            clicks[:, step] = _pick(shown, rewards**2, random)
            states = self.next_states[states, clicks[:, step]]
        return float(total)


def _pick(slates: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    places = np.argmax(weights / random.exponential(size=weights.shape), 1)
    return slates[np.arange(len(slates)), places]

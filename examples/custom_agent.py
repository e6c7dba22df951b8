"""An agent of your own: the cross-entropy method, with a linear policy.

python -m launch.rl --alg=examples.custom_agent:CrossEntropy --num_steps=30000
"""

from typing import Any

import numpy as np

from tfadv.extend import Agent

POPULATION, ELITE = 20, 4


class CrossEntropy(Agent):
    """Plays an episode with each of a population of policies, and draws the next around the best."""

    stored = ("mean", "population", "returns", "playing")

    def __init__(self, state_size: int, action_size: int, random: np.random.Generator) -> None:
        super().__init__(state_size, action_size, random)
        self.mean = np.zeros((state_size, action_size))
        self.begin_generation(spread=1.0)

    def begin_generation(self, spread: Any) -> None:
        self.population = self.random.normal(self.mean, spread, (POPULATION, *self.mean.shape))
        self.returns, self.playing = np.zeros(POPULATION), 0

    def act(self, states: np.ndarray, greedy: bool) -> np.ndarray:
        return states @ (self.mean if greedy else self.population[self.playing])

    def observe_results(self, transitions: Any, total_steps: int) -> dict[str, float] | None:
        self.returns[self.playing] += transitions.reward.mean()
        self.playing += transitions.done
        if self.playing < POPULATION:
            return None
        best = np.argsort(self.returns)[-ELITE:]
        figures = {"elite_return": self.returns[best].mean()}
        self.mean = self.population[best].mean(0)
        self.begin_generation(spread=self.population[best].std(0) + 0.1)
        return figures

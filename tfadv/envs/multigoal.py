"""The multi-goal task: a point with four equally good goals. An imitator should keep all four."""

from typing import Any

import gymnasium
import numpy as np

from tfadv.data.episode import Episode

ENV_ID = "tfadv/MultiGoal-v0"
GOALS = np.array([[6.0, 0.0], [0.0, 6.0], [-6.0, 0.0], [0.0, -6.0]])
GOAL_RADIUS = 0.5
BOUND = 9.0

_START_SPREAD = 0.1
_TIME_LIMIT = 100
_GOAL_PAY = 10.0
_EXPERT_SPEED, _EXPERT_NOISE, _EXPERT_EPISODES = 0.8, 0.2, 1000


class MultiGoal(gymnasium.Env):
    """Each step costs a tenth of the distance to the nearest goal. Reaching one pays 10, and ends it."""

    def __init__(self) -> None:
        self.observation_space = gymnasium.spaces.Box(-BOUND, BOUND, (2,), np.float32)
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,), np.float32)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._position = self.np_random.normal(0, _START_SPREAD, 2).astype(np.float32)
        return self._position.copy(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        self._position = np.clip(self._position + np.clip(action, -1, 1), -BOUND, BOUND).astype(np.float32)
        distance = float(goal_distances(self._position).min())
        arrived = distance <= GOAL_RADIUS
        return self._position.copy(), _GOAL_PAY * arrived - distance / 10, arrived, False, {}


def goal_distances(position: np.ndarray) -> np.ndarray:
    return np.linalg.norm(GOALS - position, axis=1)


def register() -> None:
    if ENV_ID not in gymnasium.registry:
        gymnasium.register(ENV_ID, f"{__name__}:MultiGoal", max_episode_steps=_TIME_LIMIT)


def expert_episodes() -> list[Episode]:
    """From each start, an unsteady walk to each goal: so no start favours one by chance."""
    env, dice, episodes = MultiGoal(), np.random.default_rng(0), []
    for number in range(_EXPERT_EPISODES):
        start, _ = env.reset(seed=number // len(GOALS))
        positions, actions, rewards, arrived = [start], [], [], False
        while not arrived:
            gap = GOALS[number % len(GOALS)] - positions[-1]
            heading = gap * min(1.0, _EXPERT_SPEED / float(np.linalg.norm(gap)))
            actions.append(np.clip(dice.normal(heading, _EXPERT_NOISE), -1, 1).astype(np.float32))
            position, reward, arrived, _, _ = env.step(actions[-1])
            positions.append(position)
            rewards.append(reward)
        episodes.append(
            Episode(np.array(positions[:-1]), np.array(actions), np.array(rewards), positions[-1], True)
        )
    return episodes

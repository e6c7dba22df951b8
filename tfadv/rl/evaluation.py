"""Scores a policy at several epsilons."""

import collections
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from tfadv.core.curves import Line, Panel
from tfadv.core.logs import Log, Row
from tfadv.core.seeds import derive_seed, generator
from tfadv.envs.environment import Environment

COLUMNS = ("total_steps", "epsilon", "steps", "total_reward")

GreedyPolicy = Callable[[np.ndarray], np.ndarray]


def play_episodes(
    environment: Environment, policy: GreedyPolicy, epsilons: Iterable[float], episodes: int, seed: int
) -> Iterator[Row]:
    """Plays `episodes` at each epsilon, the chance of a uniformly random action.

    The nth episode always has the same start and the same dice, so scores differ only by the policy.
    """
    for epsilon in dict.fromkeys(epsilons):
        for number in range(episodes):
            dice = generator(seed, "evaluation actions", number)
            states = environment.reset(derive_seed(seed, "evaluation episode", number))
            steps, total_reward, done = 0, 0.0, False
            while not done:
                actions = policy(states)
                if epsilon > 0 and (explore := dice.random(len(actions)) < epsilon).any():
                    actions[explore] = environment.random_actions(dice)[explore]
                transition = environment.step(actions)
                states, done = transition.next_state, transition.done
                steps += len(actions)
                total_reward += float(transition.reward.sum())
            yield {"epsilon": epsilon, "steps": steps, "total_reward": total_reward}


def mean_returns(rows: Iterable[Row]) -> Row:
    """`eval_return` for the greedy episodes, and `eval_return_eps_<epsilon>` for the others."""
    returns = collections.defaultdict(list)
    for row in rows:
        name = f"eval_return_eps_{row['epsilon']:g}" if row["epsilon"] else "eval_return"
        returns[name].append(row["total_reward"])
    return {name: float(np.mean(values)) for name, values in returns.items()}


def evaluation_panel(log: Log) -> Panel:
    returns: dict[float, dict[float, list[float]]] = collections.defaultdict(dict)
    for row in log:
        returns[row["epsilon"]].setdefault(row["total_steps"], []).append(row["total_reward"])
    lines: dict[str, Line] = {
        f"epsilon {epsilon:g}": (list(by_step), [float(np.mean(values)) for values in by_step.values()])
        for epsilon, by_step in returns.items()
    }
    return Panel("Evaluation return", lines)

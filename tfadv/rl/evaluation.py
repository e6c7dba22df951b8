"""Scores a policy at several epsilons."""

import collections
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from tfadv.core.curves import Line, Panel
from tfadv.core.logs import Log, Row
from tfadv.core.seeds import derive_seed, generator
from tfadv.envs.environment import Environment, Transition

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
            steps, total_reward = 0, 0.0
            for transition in episode_steps(environment, policy, epsilon, seed, "evaluation", number):
                steps += len(transition.action)
                total_reward += float(transition.reward.sum())
            yield {"epsilon": epsilon, "steps": steps, "total_reward": total_reward}


def episode_steps(
    environment: Environment, policy: GreedyPolicy, epsilon: float, seed: int, purpose: str, number: int
) -> Iterator[Transition]:
    dice = generator(seed, f"{purpose} actions", number)
    states, done = environment.reset(derive_seed(seed, f"{purpose} episode", number)), False
    while not done:
        actions = policy(states)
        if epsilon > 0 and (explore := dice.random(len(actions)) < epsilon).any():
            actions[explore] = environment.random_actions(dice)[explore]
        transition = environment.step(actions)
        states, done = transition.next_state, transition.done
        yield transition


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

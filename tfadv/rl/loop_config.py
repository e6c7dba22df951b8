"""The settings of the episodic loop."""

import dataclasses
from typing import Any

from tfadv.core.config import OnResume, RunConfig, setting

_MOST_ENVS = 1024


@dataclasses.dataclass(frozen=True, kw_only=True)
class LoopConfig(RunConfig):
    env_id: str = setting("CartPole-v1", "A Gymnasium id.")
    env_kwargs: dict | None = setting(None, "Arguments for the environment, as JSON: '{\"g\": 9.81}'.")
    num_envs: int = setting(
        1,
        "Copies of the environment, stepped as a vector. Steps count over all.",
        at_least=1,
        at_most=_MOST_ENVS,
    )
    num_steps: int | None = setting(None, "Steps to train for.", at_least=1, on_resume=OnResume.GROWS)
    episodes: int | None = setting(
        None,
        "Episodes to train for, in place of --num_steps. With both, the first reached ends the run.",
        at_least=1,
        on_resume=OnResume.GROWS,
    )
    max_episode_steps: int | None = setting(
        None, "Steps after which an episode is cut. Default: the environment's limit, else 1000.", at_least=1
    )
    render: bool = setting(False, "Show training episodes in a window.", on_resume=OnResume.FREE)
    eval_intvl: int | None = setting(
        None,
        "Steps between evaluations. Default: 50000, or a tenth of the run if that is less.",
        at_least=1,
        on_resume=OnResume.FREE,
    )
    eval_episodes: int = setting(
        10,
        "Evaluation episodes at each epsilon; 0 turns evaluation off.",
        at_least=0,
        on_resume=OnResume.FREE,
    )
    eval_epsilons: tuple[float, ...] = setting(
        (0.0, 0.01, 0.05, 0.1),
        "Chances of a uniformly random action in place of the greedy one, in evaluation.",
        at_least=0,
        at_most=1,
        on_resume=OnResume.FREE,
    )


def default_burnin(config: LoopConfig, usual: int) -> int:
    """`usual`, or a tenth of the run if that is less."""
    # With episodes of ten steps or more, their number is at most a tenth of the run.
    tenths = (config.num_steps and config.num_steps // 10, config.episodes)
    return min([usual, *(each for each in tenths if each is not None)])


def replay_capacity(config: Any) -> int:
    """`replay_size`, or less if the run cannot fill it: reserving a million wide rows can fail."""
    return min(config.replay_size, (config.num_steps or config.replay_size) + _MOST_ENVS)


def rounds_due(total_steps: int, config: Any, round_updates: int) -> int:
    """How many rounds the steps so far have earned, given `burnin_steps` and `updates_per_step`."""
    return int((total_steps - config.burnin_steps) * config.updates_per_step / round_updates + 1e-9)

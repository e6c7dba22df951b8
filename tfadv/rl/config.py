"""The settings of the episodic loop."""

import dataclasses

from tfadv.core.config import OnResume, RunConfig, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class LoopConfig(RunConfig):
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

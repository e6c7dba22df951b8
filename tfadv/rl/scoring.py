"""Evaluates a trained policy again: a training command's `--load`."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tfadv.core.config import given_settings
from tfadv.core.errors import InputError
from tfadv.core.loading import refuse_training_flags
from tfadv.core.logs import csv_text
from tfadv.core.run_dir import read_config, read_trained_state
from tfadv.core.state import fitting_checkpoint, set_state
from tfadv.rl.evaluation import COLUMNS
from tfadv.rl.loop_config import LoopConfig

_USABLE = ("eval_episodes", "eval_epsilons", "max_episode_steps", "log_formats")


def score(run_dir: str, flags: LoopConfig, build_trainer: Callable[..., Any]) -> str:
    """Evaluation episodes as CSV. The run's settings hold, but for evaluation flags that are given."""
    refuse_training_flags(flags, _USABLE)
    if not (flags.eval_episodes and flags.eval_epsilons):
        raise InputError("--load evaluates, so it needs some --eval_episodes and --eval_epsilons.")
    stored = read_config(Path(run_dir), type(flags))
    config = dataclasses.replace(
        stored,
        render=False,
        num_envs=1,
        gpu=None,
        threads=None,
        eval_episodes=stored.eval_episodes or flags.eval_episodes,
        eval_epsilons=stored.eval_epsilons or flags.eval_epsilons,
    )
    state = read_trained_state(Path(run_dir))
    with build_trainer(dataclasses.replace(config, **given_settings(flags)), state) as (loop, _, _):
        with fitting_checkpoint(run_dir):
            set_state(loop.agent, state["trainer"]["agent"])
            loop.total_steps = state["trainer"]["total_steps"]
        loop.evaluate()
        return csv_text([COLUMNS, *loop.evaluation_log.rows])

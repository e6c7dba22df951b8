"""The work that `launch.benchmark` times. The plain variants run the same graphs without XLA."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator

import numpy as np

from tfadv.irecgan.config import Config
from tfadv.irecgan.ranking import NetworkRanker
from tfadv.irecgan.train import build_trainer

_VISITS = 4096


@contextlib.contextmanager
def training_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    """One block of the main phase: generation, rollouts and all updates. Counts visits of both kinds."""
    with build_trainer(dataclasses.replace(config, jit=not plain)) as (trainer, _, _):
        logged = trainer.dataset.train.take(np.arange(min(_VISITS, len(trainer.dataset.train))))
        yield lambda: trainer.game.play(logged, 0)[1]


@contextlib.contextmanager
def inference_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    """A slate for the end of each held-out visit."""
    with build_trainer(dataclasses.replace(config, jit=not plain)) as (trainer, config, _):
        ranker, visits = NetworkRanker(trainer.game.recommender, config), trainer.dataset.test.visits
        yield lambda: len(ranker.top(visits, visits.lasts, config.slate_size))

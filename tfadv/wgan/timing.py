"""The work that `launch.benchmark` times. The plain variants run the same code eagerly."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfadv.core.devices import import_tensorflow
from tfadv.wgan.config import Config, with_toy_defaults
from tfadv.wgan.train import build_trainer

_SAMPLES = 2**14


@contextlib.contextmanager
def training_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    """Ten iterations, which is one call of a run."""
    with build_trainer(config) as (trainer, _, _):
        import tensorflow as tf

        from tfadv.wgan.trainer import RECORD_ITERATIONS

        play = trainer.game.iterate if plain else trainer.game.play

        def run() -> int:
            trainer.game.iterations.assign(0)  # So that the learning rates never pass zero.
            float(play(tf.constant(RECORD_ITERATIONS))["g/cost"])
            return RECORD_ITERATIONS

        yield run


@contextlib.contextmanager
def inference_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    """One batch of samples, in the data's units."""
    with build_trainer(config) as (trainer, _, _):
        model, random = trainer.model, np.random.default_rng(config.seed)
        if plain:
            model.generate = model.generate.python_function
        model.calibrate()
        yield lambda: len(model.rows(_SAMPLES, random))


def peer_settings(config: Config) -> dict[str, Any]:
    """What the peer in PyTorch needs to build the same model, as JSON values."""
    config = with_toy_defaults(config)
    import_tensorflow()
    from tfadv.wgan import networks
    from tfadv.wgan.trainer import RECORD_ITERATIONS

    return dataclasses.asdict(config) | {
        "iterations": RECORD_ITERATIONS,
        "waves": [part.tolist() for part in networks.waves(2, config)],
        "logit_pace": networks.LOGIT_PACE,
        "jitter_pace": networks.JITTER_PACE,
    }

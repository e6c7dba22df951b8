"""One network in training, with its optimiser and the running average of its weights."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import compile_ahead, compiled
from tfadv.core.config import settled
from tfadv.core.noise import NoiseStream
from tfadv.core.seeds import generator
from tfadv.core.state import variables_of
from tfadv.irecgan.catalogue import Pool
from tfadv.irecgan.config import Config
from tfadv.irecgan.visits import Batch
from tfadv.nets.layers import average_rate, follow

_AVERAGED_SHARE = 0.1


class Learner:
    """The `average` is what generates, judges and recommends."""

    stored = ("network", "average", "optimiser", "noise")

    def __init__(
        self,
        name: str,
        make_network: Callable[[np.random.Generator], Any],
        loss: Callable[..., tf.Tensor],
        learning_rate: float,
        config: Config,
    ) -> None:
        self.name = name
        self.network, self.average = (make_network(generator(config.seed, name)) for _ in range(2))
        self.optimiser = Adam(variables_of(self.network), learning_rate, clip_value=1.0)
        self.noise = NoiseStream(config.seed, f"{name} dropout")
        self._loss, self._dropout = loss, functools.partial(self.noise.dropout, rate=settled(config.dropout))
        self.update = compiled(self._update, config.jit)

    def compile(self, batch: Batch, pool: Pool) -> None:
        compile_ahead(self.update, batch, pool, tf.constant(1.0))

    def learn(self, work: Iterable[tuple[Batch, Pool]], rate_share: float) -> dict[str, float]:
        """Makes an update for each batch, and returns the loss for each unit of weight."""
        losses, weights, share = [], [], tf.constant(rate_share, tf.float32)
        for batch, pool in work:
            losses.append(self.update(batch, pool, share))
            weights.append(np.abs(batch.weights).mean())
        # A skipped update has no loss. If all were skipped, the run has diverged.
        usable = np.isfinite(losses)
        total = np.sum(losses, where=usable) if usable.any() else np.nan
        return {f"{self.name}/loss": float(total / max(np.sum(weights, where=usable), 1e-9))}

    def _update(self, batch: Batch, pool: Pool, rate_share: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self._loss(self.network, batch, pool, self._dropout)
        loss = self.optimiser.descend(loss, flat_gradient(tape, loss, self.optimiser.parameters), rate_share)
        follow(self.average, self.network, average_rate(self.optimiser.steps, _AVERAGED_SHARE))
        return loss

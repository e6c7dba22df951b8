"""Behavioural cloning: the likeliest policy under a Gaussian prior on its weights."""

from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import Statistics, compile_ahead, compiled, repeat
from tfadv.imitation.adversary import Pairs
from tfadv.imitation.config import Config
from tfadv.nets.policies import Policy

_STEPS_A_CALL = 100


class Cloning:
    """Fits `policy` to `rows` of the expert's steps. The learning rate falls linearly to zero."""

    def __init__(self, policy: Policy, expert: Pairs, rows: np.ndarray, config: Config) -> None:
        self._policy, self._expert, self._rows, self._config = policy, expert, rows, config
        self.adam = Adam([policy.network.weights], config.lr_bc)
        self._fit = compiled(self._steps, config.jit)

    def compile(self) -> None:
        compile_ahead(self._fit, *self._arguments(np.random.default_rng(0), 0))

    def fit(self, dice: np.random.Generator, done: int) -> tuple[Statistics, int]:
        """Takes some of the steps that follow the first `done`, and returns how many are done then."""
        arguments = self._arguments(dice, done)
        return self._fit(*arguments), done + int(arguments[-1])

    def loss(self, batch: Pairs) -> tf.Tensor:
        """The prior counts once for the whole data, so it matters most where that is scarce or noisy."""
        likelihood = tf.reduce_mean(self._policy.log_prob(self._policy(batch.states), batch.draws))
        prior = self._config.weight_decay * tf.nn.l2_loss(self._policy.network.weights)
        return prior / len(self._rows) - likelihood

    def _arguments(self, dice: np.random.Generator, done: int) -> tuple[Any, ...]:
        rows = dice.choice(self._rows, (_STEPS_A_CALL, self._config.batch_size))
        count = min(_STEPS_A_CALL, self._config.bc_steps - done)
        return self._expert, rows, np.array(done, np.int32), np.array(count, np.int32)

    def _steps(self, expert: Pairs, rows: tf.Tensor, done: tf.Tensor, count: tf.Tensor) -> Statistics:
        def step(index: tf.Tensor) -> Statistics:
            with tf.GradientTape() as tape:
                loss = self.loss(expert.take(rows[index]))
            left = 1 - tf.cast(done + index, tf.float32) / self._config.bc_steps
            return {"bc/loss": self.adam.descend(loss, flat_gradient(tape, loss, self.adam.parameters), left)}

        return repeat(step, count, ["bc/loss"])

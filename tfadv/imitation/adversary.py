"""What all discriminators for tasks with states share. Each is also the learner's objective."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from tfadv.core.adam import flat_gradient
from tfadv.core.compiling import Statistics
from tfadv.imitation.config import Config
from tfadv.nets.policies import Policy
from tfadv.ops.losses import squared_gradient_norms
from tfadv.rl.replay import Batch

# One number has to keep up with a whole network, and Adam moves each by about its rate a step.
_END_LOGIT_GAIN = 3.0


class Pairs(NamedTuple):
    """The expert's steps, with its actions as a policy's draws."""

    states: tf.Tensor
    draws: tf.Tensor
    next_states: tf.Tensor
    terminated: tf.Tensor
    # One number for the whole recording: the share of its steps that ended the task.
    ending_share: tf.Tensor

    def take(self, rows: tf.Tensor) -> "Pairs":
        return Pairs._make([*(tf.gather(part, rows) for part in self[:-1]), self.ending_share])


class Discriminator(tf.Module):
    """With `absorbing`, a task that ends enters a state with a logit of its own.

    The value of ending is then learned, and neither staying alive nor ending early pays for its own sake.
    """

    keys: tuple[str, ...] = ("disc/loss", "disc/accuracy", "disc/reward_std", "disc/r", "disc/rE")

    def __init__(self, policy: Policy, config: Config) -> None:
        super().__init__()
        self._policy, self._config = policy, config
        self.end_logit = tf.Variable(0.0)
        if config.absorbing:
            self.keys = (*self.keys, "disc/b_end")

    @property
    def parameters(self) -> list[tf.Variable]:
        raise NotImplementedError

    def loss(self, learner: Batch, expert: Pairs, alpha: tf.Tensor, uniforms: tf.Tensor) -> Statistics:
        """The loss and the rest of `keys`. `uniforms` is [2, batch, the policy's noise size]."""
        raise NotImplementedError

    def reward(self, states: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        """The reward that a user gets, for scoring pairs or training a new agent."""
        raise NotImplementedError

    def payoff(self, batch: Batch) -> tf.Tensor:
        raise NotImplementedError

    def payoff_after_end(self) -> tf.Tensor:
        return self._b_end()

    def penalty(self, states: tf.Tensor, distribution: Any, draws: tf.Tensor) -> tf.Tensor:
        return -self._config.entropy_coeff * self._policy.entropy(distribution, draws)

    def copy_policy(self) -> None:
        """Starts any policies of its own from the learner's."""

    def gradient(
        self, learner: Batch, expert: Pairs, alpha: tf.Tensor, uniforms: tf.Tensor
    ) -> tuple[Statistics, tf.Tensor]:
        with tf.GradientTape() as tape:
            statistics = self.loss(learner, expert, alpha, uniforms)
            if self._config.absorbing:
                # Each ending stands for one visit to the absorbing state.
                b_end = statistics["disc/b_end"] = self._b_end()
                statistics["disc/loss"] += tf.reduce_mean(learner.terminated) * tf.nn.softplus(b_end)
                statistics["disc/loss"] += expert.ending_share * tf.nn.softplus(-b_end)
        return statistics, flat_gradient(tape, statistics["disc/loss"], self.parameters)

    def _b_end(self) -> tf.Tensor:
        return _END_LOGIT_GAIN * self.end_logit


def between(both: tf.Tensor, mixing: tf.Tensor) -> tf.Tensor:
    """A point on the line from each of the learner's rows to the expert's, which follow them in `both`."""
    of_learner, of_expert = tf.split(both, 2)
    return mixing * of_learner + (1 - mixing) * of_expert


def gradient_penalty(function: Callable[[tf.Tensor], tf.Tensor], points: tf.Tensor) -> tf.Tensor:
    """Half the mean squared slope."""
    return tf.reduce_mean(squared_gradient_norms(function, points)) / 2


def signs(logits: tf.Tensor, rewards: tf.Tensor) -> Statistics:
    """Each argument holds the learner's rows, then the expert's."""
    of_learner, of_expert = tf.split(logits, 2)
    right = tf.concat([of_learner < 0, of_expert > 0], 0)
    return {
        "disc/accuracy": tf.reduce_mean(tf.cast(right, tf.float32)),
        "disc/reward_std": tf.math.reduce_std(tf.split(rewards, 2)[0]),
    }


def batch_means(key: str, both: tf.Tensor) -> Statistics:
    """The mean of the learner's rows under `key`, and of the expert's under `key` and E."""
    of_learner, of_expert = tf.split(both, 2)
    return {key: tf.reduce_mean(of_learner), f"{key}E": tf.reduce_mean(of_expert)}

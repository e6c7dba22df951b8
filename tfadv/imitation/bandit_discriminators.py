"""The bandit's discriminators. A batch is the frequency of each arm in it."""

import tensorflow as tf

from tfadv.core.adam import flat_gradient
from tfadv.ops.losses import counted_classification_loss, mirror_descent_loss
from tfadv.ops.regularizers import Categorical


class RairlDiscriminator(tf.Module):
    """Holds the reward policy r. L = 2 BCE(Ψ_r(a) − Ψ_π(a))."""

    stored: tuple[str, ...] = ("reward_logits",)

    def __init__(self, arms: int, regularizer: Categorical) -> None:
        super().__init__()
        self._arms = arms
        self._regularizer = regularizer
        self.reward_logits = tf.Variable(tf.zeros(arms))
        self.parameters: tuple[tf.Variable, ...] = (self.reward_logits,)

    def rewards(self) -> tf.Tensor:
        """Ψ_r, for every arm."""
        return self._regularizer.rewards(self.reward_logits)

    def loss(self, policy: tf.Tensor, learner: tf.Tensor, expert: tf.Tensor, alpha: tf.Tensor) -> tf.Tensor:
        return counted_classification_loss(
            self.rewards() - self._regularizer.rewards(policy), learner, expert
        )

    def gradient(
        self, policy: tf.Tensor, learner: tf.Tensor, expert: tf.Tensor, alpha: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """L, and the flat gradient of n · L."""
        with tf.GradientTape() as tape:
            loss = self.loss(policy, learner, expert, alpha)
            scaled = self._arms * loss
        return loss, flat_gradient(tape, scaled, self.parameters)


class MdirlDiscriminator(RairlDiscriminator):
    """Adds the target t. L = 2 BCE(ln t(a) − ln π(a)) + (1/α) D(r‖sg t) + (1 − 1/α) D(r‖π)."""

    stored = ("reward_logits", "target_logits")

    def __init__(self, arms: int, regularizer: Categorical) -> None:
        super().__init__(arms, regularizer)
        self.target_logits = tf.Variable(tf.zeros(arms))
        self.parameters = (self.reward_logits, self.target_logits)

    def loss(self, policy: tf.Tensor, learner: tf.Tensor, expert: tf.Tensor, alpha: tf.Tensor) -> tf.Tensor:
        log_ratios = tf.nn.log_softmax(self.target_logits) - tf.nn.log_softmax(policy)
        to_target = self._regularizer.bregman(self.reward_logits, tf.stop_gradient(self.target_logits))
        to_policy = self._regularizer.bregman(self.reward_logits, policy)
        classification = counted_classification_loss(log_ratios, learner, expert)
        return classification + mirror_descent_loss(to_target, to_policy, alpha)


DISCRIMINATORS = {"mdirl": MdirlDiscriminator, "rairl": RairlDiscriminator}

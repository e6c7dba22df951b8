"""Regularisers Ω, with the reward Ψ and the Bregman divergence D that each one induces."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, Protocol

import tensorflow as tf

from tfadv.core.plugins import import_plugin, is_plugin

# A function of a probability p, given as (p, ln p) so that neither is recovered from the other.
Pointwise = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]


class Regularizer(Protocol):
    """A policy here is logits, or a TensorFlow Probability distribution. Leading axes are a batch."""

    def potential(self, policy: Any) -> tf.Tensor:
        """Ω(p)."""

    def reward(self, policy: Any, actions: tf.Tensor) -> tf.Tensor:
        """Ψ_p(a), the reward for which p is the optimal regularised policy."""

    def bregman(self, policy: Any, reference: Any) -> tf.Tensor:
        """D(p‖r) = Ω(p) − E_p Ψ_r."""


@dataclasses.dataclass(frozen=True)
class Categorical:
    """Ω(p) = Σ f(p_a) over logits, where `term` is f and `slope` is f′."""

    term: Pointwise
    slope: Pointwise

    def potential(self, policy: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(self.term(*_probabilities(policy)), -1)

    def rewards(self, policy: tf.Tensor) -> tf.Tensor:
        """Ψ_p(a) = f′(p_a) − Σ p_b f′(p_b) + Ω(p), for every action."""
        p, log_p = _probabilities(policy)
        slopes = self.slope(p, log_p)
        return slopes + tf.reduce_sum(self.term(p, log_p) - p * slopes, -1, keepdims=True)

    def reward(self, policy: tf.Tensor, actions: tf.Tensor) -> tf.Tensor:
        """`actions` are one-hot. Rows of frequencies give the mean reward."""
        return tf.reduce_sum(actions * self.rewards(policy), -1)

    def bregman(self, policy: tf.Tensor, reference: tf.Tensor) -> tf.Tensor:
        # Action by action, since Ω(p) and E_p Ψ_r nearly cancel when p is close to r.
        p, log_p = _probabilities(policy)
        r, log_r = _probabilities(reference)
        return tf.reduce_sum(self.term(p, log_p) - self.term(r, log_r) - self.slope(r, log_r) * (p - r), -1)


class CategoricalShannon(Categorical):
    """f = p ln p, for which Ψ_p is ln p and D is the KL divergence."""

    def __init__(self) -> None:
        super().__init__(lambda p, log_p: p * log_p, lambda p, log_p: log_p + 1)

    def rewards(self, policy: tf.Tensor) -> tf.Tensor:
        return tf.nn.log_softmax(policy)

    def bregman(self, policy: tf.Tensor, reference: tf.Tensor) -> tf.Tensor:
        p, log_p = _probabilities(policy)
        return tf.reduce_sum(p * (log_p - tf.nn.log_softmax(reference)), -1)


class GaussianShannon:
    """The negative differential entropy of a distribution over action vectors."""

    def potential(self, policy: Any) -> tf.Tensor:
        return -policy.entropy()

    def reward(self, policy: Any, actions: tf.Tensor) -> tf.Tensor:
        return policy.log_prob(actions)

    def bregman(self, policy: Any, reference: Any) -> tf.Tensor:
        return policy.kl_divergence(reference)


def categorical_regularizer(reg_type: str, q: float = 2.0) -> Categorical:
    if is_plugin(reg_type):
        return import_plugin("reg_type", reg_type, Categorical, subclass=False)
    if reg_type == "shannon" or (reg_type == "tsallis" and q == 1):
        return CategoricalShannon()
    turn = math.pi / 2
    return {
        "tsallis": Categorical(
            lambda p, log_p: p * q_logarithm(log_p, q),
            lambda p, log_p: q * q_logarithm(log_p, q) + 1,
        ),
        "exp": Categorical(
            lambda p, _: p * (tf.exp(p) - math.e),
            lambda p, _: (1 + p) * tf.exp(p) - math.e,
        ),
        "cos": Categorical(
            lambda p, _: -p * tf.cos(turn * p),
            lambda p, _: turn * p * tf.sin(turn * p) - tf.cos(turn * p),
        ),
        "sin": Categorical(
            lambda p, _: p * (tf.sin(turn * p) - 1),
            lambda p, _: tf.sin(turn * p) + turn * p * tf.cos(turn * p) - 1,
        ),
    }[reg_type]


def q_logarithm(log_p: tf.Tensor, q: float) -> tf.Tensor:
    """ln_q p = (p^(q − 1) − 1) / (q − 1), which is ln p at q = 1."""
    return log_p if q == 1 else tf.math.expm1((q - 1) * log_p) / (q - 1)


def _probabilities(logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    log_p = tf.nn.log_softmax(logits)
    return tf.exp(log_p), log_p

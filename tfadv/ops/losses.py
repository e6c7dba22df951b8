"""Losses that the systems share."""

from collections.abc import Callable

import tensorflow as tf


def classification_loss(learner_logits: tf.Tensor, expert_logits: tf.Tensor) -> tf.Tensor:
    """2 BCE over two equal batches: the learner's has label 0, and the expert's label 1."""
    learner_logits.shape.assert_is_compatible_with(expert_logits.shape)
    return tf.reduce_mean(tf.nn.softplus(learner_logits) + tf.nn.softplus(-expert_logits))


def counted_classification_loss(
    logits: tf.Tensor, learner_frequencies: tf.Tensor, expert_frequencies: tf.Tensor
) -> tf.Tensor:
    """`classification_loss` for batches given as the frequency of each outcome, which has one logit."""
    # softplus(−x) = softplus(x) − x, which halves the logarithms.
    return tf.reduce_sum(
        (learner_frequencies + expert_frequencies) * tf.nn.softplus(logits) - expert_frequencies * logits
    )


def mirror_descent_loss(to_target: tf.Tensor, to_policy: tf.Tensor, alpha: tf.Tensor) -> tf.Tensor:
    """(1/α) D(r‖t) + (1 − 1/α) D(r‖π): least where r is a step of size 1/α from π towards t."""
    return tf.reduce_mean(to_target / alpha + (1 - 1 / alpha) * to_policy)


def huber_loss(errors: tf.Tensor) -> tf.Tensor:
    """The mean of e²/2 where |e| ≤ 1, and of |e| − 1/2 beyond."""
    inner = tf.clip_by_value(errors, -1.0, 1.0)
    return tf.reduce_mean(inner * (errors - inner / 2))


def reinforce_loss(log_probabilities: tf.Tensor, rewards: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """−Σ w · ln π(a) · R(a), whose gradient is the policy gradient. Only ln π is differentiated."""
    log_probabilities.shape.assert_is_compatible_with(rewards.shape)
    return -tf.reduce_sum(log_probabilities * tf.stop_gradient(weights * rewards))


def squared_gradient_norms(function: Callable[[tf.Tensor], tf.Tensor], points: tf.Tensor) -> tf.Tensor:
    """‖∇f(x)‖² for each row x of `points`: the base of a gradient penalty."""
    points.shape.assert_has_rank(2)
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(points)
        values = function(points)
    return tf.reduce_sum(tf.square(tape.gradient(values, points)), -1)

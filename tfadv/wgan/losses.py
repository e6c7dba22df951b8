"""The gradient penalty of Gulrajani et al., "Improved Training of Wasserstein GANs" (2017)."""

from collections.abc import Callable

import tensorflow as tf

from tfadv.ops.losses import squared_gradient_norms


def interpolate(real: tf.Tensor, fake: tf.Tensor, shares: tf.Tensor) -> tf.Tensor:
    """x̂ = x + ε (x̃ − x), with one ε for each row, so that x̂ lies on the line between the two."""
    shares.shape.assert_is_compatible_with(real.shape[:-1])
    return real + shares[..., None] * (fake - real)


def gradient_norms(critic: Callable[[tf.Tensor], tf.Tensor], points: tf.Tensor) -> tf.Tensor:
    """‖∇D(x̂)‖ for each row. The small term keeps its derivative finite where the critic is flat."""
    return tf.sqrt(squared_gradient_norms(critic, points) + 1e-24)


def gradient_penalty(norms: tf.Tensor, one_sided: bool) -> tf.Tensor:
    """The mean of (‖∇D(x̂)‖ − 1)², or of its part above 1."""
    return tf.reduce_mean(tf.square(tf.nn.relu(norms - 1) if one_sided else norms - 1))

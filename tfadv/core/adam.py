"""Adam over one flat gradient vector."""

from collections.abc import Sequence

import tensorflow as tf


def flat_gradient(tape: tf.GradientTape, loss: tf.Tensor, variables: Sequence[tf.Variable]) -> tf.Tensor:
    """The gradient of `loss`, dense, with the variables' parts end to end in their order."""
    gradients = tape.gradient(loss, list(variables), unconnected_gradients=tf.UnconnectedGradients.ZERO)
    return tf.concat([tf.reshape(tf.convert_to_tensor(gradient), [-1]) for gradient in gradients], 0)


class Adam(tf.Module):
    """step = lr · √(1 − β₂^k) / (1 − β₁^k) · m / (√v + ε), as in Kingma and Ba's section 2.

    A gradient that is not finite changes nothing but the count `skipped`.
    """

    stored = ("first_moment", "second_moment", "steps", "skipped")

    def __init__(
        self,
        parameters: Sequence[tf.Variable],
        learning_rate: float,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        clip_value: float | None = None,
        clip_norm: float | None = None,
    ) -> None:
        super().__init__()
        self.parameters = tuple(parameters)
        self._sizes = [parameter.shape.num_elements() for parameter in parameters]
        self._learning_rate = learning_rate
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon
        self._clip_value, self._clip_norm = clip_value, clip_norm
        self.first_moment = tf.Variable(tf.zeros(sum(self._sizes)), trainable=False)
        self.second_moment = tf.Variable(tf.zeros(sum(self._sizes)), trainable=False)
        self.steps = tf.Variable(0, dtype=tf.int64, trainable=False)
        self.skipped = tf.Variable(0, dtype=tf.int64, trainable=False)

    def apply(self, gradient: tf.Tensor, rate_share: tf.Tensor = 1.0) -> tf.Tensor:
        """Steps down the flat `gradient`, at a share of the learning rate, and returns whether it could."""
        # The square, because it is what enters the second moment and may overflow.
        usable = tf.math.is_finite(tf.reduce_sum(tf.square(gradient)))
        if self._clip_value is not None:
            gradient = tf.clip_by_value(gradient, -self._clip_value, self._clip_value)
        if self._clip_norm is not None:
            gradient = tf.clip_by_norm(gradient, self._clip_norm)

        count = tf.cast(self.steps + 1, tf.float32)
        rate = rate_share * self._learning_rate * tf.sqrt(1 - self._beta2**count) / (1 - self._beta1**count)
        first = self._beta1 * self.first_moment + (1 - self._beta1) * gradient
        second = self._beta2 * self.second_moment + (1 - self._beta2) * tf.square(gradient)
        first = tf.where(usable, first, self.first_moment)
        second = tf.where(usable, second, self.second_moment)
        step = tf.where(usable, rate, 0.0) * first / (tf.sqrt(second) + self._epsilon)

        self.first_moment.assign(first)
        self.second_moment.assign(second)
        self.steps.assign_add(tf.cast(usable, tf.int64))
        self.skipped.assign_add(tf.cast(~usable, tf.int64))
        for parameter, part in zip(self.parameters, tf.split(step, self._sizes), strict=True):
            parameter.assign_sub(tf.reshape(part, parameter.shape))
        return usable

    def descend(self, loss: tf.Tensor, gradient: tf.Tensor, rate_share: tf.Tensor = 1.0) -> tf.Tensor:
        """Applies `gradient` and returns `loss` for the log, or NaN if the step was skipped."""
        return tf.where(self.apply(gradient, rate_share), loss, float("nan"))


def update_counts(*optimisers: Adam) -> dict[str, int]:
    return {
        "updates": sum(int(optimiser.steps) for optimiser in optimisers),
        "skipped_updates": sum(int(optimiser.skipped) for optimiser in optimisers),
    }

"""A random stream for compiled code."""

from collections.abc import Sequence

import tensorflow as tf

from tfadv.core.seeds import derive_seed


class NoiseStream(tf.Module):
    """Gives the same numbers eagerly and under XLA."""

    stored = ("state",)

    def __init__(self, seed: int, purpose: str) -> None:
        super().__init__()
        self._key = derive_seed(seed, purpose)
        self._generator = tf.random.Generator.from_key_counter(self._key, [0, 0], "philox")
        self.state = self._generator.state

    def restart(self, number: int = 0) -> None:
        """Goes to the start of the `number`th of many independent streams."""
        self.state.assign([0, number, self._key])

    def uniform(self, shape: Sequence[int]) -> tf.Tensor:
        """Draws from the open interval (0, 1), so that logarithms and quantiles are finite."""
        # XLA and TensorFlow agree on Philox's bits, but turn them into floats differently.
        bits = self._generator.uniform_full_int(shape, tf.uint32)
        mantissas = tf.bitcast(tf.bitwise.right_shift(bits, tf.constant(9, tf.uint32)), tf.int32)
        return (tf.cast(mantissas, tf.float32) + 0.5) * 2.0**-23

    def normal(self, shape: Sequence[int]) -> tf.Tensor:
        return tf.math.ndtri(self.uniform(shape))

    def dropout(self, features: tf.Tensor, rate: float) -> tf.Tensor:
        """Zeroes a share `rate` of the features, to the nearest 1/256, and scales up the rest."""
        dropped, size = min(round(256 * rate), 255), features.shape.num_elements()
        if not dropped:
            return features
        # Each random word serves four features.
        words = self._generator.uniform_full_int([-(-size // 4), 1], tf.uint32)
        parts = tf.bitwise.right_shift(words, tf.constant([0, 8, 16, 24], tf.uint32))
        parts = tf.bitwise.bitwise_and(tf.bitcast(parts, tf.int32), 255)
        kept = tf.reshape(tf.reshape(parts, [-1])[:size] >= dropped, features.shape)
        return features * tf.cast(kept, features.dtype) * (256 / (256 - dropped))

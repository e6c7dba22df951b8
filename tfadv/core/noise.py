"""A random stream for compiled code."""

from collections.abc import Sequence

import tensorflow as tf

from tfadv.core.seeds import derive_seed


class NoiseStream(tf.Module):
    """Gives the same numbers eagerly and under XLA."""

    stored = ("state",)

    def __init__(self, seed: int, purpose: str) -> None:
        super().__init__()
        key = derive_seed(seed, purpose)
        self._generator = tf.random.Generator.from_key_counter(key, [0, 0], "philox")
        self.state = self._generator.state

    def uniform(self, shape: Sequence[int]) -> tf.Tensor:
        """Draws from the open interval (0, 1), so that logarithms and quantiles are finite."""
        # XLA and TensorFlow agree on Philox's bits, but turn them into floats differently.
        bits = self._generator.uniform_full_int(shape, tf.uint32)
        mantissas = tf.bitcast(tf.bitwise.right_shift(bits, tf.constant(9, tf.uint32)), tf.int32)
        return (tf.cast(mantissas, tf.float32) + 0.5) * 2.0**-23

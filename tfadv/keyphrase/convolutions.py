"""The encoder's layers: residual, gated convolutions (Gehring et al., ICML 2017)."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from tfadv.nets.layers import Dense

# How far apart the three tokens are that each layer joins.
_DILATIONS = {"first": 1, "second": 2, "third": 1}


class GatedConvolutions(tf.Module):
    stored = tuple(_DILATIONS)

    def __init__(self, width: int, generator: np.random.Generator) -> None:
        super().__init__()
        for name in self.stored:
            setattr(self, name, Dense(3 * width, 2 * width, generator, 0.6))

    def __call__(self, hidden: tf.Tensor, mask: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
        """`hidden` is [documents, tokens, width]. `mask` is applied to what each layer reads."""
        length = hidden.shape[1]
        for name, dilation in _DILATIONS.items():
            padded = tf.pad(mask(hidden), [[0, 0], [dilation, dilation], [0, 0]])
            windows = tf.concat(
                [padded[:, start : start + length] for start in (0, dilation, 2 * dilation)], -1
            )
            content, gate = tf.split(getattr(self, name)(windows), 2, -1)
            hidden += content * tf.sigmoid(gate)
        return hidden

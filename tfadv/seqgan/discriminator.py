"""The discriminator: convolutions, their maxima over time, a highway layer and dropout."""

import numpy as np
import tensorflow as tf

from tfadv.core.adam import flat_gradient
from tfadv.core.noise import NoiseStream
from tfadv.core.state import variables_of
from tfadv.nets.layers import Dense, normal_variable, product
from tfadv.ops.losses import classification_loss

# The embedding's size, and the number of filters of each width.
SIZES = {
    "small": (32, {2: 100, 3: 200}),
    "paper": (
        64,
        {1: 100, 2: 200, 3: 200, 4: 200, 5: 200, 6: 100, 7: 100, 8: 100, 9: 100, 10: 100, 15: 160, 20: 160},
    ),
}


class Discriminator(tf.Module):
    def __init__(self, blank: int, size: str, dropout: float, random: np.random.Generator) -> None:
        super().__init__()
        embedding_size, filters = SIZES[size]
        self._blank, self._dropout = blank, dropout
        self._names = {width: f"filters_{width}" for width in filters}
        self.stored = ("embedding", *self._names.values(), "highway", "output")
        self.embedding = normal_variable(random, 0.1, blank + 1, embedding_size)
        for width, name in self._names.items():
            setattr(self, name, Dense(width * embedding_size, filters[width], random))
        features = sum(filters.values())
        self.highway = Dense(features, 2 * features, random)
        self.output = Dense(features, 1, random)

    def logits(self, tokens: tf.Tensor, noise: NoiseStream | None = None) -> tf.Tensor:
        """The log-odds that each padded sequence is real. With `noise`, dropout is on."""
        # A blank in front shows the filters where a sequence begins.
        behind = max(0, max(self._names) - tokens.shape[1] - 1)
        tokens = tf.pad(tokens, [[0, 0], [1, behind]], constant_values=self._blank)
        embedded, peaks = tf.gather(self.embedding, tokens), []
        for width, name in self._names.items():
            layer, places = getattr(self, name), tokens.shape[1] - width + 1
            windows = tf.concat([embedded[:, start : start + places] for start in range(width)], -1)
            peaks.append(tf.reduce_max(product(windows, layer.kernel), 1) + layer.bias)
        features = tf.nn.relu(tf.concat(peaks, -1))
        gate, change = tf.split(self.highway(features), 2, -1)
        features += tf.sigmoid(gate) * (tf.nn.relu(change) - features)
        return self.output(features if noise is None else noise.dropout(features, self._dropout))[:, 0]

    def reward(self, tokens: tf.Tensor) -> tf.Tensor:
        """The log-odds. A probability would be flat wherever the discriminator is sure."""
        return self.logits(tokens)

    def gradient(
        self, generated: tf.Tensor, real: tf.Tensor, noise: NoiseStream
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The loss, its flat gradient, and the share of sequences judged rightly."""
        with tf.GradientTape() as tape:
            generated_logits, real_logits = tf.split(self.logits(tf.concat([generated, real], 0), noise), 2)
            loss = classification_loss(generated_logits, real_logits) / 2
        accuracy = tf.reduce_mean(tf.cast([generated_logits < 0, real_logits > 0], tf.float32))
        return loss, flat_gradient(tape, loss, variables_of(self)), accuracy

"""The generator and the critic."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfadv.core.config import settled
from tfadv.core.seeds import generator
from tfadv.nets.layers import Dense, normal_variable
from tfadv.wgan.config import Config
from tfadv.wgan.layout import Layout

# Adam moves every variable at one pace. These two have further to go, so they are stored smaller.
LOGIT_PACE, JITTER_PACE = 5.0, 3.0
# In units of the data's deviation.
_LONGEST_WAVE, _SHORTEST_WAVE = 3.0, 0.15


class Latents(NamedTuple):
    components: tf.Tensor
    gaussians: tf.Tensor
    gumbels: tf.Tensor


class Layers(tf.Module):
    """ReLU layers, then a linear one. Nothing in them mixes the rows of a batch."""

    def __init__(self, sizes: Sequence[int], random: np.random.Generator, last_gain: float) -> None:
        super().__init__()
        *hidden, last = itertools.pairwise(sizes)
        self.hidden = tuple(Dense(*shape, random, gain=np.sqrt(2)) for shape in hidden)
        self.last = Dense(*last, random, gain=last_gain)
        self.stored = (*(f"layer_{number}" for number in range(len(hidden))), "last")
        for name, layer in zip(self.stored, self.hidden, strict=False):
            setattr(self, name, layer)

    def __call__(self, features: tf.Tensor) -> tf.Tensor:
        for layer in self.hidden:
            features = layer(features)
            # Not tf.nn.relu, whose second derivative sends a matrix of zeros back through every layer.
            features = tf.where(features > 0, features, 0.0)
        return self.last(features)


class Generator(tf.Module):
    """A network on Gaussian noise and on one of many learned codes, drawn with learned weights.

    From Gaussian noise alone, a continuous network must leave a trail of samples between any two modes.
    A mixture need not, and its weights move mass between modes without crossing the gap.
    """

    stored = ("codes", "logits", "layers", "jitter_change")

    def __init__(self, layout: Layout, config: Config, typical_output: np.ndarray) -> None:
        super().__init__()
        size, components = settled(config.noise_size), settled(config.num_components)
        random = generator(config.seed, "generator")
        self.layout, self._config = layout, config
        self.uniforms_needed = 1 + size + layout.width
        self.codes = normal_variable(random, 1.0, components, size)
        self.logits = tf.Variable(tf.zeros(components))
        self.layers = Layers([2 * size, *settled(config.generator_sizes), layout.width], random, 0.7)
        self.layers.last.bias.assign(typical_output)
        # Not a logarithm, which would wander off towards zero noise and never return.
        self.jitter_change = tf.Variable(tf.zeros(layout.numbers))

    def log_weights(self) -> tf.Tensor:
        return tf.nn.log_softmax(LOGIT_PACE * self.logits)

    def latents(self, uniforms: tf.Tensor) -> Latents:
        """Turns each row of `uniforms_needed` uniform numbers into the noise behind one sample."""
        groups = sum(self.layout.groups)
        for_component, for_gaussians, for_groups = tf.split(uniforms, [1, -1, groups], 1)
        edges = tf.cumsum(tf.exp(self.log_weights()), exclusive=True)
        return Latents(
            tf.searchsorted(edges, for_component[:, 0], side="right") - 1,
            tf.math.ndtri(for_gaussians),
            -tf.math.log(-tf.math.log(for_groups)),
        )

    def __call__(self, latents: Latents) -> tf.Tensor:
        """Numbers, then a score for each slot. A group's draw is its slot with the highest."""
        config = self._config
        for_input, for_output = tf.split(latents.gaussians, [config.noise_size, -1], 1)
        inputs = tf.concat([tf.gather(self.codes, latents.components), config.noise_scale * for_input], 1)
        jitter = config.jitter * (1 + JITTER_PACE * self.jitter_change) * for_output
        return self.layers(inputs) + tf.concat([jitter, latents.gumbels], 1)


def with_hard_draws(outputs: tf.Tensor, layout: Layout) -> tf.Tensor:
    """Makes each group one-hot, as in a real row, but with the gradient of its softmax."""
    numbers, *runs = tf.split(outputs, [layout.numbers, *(count * size for count, size in layout.runs)], 1)
    parts = [numbers]
    for run, (count, size) in zip(runs, layout.runs, strict=True):
        scores = tf.reshape(run, [-1, count, size])
        hard = tf.cast(scores == tf.reduce_max(scores, 2, keepdims=True), tf.float32)
        soft = tf.nn.softmax(scores)
        parts.append(tf.reshape(hard + (soft - tf.stop_gradient(soft)), run.shape))
    return tf.concat(parts, 1)


def waves(numbers: int, config: Config) -> tuple[np.ndarray, ...]:
    """The frequencies, phases and heights of triangle waves in random directions, from long to short."""
    lengths = np.geomspace(_LONGEST_WAVE, _SHORTEST_WAVE, settled(config.num_waves) if numbers else 0)
    directions = generator(config.seed, "waves").normal(size=(numbers, len(lengths)))
    frequencies = directions / np.linalg.norm(directions, axis=0) / lengths
    # Each wave has a twin, a quarter of its length along.
    parts = np.tile(frequencies, 2), np.repeat([0, 0.25], len(lengths)), np.tile(1.6 * np.sqrt(lengths), 2)
    return tuple(part.astype(np.float32) for part in parts)


class Critic(tf.Module):
    """Beside the numbers it sees waves of them, since ReLU layers are slow to learn detail on their own."""

    stored = ("layers",)

    def __init__(self, layout: Layout, config: Config) -> None:
        super().__init__()
        self._frequencies, self._phases, self._heights = waves(layout.numbers, config)
        sizes = [layout.width + len(self._phases), *settled(config.critic_sizes), 1]
        self.layers = Layers(sizes, generator(config.seed, "critic"), 0.1)

    def __call__(self, points: tf.Tensor) -> tf.Tensor:
        if len(self._phases):
            turns = points[:, : len(self._frequencies)] @ self._frequencies + self._phases
            triangles = tf.abs(turns - tf.stop_gradient(tf.floor(turns)) - 0.5) - 0.25
            points = tf.concat([points, self._heights * triangles], 1)
        return self.layers(points)[:, 0]

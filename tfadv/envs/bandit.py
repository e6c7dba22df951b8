"""The multi-armed bandit, whose arms pay the expert's own reward."""

import numpy as np
import tensorflow as tf

from tfadv.envs.environment import Transition
from tfadv.ops.regularizers import Categorical
from tfadv.ops.sampling import sample_frequencies

PULLS = 100

_FIXED_EXPERTS = {"set1": (0.1, 0.2, 0.3, 0.4), "set2": (0.001, 0.001, 0.299, 0.699)}


def expert_logits(expert_type: str, arms: int, generator: np.random.Generator) -> np.ndarray:
    return generator.uniform(-10, 0, arms) if expert_type == "random" else np.log(_FIXED_EXPERTS[expert_type])


class Bandit(tf.Module):
    """An episode is one batch of pulls. It moves the step counter by `stride`, a round's worth."""

    stored = ("expert_logits",)

    def __init__(self, logits: np.ndarray, regularizer: Categorical, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.expert_logits = tf.Variable(logits, dtype=tf.float32, trainable=False)
        self._regularizer = regularizer
        self.restored()

    def restored(self) -> None:
        self._payouts = self._regularizer.rewards(tf.cast(self.expert_logits, tf.float64)).numpy()

    def expert_batch(self, uniforms: tf.Tensor) -> tf.Tensor:
        """The expert's pulls, in the graph, as the frequency of each arm."""
        return sample_frequencies(self.expert_logits, uniforms)

    def reset(self, seed: int) -> np.ndarray:
        return np.zeros(PULLS)

    def step(self, actions: np.ndarray) -> Transition:
        states, ended = np.zeros(PULLS), np.ones(PULLS, bool)
        return Transition(states, actions, self._payouts[actions], states, ended, ~ended)

    def random_actions(self, generator: np.random.Generator) -> np.ndarray:
        return generator.integers(len(self._payouts), size=PULLS)

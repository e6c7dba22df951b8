"""Turns observations into the states that networks see."""

from typing import Any

import numpy as np

from tfadv.envs.spaces import ObservationCodec

# A learner can stray far from the narrow range that the normaliser was fitted on.
_STATE_LIMIT = 10.0


class Normaliser:
    """Centres and scales continuous features. One-hot ones are left as they are."""

    stored = ("mean", "scale")

    def __init__(self, codec: ObservationCodec) -> None:
        self._codec, self.enabled = codec, True
        self.mean, self.scale = np.zeros(codec.size, np.float32), np.ones(codec.size, np.float32)

    def fit(self, flat_observations: np.ndarray) -> None:
        self.adopt(flat_observations.mean(0, np.float64), flat_observations.std(0, np.float64))

    def adopt(self, mean: np.ndarray, spread: np.ndarray) -> None:
        varies = self._codec.continuous & (spread > 1e-6 * np.maximum(1, np.abs(mean)))
        self.mean = np.where(self._codec.continuous, mean, 0).astype(np.float32)
        self.scale = np.where(varies, spread, 1).astype(np.float32)

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        return self.scaled(self._codec.encode(observations))

    def scaled(self, flat_observations: Any, library: Any = np) -> Any:
        if not self.enabled:
            return flat_observations
        return standardised(flat_observations, self.mean, self.scale, library)


def standardised(values: Any, mean: Any, scale: Any, library: Any) -> Any:
    """`library` is NumPy or TensorFlow."""
    return library.minimum(library.maximum((values - mean) / scale, -_STATE_LIMIT), _STATE_LIMIT)


class RunningMoments:
    """The mean and the deviation of all rows so far, merged a block at a time (Chan et al.)."""

    stored = ("count", "mean", "squares")

    def __init__(self, size: int) -> None:
        self.count, self.mean, self.squares = 0, np.zeros(size), np.zeros(size)

    @property
    def spread(self) -> np.ndarray:
        return np.sqrt(self.squares / self.count)

    def add(self, rows: np.ndarray) -> None:
        total, shift = self.count + len(rows), rows.mean(0, np.float64) - self.mean
        self.squares = self.squares + len(rows) * (rows.var(0, np.float64) + shift**2 * self.count / total)
        self.count, self.mean = total, self.mean + shift * len(rows) / total

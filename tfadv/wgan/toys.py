"""The built-in distributions in the plane, and how well samples match them."""

import functools
from typing import NamedTuple

import numpy as np

from tfadv.core.logs import Row


class Toy(NamedTuple):
    """Gaussian noise around equally likely centres. Each of the modes is an equal run of the centres."""

    centres: np.ndarray
    sigma: float
    modes: int

    @property
    def scale(self) -> float:
        return float(self.centres.std())

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        centres = self.centres[random.permutation(count) % len(self.centres)]
        return random.normal(centres, self.sigma)

    def figures(self, samples: np.ndarray, examples: np.ndarray) -> Row:
        """A mode's share counts the samples within 3σ of it, and is 1 if it is fair.

        Its spread is the deviation of those samples, and is 1 if it is that of the real `examples`.
        """
        shares, spreads = self._modes(samples)
        spreads /= self._modes(examples)[1]
        return {
            "within_3_sigma": float(shares.mean()),
            "modes_covered": int(np.sum(shares >= 0.5)),
            "least_share": float(shares.min()),
            "least_spread": float(spreads.min()),
            "most_spread": float(spreads.max()),
        }

    def _modes(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from scipy.spatial import KDTree

        distances, nearest = KDTree(self.centres).query(points)
        modes = np.where(distances <= 3 * self.sigma, nearest * self.modes // len(self.centres), -1)
        offsets = [(points - self.centres[nearest])[modes == mode] for mode in range(self.modes)]
        shares = np.array([len(each) for each in offsets]) * self.modes / len(points)
        return shares, np.array([np.sqrt(each.var(0).mean()) if len(each) else 0.0 for each in offsets])


@functools.cache
def toy_named(name: str) -> Toy:
    if name == "ring":
        angles = np.arange(8) * np.pi / 4
        return Toy(2 * np.stack([np.cos(angles), np.sin(angles)], 1), 0.02, 8)
    if name == "grid":
        ticks = np.arange(-4.0, 5.0, 2.0)
        return Toy(np.stack(np.meshgrid(ticks, ticks), -1).reshape(-1, 2), 0.05, 25)
    # The roll has no separate modes, so twenty stretches of it stand in for them.
    angles = np.linspace(1.5 * np.pi, 4.5 * np.pi, 4000)
    return Toy(angles[:, None] * np.stack([np.cos(angles), np.sin(angles)], 1) / 7.5, 0.25 / 7.5, 20)

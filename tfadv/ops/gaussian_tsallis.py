"""The Tsallis regulariser of Gaussians, in closed form."""

import dataclasses
import math
from typing import Any

import tensorflow as tf

from tfadv.ops.regularizers import q_logarithm


@dataclasses.dataclass(frozen=True)
class GaussianTsallis:
    """Ω(p) = (I(p) − 1) / (q − 1), where I(p) = ∫ p^q and q is above 1.

    A policy is an `Independent` of a `Normal`, or a `MultivariateNormalTriL`. I shrinks or grows
    geometrically with the dimension. With `unit_scale`, densities are measured in the unit that makes
    it 1 for a Gaussian with that σ, so that one weight suits every dimension.
    """

    q: float
    unit_scale: float | None = None

    def potential(self, policy: Any) -> tf.Tensor:
        return q_logarithm(self._log_level(policy), self.q)

    def reward(self, policy: Any, actions: tf.Tensor) -> tf.Tensor:
        """Ψ_p(u) = (q p(u)^(q − 1) − 1) / (q − 1) − I(p)."""
        log_density = policy.log_prob(actions) - self._log_unit(policy)
        return self.q * q_logarithm(log_density, self.q) - tf.math.expm1(self._log_integral(policy))

    def bregman(self, policy: Any, reference: Any) -> tf.Tensor:
        """D(p‖r) = (I(p) − q C) / (q − 1) + I(r), where C = E_p r^(q − 1).

        The three terms nearly cancel, so each is taken as its ratio to the larger I, less 1.
        """
        q = self.q
        own, other = self._log_integral(policy), self._log_integral(reference)
        larger = tf.stop_gradient(tf.maximum(own, other))
        cross = (other - larger) + self._log_overlap(policy, reference)
        excess = (tf.math.expm1(own - larger) - q * tf.math.expm1(cross)) / (q - 1)
        return tf.exp(larger) * tf.maximum(excess + tf.math.expm1(other - larger), 0.0)

    def _log_overlap(self, policy: Any, reference: Any) -> tf.Tensor:
        """ln(C / I(r)), in the coordinates that make r a standard Gaussian."""
        q, gap = self.q, policy.mean() - reference.mean()
        if hasattr(policy, "scale_tril"):
            gap = tf.linalg.triangular_solve(reference.scale_tril, gap[..., None])
            scale = tf.linalg.triangular_solve(reference.scale_tril, policy.scale_tril)
            mixed = tf.eye(scale.shape[-1]) + (q - 1) * tf.matmul(scale, scale, transpose_b=True)
            root = tf.linalg.cholesky(mixed / q)
            gap, widths = tf.linalg.triangular_solve(root, gap)[..., 0], tf.linalg.diag_part(root)
        else:
            widths = tf.sqrt((1 + (q - 1) * tf.square(policy.stddev() / reference.stddev())) / q)
            gap /= reference.stddev() * widths
        return -tf.reduce_sum(tf.math.log(widths) + (q - 1) / (2 * q) * tf.square(gap), -1)

    def _log_integral(self, policy: Any) -> tf.Tensor:
        return (self.q - 1) * self._log_level(policy)

    def _log_level(self, policy: Any) -> tf.Tensor:
        """ln I(p) / (q − 1): a typical log density."""
        diagonal = (
            tf.linalg.diag_part(policy.scale_tril) if hasattr(policy, "scale_tril") else policy.stddev()
        )
        return tf.reduce_sum(self._unit_level() - tf.math.log(diagonal), -1) - self._log_unit(policy)

    def _log_unit(self, policy: Any) -> float:
        if self.unit_scale is None:
            return 0.0
        return policy.event_shape[0] * (self._unit_level() - math.log(self.unit_scale))

    def _unit_level(self) -> float:
        """`_log_level` of a standard Gaussian in one dimension."""
        return -(math.log(2 * math.pi) + math.log(self.q) / (self.q - 1)) / 2

"""A regulariser of your own: Ω(p) = Σ f(p), with the convex f(p) = p − √p.

python -m launch.mdirl --reg_type=examples.custom_regulariser:SQUARE_ROOT --num_action=10 --num_steps=20000
"""

import tensorflow as tf

from tfadv.extend import Regularizer

SQUARE_ROOT = Regularizer(
    term=lambda p, log_p: p - tf.exp(log_p / 2),
    slope=lambda p, log_p: 1 - tf.exp(-log_p / 2) / 2,
)

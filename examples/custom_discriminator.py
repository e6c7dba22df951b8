"""A discriminator of your own: DAC's, with a bounded reward.

python -m launch.mdirl --alg=examples.custom_discriminator:Bounded --env_id=CartPole-v1 --num_steps=3000
"""

import tensorflow as tf

from tfadv.extend import Discriminator


class Bounded(Discriminator):
    def pay(self, logits: tf.Tensor) -> tf.Tensor:
        """2 D − 1, where D is the probability that the expert took the step."""
        return tf.tanh(logits / 2)

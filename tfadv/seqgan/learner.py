"""The networks, and the three compiled updates that train them."""

import numpy as np
import tensorflow as tf

from tfadv.core import seeds
from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import Statistics, compiled, repeat
from tfadv.core.config import settled
from tfadv.core.noise import NoiseStream
from tfadv.core.state import variables_of
from tfadv.data.vocabulary import Vocabulary
from tfadv.nets.layers import average_rate, follow
from tfadv.ops.losses import reinforce_loss
from tfadv.seqgan.config import Config
from tfadv.seqgan.discriminator import Discriminator
from tfadv.seqgan.generator import Generator
from tfadv.seqgan.rewards import Rollouts, advantages

_CLIP_NORM = 5.0
_AVERAGED_SHARE = 0.05
_DISCRIMINATOR_BATCH = 64


def make_generator(vocabulary: Vocabulary, config: Config) -> Generator:
    random = seeds.generator(config.seed, "generator")
    return Generator(vocabulary, settled(config.width), random, config.random_input)


class Learner(tf.Module):
    """`follower` is an average of the generator's weights in pre-training, and then the rollout generator."""

    stored = (
        *("generator", "follower", "discriminator", "noise"),
        *("likelihood_adam", "policy_adam", "discriminator_adam"),
    )

    def __init__(self, vocabulary: Vocabulary, token_counts: np.ndarray, config: Config) -> None:
        super().__init__()
        self._config, self._dropout = config, settled(config.dropout)
        self._batch_size, self._limit = settled(config.batch_size), settled(config.adversarial_length)
        self.noise = NoiseStream(config.seed, "training")
        self.generator, self.follower = make_generator(vocabulary, config), make_generator(vocabulary, config)
        # From the tokens' frequencies, which would otherwise take the first epochs to learn.
        self.generator.output.bias.assign(
            np.log((token_counts + 0.5) / token_counts.mean()).astype(np.float32)
        )
        follow(self.follower, self.generator)
        self.discriminator = Discriminator(
            len(vocabulary), config.d_size, config.d_dropout, seeds.generator(config.seed, "discriminator")
        )
        self.rollouts = Rollouts(self.follower, self.discriminator.reward, config.rollout_num, self.noise)

        weights = variables_of(self.generator)
        self.likelihood_adam = Adam(weights, config.pretrain_lr, clip_norm=_CLIP_NORM)
        self.policy_adam = Adam(weights, config.g_lr, clip_norm=_CLIP_NORM)
        self.discriminator_adam = Adam(variables_of(self.discriminator), config.d_lr)
        self.likelihood_step = compiled(self._likelihood_step, config.jit)
        self.discriminator_pass = compiled(self._discriminator_pass, config.jit)
        self.policy_step = compiled(self._policy_step, config.jit)

    def _likelihood_loss(self, tokens: tf.Tensor, firsts: tf.Tensor) -> tf.Tensor:
        total, count = self.generator.log_likelihood(tokens, firsts, self.noise, self._dropout)
        return -total / count

    def _likelihood_step(self, tokens: tf.Tensor, firsts: tf.Tensor) -> Statistics:
        adam = self.likelihood_adam
        with tf.GradientTape() as tape:
            loss = self._likelihood_loss(tokens, firsts)
        loss = adam.descend(loss, flat_gradient(tape, loss, adam.parameters))
        for weights in adam.parameters:
            if weights.shape.rank > 1:
                weights.assign(weights * (1 - self._config.pretrain_lr * self._config.weight_decay))
        follow(self.follower, self.generator, average_rate(adam.steps, _AVERAGED_SHARE))
        return {"g/nll": loss}

    def _discriminator_pass(self, real: tf.Tensor) -> Statistics:
        """Goes once through `real`, and as many fresh samples."""
        count = real.shape[0]
        openings, temperature = self.generator.openings(self.noise, count), self._config.negative_temperature
        generated, _ = self.generator.sample(openings, self._limit, self.noise, temperature)
        size = min(count, _DISCRIMINATOR_BATCH)

        def step(index: tf.Tensor) -> Statistics:
            rows = (index * size + tf.range(size)) % count
            loss, gradient, accuracy = self.discriminator.gradient(
                tf.gather(generated, rows), tf.gather(real, rows), self.noise
            )
            return {"d/loss": self.discriminator_adam.descend(loss, gradient), "d/accuracy": accuracy}

        return repeat(step, -(-count // size), ("d/loss", "d/accuracy"))

    def _policy_step(self, real: tf.Tensor, real_firsts: tf.Tensor) -> Statistics:
        """REINFORCE on a batch of samples, with the likelihood of a packed batch of real sequences."""
        config, generator = self._config, self.generator
        openings = generator.openings(self.noise, self._batch_size)
        tokens, lengths = generator.sample(openings, self._limit, self.noise)
        present = tf.sequence_mask(lengths, self._limit, tf.float32)
        rewards = present if config.constant_reward else self.rollouts.rewards(tokens, lengths, openings)
        gains = advantages(rewards, present) if config.reward_baseline else rewards
        weights = present / tf.reduce_sum(present)
        with tf.GradientTape() as tape:
            # The start token is a weight, so the tape must see it being read.
            starts = openings if config.random_input else generator.openings(self.noise, self._batch_size)
            log_probabilities = generator.log_probabilities(tokens, starts)
            policy_loss = reinforce_loss(log_probabilities, gains, weights)
            likelihood_loss = self._likelihood_loss(real, real_firsts)
            loss = policy_loss + config.mle_weight * likelihood_loss
        gradient = flat_gradient(tape, loss, self.policy_adam.parameters)
        return {
            "g/nll": likelihood_loss,
            "g/policy_loss": self.policy_adam.descend(policy_loss, gradient),
            "g/entropy": -tf.reduce_sum(weights * log_probabilities),
            "g/reward": tf.reduce_sum(weights * rewards),
            "g/reward_spread": tf.math.reduce_std(tf.gather(rewards, lengths - 1, batch_dims=1)),
        }

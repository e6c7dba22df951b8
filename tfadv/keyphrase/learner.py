"""The two kinds of update: maximum likelihood, and policy gradient mixed with it."""

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import Statistics, compile_ahead, compiled
from tfadv.core.logs import Row
from tfadv.core.noise import NoiseStream
from tfadv.core.state import variables_of
from tfadv.keyphrase.batches import Batch, Labels
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.lexicon import Lexicon, Source
from tfadv.keyphrase.network import CopyNetwork, Encoded, make_network
from tfadv.keyphrase.rewards import TOP, RewardCache, batch_rewards
from tfadv.keyphrase.search import beam_search, sample_phrases
from tfadv.nets.layers import average_rate, follow
from tfadv.ops.losses import reinforce_loss

_AVERAGED_SHARE = 0.3
_TAG_WEIGHT = 1.0
_COUNT_WEIGHT = 0.3


class Learner:
    """Trains `network`. `average` follows it, and is what gets validated and kept."""

    stored = ("network", "average", "likelihood_optimiser", "policy_optimiser", "cache")

    def __init__(self, lexicon: Lexicon, config: Config) -> None:
        self.network, self.average = make_network(lexicon, config), make_network(lexicon, config)
        self._variables, self._config = variables_of(self.network), config
        self.likelihood_optimiser = Adam(self._variables, config.lr)
        self.policy_optimiser = Adam(self._variables, config.lr_rl)
        self.cache = RewardCache(config.reward_cache)
        self._dropout, self._sampling = (
            NoiseStream(config.seed, "dropout"),
            NoiseStream(config.seed, "samples"),
        )
        self.fit = compiled(self._fit, config.jit)
        self.explore = compiled(self._explore, config.jit)
        self.reinforce = compiled(self._reinforce, config.jit)

    def compile(self, batch: Batch, likelihood: bool, policy: bool) -> None:
        if likelihood:
            compile_ahead(self.fit, batch.source, batch.labels)
        if policy:
            samples = self.explore(batch.source)[0].numpy()
            compile_ahead(
                self.reinforce, batch.source, batch.labels, samples, np.zeros(samples.shape[:3], np.float32)
            )

    def likelihood_update(self, batch: Batch, number: int) -> Row:
        self._dropout.restart(number)
        return _floats(self.fit(batch.source, batch.labels))

    def policy_update(self, batch: Batch, number: int) -> Row:
        self._dropout.restart(number)
        self._sampling.restart(number)
        samples, *likeliest = (part.numpy() for part in self.explore(batch.source))
        rewards = batch_rewards(samples, batch.truths, self._config.reward_alpha)
        if likeliest:
            baseline = batch_rewards(likeliest[0], batch.truths, self._config.reward_alpha).mean(
                2, keepdims=True
            )
        else:
            baseline = np.array(self.cache.baseline(rewards))
        advantages = np.zeros(samples.shape[:3], np.float32)
        advantages[: len(rewards)] = rewards - baseline
        # The same units are dropped again, so that the gradient is that of the policy which was sampled.
        self._dropout.restart(number)
        statistics = self.reinforce(batch.source, batch.labels, samples, advantages)
        return _floats({**statistics, "reward": rewards.mean(), "baseline": baseline.mean()})

    def _fit(self, source: Source, labels: Labels) -> Statistics:
        with tf.GradientTape() as tape:
            encoded = self.network.encode(source, self._dropout)
            logs = self.network.log_probability(encoded, labels.phrases)
            loss = likelihood_loss(self.network, encoded, logs, source, labels)
        return {"likelihood_loss": loss, **self._descend(self.likelihood_optimiser, tape, loss)}

    def _explore(self, source: Source) -> tuple[tf.Tensor, ...]:
        """Samples, as [documents, groups, phrases, steps]; for self-criticism also the likeliest phrases."""
        shape = self._config.sample_groups, self._config.num_samples
        encoded = self.network.encode(source, self._dropout)
        samples = sample_phrases(self.network, encoded, shape, self._sampling)
        if self._config.baseline == "running":
            return (samples,)
        return samples, beam_search(self.network, encoded, TOP, TOP)[0][:, None]

    def _reinforce(
        self, source: Source, labels: Labels, samples: tf.Tensor, advantages: tf.Tensor
    ) -> Statistics:
        documents, slots, steps = labels.phrases.shape
        phrases = tf.concat([labels.phrases, tf.reshape(samples, [documents, -1, steps])], 1)
        with tf.GradientTape() as tape:
            encoded = self.network.encode(source, self._dropout)
            logs = self.network.log_probability(encoded, phrases)
            likelihood = likelihood_loss(self.network, encoded, logs[:, :slots], source, labels)
            share = 1 / (_documents(source) * samples.shape[1])
            policy = reinforce_loss(tf.reshape(logs[:, slots:], advantages.shape), advantages, share)
            loss = self._config.loss_scale * likelihood + (1 - self._config.loss_scale) * policy
        losses = {"likelihood_loss": likelihood, "policy_loss": policy, "loss": loss}
        return losses | self._descend(self.policy_optimiser, tape, loss)

    def _descend(self, optimiser: Adam, tape: tf.GradientTape, loss: tf.Tensor) -> Statistics:
        gradient = flat_gradient(tape, loss, self._variables)
        clipped = tf.clip_by_norm(gradient, self._config.max_grad_norm)
        optimiser.apply(clipped)
        follow(self.average, self.network, average_rate(optimiser.steps, _AVERAGED_SHARE))
        return {"grad_norm": tf.norm(gradient), "clipped_grad_norm": tf.norm(clipped)}


def likelihood_loss(
    network: CopyNetwork, encoded: Encoded, logs: tf.Tensor, source: Source, labels: Labels
) -> tf.Tensor:
    """−log p of a true phrase, given `logs`; and the errors in tagging the tokens and counting the phrases.

    Tagging gives the encoder a signal at every token, and the count puts documents' scores on one scale.
    """
    filled = tf.cast(source.filled, tf.float32)[..., None]
    tagging = tf.nn.sigmoid_cross_entropy_with_logits(labels.tags, network.tagger(encoded.states)) * filled
    miscounts = tf.square(network.log_count(encoded) - tf.math.log(tf.maximum(labels.counts, 0.5)))
    by_document = _COUNT_WEIGHT * miscounts * filled[:, 0, 0] - tf.reduce_sum(labels.weights * logs, 1)
    by_token = _TAG_WEIGHT * tf.reduce_sum(tagging) / tf.reduce_sum(filled)
    return tf.reduce_sum(by_document) / _documents(source) + by_token


def _documents(source: Source) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(source.filled[:, 0], tf.float32))


def _floats(statistics: Statistics) -> Row:
    return {key: float(value) for key, value in sorted(statistics.items())}

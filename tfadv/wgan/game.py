"""The steps that the critic and the generator take against each other."""

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient
from tfadv.core.compiling import Statistics, compiled, repeat
from tfadv.core.config import settled
from tfadv.core.noise import NoiseStream
from tfadv.core.state import variables_of
from tfadv.ops.losses import reinforce_loss
from tfadv.wgan.batches import Draw
from tfadv.wgan.config import Config
from tfadv.wgan.losses import gradient_norms, gradient_penalty, interpolate
from tfadv.wgan.networks import Critic, Generator, Latents, with_hard_draws

_CRITIC_KEYS = ("d/cost", "d/distance", "d/log_gradient_norm")


class Game(tf.Module):
    """`play(count)` runs so many iterations in one compiled call, and returns their mean statistics."""

    stored = ("generator", "critic", "generator_adam", "critic_adam", "noise", "iterations")

    def __init__(self, generator: Generator, draw_real: Draw, config: Config) -> None:
        super().__init__()
        self.generator, self.critic = generator, Critic(generator.layout, config)
        self.generator_adam = Adam(variables_of(generator), config.generator_lr, config.beta1, config.beta2)
        self.critic_adam = Adam(
            variables_of(self.critic), settled(config.critic_lr), config.beta1, config.beta2
        )
        self.noise = NoiseStream(config.seed, "game")
        self.iterations = tf.Variable(0, dtype=tf.int64)
        self._draw_real, self._config, self._batch = draw_real, config, settled(config.batch_size)
        self._clip_critic()
        self.play = compiled(self.iterate, config.jit)

    def iterate(self, count: tf.Tensor) -> Statistics:
        return repeat(lambda _: self._iteration(), count, (*_CRITIC_KEYS, "g/cost"))

    def draw(self) -> tuple[list[tf.Tensor], Latents]:
        """All that an iteration needs: the generator's latents, and before them, for each critic step,
        real examples, samples, and points between the two.
        """
        steps, batch, generator = self._config.num_critic, self._batch, self.generator
        # One draw, since each costs XLA most of a second to compile.
        sizes = [1, generator.uniforms_needed - 1, 1, generator.layout.numbers, 1, 1]
        uniforms = self.noise.uniform([(steps + 1) * batch, sum(sizes)])
        for_component, for_noise, for_example, for_ties, shifts, shares = tf.split(uniforms, sizes, 1)
        # Both sides are stratified: chance counts of each mode would drown the signal about its shape.
        strata = np.tile(np.arange(batch, dtype=np.float32), steps + 1)[:, None]
        latents = generator.latents(tf.concat([(strata + for_component) / batch, for_noise], 1))
        # A shift for each batch pairs any component with any example.
        places = (strata + for_example) / batch + tf.repeat(shifts[::batch], batch, 0)
        real = self._draw_real(tf.concat([places - tf.floor(places), for_ties], 1)[batch:])
        fake = self._samples(Latents(*(part[batch:] for part in latents)))
        points = real, fake, interpolate(real, fake, shares[batch:, 0])
        batches = [tf.reshape(each, [steps, batch, -1]) for each in points]
        return batches, Latents(*(part[:batch] for part in latents))

    def critic_statistics(self, real: tf.Tensor, fake: tf.Tensor, between: tf.Tensor) -> Statistics:
        """The cost is E D(x̃) − E D(x), which is minus the estimated distance, plus any penalty."""
        config = self._config
        real_scores, fake_scores = tf.split(self.critic(tf.concat([real, fake], 0)), 2)
        distance = tf.reduce_mean(real_scores - fake_scores)
        norms, cost = gradient_norms(self.critic, between), -distance
        if config.alg == "wgan_gp":
            cost += config.gp_scale * gradient_penalty(norms, config.penalty == "one_sided")
        return dict(zip(_CRITIC_KEYS, (cost, distance, tf.math.log(tf.reduce_mean(norms))), strict=True))

    def _iteration(self) -> Statistics:
        config, (batches, latents) = self._config, self.draw()
        left = 1 - tf.cast(self.iterations, tf.float32) / config.num_iterations if config.lr_decay else 1.0
        statistics = repeat(
            lambda step: self._critic_step([part[step] for part in batches], left),
            config.num_critic,
            _CRITIC_KEYS,
        )
        # The generator slows down first. While it moves, the critic lags, and draws each mode too tight.
        statistics["g/cost"] = self._generator_step(latents, left**3)
        self.iterations.assign_add(1)
        return statistics

    def _critic_step(self, batches: list[tf.Tensor], rate_share: tf.Tensor) -> Statistics:
        with tf.GradientTape() as tape:
            statistics = self.critic_statistics(*batches)
        gradient = flat_gradient(tape, statistics["d/cost"], self.critic_adam.parameters)
        statistics["d/cost"] = self.critic_adam.descend(statistics["d/cost"], gradient, rate_share)
        self._clip_critic()
        return statistics

    def _generator_step(self, latents: Latents, rate_share: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            scores = self.critic(self._samples(latents))
            cost = -tf.reduce_mean(scores)
            # The choice of a component has no derivative, so the critic's score is its reward.
            chosen = tf.gather(self.generator.log_weights(), latents.components)
            loss = cost + reinforce_loss(chosen, scores + cost, 1 / self._batch)
        gradient = flat_gradient(tape, loss, self.generator_adam.parameters)
        return self.generator_adam.descend(cost, gradient, rate_share)

    def _samples(self, latents: Latents) -> tf.Tensor:
        return with_hard_draws(self.generator(latents), self.generator.layout)

    def _clip_critic(self) -> None:
        if self._config.alg == "wgan":
            for weights in self.critic_adam.parameters:
                weights.assign(tf.clip_by_value(weights, -self._config.w_clip, self._config.w_clip))

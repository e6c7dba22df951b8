"""MD-AIRL's bandit updates, run in two ways. Half are the discriminator's and half the policy's."""

import contextlib
import functools
from collections.abc import Callable, Iterator

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import compiled
from tfadv.imitation.bandit_agent import BanditAgent, policy_gradient, pull_arms
from tfadv.imitation.config import Config, with_defaults
from tfadv.ops.regularizers import categorical_regularizer

_FUSED_ROUNDS = 10
_SEPARATE_STEPS = 100
_PULLS = 200


@contextlib.contextmanager
def fused_updates(arms: int, batch_size: int) -> Iterator[Callable[[], int]]:
    """Rounds exactly as a run plays them, with their records."""
    config = with_defaults(Config(num_action=arms, batch_size=batch_size))
    agent = BanditAgent(config)

    def run() -> int:
        for _ in range(_FUSED_ROUNDS):
            agent.prepare()
            agent.end_of_episode()
        return _FUSED_ROUNDS * (config.d_step + config.pi_step)

    yield run


@contextlib.contextmanager
def separate_updates(arms: int, batch_size: int) -> Iterator[Callable[[], int]]:
    """The same losses and Adam, with one `tf.function` call for each batch, gradient and step."""
    config = with_defaults(Config(num_action=arms, batch_size=batch_size))
    agent, regularizer = BanditAgent(config), categorical_regularizer(config.reg_type)
    alpha = tf.constant(config.alphaT)
    separate = functools.partial(compiled, jit=False)

    def draw(logits: tf.Variable) -> tf.Tensor:
        return tf.reduce_mean(tf.one_hot(tf.random.categorical(logits[None], batch_size)[0], arms), 0)

    draw_learner = separate(lambda: draw(agent.logits))
    draw_expert = separate(lambda: draw(agent.bandit.expert_logits))
    apply_to_discriminator = separate(agent.discriminator_adam.apply)
    apply_to_policy = separate(agent.policy_adam.apply)

    @separate
    def discriminator_gradient(learner: tf.Tensor, expert: tf.Tensor) -> tf.Tensor:
        return agent.discriminator.gradient(agent.logits, learner, expert, alpha)[1]

    @separate
    def learner_gradient(learner: tf.Tensor) -> tf.Tensor:
        return policy_gradient(agent.logits, learner, agent.discriminator.rewards(), regularizer)[1]

    def run() -> int:
        for _ in range(_SEPARATE_STEPS):
            apply_to_discriminator(discriminator_gradient(draw_learner(), draw_expert()))
        agent.logits.assign(agent.discriminator.reward_logits)
        for _ in range(_SEPARATE_STEPS):
            apply_to_policy(learner_gradient(draw_learner()))
        agent.logits.numpy()
        return 2 * _SEPARATE_STEPS

    yield run


@contextlib.contextmanager
def pulls(arms: int, batch_size: int, plain: bool) -> Iterator[Callable[[], int]]:
    """Batches of arms, drawn in NumPy or plainly through a `tf.function`."""
    dice = np.random.default_rng(0)
    logits = dice.standard_normal(arms, np.float32)
    in_graph = compiled(lambda: tf.random.categorical(logits[None], batch_size), jit=False)
    draw = in_graph if plain else functools.partial(pull_arms, logits, batch_size, dice)
    yield lambda: len([np.asarray(draw()) for _ in range(_PULLS)])

"""What a run with states learns: the policy and, but for cloning, the reward."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.plugins import import_plugin, is_plugin
from tfadv.core.seeds import generator
from tfadv.envs.spaces import ActionCodec, Choices, ObservationCodec
from tfadv.imitation import baselines, discriminators
from tfadv.imitation.adversary import Pairs
from tfadv.imitation.config import Config
from tfadv.imitation.expert import Expert
from tfadv.nets.policies import CategoricalPolicy, FullGaussianPolicy, GaussianPolicy, Policy
from tfadv.rl.networks import PolicyNetworks

_DISCRIMINATORS = {
    "mdirl": discriminators.MdirlDiscriminator,
    "rairl": discriminators.RairlDiscriminator,
    "gail": baselines.GailDiscriminator,
    "dac": baselines.DacDiscriminator,
    "airl": baselines.AirlDiscriminator,
    "fairl": baselines.FairlDiscriminator,
}


class Networks(PolicyNetworks):
    def __init__(self, observations: ObservationCodec, actions: ActionCodec, config: Config) -> None:
        dice = generator(config.seed, "weights")
        make_policy = functools.partial(_policy, config, isinstance(actions, Choices))
        super().__init__(observations, actions, config.hidden_sizes, make_policy, dice)
        self.normaliser.enabled = config.normalise
        self.discriminator: Any = None
        kind = _DISCRIMINATORS.get(config.alg)
        if is_plugin(config.alg):
            kind = import_plugin("alg", config.alg, baselines.DacDiscriminator, subclass=True)
        if kind is not None:
            self.discriminator = kind(self.policy, self.sizes, config, dice)
            self.stored = (*self.stored, "discriminator")
        self.spread_policy()

    def adopt(self, expert: Expert) -> Pairs:
        """Fits the normaliser to the expert, and returns its steps as the networks see them."""
        self.normaliser.fit(expert.observations)
        states = tf.constant(self.normaliser.scaled(expert.observations))
        following = expert.next_observations
        return Pairs(
            states,
            self.policy.draws(tf.constant(expert.actions)),
            states if following is None else tf.constant(self.normaliser.scaled(following)),
            tf.constant(expert.terminated, tf.float32),
            tf.constant(expert.ending_share, tf.float32),
        )

    def reward(self, flat_observations: tf.Tensor, actions: tf.Tensor) -> tf.Tensor:
        """The learned reward of encoded pairs. It scales the observations itself, as it did in learning."""
        states = self.normaliser.scaled(flat_observations, tf)
        return self.discriminator.reward(states, self.policy.draws(actions))

    def reward_after_end(self) -> tf.Tensor:
        return self.discriminator.payoff_after_end()

    def spread_policy(self) -> None:
        """Starts r, t and the average from the policy as it is."""
        if self.discriminator is not None:
            self.discriminator.copy_policy()
        self.average(1.0)


def _policy(config: Config, discrete: bool, sizes: Sequence[int], dice: np.random.Generator) -> Policy:
    if discrete:
        return CategoricalPolicy(sizes, dice, config.activation)
    kind = FullGaussianPolicy if config.policy == "gaussian" else GaussianPolicy
    return kind(sizes, dice, config.activation, config.action_reach, config.min_std)

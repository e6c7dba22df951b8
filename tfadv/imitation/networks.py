"""What a run with states learns: the policy and the reward."""

import tensorflow as tf

from tfadv.core.seeds import generator
from tfadv.envs.spaces import ActionCodec, Choices, ObservationCodec
from tfadv.imitation.config import Config
from tfadv.imitation.discriminators import DISCRIMINATORS
from tfadv.nets.policies import CategoricalPolicy, GaussianPolicy
from tfadv.rl.networks import PolicyNetworks


class Networks(PolicyNetworks):
    stored = (*PolicyNetworks.stored, "discriminator")

    def __init__(self, observations: ObservationCodec, actions: ActionCodec, config: Config) -> None:
        dice = generator(config.seed, "weights")
        policy_class = CategoricalPolicy if isinstance(actions, Choices) else GaussianPolicy
        super().__init__(observations, actions, config.hidden_sizes, policy_class, dice)
        self.discriminator = DISCRIMINATORS[config.alg](self.policy, self.sizes, config, dice)
        self.spread_policy()

    def reward(self, flat_observations: tf.Tensor, actions: tf.Tensor) -> tf.Tensor:
        """The learned reward of encoded pairs. It scales the observations itself, as it did in learning."""
        states = self.normaliser.scaled(flat_observations, tf)
        return self.discriminator.reward(states, self.policy.draws(actions))

    def reward_after_end(self) -> tf.Tensor:
        return self.discriminator.payoff_after_end()

    def spread_policy(self) -> None:
        """Starts r, t and the average from the policy as it is."""
        self.discriminator.copy_policy()
        self.average(1.0)

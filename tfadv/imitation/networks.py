"""What a run with states learns: the policy and the reward, with the units that they were learned in."""

from tfadv.core.seeds import generator
from tfadv.envs.spaces import ActionCodec, Choices, ObservationCodec
from tfadv.imitation.config import Config
from tfadv.imitation.discriminators import DISCRIMINATORS
from tfadv.imitation.expert import Normaliser
from tfadv.nets.policies import CategoricalPolicy, GaussianPolicy, Policy


class Networks:
    """Training and `tfadv.load` build and restore this same object, so neither can miss a part."""

    stored = ("spaces", "normaliser", "policy", "average_policy", "discriminator")

    def __init__(self, observations: ObservationCodec, actions: ActionCodec, config: Config) -> None:
        self.observations, self.actions = observations, actions
        self.spaces = {"observations": observations.describe(), "actions": actions.describe()}
        self.sizes = (observations.size, *config.hidden_sizes, actions.size)
        dice = generator(config.seed, "weights")
        self.normaliser = Normaliser(observations)
        policy_class = CategoricalPolicy if isinstance(actions, Choices) else GaussianPolicy
        self.policy: Policy = policy_class(self.sizes, dice)
        self.discriminator = DISCRIMINATORS[config.alg](self.policy, self.sizes, config, dice)
        self.average_policy: Policy = policy_class(self.sizes, dice)
        self.spread_policy()

    def spread_policy(self) -> None:
        """Starts r, t and the average from the policy as it is."""
        self.discriminator.copy_policy()
        self.average_policy.network.follow(self.policy.network, 1.0)

"""An agent's policy, with the units that it was learned in."""

from collections.abc import Callable, Sequence

import numpy as np

from tfadv.envs.normaliser import Normaliser
from tfadv.envs.spaces import ActionCodec, ObservationCodec
from tfadv.nets.policies import Policy

# From a batch of observations to actions, both in the environment's units.
Behaviour = Callable[[np.ndarray], np.ndarray]


class PolicyNetworks:
    """Training and `tfadv.load` build and restore this same object, so neither can miss a part.

    `policy` is the one that learns. The one that is evaluated and used is an average of its weights.
    """

    stored: tuple[str, ...] = ("spaces", "normaliser", "policy", "average_policy")

    def __init__(
        self,
        observations: ObservationCodec,
        actions: ActionCodec,
        hidden_sizes: Sequence[int],
        make_policy: Callable[[Sequence[int], np.random.Generator], Policy],
        dice: np.random.Generator,
    ) -> None:
        self.observations, self.actions = observations, actions
        self.spaces = {"observations": observations.describe(), "actions": actions.describe()}
        self.sizes = (observations.size, *hidden_sizes, actions.size)
        self.normaliser = Normaliser(observations)
        self.policy = make_policy(self.sizes, dice)
        self.average_policy = make_policy(self.sizes, np.random.default_rng(0))
        self.average(1.0)

    def behaviour(self, dice: np.random.Generator | None, latest: bool = False) -> Behaviour:
        """The average policy, or the `latest`, as it is now. With no `dice` it is greedy."""
        actor = (self.policy if latest else self.average_policy).actor()
        return lambda observations: self.actions.decode(actor(self.normaliser(observations), dice))

    def average(self, rate: float) -> None:
        self.average_policy.network.follow(self.policy.network, rate)


def averaging_rate(share: float, rounds: int) -> np.ndarray:
    """The average then spans about the last `share` of the rounds so far, however many they are."""
    return np.array(1 / (1 + share * rounds), np.float32)

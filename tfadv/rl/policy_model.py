"""A trained policy as `tfadv.load` returns it: NumPy in and out, in the environment's own units."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import tensorflow as tf

from tfadv.core.seeds import generator
from tfadv.core.state import State, set_state
from tfadv.envs.codecs import as_batch, codec_from
from tfadv.rl.networks import PolicyNetworks

# A loaded model answers a few states at a time, and should not claim a GPU's memory for that.
DEVICE = "/CPU:0"

NetworksT = TypeVar("NetworksT", bound=PolicyNetworks)


class PolicyModel(Generic[NetworksT]):
    def __init__(self, make_networks: Callable[..., NetworksT], config: Any, state: State) -> None:
        stored = state["agent"]["networks"]
        observations, actions = (codec_from(stored["spaces"][role]) for role in ("observations", "actions"))
        with tf.device(DEVICE):
            self._networks = make_networks(observations, actions, config)
            set_state(self._networks, stored)
        self._greedy = self._networks.behaviour(None)
        self._drawing = self._networks.behaviour(generator(config.seed, "loaded model"))

    def act(self, observation: Any, greedy: bool = True) -> Any:
        """The action for one observation, ready for `env.step`; or an array of them for a batch."""
        networks = self._networks
        observations, single = as_batch(observation, networks.observations, "observation")
        actions = (self._greedy if greedy else self._drawing)(observations)
        return networks.actions.native(actions[0]) if single else actions


def networks_of(model: PolicyModel[NetworksT]) -> NetworksT:
    """A function, since an attribute of the model would be part of the public interface."""
    return model._networks

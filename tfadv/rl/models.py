"""The model of a `launch.rl` run."""

from typing import Any

from tfadv.core.errors import InputError
from tfadv.core.plugins import is_plugin
from tfadv.core.run_dir import config_from
from tfadv.core.state import State
from tfadv.rl.config import Config
from tfadv.rl.frozen_reward import FrozenReward
from tfadv.rl.own_agent import OwnNetworks
from tfadv.rl.policy_model import PolicyModel
from tfadv.rl.reward_agent import make_networks


class RewardAgentModel(PolicyModel):
    def __init__(self, config: Config, state: State) -> None:
        super().__init__(OwnNetworks if is_plugin(config.alg) else make_networks, config, state)
        frozen = state["agent"].get("frozen_reward")
        self._source = frozen and FrozenReward(**frozen).model

    def reward(self, observations: Any, actions: Any) -> Any:
        """The learned reward that the agent was trained on, if it had one."""
        if not self._source:
            raise InputError(
                "This agent was trained on its environment's reward, so it holds no learned one. "
                "A launch.mdirl run does."
            )
        return self._source.reward(observations, actions)


def restore_model(description: dict[str, Any], state: State) -> RewardAgentModel:
    return RewardAgentModel(config_from(description, Config), state)

"""A user's own agent, and what fits it to the episodic loop, `play` and `tfadv.load`."""

from pathlib import Path

import numpy as np

from tfadv.core.curves import Panel, panel_of
from tfadv.core.logs import Log, Row, checked
from tfadv.core.plugins import import_plugin
from tfadv.core.seeds import generator
from tfadv.envs.environment import Transition
from tfadv.envs.spaces import ActionCodec, ObservationCodec
from tfadv.rl.config import Config
from tfadv.rl.networks import Behaviour


class OwnAgent:
    """States and actions are rows of floats, with a leading axis over copies of the environment.

    `stored` names the attributes that a checkpoint keeps: arrays, variables and JSON values. All chance
    should come from `random`, which is kept too.
    """

    stored: tuple[str, ...] = ()

    def __init__(self, state_size: int, action_size: int, random: np.random.Generator) -> None:
        self.random = random

    def act(self, states: np.ndarray, greedy: bool) -> np.ndarray:
        """A score for each discrete action, or a continuous one in [−1, 1]. A greedy call changes nothing."""
        raise NotImplementedError

    def observe_results(self, transitions: Transition, total_steps: int) -> Row | None:
        """Learns from a step, in which a discrete action is one-hot. Returns figures after an update."""
        raise NotImplementedError


class OwnNetworks:
    """Stands where `PolicyNetworks` does, and converts from and to the environment's units."""

    stored = ("spaces", "random", "agent")

    def __init__(self, observations: ObservationCodec, actions: ActionCodec, config: Config) -> None:
        self.observations, self.actions = observations, actions
        self.spaces = {"observations": observations.describe(), "actions": actions.describe()}
        self.random = generator(config.seed, "agent")
        agent_class = import_plugin("alg", config.alg, OwnAgent, subclass=True)
        self.agent: OwnAgent = agent_class(observations.size, actions.size, self.random)

    def act(self, states: np.ndarray, greedy: bool) -> np.ndarray:
        return self.actions.decode(np.asarray(self.agent.act(self.observations.encode(states), greedy)))

    def behaviour(self, dice: np.random.Generator | None) -> Behaviour:
        return lambda states: self.act(states, greedy=dice is None)


class OwnAgentAdapter:
    stored = ("networks", "log")
    warm_started = False

    def __init__(self, networks: OwnNetworks) -> None:
        self.networks = networks
        self.log = Log("progress", "ep/steps")

    def start(self, run_dir: Path) -> None:
        pass

    def prepare(self) -> bool:
        return False

    def act(self, states: np.ndarray, greedy: bool = False) -> np.ndarray:
        return self.networks.act(states, greedy)

    def observe_results(self, transitions: Transition, total_steps: int) -> None:
        encode = self.networks.observations.encode
        encoded = transitions._replace(
            state=encode(transitions.state),
            action=self.networks.actions.encode(transitions.action),
            next_state=encode(transitions.next_state),
        )
        if figures := self.networks.agent.observe_results(encoded, total_steps):
            self.log.add({self.log.step_key: total_steps, **checked(figures, total_steps)})

    def end_of_episode(self) -> None:
        pass

    def status(self) -> Row:
        return {}

    def finish(self) -> Row:
        return {**self.log.last_row(), "updates": len(self.log.rows)}

    def panels(self) -> list[Panel]:
        return [panel_of(self.log, key, [key]) for key in self.log.columns[1:]]

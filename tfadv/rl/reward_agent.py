"""An agent that maximises a reward: the environment's, or a learned one. DQN and SAC are its learners."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, update_counts
from tfadv.core.compiling import Statistics, compile_ahead, compiled
from tfadv.core.curves import Panel, panel_of
from tfadv.core.errors import warn
from tfadv.core.logs import Averages, Log, Row
from tfadv.core.seeds import generator
from tfadv.envs.environment import Transition
from tfadv.envs.normaliser import RunningMoments, standardised
from tfadv.envs.spaces import ActionCodec, Choices, ObservationCodec
from tfadv.rl.config import Config
from tfadv.rl.dqn import Dqn
from tfadv.rl.frozen_reward import FrozenReward
from tfadv.rl.loop_config import replay_capacity, rounds_due
from tfadv.rl.networks import Behaviour, PolicyNetworks, averaging_rate
from tfadv.rl.replay import Batch, RewardReplay
from tfadv.rl.sac import Sac

_LEARNERS: dict[str, type[Dqn | Sac]] = {"dqn": Dqn, "sac": Sac}


class Learner(Protocol):
    # Whether `learn` calls compiled parts, to run them side by side. If not, the whole round is compiled.
    compiles_itself: bool

    @property
    def optimisers(self) -> Sequence[Adam]:
        """The first takes one step in each update."""

    def explore(self, steps: int) -> Row:
        """Sets how the policy explores, `steps` after the burn-in, and returns that for the log."""

    def learn(self, batches: Batch) -> Statistics:
        """One update for each batch along the leading axis."""


def make_networks(observations: ObservationCodec, actions: ActionCodec, config: Config) -> PolicyNetworks:
    make_policy = functools.partial(_LEARNERS[config.alg].make_policy, config, isinstance(actions, Choices))
    dice = generator(config.seed, "weights")
    return PolicyNetworks(observations, actions, config.hidden_sizes, make_policy, dice)


class RewardAgent:
    """The replay holds observations unscaled, so the normaliser can go on adapting to them."""

    stored: tuple[str, ...] = (
        *("networks", "learner", "replay", "moments", "generator"),
        *("total_steps", "digested", "rounds", "averages", "log"),
    )
    warm_started = False

    def __init__(self, networks: PolicyNetworks, config: Config, frozen_reward: FrozenReward | None) -> None:
        self._config = config
        self.networks, self.frozen_reward = networks, frozen_reward
        if frozen_reward is not None:
            self.stored = (*self.stored, "frozen_reward")
        self.learner: Learner = _LEARNERS[config.alg](networks, config)
        self.replay = RewardReplay(
            replay_capacity(config),
            networks.observations.size,
            networks.actions.size,
            copies=config.num_envs,
            n_step=config.n_step,
            gamma=config.gamma,
        )
        self.moments = RunningMoments(networks.observations.size)
        self.generator = generator(config.seed, "agent")
        # `digested` counts the rows that the normaliser, and any frozen reward, have seen.
        self.total_steps = self.digested = self.rounds = 0
        self.averages = Averages()
        self.log = Log("progress", "ep/steps")
        self._greedy: Behaviour | None
        self.play_round = compiled(self._round, config.jit and not self.learner.compiles_itself)
        self._refresh_actors()

    def restored(self) -> None:
        self._refresh_actors()

    def start(self, run_dir: Path) -> None:
        compile_ahead(self.play_round, *self._round_arguments(np.random.default_rng(0)))

    def prepare(self) -> bool:
        return False

    def act(self, states: np.ndarray, greedy: bool = False) -> np.ndarray:
        if greedy:
            self._greedy = self._greedy or self.networks.behaviour(None)
            return self._greedy(states)
        if not self.rounds:
            return self.networks.actions.uniform(self.generator, len(states))
        return self._exploring(states)

    def observe_results(self, transitions: Transition, total_steps: int) -> None:
        config, encode = self._config, self.networks.observations.encode
        self.replay.add(
            encode(transitions.state),
            self.networks.actions.encode(transitions.action),
            encode(transitions.next_state),
            transitions.terminated,
            transitions.reward if self.frozen_reward is None else np.zeros(len(transitions.reward)),
            transitions.terminated | transitions.truncated,
        )
        self.total_steps = total_steps
        while self.rounds < rounds_due(total_steps, config, config.round_updates):
            self._digest()
            statistics = self.play_round(*self._round_arguments(self.generator))
            self.rounds += 1
            self.averages.add(statistics, total_steps, latest=self._refresh_actors())
            if self.rounds % config.record_intvl == 0:
                self.averages.record(self.log)

    def end_of_episode(self) -> None:
        pass

    def status(self) -> Row:
        return self.log.latest("critic/value")

    def finish(self) -> Row:
        if not self.rounds:
            warn("The run ended before its first round, so it has learned nothing. Raise --num_steps.")
        self.averages.record(self.log)
        optimisers = self.learner.optimisers
        return {**self.log.last_row(), **update_counts(*optimisers), "updates": int(optimisers[0].steps)}

    def panels(self) -> list[Panel]:
        titles = {
            "critic/loss": "Critic's loss",
            "critic/value": "Critic's value",
            "pi/epsilon": "Training epsilon",
            "pi/entropy": "Policy's entropy",
            "pi/temperature": "Temperature",
        }
        return [panel_of(self.log, title, [key]) for key, title in titles.items() if key in self.log.columns]

    def _refresh_actors(self) -> Row:
        config = self._config
        exploration = self.learner.explore(int(self.rounds * config.round_updates / config.updates_per_step))
        self._exploring = self.networks.behaviour(self.generator, latest=True)
        self._greedy = None  # Copied only when an evaluation asks.
        return exploration

    def _digest(self) -> None:
        if self.digested == self.replay.added:
            return
        fresh = self.replay.since(self.digested)
        self.moments.add(fresh.states)
        self.networks.normaliser.adopt(self.moments.mean, self.moments.spread)
        if self.frozen_reward is not None:
            self.replay.set_rewards_since(self.digested, self.frozen_reward(fresh, self._config.gamma))
        self.digested = self.replay.added

    def _round_arguments(self, dice: np.random.Generator) -> tuple[Any, ...]:
        config, normaliser = self._config, self.networks.normaliser
        rows = self.replay.sample(dice, config.round_updates, config.batch_size)
        return rows, normaliser.mean, normaliser.scale, averaging_rate(config.average_share, self.rounds)

    def _round(self, rows: tf.Tensor, mean: tf.Tensor, scale: tf.Tensor, rate: tf.Tensor) -> Statistics:
        batches = self.replay.unpack(rows)
        batches = batches._replace(
            states=standardised(batches.states, mean, scale, tf),
            next_states=standardised(batches.next_states, mean, scale, tf),
        )
        statistics = self.learner.learn(batches)
        self.networks.average(rate)
        return statistics

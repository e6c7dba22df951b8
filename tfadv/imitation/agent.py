"""Adversarial imitation with states. Every `pi_step` steps, a round of updates runs as one compiled call."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, update_counts
from tfadv.core.compiling import Statistics, compile_ahead, compiled, repeat
from tfadv.core.curves import Panel, panel_of
from tfadv.core.errors import warn
from tfadv.core.logs import Averages, Log, Row, checked
from tfadv.core.noise import NoiseStream
from tfadv.core.seeds import generator
from tfadv.envs.environment import Transition
from tfadv.imitation.adversary import Pairs
from tfadv.imitation.cloning import Cloning
from tfadv.imitation.config import Config
from tfadv.imitation.expert import Expert
from tfadv.imitation.networks import Networks
from tfadv.imitation.schedule import AlphaSchedule
from tfadv.rl import actor_critic
from tfadv.rl.loop_config import replay_capacity, rounds_due
from tfadv.rl.networks import averaging_rate
from tfadv.rl.replay import Replay


class ImitationAgent:
    stored = (
        *("networks", "expert", "learner", "discriminator_adam", "cloning_adam", "replay"),
        *("noise", "generator", "cloned", "total_steps", "episodes", "rounds", "alpha", "averages", "log"),
    )

    def __init__(
        self, networks: Networks, expert: Expert, config: Config, report: Callable[[Path], Row]
    ) -> None:
        """`report` adds the task's own results to the run's folder and to its summary."""
        self._config, self._report = config, report
        self.networks, self.expert = networks, expert
        self._policy, self._discriminator = networks.policy, networks.discriminator
        self.learner = actor_critic.ActorCritic(
            self._policy,
            networks.sizes,
            generator(config.seed, "critics"),
            gamma=config.gamma,
            polyak=config.polyak,
            policy_rate=config.lr_pi,
            critic_rate=config.lr_critic,
            activation=config.critic_activation,
        )
        self.discriminator_adam = Adam(self._discriminator.parameters, config.lr_d)
        self._expert_pairs = networks.adopt(expert)
        self._cloning = Cloning(self._policy, self._expert_pairs, np.arange(len(expert.actions)), config)
        self.cloning_adam = self._cloning.adam
        learner = self.learner
        self._optimisers = (
            self.cloning_adam,
            self.discriminator_adam,
            learner.policy_adam,
            learner.critic_adam,
        )
        self.replay = Replay(replay_capacity(config), networks.observations.size, networks.actions.size)
        self.noise = NoiseStream(config.seed, "updates")
        self.generator = generator(config.seed, "agent")
        self.cloned = self.total_steps = self.episodes = self.rounds = 0
        self.alpha = AlphaSchedule(config)
        self.averages = Averages()
        self.log = Log("progress", "ep/steps")
        self.play_round = compiled(self._round, config.jit)
        self.restored()

    @property
    def warm_started(self) -> bool:
        return 0 < self._config.bc_steps <= self.cloned

    def restored(self) -> None:
        self._refresh_actors()

    def start(self, run_dir: Path) -> None:
        self._run_dir = run_dir
        if self.cloned < self._config.bc_steps:
            self._cloning.compile()
        compile_ahead(self.play_round, *self._round_arguments(np.random.default_rng(0), 1.0))

    def prepare(self) -> bool:
        """Warm-starts the policy by cloning, and with it r and t."""
        if self.cloned >= self._config.bc_steps:
            return False
        statistics, self.cloned = self._cloning.fit(self.generator, self.cloned)
        checked(statistics, self.total_steps)
        self.networks.spread_policy()
        self._refresh_actors()
        return True

    def act(self, states: np.ndarray, greedy: bool = False) -> np.ndarray:
        if greedy:
            return self._greedy(states)
        if not self._config.bc_steps and self.total_steps < self._config.burnin_steps:
            return self.networks.actions.uniform(self.generator, len(states))
        return self._exploring(states)

    def observe_results(self, transitions: Transition, total_steps: int) -> None:
        """The environment's reward stops here: the replay has no place for it."""
        config, normalise = self._config, self.networks.normaliser
        self.replay.add(
            normalise(transitions.state),
            self.networks.actions.encode(transitions.action),
            normalise(transitions.next_state),
            transitions.terminated,
        )
        self.total_steps = total_steps
        while self.rounds < rounds_due(total_steps, config, config.pi_step):
            alpha = self.alpha.advance_to(total_steps, self.episodes)
            statistics = self.play_round(*self._round_arguments(self.generator, alpha))
            latest = {"ep/skipped_updates": statistics.pop("skipped")}
            latest |= {"pi/alpha": alpha} if config.alg == "mdirl" else {}
            self.averages.add(statistics, total_steps, latest)
            self._refresh_actors()
            self.rounds += 1
            if self.rounds % config.record_intvl == 0:
                self.averages.record(self.log)

    def end_of_episode(self) -> None:
        self.episodes += 1

    def status(self) -> Row:
        return self.log.latest("disc/loss")

    def finish(self) -> Row:
        if not self.rounds:
            config = self._config
            needed = config.burnin_steps + math.ceil(config.pi_step / config.updates_per_step)
            warn(f"The run ended before its first round, at step {needed}, so it has learned no reward.")
        self.averages.record(self.log)
        results = {**self.expert.summary(), **self._report(self._run_dir)}
        return {**results, **self.log.last_row(), **update_counts(*self._optimisers)}

    def panels(self) -> list[Panel]:
        has_b = "disc/b" in self.log.columns
        keys = {
            "Discriminator's loss": ["disc/loss"],
            "Discriminator's accuracy": ["disc/accuracy"],
            "State logit": ["disc/b", "disc/bE", "disc/b_end"],
            "Action reward" if has_b else "Reward": ["disc/r", "disc/rE"],
            "Reward's spread": ["disc/reward_std"],
            "Policy's entropy": ["pi/entropy"],
            "Critics' value": ["critic/value"],
        }
        return [panel_of(self.log, title, lines) for title, lines in keys.items()]

    def _refresh_actors(self) -> None:
        self._exploring = self.networks.behaviour(self.generator, latest=True)
        self._greedy = self.networks.behaviour(None)

    def _round_arguments(self, dice: np.random.Generator, alpha: float) -> tuple[Any, ...]:
        batches = self._config.d_step + self._config.pi_step
        replayed = self.replay.sample(dice, batches, self._config.batch_size)
        return (
            self._expert_pairs,
            dice.integers(len(self.expert.actions), size=(batches, self._config.batch_size)),
            replayed,
            np.array(alpha, np.float32),
            averaging_rate(self._config.average_share, self.rounds),
        )

    def _round(
        self,
        expert: Pairs,
        expert_rows: tf.Tensor,
        replayed: tf.Tensor,
        alpha: tf.Tensor,
        rate: tf.Tensor,
    ) -> Statistics:
        config, policy = self._config, self._policy
        uniforms = self.noise.uniform([replayed.shape[0], 2, config.batch_size, policy.noise_size])

        def discriminator_step(index: tf.Tensor) -> Statistics:
            batches = self.replay.unpack(replayed[index]), expert.take(expert_rows[index])
            statistics, gradient = self._discriminator.gradient(*batches, alpha, uniforms[index])
            statistics["disc/loss"] = self.discriminator_adam.descend(statistics["disc/loss"], gradient)
            return statistics

        def policy_step(index: tf.Tensor) -> Statistics:
            index += config.d_step

            def cloning_term() -> tf.Tensor:
                if not (config.bc_steps and config.bc_coeff):
                    return tf.zeros([])
                return config.bc_coeff * self._cloning.loss(expert.take(expert_rows[index]))

            batch = self.replay.unpack(replayed[index])
            return self.learner.update(batch, self._discriminator, uniforms[index], cloning_term)

        statistics = {
            **repeat(discriminator_step, config.d_step, self._discriminator.keys),
            **repeat(policy_step, config.pi_step, actor_critic.KEYS),
        }
        self.networks.average(rate)
        return {**statistics, "skipped": sum(optimiser.skipped for optimiser in self._optimisers)}

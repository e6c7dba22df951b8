"""MD-AIRL and RAIRL with states. Every `pi_step` steps, a round of updates runs as one compiled call."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient, update_counts
from tfadv.core.compiling import Statistics, compile_ahead, compiled, repeat
from tfadv.core.curves import Panel, panel_of
from tfadv.core.errors import warn
from tfadv.core.logs import Averages, Log, Row, checked
from tfadv.core.noise import NoiseStream
from tfadv.core.seeds import generator
from tfadv.envs.environment import Transition
from tfadv.imitation import discriminators
from tfadv.imitation.config import Config
from tfadv.imitation.discriminators import Pairs
from tfadv.imitation.expert import Expert
from tfadv.imitation.networks import Networks
from tfadv.imitation.schedule import AlphaSchedule
from tfadv.rl import actor_critic
from tfadv.rl.loop_config import replay_capacity, rounds_due
from tfadv.rl.networks import averaging_rate
from tfadv.rl.replay import Replay

_CLONING_RATE = 1e-3
_CLONING_STEPS_A_CALL = 100


class ImitationAgent:
    stored = (
        *("networks", "expert", "learner", "discriminator_adam", "cloning_adam", "replay"),
        *("noise", "generator", "cloned", "total_steps", "episodes", "rounds", "alpha", "averages", "log"),
    )

    def __init__(self, networks: Networks, expert: Expert, config: Config) -> None:
        self._config = config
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
        )
        self.discriminator_adam = Adam(self._discriminator.parameters, config.lr_d)
        self.cloning_adam = Adam([self._policy.network.weights], _CLONING_RATE)
        self.replay = Replay(replay_capacity(config), networks.observations.size, networks.actions.size)
        self.noise = NoiseStream(config.seed, "updates")
        self.generator = generator(config.seed, "agent")
        self.cloned = self.total_steps = self.episodes = self.rounds = 0
        self.alpha = AlphaSchedule(config)
        self.averages = Averages()
        self.log = Log("progress", "ep/steps")

        networks.normaliser.fit(expert.observations)
        self._expert_pairs = Pairs(
            tf.constant(networks.normaliser.scaled(expert.observations)),
            self._policy.draws(tf.constant(expert.actions)),
            tf.constant(expert.terminated, tf.float32),
        )
        self.clone = compiled(self._clone, config.jit)
        self.play_round = compiled(self._round, config.jit)
        self.restored()

    def restored(self) -> None:
        self._refresh_actors()

    def start(self, run_dir: Path) -> None:
        spare = np.random.default_rng(0)
        if self.cloned < self._config.bc_steps:
            compile_ahead(self.clone, *self._cloning_arguments(spare))
        compile_ahead(self.play_round, *self._round_arguments(spare, 1.0))

    def prepare(self) -> bool:
        """Warm-starts the policy by cloning, and with it r and t."""
        if self.cloned >= self._config.bc_steps:
            return False
        arguments = self._cloning_arguments(self.generator)
        checked(self.clone(*arguments), self.total_steps)
        self.cloned += int(arguments[-1])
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
            self.averages.add(statistics, total_steps, {"pi/alpha": alpha} if config.alg == "mdirl" else {})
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
        known = {} if self.expert.mean_return is None else {"expert_return": self.expert.mean_return}
        optimisers = (self.cloning_adam, self.discriminator_adam, self.learner.policy_adam)
        return {**known, **self.log.last_row(), **update_counts(*optimisers, self.learner.critic_adam)}

    def panels(self) -> list[Panel]:
        return [
            panel_of(self.log, "Discriminator loss", ["disc/loss"]),
            panel_of(self.log, "State reward", ["disc/b", "disc/bE", "disc/b_end"]),
            panel_of(self.log, "Action reward", ["disc/r", "disc/rE"]),
            panel_of(self.log, "Critics' value", ["critic/value"]),
        ]

    def _refresh_actors(self) -> None:
        self._exploring = self.networks.behaviour(self.generator, latest=True)
        self._greedy = self.networks.behaviour(None)

    def _expert_rows(self, dice: np.random.Generator, batches: int) -> np.ndarray:
        return dice.integers(len(self.expert.actions), size=(batches, self._config.batch_size))

    def _cloning_arguments(self, dice: np.random.Generator) -> tuple[Any, ...]:
        count = min(_CLONING_STEPS_A_CALL, self._config.bc_steps - self.cloned)
        return self._expert_pairs, self._expert_rows(dice, _CLONING_STEPS_A_CALL), np.array(count, np.int32)

    def _round_arguments(self, dice: np.random.Generator, alpha: float) -> tuple[Any, ...]:
        batches = self._config.d_step + self._config.pi_step
        replayed = self.replay.sample(dice, batches, self._config.batch_size)
        return (
            self._expert_pairs,
            self._expert_rows(dice, batches),
            replayed,
            np.array(alpha, np.float32),
            averaging_rate(self._config.average_share, self.rounds),
        )

    def _clone(self, expert: Pairs, expert_rows: tf.Tensor, count: tf.Tensor) -> Statistics:
        def step(index: tf.Tensor) -> Statistics:
            with tf.GradientTape() as tape:
                loss = self._cloning_loss(_gather(expert, expert_rows[index]))
            gradient = flat_gradient(tape, loss, self.cloning_adam.parameters)
            return {"the cloning loss": self.cloning_adam.descend(loss, gradient)}

        return repeat(step, count, ["the cloning loss"])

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
            batches = self.replay.unpack(replayed[index]), _gather(expert, expert_rows[index])
            statistics, gradient = self._discriminator.gradient(*batches, alpha, uniforms[index])
            statistics["disc/loss"] = self.discriminator_adam.descend(statistics["disc/loss"], gradient)
            return statistics

        def policy_step(index: tf.Tensor) -> Statistics:
            index += config.d_step

            def cloning_term() -> tf.Tensor:
                if not (config.bc_steps and config.bc_coeff):
                    return tf.zeros([])
                return config.bc_coeff * self._cloning_loss(_gather(expert, expert_rows[index]))

            batch = self.replay.unpack(replayed[index])
            return self.learner.update(batch, self._discriminator, uniforms[index], cloning_term)

        statistics = {
            **repeat(discriminator_step, config.d_step, discriminators.KEYS),
            **repeat(policy_step, config.pi_step, actor_critic.KEYS),
        }
        self.networks.average(rate)
        return statistics

    def _cloning_loss(self, expert: Pairs) -> tf.Tensor:
        return -tf.reduce_mean(self._policy.log_prob(self._policy(expert.states), expert.draws))


def _gather(pairs: Pairs, rows: tf.Tensor) -> Pairs:
    return Pairs(*(tf.gather(part, rows) for part in pairs))

"""MD-AIRL and RAIRL on the bandit. A whole round is one compiled call."""

import dataclasses
import functools
import json
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient, update_counts
from tfadv.core.compiling import Statistics, compile_ahead, compiled, for_any_variables, repeat_with_noise
from tfadv.core.curves import Panel, panel_of
from tfadv.core.files import replacing
from tfadv.core.logs import Averages, Log, Row, checked
from tfadv.core.noise import NoiseStream
from tfadv.core.seeds import generator
from tfadv.envs.bandit import Bandit, expert_logits
from tfadv.envs.environment import Transition
from tfadv.imitation.bandit_discriminators import DISCRIMINATORS
from tfadv.imitation.config import Config
from tfadv.imitation.schedule import AlphaSchedule
from tfadv.ops.losses import reinforce_loss
from tfadv.ops.regularizers import Categorical, categorical_regularizer
from tfadv.ops.sampling import sample_frequencies

_DISCRIMINATOR_KEYS = ("disc/loss", "disc/r", "disc/rE")


def policy_gradient(
    logits: tf.Variable, frequencies: tf.Tensor, rewards: tf.Tensor, regularizer: Categorical
) -> tuple[tf.Tensor, tf.Tensor]:
    """L = Ω(π) − mean(ln π(a) · Ψ_r(a)) over a batch with these frequencies, and the gradient of n · L."""
    with tf.GradientTape() as tape:
        loss = regularizer.potential(logits) + reinforce_loss(tf.nn.log_softmax(logits), rewards, frequencies)
        scaled = logits.shape[0] * loss
    return loss, flat_gradient(tape, scaled, [logits])


class BanditAgent(tf.Module):
    stored = (
        *("bandit", "logits", "discriminator", "policy_adam", "discriminator_adam", "noise", "generator"),
        *("rounds", "episodes", "alpha", "averages", "log"),
    )
    warm_started = False

    def __init__(self, config: Config) -> None:
        super().__init__()
        self._config = config
        self._regularizer = categorical_regularizer(config.reg_type, config.q)
        expert = expert_logits(config.expert_type, config.num_action, generator(config.seed, "expert"))
        self.bandit = Bandit(expert, self._regularizer, config.pi_step)
        self.logits = tf.Variable(tf.zeros(config.num_action))
        self.discriminator = DISCRIMINATORS[config.alg](config.num_action, self._regularizer)
        self.policy_adam = Adam([self.logits], config.lr_pi, beta1=0.5, beta2=0.99)
        self.discriminator_adam = Adam(self.discriminator.parameters, config.lr_d, beta1=0.9, beta2=0.99)
        self.noise = NoiseStream(config.seed, "batches")
        self.generator = generator(config.seed, "actions")
        self.rounds = 0
        self.episodes = 0
        self.alpha = AlphaSchedule(config)
        self.averages = Averages()
        self.log = Log("progress", "ep/steps")
        self._run_dir: Path | None = None

    @functools.cached_property
    def play_round(self) -> Any:
        if not self._config.jit:
            return compiled(self._round, jit=False)
        settings = dataclasses.asdict(self._config) | {"seed": 0, "run_dir": None}
        return compiled(functools.partial(_shared_round(json.dumps(settings)), self.variables), jit=False)

    def start(self, run_dir: Path) -> None:
        self._run_dir = run_dir
        compile_ahead(self.play_round, tf.constant(1.0))

    def prepare(self) -> bool:
        """Plays the round that precedes each episode."""
        if self.rounds > self.episodes:
            return False
        config = self._config
        steps = self.rounds * config.pi_step
        alpha = self.alpha.advance_to(steps, self.rounds)
        statistics, policy_statistics, divergences = self.play_round(tf.constant(alpha))
        self.rounds += 1
        measures = {**divergences, "pi/alpha": alpha} if config.alg == "mdirl" else divergences
        self.averages.add(statistics, steps, latest=measures)
        checked(policy_statistics, steps)
        if self.rounds % config.record_intvl == 0:
            self.averages.record(self.log)
        if (steps + config.pi_step) // config.save_intvl > steps // config.save_intvl:
            self._save_parameters(f"param_{steps + config.pi_step}.npz")
        return True

    def act(self, states: np.ndarray, greedy: bool = False) -> np.ndarray:
        return pull_arms(self.logits.numpy(), len(states), None if greedy else self.generator)

    def observe_results(self, transitions: Transition, total_steps: int) -> None:
        """The pulls of an episode teach nothing: a round draws its own."""

    def end_of_episode(self) -> None:
        self.episodes += 1

    def status(self) -> Row:
        return self.log.latest("pi/div")

    def finish(self) -> Row:
        self.averages.record(self.log)
        self._save_parameters("param.npz")
        expert = tf.cast(self.bandit.expert_logits, tf.float64)
        return {
            **self.log.last_row(),
            "uniform_div": float(self._regularizer.bregman(tf.zeros_like(expert), expert)),
            **update_counts(self.policy_adam, self.discriminator_adam),
        }

    def panels(self) -> list[Panel]:
        return [
            panel_of(
                self.log, "Divergence from the expert", ["pi/div", "pi/rdiv", "pi/tdiv"], log_scale=True
            ),
            panel_of(self.log, "Learned reward of each batch", ["disc/r", "disc/rE"]),
        ]

    def _round(self, alpha: tf.Tensor) -> tuple[Statistics, Statistics, Statistics]:
        statistics = self._discriminator_phase(alpha)
        self.logits.assign(self.discriminator.reward_logits)
        return statistics, self._policy_phase(), self._divergences()

    def _discriminator_phase(self, alpha: tf.Tensor) -> Statistics:
        policy = tf.convert_to_tensor(self.logits)

        def step(uniforms: tf.Tensor) -> Statistics:
            learner, expert = sample_frequencies(policy, uniforms[0]), self.bandit.expert_batch(uniforms[1])
            rewards = self.discriminator.rewards()
            loss, gradient = self.discriminator.gradient(policy, learner, expert, alpha)
            return {
                "disc/loss": self.discriminator_adam.descend(loss, gradient),
                "disc/r": tf.reduce_sum(learner * rewards),
                "disc/rE": tf.reduce_sum(expert * rewards),
            }

        shape = [2, self._config.batch_size]
        return repeat_with_noise(step, self._config.d_step, _DISCRIMINATOR_KEYS, self.noise, shape)

    def _policy_phase(self) -> Statistics:
        rewards = self.discriminator.rewards()
        exact = self._config.policy_gradient == "exact"

        def step(uniforms: tf.Tensor) -> Statistics:
            frequencies = tf.nn.softmax(self.logits) if exact else sample_frequencies(self.logits, uniforms)
            loss, gradient = policy_gradient(self.logits, frequencies, rewards, self._regularizer)
            return {"pi/loss": self.policy_adam.descend(loss, gradient)}

        shape = [1 if exact else self._config.batch_size]
        return repeat_with_noise(step, self._config.pi_step, ["pi/loss"], self.noise, shape)

    def _divergences(self) -> Statistics:
        # In float64, because a Tsallis divergence can fall below float32's rounding error.
        expert = tf.cast(self.bandit.expert_logits, tf.float64)
        divergences = {}
        for letter, logits in zip(
            ("", "r", "t"), (self.logits, *self.discriminator.parameters), strict=False
        ):
            logits = tf.cast(logits, tf.float64)
            divergences[f"pi/{letter}div"] = self._regularizer.bregman(logits, expert)
            divergences[f"pi/{letter}rev"] = self._regularizer.bregman(expert, logits)
        return divergences

    def _save_parameters(self, name: str) -> None:
        if self._run_dir is None:
            return
        arrays = {f"d_{index}": logits.numpy() for index, logits in enumerate(self.discriminator.parameters)}
        with replacing(self._run_dir / name) as file:
            np.savez(file, pi_0=self.logits.numpy(), piE_0=self.bandit.expert_logits.numpy(), **arrays)


@functools.lru_cache(maxsize=1)
def _shared_round(settings: str) -> Any:
    """The seeds of one setting compile once between them: compiling takes longer than a short run."""
    spare = BanditAgent(Config(**json.loads(settings)))
    return for_any_variables(spare._round, spare.variables)


def pull_arms(logits: np.ndarray, count: int, dice: np.random.Generator | None) -> np.ndarray:
    """`count` arms drawn from the policy or, with no `dice`, its likeliest arm."""
    if dice is None:
        return np.full(count, logits.argmax())
    weights = np.exp(logits.astype(np.float64) - logits.max())
    return dice.choice(len(logits), count, p=weights / weights.sum())

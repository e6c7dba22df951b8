"""`--alg=bc`: cloning alone, with or without an environment to score it in."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from tfadv.core.adam import update_counts
from tfadv.core.console import Progress
from tfadv.core.curves import Panel, panel_of
from tfadv.core.errors import InputError
from tfadv.core.logs import Log, Row, checked
from tfadv.core.seeds import generator
from tfadv.envs.environment import Environment
from tfadv.envs.spaces import Choices
from tfadv.envs.task import NOWHERE_TO_PLAY
from tfadv.imitation.cloning import Cloning
from tfadv.imitation.config import Config
from tfadv.imitation.expert import Expert
from tfadv.imitation.networks import Networks
from tfadv.rl import evaluation
from tfadv.rl.loop import EPISODE_COLUMNS

# Steps are held out in long stretches, since a step's neighbours would give its action away.
_STRETCHES, _HELD_OUT_ONE_IN = 25, 5
_MOST_SCORED_STEPS = 10_000


def _held_out(steps: int, dice: np.random.Generator) -> np.ndarray:
    """Stretches at random, since regular ones could fall on the same part of every episode."""
    stretches = min(_STRETCHES, steps)
    return (dice.permutation(stretches) < stretches // _HELD_OUT_ONE_IN)[
        np.arange(steps) * stretches // steps
    ]


class Clone:
    """The policy learns from every step. Beside it, a probe learns from four fifths, to be tested."""

    stored = ("networks", "expert", "probe", "adam", "probe_adam", "generator", "cloned", "log")

    def __init__(self, networks: Networks, expert: Expert, config: Config) -> None:
        self.networks, self.expert = networks, expert
        self.probe = networks.policy.sibling(generator(config.seed, "probe"))
        # The warm start's stream, so that with the same --bc_steps this policy is the warm start.
        self.generator = generator(config.seed, "agent")
        self.cloned, self.log = 0, Log("progress", "ep/steps")
        self._seed = config.seed

        pairs, rows = networks.adopt(expert), np.arange(len(expert.actions))
        held_out = _held_out(len(rows), generator(config.seed, "held-out steps"))
        self._states, self._seen, self._unseen = pairs.states.numpy(), rows[~held_out], rows[held_out]
        self._cloning = Cloning(networks.policy, pairs, rows, config)
        self._probing = Cloning(self.probe, pairs, self._seen, config)
        self.adam, self.probe_adam = self._cloning.adam, self._probing.adam

    def compile(self) -> None:
        self._cloning.compile()
        self._probing.compile()

    def advance(self) -> None:
        self._probing.fit(generator(self._seed, "probe batches", self.cloned), self.cloned)
        statistics, self.cloned = self._cloning.fit(self.generator, self.cloned)
        self.networks.spread_policy()
        actor = self.probe.actor()
        parts = {"bc/train_error": self._seen, "bc/heldout_error": self._unseen}
        errors = self._errors(lambda states: actor(states, None), parts)
        self.log.add({"ep/steps": self.cloned, **checked(statistics, self.cloned), **errors})

    def constant_error(self) -> Row:
        """The held-out error of always taking the mean, or the commonest, action."""
        usual = self.expert.actions[self._seen].mean(0)
        return self._errors(
            lambda states: np.tile(usual, (len(states), 1)), {"bc/constant_error": self._unseen}
        )

    def _errors(self, predict: Callable[[np.ndarray], np.ndarray], parts: dict[str, np.ndarray]) -> Row:
        """The share of wrong choices, or the root mean square error in the actions' own units."""
        errors, actions = {}, self.networks.actions
        for key, rows in parts.items():
            if len(rows):
                rows = rows[:: 1 + len(rows) // _MOST_SCORED_STEPS]
                gaps = actions.decode(predict(self._states[rows])) - actions.decode(self.expert.actions[rows])
                errors[key] = np.mean(gaps != 0) if isinstance(actions, Choices) else np.mean(gaps**2) ** 0.5
        return {key: float(error) for key, error in errors.items()}


class CloningTrainer:
    """It has the episodic loop's logs, and takes no environment step but to evaluate."""

    stored = ("agent", "total_steps", "scores", "evaluation_log")

    def __init__(
        self, agent: Clone, environment: Environment | None, config: Config, report: Callable[[Path], Row]
    ) -> None:
        self.agent, self.total_steps = agent, 0
        self.scores: Row = {}
        self.evaluation_log = Log("evaluation", "total_steps", evaluation.COLUMNS)
        self.logs = (agent.log, Log("episodes", "total_steps", EPISODE_COLUMNS), self.evaluation_log)
        self._environment, self._config, self._report = environment, config, report

    @property
    def progress(self) -> Progress:
        return Progress(self.agent.cloned, self._config.bc_steps, "updates")

    @property
    def finished(self) -> bool:
        return self.agent.cloned >= self._config.bc_steps

    @property
    def evaluation_due(self) -> bool:
        wanted = self._environment and self._config.eval_episodes and self._config.eval_epsilons
        return self.finished and not self.scores and bool(wanted)

    def start(self, run_dir: Path) -> None:
        self._run_dir = run_dir
        self.agent.compile()

    def advance(self, steps: int) -> None:
        for _ in range(steps):
            if not self.finished:
                self.agent.advance()

    def evaluate(self) -> Row:
        rows = self._play(self._config.eval_epsilons)
        for row in rows:
            self.evaluation_log.add({"total_steps": 0, **row})
        self.scores = evaluation.mean_returns(rows)
        return self.scores

    def status(self) -> Row:
        return self.agent.log.latest("bc/loss", "bc/heldout_error")

    def finish(self) -> Row:
        if self.evaluation_due:
            self.evaluate()
        agent, scores = self.agent, self.scores
        if self._environment and "eval_return" not in scores:
            scores = {**evaluation.mean_returns(self._play([0.0])), **scores}
        return {
            **scores,
            **({"bc_return": scores["eval_return"]} if scores else {}),
            **agent.expert.summary(),
            **self._report(self._run_dir),
            **agent.log.last_row(),
            **agent.constant_error(),
            **update_counts(agent.adam),
            "total_steps": 0,
            "episodes": 0,
        }

    def panels(self) -> list[Panel]:
        log = self.agent.log
        return [
            panel_of(log, "Cloning loss", ["bc/loss"]),
            panel_of(log, "The probe's error in actions", ["bc/train_error", "bc/heldout_error"]),
        ]

    def _play(self, epsilons: Iterable[float]) -> list[Row]:
        if self._environment is None:
            raise InputError(NOWHERE_TO_PLAY)
        config, policy = self._config, self.agent.networks.behaviour(None)
        return list(
            evaluation.play_episodes(self._environment, policy, epsilons, config.eval_episodes, config.seed)
        )

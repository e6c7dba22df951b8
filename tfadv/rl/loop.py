"""The episodic loop: one for every agent."""

import contextlib
import functools
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from tfadv.core.console import Progress
from tfadv.core.curves import Panel, panel_of
from tfadv.core.errors import TrainingError, warn
from tfadv.core.logs import Log, Row
from tfadv.core.seeds import derive_seed
from tfadv.envs.environment import Environment, Transition
from tfadv.rl import evaluation
from tfadv.rl.agent import Agent
from tfadv.rl.config import LoopConfig

_EPISODE_COLUMNS = ("episode", "total_steps", "steps", "total_reward", "running_average_reward")
_RUNNING_EPISODES = 500
_LONGEST_EVAL_INTERVAL = 50_000


class Episode:
    """The episode in progress.

    An environment's state cannot be saved, so this keeps what rebuilds it: the number that seeded
    the episode, and its actions so far.
    """

    stored = ("number", "actions", "states", "steps", "total_reward")

    def __init__(self, environment: Environment, seed: int) -> None:
        self._environment, self._seed = environment, seed
        self.begin(1)

    def begin(self, number: int) -> None:
        self.number, self.steps, self.total_reward = number, 0, 0.0
        self.actions: list[list] = []
        self.states = self._environment.reset(derive_seed(self._seed, "episode", number))

    def step(self, actions: np.ndarray) -> Transition:
        transition = self._environment.step(actions)
        self.actions.append(actions.tolist())
        self.states = transition.next_state
        self.steps += len(actions)
        self.total_reward += float(transition.reward.sum())
        return transition

    def restored(self) -> None:
        actions, states = self.actions, self.states
        self.begin(self.number)
        ended = any(self.step(np.array(action)).done for action in actions)
        if ended or not np.array_equal(self.states, states):
            warn(
                "The environment did not repeat itself from its seed, so the episode in progress starts "
                "again, and this run will differ from an uninterrupted one."
            )
            self.begin(self.number)


class EpisodicLoop:
    """A `Trainer` that plays an agent until `step_budget` or `config.episodes` is reached."""

    stored = ("agent", "episode", "total_steps", "evaluated_at", "scores", "episode_log", "evaluation_log")

    def __init__(
        self,
        agent: Agent,
        environment: Environment,
        evaluation_environment: Environment,
        config: LoopConfig,
        step_budget: int | None,
    ) -> None:
        self.agent = agent
        self.episode = Episode(environment, config.seed)
        self.total_steps = 0
        self.evaluated_at = 0
        self.scores: Row = {}
        self.episode_log = Log("episodes", "total_steps", _EPISODE_COLUMNS)
        self.evaluation_log = Log("evaluation", "total_steps", evaluation.COLUMNS)
        self.logs = (agent.log, self.episode_log, self.evaluation_log)
        self._stride = environment.stride
        self._evaluation_environment = evaluation_environment
        self._config = config
        self._step_budget = step_budget

    @property
    def progress(self) -> Progress:
        measures = (
            Progress(self.total_steps, self._step_budget or 0, "steps"),
            Progress(self.episode.number - 1, self._config.episodes or 0, "episodes"),
        )
        return max((each for each in measures if each.total), key=lambda each: each.done / each.total)

    @property
    def finished(self) -> bool:
        steps_spent = self.total_steps >= (self._step_budget or math.inf)
        return steps_spent or self.episode.number > (self._config.episodes or math.inf)

    @property
    def evaluation_due(self) -> bool:
        config = self._config
        if not config.eval_episodes or self.evaluated_at == self.total_steps:
            return False
        if self.finished:
            return True
        if self.episode.steps:
            return False
        interval = config.eval_intvl or _LONGEST_EVAL_INTERVAL
        if not config.eval_intvl:
            if config.episodes and (self.episode.number - 1) % math.ceil(config.episodes / 10) == 0:
                return True
            if self._step_budget:
                interval = min(interval, max(1, self._step_budget // 10))
        return self.total_steps // interval > self.evaluated_at // interval

    def start(self, run_dir: Path) -> None:
        self.agent.start(run_dir)

    def advance(self, steps: int) -> None:
        for _ in range(steps):
            if self.agent.prepare():
                continue
            actions = self.agent.act(self.episode.states)
            with self._naming_the_step():
                transition = self.episode.step(actions)
            self.total_steps += self._stride
            self.agent.observe_results(transition, self.total_steps)
            if transition.done:
                self._end_episode()

    def evaluate(self) -> Row:
        rows = self._play(self._config.eval_epsilons)
        for row in rows:
            self.evaluation_log.add({"total_steps": self.total_steps, **row})
        self.evaluated_at, self.scores = self.total_steps, evaluation.mean_returns(rows)
        return {"total_steps": self.total_steps, **self.scores}

    def status(self) -> Row:
        return {**self._running_average(), **self.agent.status()}

    def finish(self) -> Row:
        if self.evaluation_due:
            self.evaluate()
        scores = self.scores if self.evaluated_at == self.total_steps else {}
        if "eval_return" not in scores:
            scores = {**evaluation.mean_returns(self._play([0.0])), **scores}
        counts = {"total_steps": self.total_steps, "episodes": self.episode.number - 1}
        return {**scores, **self._running_average(), **self.agent.finish(), **counts}

    def panels(self) -> list[Panel]:
        training = panel_of(self.episode_log, "Training return", ["total_reward", "running_average_reward"])
        return [evaluation.evaluation_panel(self.evaluation_log), training, *self.agent.panels()]

    def _end_episode(self) -> None:
        episode = self.episode
        column = _EPISODE_COLUMNS.index("total_reward")
        recent = [row[column] or 0.0 for row in self.episode_log.rows[1 - _RUNNING_EPISODES :]]
        average = (sum(recent) + episode.total_reward) / (len(recent) + 1)
        cells = (episode.number, self.total_steps, episode.steps, episode.total_reward, average)
        self.episode_log.add(dict(zip(_EPISODE_COLUMNS, cells, strict=True)))
        self.agent.end_of_episode()
        with self._naming_the_step():
            episode.begin(episode.number + 1)

    def _running_average(self) -> Row:
        return self.episode_log.latest("running_average_reward")

    def _play(self, epsilons: Iterable[float]) -> list[Row]:
        config, policy = self._config, functools.partial(self.agent.act, greedy=True)
        with self._naming_the_step():
            return list(
                evaluation.play_episodes(
                    self._evaluation_environment, policy, epsilons, config.eval_episodes, config.seed
                )
            )

    @contextlib.contextmanager
    def _naming_the_step(self) -> Iterator[None]:
        try:
            yield
        except TrainingError as error:
            raise TrainingError(f"After step {self.total_steps}, {error}") from error.__cause__

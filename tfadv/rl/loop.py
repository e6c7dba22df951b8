"""The episodic loop: one for every agent."""

import functools
import itertools
import math
from collections.abc import Iterable
from pathlib import Path

from tfadv.core.console import Progress
from tfadv.core.curves import Panel, panel_of
from tfadv.core.errors import TrainingError
from tfadv.core.logs import Log, Row
from tfadv.envs.environment import Environment
from tfadv.envs.gym import GymVector
from tfadv.rl import evaluation
from tfadv.rl.agent import Agent
from tfadv.rl.episodes import Episode, Outcome, ParallelEpisodes
from tfadv.rl.loop_config import LoopConfig

EPISODE_COLUMNS = ("episode", "total_steps", "steps", "total_reward", "running_average_reward")
_RUNNING_EPISODES = 500
_LONGEST_EVAL_INTERVAL = 50_000


class EpisodicLoop:
    """A `Trainer` that plays an agent until `step_budget` or `config.episodes` is reached."""

    stored = ("agent", "episode", "total_steps", "evaluated_at", "scores", "episode_log", "evaluation_log")

    def __init__(
        self,
        agent: Agent,
        environment: Environment | GymVector,
        evaluation_environment: Environment,
        config: LoopConfig,
        step_budget: int | None,
    ) -> None:
        self.agent = agent
        self.episode = (
            ParallelEpisodes(environment, config.seed)
            if isinstance(environment, GymVector)
            else Episode(environment, config.seed)
        )
        self.total_steps = 0
        self.evaluated_at = 0
        self.scores: Row = {}
        self.episode_log = Log("episodes", "total_steps", EPISODE_COLUMNS)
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
            Progress(self.episode.completed, self._config.episodes or 0, "episodes"),
        )
        return max((each for each in measures if each.total), key=lambda each: each.done / each.total)

    @property
    def finished(self) -> bool:
        steps_spent = self.total_steps >= (self._step_budget or math.inf)
        return steps_spent or self.episode.completed >= (self._config.episodes or math.inf)

    @property
    def evaluation_due(self) -> bool:
        config = self._config
        if not config.eval_episodes:
            return False
        if not self.total_steps:
            return self.agent.warm_started and not self.evaluation_log.rows
        if self.evaluated_at == self.total_steps:
            return False
        if self.finished:
            return True
        if not self.episode.can_pause:
            return False
        interval = config.eval_intvl or _LONGEST_EVAL_INTERVAL
        if not config.eval_intvl:
            if config.episodes and self._tenth_of_episodes_passed(config.episodes):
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
            try:
                transition = self.episode.step(actions)
                self.total_steps += self._stride
                outcomes = self.episode.restart(transition)
            except TrainingError as error:
                raise self._with_the_step(error) from error.__cause__
            self.agent.observe_results(transition, self.total_steps)
            for outcome in outcomes:
                self._end_episode(outcome)

    def evaluate(self) -> Row:
        # `bc_return` needs the warm start's greedy episodes, whatever the epsilons.
        needed = (0.0,) if self.agent.warm_started and not self.total_steps else ()
        rows = self._play((*needed, *self._config.eval_epsilons))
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
        counts = {"total_steps": self.total_steps, "episodes": self.episode.completed}
        warm = evaluation.mean_returns(row for row in self.evaluation_log if not row["total_steps"])
        scores = {**scores, **({"bc_return": warm["eval_return"]} if warm else {})}
        return {**scores, **self._running_average(), **self.agent.finish(), **counts}

    def panels(self) -> list[Panel]:
        training = panel_of(self.episode_log, "Training return", ["total_reward", "running_average_reward"])
        return [evaluation.evaluation_panel(self.evaluation_log), training, *self.agent.panels()]

    def _tenth_of_episodes_passed(self, budget: int) -> bool:
        """Whether the last step ended an episode whose number is a multiple of a tenth of the budget."""
        latest = itertools.takewhile(lambda row: row[1] == self.total_steps, reversed(self.episode_log.rows))
        return any((row[0] or 0) % math.ceil(budget / 10) == 0 for row in latest)

    def _end_episode(self, outcome: Outcome) -> None:
        column = EPISODE_COLUMNS.index("total_reward")
        recent = [row[column] or 0.0 for row in self.episode_log.rows[1 - _RUNNING_EPISODES :]]
        average = (sum(recent) + outcome.total_reward) / (len(recent) + 1)
        cells = (len(self.episode_log.rows) + 1, self.total_steps, *outcome, average)
        self.episode_log.add(dict(zip(EPISODE_COLUMNS, cells, strict=True)))
        self.agent.end_of_episode()

    def _running_average(self) -> Row:
        return self.episode_log.latest("running_average_reward")

    def _play(self, epsilons: Iterable[float]) -> list[Row]:
        config, policy = self._config, functools.partial(self.agent.act, greedy=True)
        try:
            return list(
                evaluation.play_episodes(
                    self._evaluation_environment, policy, epsilons, config.eval_episodes, config.seed
                )
            )
        except TrainingError as error:
            raise self._with_the_step(error, "in evaluation, ") from error.__cause__

    def _with_the_step(self, error: TrainingError, phase: str = "") -> TrainingError:
        return TrainingError(
            f"After step {self.total_steps}, {phase}{str(error).rstrip('.')}. Mend it, then use --resume."
        )

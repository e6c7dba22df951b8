"""A run: iterations of the game, a few figures now and then, and the report at its end."""

import dataclasses
from pathlib import Path

import numpy as np
import tensorflow as tf

from tfadv.core.adam import update_counts
from tfadv.core.compiling import compile_ahead
from tfadv.core.config import settled
from tfadv.core.curves import Panel, panel_of
from tfadv.core.files import replacing
from tfadv.core.logs import Row
from tfadv.core.phases import Phase, PhasedTrainer
from tfadv.core.seeds import generator
from tfadv.wgan.batches import batches_of
from tfadv.wgan.game import Game
from tfadv.wgan.models import Sampler
from tfadv.wgan.problems import Problem

RECORD_ITERATIONS = 10

_FIGURES_INTERVAL = 1000


class Trainer(PhasedTrainer):
    """A step is an iteration. The last of every ten runs them all, in one compiled call."""

    stored = (*PhasedTrainer.stored, "game", "code", "fingerprint")

    def __init__(self, problem: Problem) -> None:
        config = self._config = problem.config
        phase = Phase(settled(config.num_iterations), self._work, self._figures, _FIGURES_INTERVAL)
        super().__init__([phase], ("d/cost", "g/cost"))
        self.problem = problem
        self.model = Sampler(config, problem.code)
        self.game = Game(
            self.model.generator, batches_of(problem.examples, self.model.generator.layout), config
        )
        self.code = problem.code and dataclasses.asdict(problem.code)
        self.fingerprint = problem.fingerprint

    def start(self, run_dir: Path) -> None:
        self._run_dir = run_dir
        if not self.finished:
            compile_ahead(self.game.play, tf.constant(1))

    def finish(self) -> Row:
        config = self._config
        self.model.calibrate()
        with replacing(self._run_dir / "samples.csv") as file:
            pieces = self.model.csv(
                config.num_samples, generator(config.seed, "samples"), config.escape_formulas
            )
            file.writelines(piece.encode() for piece in pieces)
        return {
            **self.problem.report(self.model.rows, self._critic_scores, self._run_dir),
            **update_counts(self.game.generator_adam, self.game.critic_adam),
            "total_steps": self.done,
        }

    def panels(self) -> list[Panel]:
        return [
            panel_of(self.log, "The critic's cost", ["d/cost"]),
            panel_of(self.log, "The generator's cost", ["g/cost"]),
            panel_of(self.log, "The log of the critic's gradient norm", ["d/log_gradient_norm"]),
            panel_of(self.log, "Modes", ["within_3_sigma", "least_share", "least_spread"]),
            panel_of(self.log, "Errors", ["column_distance", "correlation_error", "category_error"]),
        ]

    def _work(self, number: int) -> Row:
        if (number + 1) % RECORD_ITERATIONS and number + 1 < self.progress.total:
            return {}
        return self.game.play(tf.constant(number + 1 - int(self.game.iterations)))

    def _figures(self, _: int) -> Row:
        self.model.calibrate()
        return self.problem.figures(self.model.rows)

    def _critic_scores(self, points: np.ndarray) -> np.ndarray:
        return self.game.critic(tf.constant(points, tf.float32)).numpy()

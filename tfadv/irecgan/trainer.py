"""The schedule: pre-training on the logs, then epochs of logged and generated visits."""

import functools
import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tfadv.core.adam import update_counts
from tfadv.core.config import settled
from tfadv.core.curves import Panel, panel_of
from tfadv.core.logs import Row, prefixed
from tfadv.core.phases import Phase, PhasedTrainer
from tfadv.core.seeds import generator
from tfadv.irecgan.config import Config
from tfadv.irecgan.dataset import Dataset
from tfadv.irecgan.evaluation import accuracy
from tfadv.irecgan.game import Game
from tfadv.irecgan.networks import ClickModel
from tfadv.irecgan.ranking import NetworkRanker
from tfadv.irecgan.summary import final_figures, simulated_reward
from tfadv.irecgan.visits import Visits
from tfadv.nets.layers import Best

_BATCHES_A_BLOCK = 32
_MOST_DISCRIMINATOR_BLOCKS = 10
_CURVE_VISITS = 256
_HEADLINES = ("epoch", "user/loss", "agent/loss", "discriminator/loss", "generated/q")

# From a block of visits and its epoch, to figures and the number of visits learned from.
_Lesson = Callable[[Visits, int], tuple[Row, int]]


class Trainer(PhasedTrainer):
    """A piece of work is a block of logged visits. Epochs are counted on through both phases."""

    stored = (*PhasedTrainer.stored, "fingerprint", "items", "popularity", "game", "best")

    def __init__(self, dataset: Dataset, config: Config) -> None:
        self.dataset, self._config = dataset, config
        self.fingerprint, self.items, self.popularity = dataset.fingerprint, dataset.items, dataset.popularity
        count, pretraining = len(dataset.train), settled(config.pretrain_epochs)
        subnum = min(config.subnum or count, count)
        self._block = math.ceil(_BATCHES_A_BLOCK * settled(config.batch_size) / dataset.train.lengths.mean())
        self._order = functools.lru_cache(1)(
            lambda epoch: generator(config.seed, "epoch", epoch).permutation(count)
        )

        self.game = game = Game(dataset, config, min(self._block, subnum))
        self.best = Best(ClickModel(self.popularity, config, generator(config.seed, "best")))
        self._ranker = NetworkRanker(game.recommender, config)

        self.main_phase = self._phase(game.play, pretraining, config.epochs, subnum)
        phases = [
            self._phase(lambda visits, epoch: (game.learn(visits, epoch), len(visits)), 0, pretraining, count)
        ]
        if game.discriminator:
            phases.append(
                Phase(min(math.ceil(count / self._block), _MOST_DISCRIMINATOR_BLOCKS), self._discriminate)
            )
        super().__init__([*phases, self.main_phase], _HEADLINES)

    def start(self, run_dir: Path) -> None:
        if not self.finished:
            self.game.compile(self.dataset.train.take(np.arange(1)))

    def finish(self) -> Row:
        return {
            **final_figures(NetworkRanker(self.best.network, self._config), self.dataset, self._config),
            "best_epoch": self.best.number,
            **update_counts(*(learner.optimiser for learner in self.game.learners)),
        }

    def panels(self) -> list[Panel]:
        return [
            panel_of(self.log, "Clicks a visit", ["average_reward", "generated/clicks"]),
            panel_of(self.log, "Validation", ["valid/hit_at_10", "valid/mrr", "valid/slate_mrr"]),
            panel_of(self.log, "Losses", ["user/loss", "agent/loss"]),
            panel_of(self.log, "Discriminator", ["discriminator/loss", "generated/q"]),
        ]

    def _phase(self, lesson: _Lesson, first_epoch: int, epochs: int, visits: int) -> Phase:
        blocks = math.ceil(visits / self._block)

        def work(number: int) -> Row:
            started, epoch = time.perf_counter(), first_epoch + number // blocks
            chosen = np.array_split(self._order(epoch)[:visits], blocks)[number % blocks]
            figures, learned = lesson(self.dataset.train.take(chosen), epoch)
            speed = learned / (time.perf_counter() - started)
            return {"epoch": epoch + 1, **figures, "time/sequences_per_second": speed}

        return Phase(
            epochs * blocks, work, lambda number: self._validate(first_epoch + number // blocks), blocks
        )

    def _discriminate(self, number: int) -> Row:
        return self.game.discriminate(
            self.dataset.train.take(self._order(0)[number * self._block :][: self._block])
        )

    def _validate(self, epoch: int) -> Row:
        """Held-out logs choose the model to keep. The simulator's truth is only watched."""
        figures = accuracy(self._ranker, self.dataset.valid)
        self.best.offer(self.game.recommender, figures.get("slate_mrr", figures["mrr"]), epoch + 1)
        row = prefixed("valid", figures)
        if simulator := self.dataset.simulator:
            row["average_reward"] = simulated_reward(self._ranker, simulator, _CURVE_VISITS)
        return row

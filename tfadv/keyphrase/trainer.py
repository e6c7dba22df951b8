"""Likelihood, then policy gradient; the choice of the model; and the final comparison."""

import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tfadv.core.adam import update_counts
from tfadv.core.curves import Panel, panel_of
from tfadv.core.files import write_text
from tfadv.core.logs import Row
from tfadv.core.phases import Phase, PhasedTrainer
from tfadv.keyphrase.batches import Batch, TrainingBatches
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.corpus import Corpus
from tfadv.keyphrase.cutoff import Cutoff
from tfadv.keyphrase.evaluation import Validator, evaluate_ranker, evaluate_tfidf
from tfadv.keyphrase.learner import Learner
from tfadv.keyphrase.lexicon import Lexicon
from tfadv.keyphrase.models import KeyphraseModel
from tfadv.keyphrase.network import CopyNetwork, make_network
from tfadv.keyphrase.ranking import Ranker
from tfadv.keyphrase.scoring import merit
from tfadv.nets.layers import Best, follow

PREDICTIONS = "predictions.jsonl"

_MOST_UPDATES_IN_A_PIECE = 32
_MOST_PIECES_UNVALIDATED = 32


class Kept(Best):
    """The best weights, with their cut-off and their validation figures."""

    stored = (*Best.stored, "cutoff", "figures")  # type: ignore[assignment]

    def __init__(self, network: CopyNetwork) -> None:
        super().__init__(network)
        self.cutoff: list[Any] = list(Cutoff())
        self.figures: Row = {}

    def consider(self, network: CopyNetwork, cutoff: Cutoff, figures: Row, step: int) -> None:
        self.offer(network, merit(figures), step)
        if self.number == step:
            self.cutoff, self.figures = list(cutoff), figures


class KeyphraseTrainer(PhasedTrainer):
    stored = (*PhasedTrainer.stored, "fingerprint", "lexicon", "learner", "best", "best_mle")

    def __init__(self, corpus: Corpus, lexicon: Lexicon, config: Config) -> None:
        self.fingerprint, self.lexicon, self.learner = corpus.fingerprint(), lexicon, Learner(lexicon, config)
        self.best, self.best_mle = Kept(make_network(lexicon, config)), Kept(make_network(lexicon, config))
        self.batches = TrainingBatches(corpus.train, lexicon, config.batch_size, config.seed)
        self._corpus, self._config = corpus, config
        # Weights are copied into this ranker's network to be scored, so that the search is compiled once.
        self.ranker = Ranker(make_network(lexicon, config), lexicon, config)
        self._validator = Validator(self.ranker, lexicon, corpus.valid, config)
        self._run_dir: Path | None = None

        self._pieces_an_epoch = pieces = math.ceil(self.batches.per_epoch / _MOST_UPDATES_IN_A_PIECE)
        self._mle_pieces = (config.mle_epochs or 0) * pieces
        phases = [
            Phase(self._mle_pieces, self._fit, self._validate, min(2 * pieces, _MOST_PIECES_UNVALIDATED)),
            Phase(
                (config.rl_epochs or 0) * pieces,
                self._tune,
                self._validate,
                min(pieces, _MOST_PIECES_UNVALIDATED),
            ),
        ]
        super().__init__(phases, ("epoch", "likelihood_loss", "reward"))

    def start(self, run_dir: Path) -> None:
        self._run_dir = run_dir
        if not self.finished:
            for batch in self.batches.of_each_width():
                self.learner.compile(batch, self.done < self._mle_pieces, self._config.alg == "rl")

    def finish(self) -> Row:
        if self.evaluation_due:
            self.evaluate()
        baseline = evaluate_tfidf(self.lexicon, self._corpus.valid)
        baseline_cutoff = baseline.best_cutoff()
        summary = _under("tfidf/valid", baseline.figures(baseline_cutoff)) | _under(
            "valid", self.best.figures
        )
        if self._config.alg == "rl":
            summary |= _under("mle/valid", self.best_mle.figures)
        if any(document.keyphrases for document in self._corpus.test):
            summary |= self._test_figures(baseline_cutoff)
        cutoff = Cutoff(*self.best.cutoff)
        if self._corpus.test and self._run_dir is not None:
            follow(self.ranker.network, self.best.network)
            model = KeyphraseModel(self.ranker, cutoff, self._config.max_tokens)
            write_text(self._run_dir / PREDICTIONS, "".join(model.json_lines(self._corpus.test)))
        return {
            **summary,
            "chosen_epoch": self.best.number / self._pieces_an_epoch,
            **_under("cutoff", cutoff._asdict()),
            **update_counts(self.learner.likelihood_optimiser, self.learner.policy_optimiser),
        }

    def panels(self) -> list[Panel]:
        return [
            panel_of(self.log, "Losses", ["likelihood_loss", "policy_loss"]),
            panel_of(self.log, "Validation F1", ["valid/present_f1_at_5", "valid/present_f1_at_m"]),
            panel_of(self.log, "Rewards", ["reward", "baseline", "valid/reward", "valid/top_reward"]),
            panel_of(self.log, "Gradient norm", ["grad_norm", "clipped_grad_norm"]),
        ]

    def _fit(self, _: int) -> Row:
        return self._run_piece(self.learner.likelihood_update)

    def _tune(self, number: int) -> Row:
        if number == 0:
            follow(self.learner.network, self.best_mle.network)
        return self._run_piece(self.learner.policy_update)

    def _run_piece(self, update: Callable[[Batch, int], Row]) -> Row:
        first, end = (
            piece * self.batches.per_epoch // self._pieces_an_epoch for piece in (self.done, self.done + 1)
        )
        started = time.perf_counter()
        rows = [update(self.batches[number], number) for number in range(first, end)]
        # Adam has skipped the others. If it skipped all, the run has diverged, and the log says so.
        usable = [row for row in rows if math.isfinite(sum(row.values()))] or rows[-1:]
        return {
            "epoch": end / self.batches.per_epoch,
            **{key: statistics.fmean(row[key] for row in usable) for key in rows[0]},
            "time/seconds_per_step": (time.perf_counter() - started) / len(rows),
        }

    def _validate(self, _: int) -> Row:
        follow(self.ranker.network, self.learner.average)
        cutoff, figures = self._validator()
        for kept in (self.best, self.best_mle) if self.done <= self._mle_pieces else (self.best,):
            kept.consider(self.learner.average, cutoff, figures, self.done)
        return _under("valid", figures)

    def _test_figures(self, baseline_cutoff: Cutoff) -> Row:
        documents = self._corpus.test
        figures = _under("tfidf", evaluate_tfidf(self.lexicon, documents).figures(baseline_cutoff))
        if self._config.alg == "rl":
            follow(self.ranker.network, self.best_mle.network)
            before = evaluate_ranker(self.ranker, documents)
            figures |= _under("mle", before.figures(Cutoff(*self.best_mle.cutoff)))
        follow(self.ranker.network, self.best.network)
        final = evaluate_ranker(self.ranker, documents)
        return final.figures(Cutoff(*self.best.cutoff)) | figures | _under("uncut", final.figures())


def _under(name: str, figures: Row) -> Row:
    return {f"{name}/{key}": value for key, value in figures.items()}

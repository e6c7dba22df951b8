"""Likelihood, then policy gradient; the choice of the model; and the final comparison."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tfadv.core.adam import update_counts
from tfadv.core.config import settled
from tfadv.core.curves import Panel, panel_of
from tfadv.core.files import write_text
from tfadv.core.logs import Row, mean_of_steps, prefixed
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

    stored = (*Best.stored, "cutoff", "figures")

    def __init__(self, network: CopyNetwork) -> None:
        super().__init__(network)
        self.cutoff: list[Any] = list(Cutoff())
        self.figures: Row = {}

    def consider(self, network: CopyNetwork, cutoff: Cutoff, figures: Row, step: int) -> None:
        self.offer(network, merit(figures), step)
        if self.number == step:
            self.cutoff, self.figures = list(cutoff), figures


class KeyphraseTrainer(PhasedTrainer):
    stored = (*PhasedTrainer.stored, "fingerprint", "lexicon", "learner", "best_mle", "best_rl")

    def __init__(self, corpus: Corpus, lexicon: Lexicon, config: Config) -> None:
        self.fingerprint, self.lexicon, self.learner = corpus.fingerprint(), lexicon, Learner(lexicon, config)
        self.best_mle, self.best_rl = Kept(make_network(lexicon, config)), Kept(make_network(lexicon, config))
        self.batches = TrainingBatches(corpus.train, lexicon, config.batch_size, config.seed)
        self._corpus, self._config = corpus, config
        # Weights are copied into this ranker's network to be scored, so that the search is compiled once.
        self.ranker = Ranker(make_network(lexicon, config), lexicon, config)
        self._validator = Validator(self.ranker, lexicon, corpus.valid, config)
        self._run_dir: Path | None = None

        self._pieces_an_epoch = pieces = math.ceil(self.batches.per_epoch / _MOST_UPDATES_IN_A_PIECE)
        self._mle_pieces = settled(config.mle_epochs) * pieces
        phases = [
            Phase(self._mle_pieces, self._fit, self._validate, min(2 * pieces, _MOST_PIECES_UNVALIDATED)),
            Phase(
                settled(config.rl_epochs) * pieces if config.alg == "rl" else 0,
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
        phases = {"mle": self.best_mle, **({"rl": self.best_rl} if self._config.alg == "rl" else {})}
        final = max(phases, key=lambda name: settled(phases[name].score))
        best, tfidf = phases[final], evaluate_tfidf(self.lexicon, self._corpus.valid)
        figures = {name: prefixed("valid", kept.figures) for name, kept in phases.items()}
        figures["tfidf"] = prefixed("valid", tfidf.figures(tfidf_cutoff := tfidf.best_cutoff()))
        if any(document.keyphrases for document in self._corpus.test):
            figures["tfidf"] |= evaluate_tfidf(self.lexicon, self._corpus.test).figures(tfidf_cutoff)
            for name, kept in phases.items():
                figures[name] |= self._test_figures(kept)
        cutoff = Cutoff(*best.cutoff)
        if self._corpus.test and self._run_dir is not None:
            follow(self.ranker.network, best.network)
            model = KeyphraseModel(self.ranker, cutoff, self._config.max_tokens)
            write_text(self._run_dir / PREDICTIONS, "".join(model.json_lines(self._corpus.test)))
        summary = dict(figures[final])
        for name, row in figures.items():
            summary |= prefixed(name, row)
        return {
            **summary,
            "chosen_epoch": best.number / self._pieces_an_epoch,
            **prefixed("cutoff", cutoff._asdict()),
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
        return {
            "epoch": end / self.batches.per_epoch,
            **mean_of_steps(rows),
            "time/seconds_per_step": (time.perf_counter() - started) / len(rows),
        }

    def _validate(self, _: int) -> Row:
        follow(self.ranker.network, self.learner.average)
        cutoff, figures = self._validator()
        kept = self.best_mle if self.done <= self._mle_pieces else self.best_rl
        kept.consider(self.learner.average, cutoff, figures, self.done)
        return prefixed("valid", figures)

    def _test_figures(self, kept: Kept) -> Row:
        follow(self.ranker.network, kept.network)
        evaluation = evaluate_ranker(self.ranker, self._corpus.test)
        return evaluation.figures(Cutoff(*kept.cutoff)) | prefixed("uncut", evaluation.figures())

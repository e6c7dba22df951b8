"""SeqGAN's three phases: the generator's pre-training, the discriminator's, and the rounds."""

import math
import time
from pathlib import Path

import numpy as np

from tfadv.core.adam import update_counts
from tfadv.core.compiling import compile_ahead
from tfadv.core.config import settled
from tfadv.core.curves import Panel, panel_of
from tfadv.core.logs import Row, mean_of_steps
from tfadv.core.phases import Phase, PhasedTrainer
from tfadv.nets.layers import Best, follow
from tfadv.seqgan.config import Config
from tfadv.seqgan.evaluation import Evaluation
from tfadv.seqgan.learner import Learner, make_generator
from tfadv.seqgan.quality import Judge
from tfadv.seqgan.sequences import Batch, batch_shape

_PIECE_TOKENS = 64_000
# Pre-training stops when validation has not improved for so many tokens, and for a third of those so far.
_PATIENCE_TOKENS = 640_000
# The rounds stop when so many in a row have been over the coverage budget.
_PATIENCE_ROUNDS = 10
_GLIMPSE_INTERVAL = 10


class SeqGanTrainer(PhasedTrainer):
    stored = (*PhasedTrainer.stored, "fingerprint", "vocabulary", "limit", "learner", "pretrained", "kept")

    def __init__(self, judge: Judge, config: Config) -> None:
        corpus = judge.corpus
        self._config, self._train, self._quality_key = config, corpus.train, judge.key
        self._seen_length = settled(config.adversarial_length)
        self._shape = batch_shape(corpus.train)
        self.fingerprint, self.vocabulary = corpus.fingerprint, corpus.vocabulary
        self.limit = int(corpus.train.lengths.max())
        counts = np.bincount(corpus.train.tokens, minlength=len(self.vocabulary) + 1)[:-1]
        self.learner = Learner(self.vocabulary, counts, config)
        self.pretrained = Best(make_generator(self.vocabulary, config))
        # The model that a user gets. Its number and its score are the rounds that it has been through.
        self.kept = Best(make_generator(self.vocabulary, config))
        self._evaluation = Evaluation(judge, self.limit, config)

        # A small file is validated on more often, since it is soon overfitted.
        piece_tokens = min(_PIECE_TOKENS, max(2 * len(corpus.train.tokens), 5 * math.prod(self._shape)))
        self._piece_size = math.ceil(piece_tokens / corpus.train.lengths.mean())
        self._pieces = math.ceil(settled(config.pretrain_epochs) * len(corpus.train) / self._piece_size)
        self._patience = _PATIENCE_TOKENS // piece_tokens
        self._rounds = config.total_epoch if config.alg == "seqgan" else 0
        self._judged = config.alg == "seqgan" and not config.constant_reward
        phases = [
            Phase(self._pieces, self._pretrain, self._choose_pretrained),
            Phase(config.d_pretrain_steps if self._judged else 0, self._pretrain_discriminator),
            Phase(self._rounds, self._play_round, self._choose_final),
        ]
        super().__init__(phases, ("g/nll", "g/reward", "d/accuracy"))

    def start(self, run_dir: Path) -> None:
        self._run_dir, learner = run_dir, self.learner
        if self.done < self._pieces:
            compile_ahead(learner.likelihood_step, *self._real_batch(0))
        if self._rounds and not self.finished:
            compile_ahead(learner.policy_step, *self._real_batch(0))
            if self._judged:
                compile_ahead(learner.discriminator_pass, self._real_sequences(0))

    def finish(self) -> Row:
        learner, final = self.learner, self.kept.network
        pretrained = self.pretrained.network if self._rounds else None
        return {
            **self._evaluation.conclude(final, pretrained, self._run_dir),
            "nll_valid": self._evaluation.validation_nll(final),
            "kept_round": self.kept.number,
            **update_counts(learner.likelihood_adam, learner.policy_adam, learner.discriminator_adam),
        }

    def panels(self) -> list[Panel]:
        return [
            panel_of(self.log, "Quality", [self._quality_key, "self_bleu_4"]),
            panel_of(self.log, "Coverage (nats a token)", ["g/nll", "nll_valid", "nll_test"]),
            panel_of(self.log, "Discriminator", ["d/loss", "d/accuracy"]),
            panel_of(self.log, "Reward", ["g/reward", "g/reward_spread"]),
        ]

    def _pretrain(self, number: int) -> Row:
        if self._has_stalled(number):
            return {}
        started = time.perf_counter()
        rows = self._train.shuffled(self._config.seed, "pre-training", number, self._piece_size)
        steps = [self.learner.likelihood_step(*batch) for batch in self._train.batches(rows, self._shape)]
        return mean_of_steps(steps) | _speed(started, len(steps), self._train.lengths[rows].sum())

    def _choose_pretrained(self, number: int) -> Row:
        learner, row = self.learner, {}
        if not self._has_stalled(number):
            row = {"nll_valid": self._evaluation.validation_nll(learner.follower)}
            self.pretrained.offer(learner.follower, -row["nll_valid"], number)
            follow(self.kept.network, self.pretrained.network)
            if number % _GLIMPSE_INTERVAL == 0:
                row |= self._evaluation.glimpse(learner.follower)
        if number + 1 < self._pieces:
            return row
        follow(learner.generator, self.pretrained.network)
        follow(learner.follower, self.pretrained.network)
        self.kept.offer(learner.generator, 0, 0)
        return {"nll_valid": -settled(self.pretrained.score), **self._evaluation.glimpse(learner.generator)}

    def _has_stalled(self, number: int) -> bool:
        return number - self.pretrained.number > max(self._patience, number // 3)

    def _pretrain_discriminator(self, number: int) -> Row:
        return self.learner.discriminator_pass(self._real_sequences(number))

    def _play_round(self, number: int) -> Row:
        if number - self.kept.number >= _PATIENCE_ROUNDS:
            return {}
        config, learner, started = self._config, self.learner, time.perf_counter()
        learner.rollouts.drawn.assign(0)
        steps = range(number * config.g_steps, (number + 1) * config.g_steps)
        row = mean_of_steps(learner.policy_step(*self._real_batch(step)) for step in steps)
        row |= _speed(started, config.g_steps, int(learner.rollouts.drawn))
        follow(learner.follower, learner.generator, config.rollout_update_ratio)
        if self._judged and config.d_steps:
            first = config.d_pretrain_steps + number * config.d_steps
            passes = range(first, first + config.d_steps)
            row |= mean_of_steps(learner.discriminator_pass(self._real_sequences(each)) for each in passes)
        return row

    def _choose_final(self, number: int) -> Row:
        if number - self.kept.number >= _PATIENCE_ROUNDS:
            return {}
        generator, rounds = self.learner.generator, number + 1
        row = {"nll_valid": self._evaluation.validation_nll(generator)}
        if row["nll_valid"] + settled(self.pretrained.score) <= self._config.coverage_budget:
            self.kept.offer(generator, rounds, rounds)
        return row if rounds % _GLIMPSE_INTERVAL else row | self._evaluation.glimpse(generator)

    def _real_batch(self, number: int) -> Batch:
        count = math.ceil(0.85 * math.prod(self._shape) / self._train.lengths.mean())
        return next(
            self._train.batches(self._train.shuffled(self._config.seed, "rounds", number, count), self._shape)
        )

    def _real_sequences(self, number: int) -> np.ndarray:
        rows = self._train.shuffled(self._config.seed, "discriminator's data", number, self._config.d_samples)
        return self._train.padded(rows, self._seen_length)


def _speed(started: float, steps: int, tokens: int) -> Row:
    seconds = time.perf_counter() - started
    return {"time/seconds_per_step": seconds / steps, "time/tokens_per_second": tokens / seconds}

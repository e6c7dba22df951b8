"""Scores a ranker, or the TF-IDF baseline, on labelled documents."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import tensorflow as tf

from tfadv.core.compiling import compiled
from tfadv.core.logs import Row
from tfadv.core.noise import NoiseStream
from tfadv.data.documents import Document
from tfadv.keyphrase.batches import grouped, stack_sources
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.cutoff import MOST_PHRASES, Cutoff, choose_cutoff
from tfadv.keyphrase.lexicon import Lexicon, Source
from tfadv.keyphrase.ranking import ROWS, Ranker
from tfadv.keyphrase.rewards import TOP, batch_rewards, phrase_rewards
from tfadv.keyphrase.scoring import Scorer, judge, padded
from tfadv.keyphrase.search import sample_phrases
from tfadv.keyphrase.text import Phrase, normalised, tokenize
from tfadv.keyphrase.tfidf import tfidf_ranking

_SAMPLE_GROUPS = 4

_Scored = Iterable[tuple[Phrase, float]]


class Evaluation:
    """Rankings beside their documents' true phrases. Presence is judged in the whole text, cut or not."""

    def __init__(self, documents: Sequence[Document], rankings: Iterable[_Scored]) -> None:
        self._scores, judged, lengths = [], [], []
        for document, ranking in zip(documents, rankings, strict=True):
            best = dict(itertools.islice(ranking, MOST_PHRASES))
            tokens = tokenize(document.body, document.title)
            judged.append(judge(list(best), normalised(document.keyphrases), tokens))
            self._scores.append(np.array(list(best.values())))
            lengths.append(len(tokens.words))
        self._scorer, self._lengths = Scorer(judged), np.array(lengths)

    def best_cutoff(self) -> Cutoff:
        return choose_cutoff(self._scores, self._lengths, self._scorer)

    def figures(self, cutoff: Cutoff | None = None) -> Row:
        return self._scorer.figures(cutoff and cutoff.passing(padded(self._scores, -np.inf), self._lengths))


def evaluate_ranker(ranker: Ranker, documents: Sequence[Document]) -> Evaluation:
    return Evaluation(documents, map(ranker.phrases, ranker.rank(documents)))


def evaluate_tfidf(lexicon: Lexicon, documents: Sequence[Document]) -> Evaluation:
    return Evaluation(documents, (tfidf_ranking(lexicon.read(each), lexicon.usage) for each in documents))


class Validator:
    """Chooses the cut-off for the ranker's present weights, and measures their rewards."""

    def __init__(
        self, ranker: Ranker, lexicon: Lexicon, documents: Sequence[Document], config: Config
    ) -> None:
        self._ranker, self._documents, self._config = ranker, documents, config
        self._examples = [
            lexicon.example(lexicon.read(each), normalised(each.keyphrases)) for each in documents
        ]
        self._widths = np.array([lexicon.width_for(len(example.tags)) for example in self._examples])
        self._noise = NoiseStream(config.seed, "validation")
        self._sample = compiled(self._sample_groups, config.jit)

    def __call__(self) -> tuple[Cutoff, Row]:
        rankings = list(self._ranker.rank(self._documents))
        evaluation = Evaluation(self._documents, map(self._ranker.phrases, rankings))
        cutoff = evaluation.best_cutoff()
        likeliest = [
            phrase_rewards(ranking.ids[None, :TOP], example.truth, self._config.reward_alpha).mean()
            for ranking, example in zip(rankings, self._examples, strict=True)
            if len(ranking.ids)
        ]
        rewards = {"reward": self._sampled_reward(), "top_reward": float(sum(likeliest) / len(rankings))}
        return cutoff, evaluation.figures(cutoff) | rewards

    def _sampled_reward(self) -> float:
        # The same draws every time, so that a change is the model's.
        self._noise.restart()
        rewards = []
        for group in grouped(self._widths, np.arange(len(self._widths)), ROWS):
            sources, _, _, truths = zip(*(self._examples[number] for number in group), strict=True)
            samples = self._sample(stack_sources(sources, ROWS, int(self._widths[group[0]]))).numpy()
            rewards.append(batch_rewards(samples, truths, self._config.reward_alpha))
        return float(np.concatenate(rewards).mean())

    def _sample_groups(self, source: Source) -> tf.Tensor:
        network, shape = self._ranker.network, (_SAMPLE_GROUPS, self._config.num_samples)
        return sample_phrases(network, network.encode(source), shape, self._noise)

"""The baseline: runs of words between stop words and marks, ranked by the sum of their words' TF-IDF."""

import itertools
from collections import Counter

import numpy as np

from tfadv.keyphrase.text import Phrase, Tokens, is_boundary
from tfadv.keyphrase.usage import Usage

_LONGEST = 4


def tfidf_ranking(tokens: Tokens, usage: Usage) -> list[tuple[Phrase, float]]:
    """Best first. The scores are shares of the best, so that one cut-off suits all documents."""
    counts = Counter(tokens.stems)
    rarities = np.log((usage.documents + 2) / (usage.document_counts(tokens) + 1))
    scores: dict[Phrase, float] = {}
    for boundary, run in itertools.groupby(
        range(len(rarities)), lambda place: is_boundary(tokens.words[place])
    ):
        if not boundary and len(places := list(run)) <= _LONGEST:
            phrase = tuple(tokens.stems[place] for place in places)
            scores[phrase] = sum(counts[tokens.stems[place]] * float(rarities[place]) for place in places)
    ranking = sorted(scores.items(), key=lambda item: -item[1])
    return [(phrase, score / ranking[0][1]) for phrase, score in ranking]

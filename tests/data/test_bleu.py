import numpy as np
import pytest
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from tfadv.data.bleu import References, self_bleu


def sentences(seed, count):
    """Few words, so that they repeat; and lengths from 0, with gaps between them."""
    generator = np.random.default_rng(seed)
    return [generator.integers(0, 5, generator.choice([0, 1, 2, 4, 6, 7, 11])).tolist() for _ in range(count)]


def nltk_bleu(references, tokens):
    weights = [(1 / size,) * size for size in range(1, 6)]
    return sentence_bleu(references, tokens, weights, SmoothingFunction().method1)


@pytest.mark.parametrize("count", [1, 3, 30])
def test_bleu_agrees_with_nltk(count):
    references = sentences(count, count)
    counted = References(references, 5)
    for tokens in [*sentences(0, 60), [9, 9], [0, 9, 9]]:
        assert counted.bleu(tokens) == pytest.approx(nltk_bleu(references, tokens), abs=1e-12)


@pytest.mark.parametrize("count", [2, 6, 30])
def test_self_bleu_leaves_out_the_sentence_but_not_its_twin(count):
    samples = sentences(count, count)
    samples.append(samples[0])
    scores = [nltk_bleu(samples[:at] + samples[at + 1 :], tokens) for at, tokens in enumerate(samples)]
    assert self_bleu(samples, 5) == pytest.approx(np.mean(scores, 0), abs=1e-12)

"""The network, its sampler, its beam search and its losses, on a corpus small enough to list all phrases."""

import dataclasses
import itertools

import numpy as np
import pytest
import tensorflow as tf

from tfadv.core.adam import flat_gradient
from tfadv.core.compiling import compiled
from tfadv.core.noise import NoiseStream
from tfadv.core.state import variables_of
from tfadv.data.documents import Document
from tfadv.keyphrase import Config
from tfadv.keyphrase.batches import TrainingBatches, stack_sources
from tfadv.keyphrase.learner import Learner
from tfadv.keyphrase.lexicon import END, Lexicon, until_end
from tfadv.keyphrase.network import make_network
from tfadv.keyphrase.search import beam_search, sample_phrases
from tfadv.keyphrase.text import normalised, tokenize
from tfadv.ops.sampling import IMPOSSIBLE

CONFIG = Config(width=8, max_tokens=12, max_phrase_length=2, dropout=0.0, jit=False, sample_groups=8)
DOCUMENTS = [
    Document(0, "Red Foxes", "red foxes eat hens", ("red fox", "Zoology", "never seen")),
    Document(1, "", "grey owls hunt mice at night in woods", ("grey owls", "Zoology")),
]
LEXICON = Lexicon.counted(DOCUMENTS, CONFIG)
TOKENS = [tokenize("a Blue-Whale a", "Krill"), tokenize("u v w x y z")]


def encode(network, tokens, width=12):
    return network.encode(stack_sources([LEXICON.source(each) for each in tokens], len(tokens), width))


@pytest.fixture(scope="module")
def network():
    return make_network(LEXICON, CONFIG)


@pytest.fixture(scope="module")
def probabilities(network):
    """Of every row of ids that the first document can give, by teacher forcing."""
    words = {1, *LEXICON.source(TOKENS[0]).words.tolist()} - {-1}
    rows = [
        (*phrase, *(END,) * (3 - size))
        for size in (1, 2, 3)
        for phrase in itertools.product(words, repeat=size)
    ]
    logs = network.log_probability(encode(network, TOKENS[:1]), tf.constant([rows]))
    return dict(zip(rows, np.exp(logs[0]).tolist(), strict=True))


def test_ids_stand_for_the_decoders_words_and_then_the_documents_own():
    assert LEXICON.spellings == ["", "Zoology"]
    assert LEXICON.source(TOKENS[0]).words.tolist() == [2, -1, 4, 5, 6, 4]
    phrases = [LEXICON.phrase(ids, TOKENS[0]) for ids in ([5, 6, END], [2, 1, END])]
    assert [LEXICON.spelling(phrase, TOKENS[0]) for phrase in phrases] == ["Blue-Whale", "Krill Zoology"]


def test_a_phrase_that_cannot_be_written_is_no_target_but_stays_true():
    example = LEXICON.example(LEXICON.read(DOCUMENTS[0]), normalised(DOCUMENTS[0].keyphrases))
    assert example.phrases.tolist() == [[2, 3, END], [1, END, END]]
    assert len(example.truth) == 3


def test_a_training_documents_features_do_not_give_its_labels_away():
    tokens, truth = LEXICON.read(DOCUMENTS[0]), normalised(DOCUMENTS[0].keyphrases)
    without_it = Lexicon.counted(DOCUMENTS[1:], CONFIG).usage
    without_it.prior = LEXICON.usage.prior
    np.testing.assert_allclose(
        LEXICON.usage.features(tokens, truth), without_it.features(tokens, None), atol=1e-6
    )
    assert not np.allclose(LEXICON.usage.features(tokens, None), without_it.features(tokens, None))


def test_the_probabilities_of_all_phrases_add_up_to_one(probabilities):
    assert sum(probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_samples_follow_the_probabilities_and_stay_within_their_own_document(network, probabilities):
    samples = sample_phrases(network, encode(network, TOKENS), (8000,), NoiseStream(0, "test")).numpy()
    assert set(samples[0].ravel()) == {END, 1, 2, 4, 5, 6}
    assert set(samples[1].ravel()) == set(range(8))
    rows = list(map(tuple, samples[0].tolist()))
    assert set(rows) <= set(probabilities)
    for row, probability in probabilities.items():
        assert rows.count(row) / 8000 == pytest.approx(
            probability, abs=4 * np.sqrt(probability / 8000) + 3e-4
        )


def test_a_wide_beam_finds_exactly_the_most_likely_phrases(network, probabilities):
    search = compiled(lambda encoded: beam_search(network, encoded, 25, 40), jit=True)
    rows, logs = (part.numpy()[0] for part in search(encode(network, TOKENS[:1])))
    closed = sorted((row for row in probabilities if END in row), key=probabilities.get, reverse=True)
    assert list(map(tuple, rows[:30].tolist())) == closed
    np.testing.assert_allclose(np.exp(logs[:30]), [probabilities[row] for row in closed], 1e-4)
    assert (logs[30:] < IMPOSSIBLE / 2).all()


def test_neither_neighbours_nor_padding_change_a_documents_result(network):
    alone = beam_search(network, encode(network, TOKENS[:1], width=6), 3, 5)
    among = beam_search(network, encode(network, TOKENS[::-1]), 3, 5)
    np.testing.assert_array_equal(alone[0][0], among[0][1])
    np.testing.assert_allclose(alone[1][0], among[1][1], 1e-5)


def test_tokens_after_the_end_do_not_count(network):
    logs = network.log_probability(encode(network, TOKENS[:1]), tf.constant([[[5, END, END], [5, END, 6]]]))
    assert logs[0, 0] == logs[0, 1] < 0


def test_a_target_of_zero_probability_leaves_the_loss_and_gradient_finite(network):
    with tf.GradientTape() as tape:
        logs = network.log_probability(encode(network, TOKENS[:1]), tf.constant([[[5, 13, END], [END] * 3]]))
    assert np.isfinite(logs).all()
    assert np.isfinite(flat_gradient(tape, logs, variables_of(network))).all()


def test_the_policy_gradient_alone_raises_the_reward_and_is_clipped():
    config = dataclasses.replace(CONFIG, loss_scale=0.0, lr_rl=0.02, max_grad_norm=0.01)
    learner, batches = Learner(LEXICON, config), TrainingBatches(DOCUMENTS, LEXICON, 3, seed=0)
    rows = [learner.policy_update(batches[number], number) for number in range(60)]
    first, last = (np.mean([row["reward"] for row in part]) for part in (rows[:10], rows[-10:]))
    assert last > first + 0.1
    assert all(row["loss"] == row["policy_loss"] for row in rows)
    assert (rows[0]["grad_norm"] > 0.02, rows[0]["clipped_grad_norm"]) == (True, pytest.approx(0.01))


def test_a_phrase_is_cut_at_its_end():
    assert [until_end(ids) for ids in ([3, END, 4], [3, 4], [END])] == [(3,), (3, 4), ()]

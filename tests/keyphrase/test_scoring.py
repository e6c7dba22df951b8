"""The scorer, the rewards and the cut-off, on examples worked by hand."""

import numpy as np
import pytest
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from tfadv.keyphrase.cutoff import Cutoff, choose_cutoff
from tfadv.keyphrase.rewards import RewardCache, phrase_rewards
from tfadv.keyphrase.scoring import Scorer, judge
from tfadv.keyphrase.text import normalised, tokenize
from tfadv.keyphrase.tfidf import tfidf_ranking
from tfadv.keyphrase.usage import Usage

TEXT = tokenize("We train large-scale neural networks, on graphs and trees, with noise.", "Deep learning")
TRUTH = ["Neural Network", "large scale", "graphs", "machine vision"]


def scorer(*pairs):
    return Scorer([judge(normalised(predicted), normalised(truth), TEXT) for predicted, truth in pairs])


def harmonic(precision, recall):
    return pytest.approx(2 * precision * recall / (precision + recall))


def test_too_few_predictions_still_divide_by_k():
    assert scorer((["neural networks", "noise"], TRUTH)).figures() == {
        "present_f1_at_5": harmonic(1 / 5, 1 / 3),
        "present_f1_at_10": harmonic(1 / 10, 1 / 3),
        "present_f1_at_m": harmonic(1 / 2, 1 / 3),
        "absent_f1_at_m": 0,
        "absent_recall": 0,
    }


def test_duplicates_count_once_on_both_sides():
    predicted = ["Large-Scale", "large scale", "large scales", "graph", "graphs"]
    assert scorer((predicted, [*TRUTH, "graph"])).figures()["present_f1_at_m"] == harmonic(1, 2 / 3)


def test_present_and_absent_are_separated_before_the_top_k():
    absent = ["cats", "dogs", "machine vision", "mice", "owls"]
    present = ["trees", "noise", "train", "deep", "graphs", "large scale"]
    figures = scorer((absent + present, TRUTH)).figures()
    assert figures["present_f1_at_5"] == harmonic(1 / 5, 1 / 3)
    assert figures["present_f1_at_10"] == harmonic(2 / 10, 2 / 3)
    assert (figures["absent_recall"], figures["absent_f1_at_m"]) == (1, harmonic(1 / 5, 1))


def test_a_document_without_a_true_phrase_of_a_kind_is_left_out_of_its_mean():
    figures = scorer(
        (["graphs"], ["graphs"]), (["noise", "cats"], ["cats", "dogs"]), (["noise"], [])
    ).figures()
    assert (figures["present_f1_at_m"], figures["absent_recall"]) == (1, 0.5)
    assert scorer((["noise"], [])).figures() == {}


def test_an_empty_output_scores_zero_and_counts():
    assert set(scorer(([], TRUTH)).figures().values()) == {0}
    assert scorer((["", " - "], TRUTH), (TRUTH, TRUTH)).figures()["present_f1_at_m"] == 0.5


@pytest.mark.parametrize("phrase", ["learning we", "networks on", "net", "networks neural"])
def test_presence_needs_whole_words_in_one_unbroken_run(phrase):
    assert not TEXT.starts_of(normalised([phrase])[0])


def test_the_first_sentence_stands_in_for_a_missing_title():
    assert tokenize("Deep learning. We train. It works.").title_length == TEXT.title_length == 2


def test_the_cutoff_keeps_what_helps():
    documents = scorer((["graphs", "large scale", "noise"], TRUTH), (["graphs", "noise", "trees"], TRUTH))
    scores = [np.array([-1.0, -2, -5]), np.array([-1.5, -3, -4])]
    assert choose_cutoff(scores, np.array([50, 50]), documents) == Cutoff(-2, 1)
    assert Cutoff(-2, 1).passing(np.stack(scores), 50).tolist() == [2, 1]
    assert Cutoff(0, 2).passing(scores[0], 50) == 2
    assert Cutoff(0, 5).passing(scores[0], 2) == 1


def test_tfidf_prefers_rare_and_repeated_words():
    usage = Usage.counted([(tokenize(text), []) for text in ("cats", "cats", "dogs")])
    ranking = tfidf_ranking(tokenize("cats and dogs, or wild owls and dogs"), usage)
    new, dog, cat = np.log(5 / 1), np.log(5 / 2), np.log(5 / 3)
    assert [phrase for phrase, _ in ranking] == [("wild", "owl"), ("dog",), ("cat",)]
    np.testing.assert_allclose(
        [score for _, score in ranking], np.array([2 * new, 2 * dog, cat]) / (2 * new), 1e-6
    )


def test_a_reward_mixes_bleu_with_the_groups_f1():
    truth = [(4, 5), (6,), (7, -3)]
    # What follows an end is cut, so the second phrase repeats the first.
    group = np.array([[[4, 5, 0, 0], [4, 5, 0, 9], [6, 0, 0, 0], [4, 5, 8, 0], [9, 0, 0, 0]]])
    f1 = 2 * (2 / 5) * (2 / 3) / (2 / 5 + 2 / 3)
    np.testing.assert_allclose(phrase_rewards(group, truth, 0), np.full((1, 5), f1), 1e-6)
    partly = sentence_bleu(truth, (4, 5, 8), (0.5, 0.5), SmoothingFunction().method1)
    expected = 0.25 * np.array([1, 1, 1, partly, 0]) + 0.75 * f1
    np.testing.assert_allclose(phrase_rewards(group, truth, 0.25)[0], expected, 1e-6)


def test_only_the_first_five_distinct_samples_count():
    groups = np.array([[1, 1, 2, 3, 4, 5, 6], [1, 7, 2, 3, 4, 5, 6]])[..., None]
    assert phrase_rewards(groups, [(5,)], 0)[:, 0].tolist() == pytest.approx([1 / 3, 0])


def test_the_running_baseline_forgets():
    cache = RewardCache(3)
    means = [cache.baseline(np.array(rewards)) for rewards in ([1.0, 3], [5.0, 7], [0.0])]
    assert (means, cache.rewards) == ([2, 2, 5], [5, 7, 0])


def test_vowel_signs_stay_in_their_words():
    assert tokenize("हिन्दी भाषा").words == ["हिन्दी", "भाषा"]

"""The networks, their losses and the generated visits, before any training."""

import dataclasses

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import expit, log_softmax, softmax

from tfadv.core.state import variables_of
from tfadv.irecgan import Config
from tfadv.irecgan.catalogue import PoolSampler, Traits
from tfadv.irecgan.evaluation import HeldOut, accuracy
from tfadv.irecgan.generation import Generator, sample_slates
from tfadv.irecgan.losses import agent_loss, user_loss
from tfadv.irecgan.networks import ClickModel, Discriminator, UserModel
from tfadv.irecgan.ranking import NetworkRanker
from tfadv.irecgan.visits import NONE, Shape, batches

ITEMS = 14
CONFIG = Config(
    embedding_size=4, hidden_size=6, recent_clicks=3, dropout=0, max_length=4, slate_size=5, jit=False
)
POPULARITY = np.arange(ITEMS)
POOL = PoolSampler(POPULARITY, ITEMS).draw(np.random.default_rng(0))


@pytest.fixture
def agent():
    return ClickModel(POPULARITY, CONFIG, np.random.default_rng(0))


@pytest.fixture
def user():
    return UserModel(POPULARITY, Traits(False, False, True), CONFIG, np.random.default_rng(1))


def taste_after(model, history):
    """With the LSTM's output, one step at a time."""
    memory, recent = model.lstm.blank(1), [NONE] * 3
    for click in [NONE, *history]:
        recent = [click, *recent[:2]]
        memory = model.lstm.step(model.inputs(tf.constant([recent])), memory)
    return model.taste(memory.hidden, tf.constant([recent])), memory.hidden


def scores_after(model, history):
    return model.all_scores(taste_after(model, history)[0]).numpy()[0]


def test_the_agents_loss_is_its_log_probabilities_times_the_returns(agent, visits_of):
    history, visits = [3, 0, 3], visits_of([3, 0, 3])
    (batch,) = batches(visits, visits.returns(np.ones(4), 0.5), Shape(1, 5, 3, 1), np.random.default_rng(0))
    logs = [log_softmax(scores_after(agent, history[:step]))[history[step]] for step in range(3)]
    assert 5 * float(agent_loss(agent, batch, POOL, tf.identity)) == pytest.approx(
        -np.dot(logs, [1.75, 1.5, 1])
    )


def test_the_user_models_loss_weighs_clicks_purchases_and_leaving(user, visits_of):
    visits = visits_of([7])
    visits.purchases[0] = True
    (batch,) = batches(visits, np.array([0.5, 0.25]), Shape(1, 5, 3, 1), np.random.default_rng(0))
    first, last = (taste_after(user.clicks, history)[1] for history in ([], [7]))
    stays, leaves = 1 - expit(user.leaving(first)[0, 0]), expit(user.leaving(last)[0, 0])
    click, buys = (
        softmax(scores_after(user.clicks, []))[7],
        expit(user.purchase_logits(first, tf.constant([7]))),
    )
    expected = -0.5 * np.log(stays * click * buys[0]) - 0.25 * np.log(leaves)
    assert 5 * float(user_loss(user, batch, POOL, tf.identity)) == pytest.approx(expected, rel=1e-5)


def test_a_slate_has_distinct_real_items_and_its_first_follows_the_policy(agent):
    random, count = np.random.default_rng(0), 6000
    taste = tf.nest.map_structure(lambda part: tf.repeat(part, count, 0), taste_after(agent, [2, 2])[0])
    gumbels = [random.gumbel(size=(count, size)).astype(np.float32) for size in (ITEMS, 3)]
    slates = sample_slates(agent, taste, POOL, ITEMS, gumbels).numpy()
    assert (np.sort(slates) == np.arange(ITEMS)).all()
    shares = np.bincount(slates[:, 0], minlength=ITEMS) / count
    np.testing.assert_allclose(shares, softmax(scores_after(agent, [2, 2])), atol=0.02)


def test_recommendations_depend_on_neither_other_visits_nor_the_future(agent, visits_of):
    histories = [[1, 2, 3, 1], [9], [4, 4, 0, 5, 6, 7, 8]]
    visits, ranker = visits_of(*histories), NetworkRanker(agent, CONFIG)
    tops = ranker.top(visits, np.arange(len(visits.clicks)), 4)
    for history, start in zip(histories, visits.starts, strict=True):
        for step in range(min(len(history), CONFIG.max_length) + 1):
            assert (
                tops[start + step].tolist() == np.argsort(-scores_after(agent, history[:step]))[:4].tolist()
            )
    alone = visits_of(histories[2][:6])
    assert ranker.top(alone, alone.lasts, 4).tolist() == [tops[-2].tolist()]


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_a_model_that_scores_all_items_alike_has_no_hits(agent, visits_of, value):
    for weights in variables_of(agent):
        weights.assign(tf.fill(weights.shape, value))
    visits = visits_of([1, 2], [3, 4])
    figures = accuracy(NetworkRanker(agent, CONFIG), HeldOut(visits, visits.starts + 1, np.zeros(0)))
    assert figures == {"precision_at_1": 0, "hit_at_10": 0, "mrr": pytest.approx(1 / ITEMS)}


def test_generated_visits_keep_their_beginnings_and_are_weighed_by_their_endings(agent, user, visits_of):
    judge = Discriminator(ITEMS, np.random.default_rng(2))
    judge.verdict.kernel.assign(100 * judge.verdict.kernel)
    generator = Generator(user, agent, judge, dataclasses.replace(CONFIG, rollouts=30), 200)
    visits, q = generator.generate(200, POOL)
    slates, clicked = visits.slates.padded(5, NONE), visits.clicks != NONE
    assert (np.diff(np.sort(slates)) > 0).all()
    assert slates.min() == 0
    assert (slates == visits.clicks[:, None]).any(1)[clicked].all()
    assert set(visits.lengths) == {1, 2, 3, 4, 5}

    # A last step's q is the verdict on its own visit, and an earlier one's that on its rollouts.
    for start, last in list(zip(visits.starts, visits.lasts, strict=True))[:10]:
        clicks, bought = [NONE, *visits.clicks[start:last]], [0.0, *visits.purchases[start:last]]
        hidden = judge.lstm(judge.inputs(tf.constant([clicks]), np.float32([bought]))).hidden
        assert q[last] == pytest.approx(expit(judge.verdict(hidden)[0, -1, 0]), abs=1e-5)
    begun = visits.lengths > 1
    assert np.corrcoef(q[visits.starts[begun]], q[visits.lasts[begun]])[0, 1] > 0.3

    continued = generator.continue_from(visits_of([5, 6], [1]), POOL)
    assert continued.clicks[[0, 1, continued.starts[1]]].tolist() == [5, 6, 1]

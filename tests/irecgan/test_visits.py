"""The parts that need no network: visits, pools, the simulator, the counting baselines and the data set."""

import itertools
from collections import Counter

import numpy as np
import pytest

from tfadv import InputError, InputWarning
from tfadv.irecgan import Config, train
from tfadv.irecgan.baselines import CountRanker
from tfadv.irecgan.catalogue import PoolSampler
from tfadv.irecgan.dataset import load_dataset
from tfadv.irecgan.evaluation import accuracy
from tfadv.irecgan.simulator import Simulator
from tfadv.irecgan.visits import NONE, Shape, batches


def test_returns_discount_weighted_clicks_and_purchases_within_a_visit(visits_of):
    visits = visits_of([1, 2, 3], [4])
    visits.purchases[1] = True
    returns = visits.returns(np.array([1, 0.5, 0.25, 1, 0.8, 1]), 0.9)
    np.testing.assert_allclose(returns, [1 + 0.9 * 1 + 0.81 * 0.25, 1 + 0.9 * 0.25, 0.25, 0, 0.8, 0])


def test_a_visit_that_is_cut_short_did_not_leave(visits_of):
    cut = visits_of([1, 2, 3], [4], [5, 6]).take(np.arange(3), 2)
    assert cut.clicks.tolist() == [1, 2, NONE, 4, NONE, 5, 6, NONE]
    assert cut.observed.tolist() == [True, True, False, True, True, True, True, False]


def test_batches_hold_each_step_once_with_only_its_own_past(visits_of):
    histories = [list(range(10, 21)), [1], [2, 3], []]
    visits, seen = visits_of(*histories), {}
    steps = np.arange(len(visits.clicks))
    for batch in batches(visits, steps + 1, Shape(2, 4, 3, 1), np.random.default_rng(0)):
        used = batch.weights > 0
        for weight, click, recent in zip(
            batch.weights[used], batch.clicks[used], batch.recent[used], strict=True
        ):
            assert seen.setdefault(weight, [click, *recent]) == [click, *recent]
        assert batch.restarts[:, 0].all()
    padded = [[NONE] * 3 + history + [NONE] for history in histories]
    assert [seen[step + 1] for step in steps] == [
        row[at : at + 4][::-1] for row in padded for at in range(len(row) - 3)
    ]


def test_a_pool_is_distinct_and_unbiased():
    random, popularity = np.random.default_rng(0), np.array([5000, 900, *range(28)])
    sampler, totals = PoolSampler(popularity, 10), np.zeros(30)
    for _ in range(3000):
        items, log_weights = sampler.draw(random)
        assert len(set(items)) == 10
        totals[items] += np.exp(log_weights) / 3000
    np.testing.assert_allclose(totals, 1, atol=0.15)


def test_the_simulator_has_the_known_rewards_and_its_logs_agree():
    random, worlds = np.random.default_rng(0), [Simulator(seed, 10) for seed in range(20)]
    for share, expected in ((0, 1.85), (1, 7.7)):
        rewards = [world.average_reward(world.informed(share, random), 200) for world in worlds]
        assert np.mean(rewards) == pytest.approx(expected, rel=0.06)
        assert worlds[0].logs(4000, share).lengths.mean() - 1 == pytest.approx(rewards[0], rel=0.06)


@pytest.mark.parametrize("markov", [False, True])
def test_counting_baselines_match_plain_counts(visits_of, markov):
    random = np.random.default_rng(0)
    histories = [random.integers(12, size=4).tolist() for _ in range(30)]
    clicks = Counter(item for history in histories for item in history)
    pairs = Counter(pair for history in histories for pair in itertools.pairwise(history))
    visits = visits_of(*([a, b] for a in range(14) for b in range(14)))
    ranker, steps = CountRanker(visits_of(*histories), 14, markov), visits.starts + 1
    for step, (rank, _), top in zip(
        steps, ranker.ranks(visits, steps), ranker.top(visits, steps, 5), strict=True
    ):
        scores = [(markov * pairs[visits.clicks[step - 1], item], clicks[item]) for item in range(14)]
        assert rank == sum(score >= scores[visits.clicks[step]] for score in scores)
        assert [scores[item] for item in top] == sorted(scores, reverse=True)[:5]


def write_log(path, histories):
    rows = [
        f"v{v},{item},{100 * v + at}" for v, items in enumerate(histories) for at, item in enumerate(items)
    ]
    path.write_text("\n".join(["visit,item,time", *np.random.default_rng(len(path.name)).permutation(rows)]))
    return path


def test_the_latest_visits_are_held_out_and_unknown_clicks_are_misses(tmp_path):
    histories = ["abc"] * 18 + ["ab", "azbc"]
    with pytest.warns(InputWarning, match="1 of its 6 clicks"):
        first, second = (
            load_dataset(Config(train_file=write_log(tmp_path / name, histories), slate_size=2))
            for name in ("log", "shuffled")
        )
    assert first.fingerprint == second.fingerprint
    assert first.items.words == ["a", "b", "c"]
    assert (len(first.train), len(first.valid.visits), len(first.test.visits)) == (17, 1, 2)
    figures = accuracy(CountRanker(first.known, 3, markov=True), first.test)
    assert figures == {"precision_at_1": 0.75, "hit_at_10": 0.75, "mrr": 0.75}


@pytest.mark.parametrize(
    ("histories", "settings", "message"),
    [
        (None, {"test_file": "x"}, "--test_file needs --train_file"),
        (None, {"slate_size": 51}, "50 items"),
        (["abc"] * 20, {"optimal_share": 0.1}, "--optimal_share does not go with"),
        (["abc"] * 20, {}, "3 items to train on"),
        (["a", "b"] * 10, {"slate_size": 2}, "no next click"),
        (["a", "b"] * 9 + ["ab"] * 2, {"slate_size": 2}, "too few visits"),
    ],
)
def test_refusals_come_before_any_run_folder(tmp_path, histories, settings, message):
    log = histories and write_log(tmp_path / "log", histories)
    with pytest.raises(InputError, match=message):
        train(Config(train_file=log, run_dir=tmp_path / "run", **settings))
    assert not (tmp_path / "run").exists()

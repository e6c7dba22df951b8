import numpy as np
import pytest
from scipy import stats

from tfadv.wgan import quality
from tfadv.wgan.columns import Column
from tfadv.wgan.toys import toy_named

COLUMNS = [
    Column("a", "continuous", True),
    Column("b", "continuous"),
    Column("c", "categorical", False, "xyz"),
]


def table(seed, count=300):
    random = np.random.default_rng(seed)
    base = random.normal(size=count)
    rows = np.stack([base, 1e6 + base + 0.3 * random.normal(size=count), np.digitize(base, [0, 1])], 1)
    rows[::10, 0] = np.nan
    return rows


REAL = quality.RealRows(COLUMNS, table(0), table(0), table(1))


def test_distances_and_correlations_agree_with_scipy():
    own, other = REAL.rows, table(2, 500) * [1, 1, 0] + [0.5, 0, 0]
    expected = [stats.ks_2samp(own[:, n], other[:, n], nan_policy="omit").statistic for n in (0, 1)]
    np.testing.assert_allclose(quality.column_distances(REAL, other), [*expected, np.mean(own[:, 2] != 0)])
    other[:, 1] = other[::-1, 1]
    pearson = [stats.pearsonr(*rows[~np.isnan(rows[:, 0]), :2].T).statistic for rows in (own, other)]
    assert quality.fidelity(REAL, other)["correlation_error"] == pytest.approx(abs(np.subtract(*pearson)))
    assert REAL.correlations[1, 2] == pytest.approx(stats.pearsonr(own[:, 1], own[:, 2] == 0).statistic)


def test_the_figures_tell_new_rows_from_copies_and_from_independent_columns():
    new, copies = quality.figures(REAL, table(2)), quality.closeness(REAL, REAL.rows[:50])
    independent = quality.figures(REAL, quality.independent_columns(REAL.rows, 300, np.random.default_rng(0)))
    assert new["classifier_auc"] == pytest.approx(0.5, abs=0.08)
    assert independent["classifier_auc"] > 0.85
    assert independent["category_error"] > 5 * new["category_error"]
    assert (new["copy_share"], copies["copy_share"]) == (0, 1)
    assert copies["nearest_distance"] < 0.002 < 0.03 < new["nearest_distance"]


@pytest.mark.parametrize(("name", "reach", "sigma"), [("ring", 2, 0.02), ("grid", 4, 0.05)])
def test_a_toys_figures(name, reach, sigma):
    toy, random = toy_named(name), np.random.default_rng(0)
    examples = toy.draw(50_000, random)
    assert np.abs(toy.centres).max() == reach
    # Half as wide, with one mode missing.
    narrow = random.normal(np.repeat(toy.centres[1:], 2000, 0), sigma / 2)
    true, wrong = toy.figures(toy.draw(50_000, random), examples), toy.figures(narrow, examples)
    assert true["within_3_sigma"] == pytest.approx(stats.chi2.cdf(9, 2), abs=0.002)
    assert 0.95 < true["least_spread"] < true["most_spread"] < 1.05
    assert (true["modes_covered"], wrong["modes_covered"]) == (toy.modes, toy.modes - 1)
    assert (wrong["least_share"], wrong["most_spread"]) == (0, pytest.approx(0.52, abs=0.03))

import numpy as np
import pytest
from scipy import stats

from tfadv.data.runs import Curve
from tfadv.experiments.report import estimates

SKEWED = np.random.default_rng(1).lognormal(size=24)


def middle_half(sample, axis):
    return np.sort(sample, axis)[..., 6:18].mean(axis)


@pytest.mark.parametrize(
    ("estimator", "statistic"), [(estimates.mean, np.mean), (estimates.interquartile_mean, middle_half)]
)
def test_an_interval_is_scipys_with_other_random_numbers(estimator, statistic):
    value, *interval = estimator(SKEWED)
    low, high = stats.bootstrap(
        (SKEWED,), statistic, n_resamples=50_000, method="percentile", random_state=7
    ).confidence_interval
    assert value == pytest.approx(statistic(SKEWED, -1))
    assert interval == pytest.approx([low, high], abs=0.02 * (high - low))


def test_with_many_runs_the_interval_is_students():
    sample = np.random.default_rng(2).normal(5, 2, 200)
    expected = stats.ttest_1samp(sample, 0).confidence_interval()
    assert estimates.mean(sample)[1:] == pytest.approx(expected, abs=0.015)


def test_the_interquartile_mean_of_five_drops_the_best_and_the_worst():
    assert estimates.interquartile_mean([1000, 2, -50, 3, 7]).value == pytest.approx(4)


def test_the_order_of_the_runs_does_not_matter():
    assert estimates.mean(SKEWED) == estimates.mean(SKEWED[::-1])


@pytest.mark.parametrize(("sample", "value"), [([3], 3), ([1, 2], 1.5), ([0.1] * 6, 0.1)])
def test_too_few_or_equal_runs_get_no_interval(sample, value):
    assert estimates.mean(sample) == (value, None, None)


def test_the_probability_is_mann_and_whitneys_with_ties():
    first, second = [1, 2, 2, 5, 9], [2, 2, 3, 0]
    assert estimates.probability_above(first, second) == stats.mannwhitneyu(first, second).statistic / 20


def test_a_clear_difference_needs_four_runs_a_side():
    # The best two-sided p is 2 / C(6, 3) = 0.1 with three, and 2 / C(8, 4) = 0.029 with four.
    assert not estimates.differ_clearly([1, 1, 1], [5, 5, 5])
    assert estimates.differ_clearly([1, 2, 3, 4], [5, 6, 7, 8])
    assert not estimates.differ_clearly([1, 2, 3, 5], [4, 6, 7, 8])


def test_a_band_covers_the_steps_that_all_runs_share():
    steps = [np.arange(0, 50, 10), np.arange(10, 90, 5)] * 12
    band = estimates.mean_curve([Curve(x, x * slope) for x, slope in zip(steps, SKEWED, strict=True)])
    low, high = stats.bootstrap((SKEWED,), np.mean, method="percentile", random_state=7).confidence_interval
    assert band.steps.tolist() == list(range(10, 45, 5))
    assert band.mean == pytest.approx(band.steps * SKEWED.mean())
    assert band.low == pytest.approx(band.steps * low, rel=0.05)
    assert band.high == pytest.approx(band.steps * high, rel=0.05)

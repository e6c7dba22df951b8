"""The statistics. Their unit is the run."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from tfadv.data.runs import Curve

RESAMPLES = 9999
# Resampling two values gives back their range, which holds the true centre only half of the time.
FEWEST_FOR_INTERVAL = 3

_BAND_RESAMPLES = 1000
_CURVE_POINTS = 150
_MOST_FOR_EXACT_TEST = 20


class Estimate(NamedTuple):
    """A statistic, and its 95% interval if the runs support one."""

    value: float
    low: float | None = None
    high: float | None = None


class Band(NamedTuple):
    steps: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


def mean(values: Sequence[float]) -> Estimate:
    return _estimate(values, np.mean)


def interquartile_mean(values: Sequence[float]) -> Estimate:
    return _estimate(values, lambda sample, axis: stats.trim_mean(sample, 0.25, axis))


def probability_above(first: Sequence[float], second: Sequence[float]) -> float:
    """Mann and Whitney's U over the number of pairs, so a tie counts as half."""
    return float(np.sign(np.subtract.outer(first, second)).mean() + 1) / 2


def differ_clearly(first: Sequence[float], second: Sequence[float]) -> bool:
    # With ties SciPy would choose the normal approximation, which overstates what a few runs show.
    method = "exact" if min(len(first), len(second)) <= _MOST_FOR_EXACT_TEST else "asymptotic"
    return bool(stats.mannwhitneyu(first, second, method=method).pvalue < 0.05)


def mean_curve(curves: Sequence[Curve]) -> Band | None:
    """Over the steps that every curve covers, so that no point is the mean of fewer runs than another."""
    if not curves:
        return None
    steps = np.unique(np.concatenate([curve.steps for curve in curves]))
    start, end = max(curve.steps[0] for curve in curves), min(curve.steps[-1] for curve in curves)
    steps = thinned(steps[(start <= steps) & (steps <= end)])
    if not len(steps):
        return None
    values = np.array([np.interp(steps, *curve) for curve in curves])
    low, high = _interval(values, np.mean, _BAND_RESAMPLES) if len(curves) > 1 else (values[0], values[0])
    return Band(steps, values.mean(axis=0), low, high)


def thinned(points: np.ndarray) -> np.ndarray:
    """As many as a panel can show, with the first and the last."""
    return points[np.linspace(0, len(points) - 1, min(len(points), _CURVE_POINTS)).round().astype(int)]


def _estimate(values: Sequence[float], statistic: Callable[..., np.ndarray]) -> Estimate:
    # Sorted, so that the interval does not depend on what the folders are called.
    sample = np.sort(np.array(values, float))
    if sample[0] == sample[-1]:
        return Estimate(float(sample[0]))
    value = float(statistic(sample, axis=0))
    if len(sample) < FEWEST_FOR_INTERVAL:
        return Estimate(value)
    low, high = map(float, _interval(sample, statistic, RESAMPLES))
    return Estimate(value, low, high) if low < high else Estimate(value)


def _interval(
    sample: np.ndarray, statistic: Callable[..., np.ndarray], resamples: int
) -> tuple[np.ndarray, np.ndarray]:
    return stats.bootstrap(
        (sample,),
        statistic,
        n_resamples=resamples,
        batch=max(1, 10**6 // sample.size),
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval

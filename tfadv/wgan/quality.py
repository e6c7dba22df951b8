"""How much a table's samples are like its rows, and how close they come to them."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import threadpoolctl

from tfadv.core.logs import Row
from tfadv.wgan.columns import Column

# Enough that chance adds about 0.005 to a distance or an error.
SAMPLES = 20_000

_MOST_COMPARED = 2000
_MOST_REAL_CORRELATED = 100_000
_CATEGORIES_CORRELATED = 4
_FOLDS, _FEWEST_CLASSIFIED = 3, 12


class Variable(NamedTuple):
    """A column of numbers, or the indicator of one category."""

    label: str
    position: int
    category: int | None


@dataclasses.dataclass(frozen=True, eq=False)
class RealRows:
    columns: Sequence[Column]
    rows: np.ndarray
    training: np.ndarray
    held_out: np.ndarray

    @functools.cached_property
    def variables(self) -> list[Variable]:
        """Those that vary, with each column's most frequent categories. Of two, one says it all."""
        found = []
        for position, column in enumerate(self.columns):
            if column.kind == "categorical":
                count = 1 if len(column.categories) == 2 else _CATEGORIES_CORRELATED
                for index, text in enumerate(column.categories[:count] if len(column.categories) > 1 else []):
                    found.append(Variable(f"{column.name}: {text or '(empty)'}", position, index))
            elif np.nanmin(self.rows[:, position]) < np.nanmax(self.rows[:, position]):
                found.append(Variable(column.name, position, None))
        return found

    @functools.cached_property
    def correlations(self) -> np.ndarray:
        return correlations(self, _some(self.rows, _MOST_REAL_CORRELATED))

    def standardised(self, rows: np.ndarray) -> np.ndarray:
        """Numbers get mean 0 and deviation 1, by way of their largest size lest a square overflow."""
        size, mean, deviation = self._moments
        return (rows / size - mean) / deviation

    @functools.cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        is_number = np.array([column.kind != "categorical" for column in self.columns])
        size = np.nanmax(np.abs(self.rows), 0)
        size = np.where(is_number & (size > 0), size, 1)
        mean, deviation = np.nanmean(self.rows / size, 0), np.nanstd(self.rows / size, 0)
        return size, is_number * mean, np.where(is_number & (deviation > 0), deviation, 1)


def figures(real: RealRows, samples: np.ndarray) -> Row:
    return fidelity(real, samples) | detection(real, samples) | closeness(real, samples)


def fidelity(real: RealRows, samples: np.ndarray) -> Row:
    row = {"column_distance": float(column_distances(real, samples).mean())}
    positions = np.array([variable.position for variable in real.variables])
    is_number = np.array([variable.category is None for variable in real.variables], bool)
    errors = np.abs(np.nan_to_num(correlations(real, samples)) - real.correlations)
    counted, of_numbers = (
        (positions[:, None] != positions) & ~np.isnan(errors),
        np.outer(is_number, is_number),
    )
    for key, pairs in (("correlation_error", of_numbers), ("category_error", ~of_numbers)):
        if np.any(counted & pairs):
            row[key] = float(errors[counted & pairs].mean())
    return row


def column_distances(real: RealRows, samples: np.ndarray) -> np.ndarray:
    """Kolmogorov-Smirnov between numbers, and total variation between categories."""
    distances = []
    for column, own, other in zip(real.columns, real.rows.T, samples.T, strict=True):
        own, other = np.sort(own[~np.isnan(own)]), np.sort(other[~np.isnan(other)])
        values = np.union1d(own, other)
        gaps = np.subtract(
            *(np.searchsorted(each, values, "right") / max(1, len(each)) for each in (own, other))
        )
        is_category = column.kind == "categorical"
        distances.append(np.abs(np.diff(gaps, prepend=0)).sum() / 2 if is_category else np.abs(gaps).max())
    return np.array(distances)


def correlations(real: RealRows, rows: np.ndarray) -> np.ndarray:
    """Pearson's, between each two variables over the rows that have both. NaN where one does not vary."""
    rows = real.standardised(rows)
    values = np.empty((len(rows), len(real.variables)))
    for index, (_, position, category) in enumerate(real.variables):
        values[:, index] = rows[:, position] if category is None else rows[:, position] == category
    present, values = 1.0 - np.isnan(values), np.nan_to_num(values)
    with np.errstate(all="ignore"):
        counts = present.T @ present
        means = values.T @ present / counts
        variances = np.square(values).T @ present / counts - means**2
        variances[variances < 1e-12] = np.nan
        return (values.T @ values / counts - means * means.T) / np.sqrt(variances * variances.T)


def closeness(real: RealRows, rows: np.ndarray) -> Row:
    training = {row.tobytes() for row in np.nan_to_num(real.training, nan=np.inf)}
    return {
        "nearest_distance": float(np.median(nearest_distances(real, rows))),
        "copy_share": float(np.mean([row.tobytes() in training for row in np.nan_to_num(rows, nan=np.inf)])),
    }


def nearest_distances(real: RealRows, rows: np.ndarray) -> np.ndarray:
    """From some of the rows to the nearest training row, in a Euclidean space.

    There, one deviation of a number, another category, or an empty cell for an average one each count 1.
    """
    from sklearn.neighbors import NearestNeighbors

    def points(rows: np.ndarray) -> np.ndarray:
        parts = []
        for column, cells in zip(real.columns, real.standardised(rows).T, strict=True):
            if column.kind == "categorical":
                indicators = np.arange(min(len(column.categories) + 1, 256))
                parts.append((np.minimum(cells, 255)[:, None] == indicators) * np.float32(0.5**0.5))
            else:
                parts += [np.nan_to_num(cells), *([np.isnan(cells)] if column.has_empty else [])]
        return np.column_stack(parts).astype(np.float32)

    queries, nearest = points(_some(rows, _MOST_COMPARED)), np.inf
    # A block at a time, since indicators take far more memory than the rows do.
    for block in np.array_split(real.training, 1 + len(real.training) * queries.shape[1] // 2**24):
        search = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(points(block))
        nearest = np.minimum(nearest, search.kneighbors(queries)[0][:, 0])
    return np.asarray(nearest)


def independent_columns(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """The baseline that knows each column, and nothing of how they go together."""
    return np.take_along_axis(rows, random.integers(len(rows), size=(count, rows.shape[1])), 0)


def detection(real: RealRows, samples: np.ndarray) -> Row:
    """The cross-validated AUC of boosted trees that tell real rows from as many samples."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    rows = _some(real.rows, min(len(samples), 5000))
    if len(rows) < _FEWEST_CLASSIFIED:
        return {}
    features = real.standardised(np.concatenate([rows, samples[: len(rows)]]))
    # Below every value: the trees cannot bin a column of which a fold has only empty cells.
    features = np.where(np.isnan(features), np.nanmin(features, 0) - 1, features)
    trees = HistGradientBoostingClassifier(
        learning_rate=0.2, max_iter=50, min_samples_leaf=min(20, len(rows) // 6), early_stopping=False
    )
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    # On so few rows, further threads only wait for each other.
    with threadpoolctl.threadpool_limits(1, "openmp"):
        scores = cross_val_score(trees, features, np.repeat([1, 0], len(rows)), cv=folds, scoring="roc_auc")
    return {"classifier_auc": float(scores.mean())}


def _some(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)

import numpy as np
import pytest
from scipy import stats

from tfadv.wgan.columns import Column
from tfadv.wgan.marginals import MOST_SLOTS, Quantiles
from tfadv.wgan.table_code import CalibratedDecoder, TableCode

LEVELS = np.linspace(0, 1, 20_001)


@pytest.mark.parametrize("count", [300, 50_000])
def test_a_skewed_column_keeps_its_spike_range_and_decimals(count):
    random = np.random.default_rng(0)
    numbers = np.where(random.random(count) < 0.6, 0, (50 + random.lognormal(3, 1.5, count)).round(2))
    drawn = Quantiles.fit(numbers, whole=False)(LEVELS)
    assert stats.ks_2samp(numbers, drawn).statistic < 0.005
    assert np.mean(drawn == 0) == pytest.approx(np.mean(numbers == 0), abs=1e-3)
    assert (drawn.min(), drawn.max()) == (0, numbers.max())
    assert np.mean((drawn > 0) & (drawn < 49)) < 0.002
    assert np.all(drawn == drawn.round(2))
    assert not np.isin(drawn, numbers).all()


def test_repeated_values_come_back_exactly_and_whole_numbers_keep_their_step():
    assert set(Quantiles.fit(np.repeat([17.5, 22, 99], 5), whole=False)(LEVELS)) == {17.5, 22, 99}
    assert set(Quantiles.fit(np.array([10.0, 35, 110]), whole=True)(LEVELS)) == {10, 35, 85, 110}
    assert set(Quantiles.fit(np.array([7.0]), whole=True)(LEVELS)) == {7}


def test_calibration_gives_a_biased_generator_the_tables_columns():
    random, count = np.random.default_rng(0), 3000
    amount = np.where(random.random(count) < 0.2, np.nan, random.exponential(size=count))
    city = np.r_[np.tile(np.arange(300), 3), np.zeros(count - 900, int)]
    columns = [
        Column("amount", "continuous", True),
        Column("city", "categorical", False, [str(n) for n in range(300)]),
        Column("double", "continuous", True),
    ]
    code = TableCode.fit(columns, np.stack([amount, city, 2 * amount], 1))
    assert code.layout == (2, (2, MOST_SLOTS))

    outputs = 3 + random.gumbel(size=(20_000, code.layout.width)).astype(np.float32)
    outputs[:, 0] += 2 * (outputs[:, 2] > outputs[:, 3])  # Larger where the cell is filled.
    rows = CalibratedDecoder(code, outputs)(outputs, random)
    filled = ~np.isnan(rows[:, 0])
    np.testing.assert_array_equal(np.isnan(rows[:, 2]), ~filled)
    assert filled.mean() == pytest.approx(np.mean(~np.isnan(amount)), abs=0.003)
    assert stats.ks_2samp(rows[filled, 0], amount, nan_policy="omit").statistic < 0.005
    assert stats.spearmanr(rows[filled, 0], outputs[filled, 0]).statistic > 0.9999
    np.testing.assert_allclose(
        np.bincount(rows[:, 1].astype(int)) / 20_000, np.bincount(city) / count, atol=0.004
    )
    assert len(set(rows[:, 1])) == 300

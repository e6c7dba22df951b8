"""`launch.wgan`."""

from collections.abc import Iterator

import numpy as np

from tfadv.cli.training import print_comparison, print_figures, train_or_use
from tfadv.core.config import LoadConfig
from tfadv.core.loading import load_for
from tfadv.wgan import Config, train

_TOY_FIGURES = ("modes_covered", "within_3_sigma", "least_share", "least_spread", "most_spread")
_TABLE_FIGURES = (
    *("column_distance", "correlation_error", "category_error"),
    *("classifier_auc", "nearest_distance", "copy_share"),
)


def wgan(config: Config, use: LoadConfig) -> None:
    """Learn a distribution with a Wasserstein GAN, and sample from it.

    With no flags, it learns eight Gaussians on a circle. With --train_file, it learns a CSV table,
    and writes synthetic rows and a report on them. With --load, it writes --num_samples more rows.
    """
    train_or_use(config, use, train, _samples, _show)


def _samples(run_dir: str, config: Config) -> Iterator[str]:
    model = load_for(run_dir, config, ("num_samples", "escape_formulas"))
    return model.csv(config.num_samples, np.random.default_rng(config.seed), config.escape_formulas)


def _show(summary: dict[str, float]) -> None:
    if "column_distance" in summary:
        print_comparison(summary, _TABLE_FIGURES, ("independent", "held_out"))
    else:
        print_figures(summary, _TOY_FIGURES)

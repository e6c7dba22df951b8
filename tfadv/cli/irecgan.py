"""The command `launch.irecgan`."""

import dataclasses

import numpy as np

from tfadv import irecgan as system
from tfadv.cli.training import print_comparison, print_figures, train_or_use
from tfadv.core.config import LoadConfig, given_settings, settled
from tfadv.core.errors import InputError
from tfadv.core.loading import load_for
from tfadv.core.logs import csv_text
from tfadv.data.formulas import escapes
from tfadv.irecgan.config import COLUMNS
from tfadv.irecgan.dataset import read_log

_COMPARED = ("average_reward", "precision_at_1", "hit_at_10", "mrr", "coverage", "slate_rank")


def irecgan(config: system.Config, use: LoadConfig) -> None:
    """Learn a recommender from click logs, with an adversarially trained user model (IRecGAN).

    With no flags, the logs come from a simulator. For your own, give --train_file.
    With --load, the recommendations for each visit in --test_file are written as CSV.
    """
    train_or_use(config, use, system.train, _recommendations, _show)


def _show(summary: dict[str, float]) -> None:
    print_comparison(summary, _COMPARED, ("markov", "popularity"))
    print_figures(summary, ("random_reward", "logged_reward", "oracle_reward", "test_clicks", "best_epoch"))


def _recommendations(run_dir: str, config: system.Config) -> str:
    if config.test_file is None:
        raise InputError("--load needs --test_file, a log of the visits to recommend for.")
    model = load_for(run_dir, config, ("test_file", "slate_size", "escape_formulas", *COLUMNS))
    config = dataclasses.replace(model.config, **given_settings(config))
    # Recommending reads neither, so the new log need not have the columns that training named.
    config = dataclasses.replace(config, slate_column=None, purchase_column=None)
    log = read_log(settled(config.test_file), config)
    histories = np.split(np.array(log.names, object)[log.clicks.values], log.clicks.starts[1:])
    slates = model.recommend(histories, config.slate_size)
    header = ["visit", *(f"item_{rank + 1}" for rank in range(config.slate_size))]
    rows = [(visit, *slate) for visit, slate in zip(log.visit_ids, slates, strict=True)]
    escaped = escapes(cell for row in rows for cell in row) if config.escape_formulas else {}
    return csv_text([header, *([escaped.get(cell, cell) for cell in row] for row in rows)])

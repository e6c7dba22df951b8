"""The visits to train, validate and test on, from the user's files or from the simulator."""

from typing import NamedTuple

import numpy as np

from tfadv.core.console import print_line
from tfadv.core.errors import InputError, warn
from tfadv.core.fingerprint import fingerprint
from tfadv.core.seeds import generator
from tfadv.data.clicks import ClickLog, read_clicks
from tfadv.data.ragged import Ragged, spans
from tfadv.data.vocabulary import Vocabulary
from tfadv.irecgan.catalogue import Traits
from tfadv.irecgan.config import COLUMNS, Config
from tfadv.irecgan.evaluation import HeldOut
from tfadv.irecgan.simulator import ITEMS, Simulator
from tfadv.irecgan.visits import NONE, Visits

_TEST_SHARE, _VALID_SHARE, _MOST_VALID_VISITS = 0.1, 0.05, 3000


class Dataset(NamedTuple):
    items: Vocabulary
    train: Visits
    valid: HeldOut
    test: HeldOut
    known: Visits  # All but the test's: what the counting baselines may use.
    simulator: Simulator | None = None

    @property
    def popularity(self) -> np.ndarray:
        return np.bincount(self.train.clicks[self.train.clicks != NONE], minlength=len(self.items))

    @property
    def traits(self) -> Traits:
        slates, clicked = self.train.slates.lengths, self.train.clicks != NONE
        return Traits(
            bool(slates[clicked].all()),
            bool(slates[self.train.lasts].any()),
            bool(self.train.purchases.any()),
        )

    @property
    def fingerprint(self) -> str:
        parts = self.train, self.valid.visits, self.test.visits
        arrays = [array for part in parts for array in (part.clicks, part.purchases, part.slates.values)]
        return fingerprint(self.items.words, *arrays)


def load_dataset(config: Config) -> Dataset:
    if config.train_file is None:
        return _simulated(config)
    log = read_log(config.train_file, config)
    if "stdout" in config.log_formats:
        roles = ", ".join(f"{role} {name!r}" for role, name in log.columns.items())
        print_line(f"Read {len(log.clicks.values):,} clicks in {len(log.visit_ids):,} visits: {roles}.")
    kept = np.arange(len(log.visit_ids))
    if config.test_file is None:
        kept, latest = _split_latest(kept)
    items = _catalogue(log, kept)
    if len(items) < config.slate_size:
        raise InputError(
            f"{config.train_file} has {len(items)} items to train on, too few for --slate_size="
            f"{config.slate_size}. Lower it, or give a longer log."
        )
    if config.test_file is None:
        test = _held_out(log, latest, items, f"The latest tenth of the visits in {config.train_file}")
    else:
        test = _read_held_out(config.test_file, items, config)
    known = encode(log, kept, items)
    if config.valid_file is None:
        return Dataset(items, *_split_validation(known, config), test, known)
    return Dataset(items, known, _read_held_out(config.valid_file, items, config), test, known)


def read_log(path: str, config: Config) -> ClickLog:
    return read_clicks(path, **{name.removesuffix("_column"): getattr(config, name) for name in COLUMNS})


def encode(log: ClickLog, visits: np.ndarray, items: Vocabulary) -> Visits:
    """Those visits of a log, without their unknown items."""
    ids, rows = items.ids(log.names), _rows(log, visits)
    clicks = Ragged(ids[log.clicks.values[rows]], log.clicks.lengths[visits])
    known, slates = clicks.values < len(items), None
    if log.slates is not None:
        slates = log.slates.take(rows[known])
        slates = Ragged(ids[slates.values], slates.lengths)
        slates = slates.where(slates.values < len(items))
    return Visits.of_clicks(clicks.where(known), log.purchases[rows[known]], slates)


def _simulated(config: Config) -> Dataset:
    simulator = Simulator(config.seed, config.slate_size)
    visits = simulator.logs(config.logged_visits, config.optimal_share)
    known, test = map(visits.take, _split_latest(np.arange(len(visits))))
    items = Vocabulary([str(item) for item in range(ITEMS)])
    return Dataset(items, *_split_validation(known, config), _next_clicks(test, config), known, simulator)


def _split_latest(visits: np.ndarray) -> list[np.ndarray]:
    return np.split(visits, [int(len(visits) * (1 - _TEST_SHARE))])


def _split_validation(visits: Visits, config: Config) -> tuple[Visits, HeldOut]:
    """At random, since the latest visits say the most about those to come."""
    order = generator(config.seed, "validation").permutation(len(visits))
    count = min(round(_VALID_SHARE * len(visits)), _MOST_VALID_VISITS)
    # Far enough to include a next click.
    count = max(count, int(np.argmax(visits.lengths[order] > 2)) + 1)
    train = visits.take(np.sort(order[count:]))
    _next_clicks(train, config)
    return train, _next_clicks(visits.take(order[:count]), config)


def _next_clicks(visits: Visits, config: Config) -> HeldOut:
    steps = np.flatnonzero((visits.clicks != NONE) & (visits.positions > 0))
    if not len(steps):
        source = config.train_file or f"--logged_visits={config.logged_visits}"
        raise InputError(
            f"{source} has too few visits of two or more clicks to train and evaluate. Give more."
        )
    return HeldOut(visits, steps, np.zeros(0, int))


def _rows(log: ClickLog, visits: np.ndarray) -> np.ndarray:
    return spans(log.clicks.starts[visits], log.clicks.lengths[visits])


def _catalogue(log: ClickLog, visits: np.ndarray) -> Vocabulary:
    """The items that were clicked or shown, in an order that the file's does not affect."""
    rows = _rows(log, visits)
    codes = log.clicks.values[rows]
    if log.slates is not None:
        codes = np.append(codes, log.slates.take(rows).values)
    return Vocabulary(sorted(log.names[code] for code in np.unique(codes)))


def _read_held_out(path: str, items: Vocabulary, config: Config) -> HeldOut:
    log = read_log(path, config)
    return _held_out(log, np.arange(len(log.visit_ids)), items, path)


def _held_out(log: ClickLog, chosen: np.ndarray, items: Vocabulary, source: str) -> HeldOut:
    rows, visits = _rows(log, chosen), encode(log, chosen, items)
    known = items.ids(log.names)[log.clicks.values[rows]] < len(items)
    later = ~np.isin(rows, log.clicks.starts)
    if not later.any():
        raise InputError(f"{source} has no visit of two or more clicks, so there is no next click to score.")
    if not known.all():
        warn(
            f"{source} has {np.sum(~known):,} of its {len(rows):,} clicks on items that are not in the "
            "training visits. They are skipped in histories, and count as misses."
        )
    missed = rows[later & ~known]
    sizes = np.zeros(len(missed), int) if log.slates is None else log.slates.lengths[missed]
    return HeldOut(visits, np.flatnonzero(visits.clicks != NONE)[later[known]], sizes)

"""The trained recommender, as `tfadv.load` returns it."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from tfadv.core.errors import InputError, warn, whole_number
from tfadv.core.run_dir import config_from
from tfadv.core.seeds import generator
from tfadv.core.state import State, set_state
from tfadv.data.ragged import Ragged
from tfadv.data.vocabulary import Vocabulary
from tfadv.irecgan.config import Config
from tfadv.irecgan.networks import ClickModel
from tfadv.irecgan.ranking import NetworkRanker
from tfadv.irecgan.visits import Visits


class Recommender:
    """`items` is the catalogue. `skipped` counts the unknown items in the last call's histories."""

    def __init__(self, config: Config, state: State) -> None:
        self.config, self.skipped = config, 0
        self._vocabulary = Vocabulary(state["items"]["words"])
        self.items = self._vocabulary.words
        self._popular = np.argsort(-state["popularity"], kind="stable")
        network = ClickModel(state["popularity"], config, generator(config.seed, "best"))
        set_state(network, state["best"]["network"])
        self._ranker = NetworkRanker(network, config)

    def recommend(self, histories: Iterable[Iterable[str | int]], k: int = 10) -> list[list[str]]:
        """The `k` best item ids, best first, for each history of ids, oldest first.

        Ids are text, and a whole number stands for its digits. A history with no known item gets the most
        popular ones.
        """
        if whole_number("k", k, least=1) > len(self.items):
            raise InputError(f"There are only {len(self.items)} items, so {k} cannot be recommended.")
        if not isinstance(histories, Iterable):
            raise InputError(f"recommend takes a list of histories, not {histories!r}.")
        texts = [_as_text(history) for history in histories]
        ids = self._vocabulary.ids(item for history in texts for item in history)
        known = ids < len(self.items)
        self.skipped = int(np.sum(~known))
        if self.skipped:
            warn(
                f"Skipped {self.skipped:,} of {len(ids):,} clicks, whose items were not in the training logs."
            )
        visits = Visits.of_clicks(Ragged(ids, np.array(list(map(len, texts)), int)).where(known))
        best, begun = np.tile(self._popular[:k], (len(visits), 1)), visits.lengths > 1
        if begun.any():
            best[begun] = self._ranker.top(visits, visits.lasts[begun], int(k))
        return [[self.items[item] for item in row] for row in best.tolist()]


def restore_model(description: dict[str, Any], state: State) -> Recommender:
    return Recommender(config_from(description, Config), state)


def _as_text(history: Any) -> list[str]:
    if isinstance(history, str | bytes) or not isinstance(history, Iterable):
        raise InputError(f"A history is a list of item ids, not {history!r}. Write [[id, id], [id], ...].")
    items = list(history)
    for item in items:
        if not isinstance(item, str | numbers.Integral):
            raise InputError(f"An item id is text or a whole number, not {item!r}.")
    return list(map(str, items))

"""The model of a `launch.keyphrase` run."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tfadv.core.errors import InputError, whole_number
from tfadv.core.run_dir import config_from
from tfadv.core.state import State, set_state
from tfadv.data.documents import Document, document_from
from tfadv.keyphrase.config import Config
from tfadv.keyphrase.cutoff import Cutoff
from tfadv.keyphrase.lexicon import Lexicon, warn_of_long
from tfadv.keyphrase.network import make_network
from tfadv.keyphrase.ranking import Ranker


class KeyphraseModel:
    def __init__(self, ranker: Ranker, cutoff: Cutoff, max_tokens: int) -> None:
        self._ranker, self._cutoff, self.max_tokens = ranker, cutoff, max_tokens

    def predict(self, texts: Iterable[str | Mapping[str, Any]], k: int | None = None) -> list[list[str]]:
        """Each text's keyphrases, best first: those that pass the cut-off, or the best `k`.

        A text may also be a mapping with the fields of a file's record, such as `title` and `abstract`.
        """
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
            raise InputError("predict takes a list of texts. For one text, write predict([text])[0].")
        if hasattr(texts, "columns"):
            raise InputError('A data frame would be read as its column names. Give frame.to_dict("records").')
        k = None if k is None else whole_number("k", k, least=1)
        documents = [_document(text, number) for number, text in enumerate(texts)]
        warn_of_long(documents, self.max_tokens, "predict")
        return list(self._ranker.tag(documents, self._cutoff, k))

    def json_lines(self, documents: Sequence[Document]) -> Iterator[str]:
        """The lines of predictions.jsonl, each made when it is asked for."""
        for document, phrases in zip(documents, self._ranker.tag(documents, self._cutoff), strict=True):
            yield json.dumps({"id": document.id, "keyphrases": phrases}) + "\n"


def restore_model(description: dict[str, Any], state: State) -> KeyphraseModel:
    config = config_from(description, Config)
    best = max(state["best_mle"], state["best_rl"], key=lambda kept: kept["score"] or 0)
    lexicon = Lexicon(config)
    set_state(lexicon, state["lexicon"])
    network = make_network(lexicon, config)
    # A run that was stopped before its first validation has kept no model yet.
    set_state(network, state["learner"]["average"] if best["score"] is None else best["network"])
    return KeyphraseModel(Ranker(network, lexicon, config), Cutoff(*best["cutoff"]), config.max_tokens)


def _document(text: Any, number: int) -> Document:
    if not isinstance(text, str | Mapping):
        raise InputError(f"texts[{number}] must be a text or a mapping, not {type(text).__name__}.")
    return document_from({"text": text} if isinstance(text, str) else text, number, f"texts[{number}]")

"""From a config to a finished keyphrase run. Input is checked before TensorFlow is imported."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tfadv.core.devices import use_device
from tfadv.core.driver import Result, drive
from tfadv.core.run_dir import check_same_data, open_run
from tfadv.core.state import State
from tfadv.keyphrase.config import Config, check_combination, with_defaults
from tfadv.keyphrase.corpus import read_corpus
from tfadv.keyphrase.lexicon import Lexicon, warn_of_long

if TYPE_CHECKING:
    from tfadv.keyphrase.trainer import KeyphraseTrainer


def train(config: Config) -> Result:
    """Runs, or resumes, the training. Raises `InputError` before anything is written."""
    config, state = open_run(config)
    with build_trainer(config, state) as (trainer, config, device):
        name = f"keyphrase_{config.alg}_{config.task or Path(str(config.train_file)).stem}"
        return drive(trainer, config, state, name, device)


@contextlib.contextmanager
def build_trainer(
    config: Config, state: State | None = None
) -> Iterator[tuple["KeyphraseTrainer", Config, str]]:
    """The trainer on its device, the config with all that the data decided, and the device's name."""
    check_combination(config)
    corpus = read_corpus(config)
    check_same_data(config, state, corpus.fingerprint())
    config = with_defaults(config, len(corpus.train))
    for documents, part in zip(corpus, ("Training", "Validation", "Test"), strict=True):
        warn_of_long(documents, config.max_tokens, f"{part} data")
    lexicon = Lexicon.counted(corpus.train, config)
    with use_device(config) as device:
        from tfadv.keyphrase.trainer import KeyphraseTrainer

        yield KeyphraseTrainer(corpus, lexicon, config), config, device

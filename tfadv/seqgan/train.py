"""From a config to a finished SeqGAN run. Input is checked before TensorFlow is imported."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tfadv.core.config import warn_of_unused
from tfadv.core.devices import use_device
from tfadv.core.driver import Result, drive
from tfadv.core.errors import InputError
from tfadv.core.run_dir import check_same_data, open_run
from tfadv.core.state import State
from tfadv.seqgan.config import ROUND_SETTINGS, Config, with_defaults
from tfadv.seqgan.corpus import Corpus, read_corpus
from tfadv.seqgan.oracle import Oracle, read_oracle, small_oracle

if TYPE_CHECKING:
    from tfadv.seqgan.trainer import SeqGanTrainer


def train(config: Config) -> Result:
    """Runs, or resumes, SeqGAN. Raises `InputError` before anything is written."""
    config, state = open_run(config)
    with build_trainer(config, state) as (trainer, config, device):
        source = Path(config.train_file or config.oracle or "oracle").stem
        return drive(trainer, config, state, f"{config.alg}_{source}", device)


@contextlib.contextmanager
def build_trainer(
    config: Config, state: State | None = None
) -> Iterator[tuple["SeqGanTrainer", Config, str]]:
    """The trainer on its device, the config with all that the data decided, and the device's name."""
    warn_of_unused(config, config.alg, ROUND_SETTINGS if config.alg == "mle" else ())
    data = _read_data(config)
    with use_device(config) as device:
        from tfadv.seqgan.quality import OracleJudge, TextJudge
        from tfadv.seqgan.trainer import SeqGanTrainer

        judge = TextJudge(data, config) if isinstance(data, Corpus) else OracleJudge(data, config)
        check_same_data(config, state, judge.corpus.fingerprint)
        config = with_defaults(config, judge.corpus.train.lengths)
        yield SeqGanTrainer(judge, config), config, device


def _read_data(config: Config) -> Corpus | Oracle:
    if config.train_file is not None:
        return read_corpus(config.train_file, config)
    for name in ("valid_file", "test_file", "tokens", "vocab_size"):
        if getattr(config, name) != getattr(Config, name):
            raise InputError(f"--{name} goes with --train_file. An oracle makes its own data.")
    return small_oracle() if config.oracle is None else read_oracle(config.oracle)

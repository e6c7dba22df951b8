"""From a config to a finished run. Input is checked before TensorFlow is imported."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tfadv.core.devices import use_device
from tfadv.core.driver import Result, drive
from tfadv.core.run_dir import check_same_data, open_run
from tfadv.core.state import State
from tfadv.irecgan.config import Config, check, with_defaults
from tfadv.irecgan.dataset import load_dataset

if TYPE_CHECKING:
    from tfadv.irecgan.trainer import Trainer


def train(config: Config) -> Result:
    """Runs, or resumes, IRecGAN or one of its baselines. Raises `InputError` before anything is written."""
    config, state = open_run(config)
    with build_trainer(config, state) as (trainer, config, device):
        return drive(trainer, config, state, f"{config.alg}_{config.task or 'logs'}", device)


@contextlib.contextmanager
def build_trainer(config: Config, state: State | None = None) -> Iterator[tuple["Trainer", Config, str]]:
    """The trainer on its device, the config with all that the logs decided, and the device's name."""
    check(config)
    dataset = load_dataset(config)
    check_same_data(config, state, dataset.fingerprint)
    config = with_defaults(config, len(dataset.train.clicks))
    with use_device(config) as device:
        from tfadv.irecgan.trainer import Trainer

        yield Trainer(dataset, config), config, device

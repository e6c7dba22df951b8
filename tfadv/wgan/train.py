"""From a config to a finished run. Input is checked before TensorFlow is imported."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tfadv.core.console import print_line
from tfadv.core.devices import use_device
from tfadv.core.driver import Result, drive
from tfadv.core.run_dir import check_same_data, open_run
from tfadv.core.state import State
from tfadv.wgan.config import Config
from tfadv.wgan.problems import problem_for

if TYPE_CHECKING:
    from tfadv.wgan.trainer import Trainer


def train(config: Config) -> Result:
    """Runs, or resumes, WGAN or WGAN-GP. Raises `InputError` before anything is written."""
    config, state = open_run(config)
    with build_trainer(config, state) as (trainer, config, device):
        if "stdout" in config.log_formats:
            for line in trainer.problem.describe():
                print_line(line)
        return drive(trainer, config, state, f"{config.alg}_{trainer.problem.name}", device)


@contextlib.contextmanager
def build_trainer(config: Config, state: State | None = None) -> Iterator[tuple["Trainer", Config, str]]:
    """The trainer on its device, the config with all that the data decided, and the device's name."""
    problem = problem_for(config)
    check_same_data(config, state, problem.fingerprint)
    with use_device(config) as device:
        from tfadv.wgan.trainer import Trainer

        yield Trainer(problem), problem.config, device

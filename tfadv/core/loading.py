"""Opens the trained model of any system. Its module is found by name, so no system is imported here."""

import importlib
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tfadv.core.config import RunConfig, given_settings
from tfadv.core.devices import import_tensorflow, use_device
from tfadv.core.errors import InputError
from tfadv.core.run_dir import read_config, read_description, read_trained_state
from tfadv.core.state import State, fitting_checkpoint
from tfadv.core.systems import SYSTEMS


def load(run_dir: str | os.PathLike[str]) -> Any:
    """The model in a run directory's last checkpoint. It takes and returns plain NumPy or Python values."""
    folder = Path(run_dir).expanduser()
    description, state = read_description(folder), read_trained_state(folder)
    with fitting_checkpoint(folder):
        return restore_model(description, state["trainer"])


def load_for(run_dir: str, config: RunConfig, usable: Collection[str]) -> Any:
    """The model for a command's `--load`, on the device that `config` names."""
    refuse_training_flags(config, usable)
    folder = Path(run_dir)
    read_config(folder, type(config))
    description, state = read_description(folder) | {"jit": config.jit}, read_trained_state(folder)
    with use_device(config), fitting_checkpoint(folder):
        return restore_model(description, state["trainer"])


def refuse_training_flags(config: RunConfig, usable: Collection[str]) -> None:
    """Beside the device's flags and the seed, only the `usable` ones have a meaning with `--load`."""
    if unusable := sorted(given_settings(config).keys() - {"gpu", "threads", "seed", "jit", *usable}):
        raise InputError(f"--load does no training, so --{unusable[0]} has no use with it. Leave it out.")


def restore_model(description: dict[str, Any], state: State) -> Any:
    """`description` is a run's config.json, and `state` its trainer's."""
    if description["command"] not in SYSTEMS:
        raise InputError(
            f"This tfadv has no command {description['command']!r}, which made the run. Upgrade it."
        )
    import_tensorflow()
    models = importlib.import_module(f"{SYSTEMS[description['command']].package}.models")
    return models.restore_model(description, state)

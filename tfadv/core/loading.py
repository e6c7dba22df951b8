"""Opens the trained model of any system. Its module is found by name, so no system is imported here."""

import importlib
import os
from pathlib import Path
from typing import Any

from tfadv.core.devices import import_tensorflow
from tfadv.core.errors import InputError
from tfadv.core.run_dir import read_description, read_trained_state
from tfadv.core.state import State, fitting_checkpoint

# For each command, the module whose `restore_model(description, trainer_state)` rebuilds its model.
_MODULES = {"mdirl": "tfadv.imitation.models", "rl": "tfadv.rl.models"}


def load(run_dir: str | os.PathLike[str]) -> Any:
    """The model in a run directory's last checkpoint. It takes and returns plain NumPy or Python values."""
    folder = Path(run_dir).expanduser()
    description, state = read_description(folder), read_trained_state(folder)
    with fitting_checkpoint(folder):
        return restore_model(description, state["trainer"])


def restore_model(description: dict[str, Any], state: State) -> Any:
    """`description` is a run's config.json, and `state` its trainer's."""
    if description["command"] not in _MODULES:
        raise InputError(
            f"This tfadv has no command {description['command']!r}, which made the run. Upgrade it."
        )
    import_tensorflow()
    return importlib.import_module(_MODULES[description["command"]]).restore_model(description, state)

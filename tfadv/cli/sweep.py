"""The sweep command."""

from tfadv.core.errors import InputError
from tfadv.experiments.sweep.config import SweepConfig


def sweep(config: SweepConfig, *command: str) -> int:
    """Run a training command for every combination of its flags' values."""
    raise InputError("Name a training command after --.")

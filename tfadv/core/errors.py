"""The failures and warnings that are addressed to the user."""

import importlib.util
import numbers
import warnings
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """A setting or a file cannot be used. The message names the cause and the remedy."""


class TrainingError(RuntimeError):
    """A run cannot go on: it diverged, or its environment or disk failed."""


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run, after a checkpoint."""

    def __init__(self, run_dir: Path, signal_number: int) -> None:
        super().__init__(
            f"Stopped, and saved. To go on, train with run_dir={str(run_dir)!r} and resume=True."
        )
        self.run_dir, self.signal_number = run_dir, signal_number


class InputWarning(UserWarning):
    """The input is usable, but something in it was changed, assumed or ignored."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)


def whole_number(name: str, value: Any, least: int = 0) -> int:
    """Checks an argument of a model's method."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Refuses, with the install command, when an optional package is missing."""
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"{purpose} needs the package {module}. In the tfadv folder, run: pip install '.[{extra}]'"
        )

"""Learning from an adversary's reward. Importing this package does not import TensorFlow."""

from tfadv.core.errors import InputError, InputWarning, TrainingError
from tfadv.core.loading import load
from tfadv.core.version import VERSION as __version__
from tfadv.data.demos import read_demos
from tfadv.data.logs import read_log
from tfadv.data.runs import read_runs
from tfadv.envs.multigoal import register as _register_multigoal

__all__ = [
    "InputError",
    "InputWarning",
    "TrainingError",
    "__version__",
    "load",
    "read_demos",
    "read_log",
    "read_runs",
]

_register_multigoal()

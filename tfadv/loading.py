"""Opens the trained model of any system."""

import os
from pathlib import Path
from typing import Any


def load(run_dir: str | os.PathLike[str]) -> Any:
    """The model in a run directory's last checkpoint. It takes and returns plain NumPy or Python values."""
    from tfadv.imitation.loading import load_model

    return load_model(Path(run_dir).expanduser())

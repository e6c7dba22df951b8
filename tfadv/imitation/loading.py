"""Opens an imitation run's model."""

from pathlib import Path
from typing import TYPE_CHECKING

from tfadv.core.devices import import_tensorflow
from tfadv.core.run_dir import read_config, read_trained_state
from tfadv.core.state import fitting_checkpoint
from tfadv.imitation.config import BANDIT, Config

if TYPE_CHECKING:
    from tfadv.imitation.models import BanditModel, StateModel


def load_model(run_dir: Path) -> "BanditModel | StateModel":
    config, state = read_config(run_dir, Config), read_trained_state(run_dir)
    import_tensorflow()
    from tfadv.imitation.models import BanditModel, StateModel

    with fitting_checkpoint(run_dir):
        return (BanditModel if config.env_id == BANDIT else StateModel)(config, state["trainer"])

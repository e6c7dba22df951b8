"""DQN and SAC, and playing any trained agent: `train` and `play` are all that their commands do.

The package also holds what imitation builds on: the episodic loop, evaluation, replay and the actor-critic.
"""

from tfadv.rl.config import Config
from tfadv.rl.play import PlayConfig, play
from tfadv.rl.train import train

__all__ = ["Config", "PlayConfig", "play", "train"]

"""Imitation by MD-AIRL and RAIRL: `train(Config(...))` is all that `launch.mdirl` does."""

from tfadv.imitation.config import Config
from tfadv.imitation.train import train

__all__ = ["Config", "train"]

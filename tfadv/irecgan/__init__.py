"""IRecGAN: a recommender trained on click logs and on an adversarially trained user model."""

from tfadv.irecgan.config import Config
from tfadv.irecgan.train import train

__all__ = ["Config", "train"]

"""Wasserstein GANs, for toy distributions and for tables: `train` is all that the command does."""

from tfadv.wgan.config import Config
from tfadv.wgan.train import train

__all__ = ["Config", "train"]

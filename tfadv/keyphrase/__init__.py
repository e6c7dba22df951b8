"""Keyphrase generation with a copy mechanism, fine-tuned by policy gradient."""

from tfadv.keyphrase.config import Config
from tfadv.keyphrase.train import train

__all__ = ["Config", "train"]

"""SeqGAN: a generator of sequences, trained by likelihood and then against a discriminator."""

from tfadv.seqgan.config import Config
from tfadv.seqgan.train import train

__all__ = ["Config", "train"]

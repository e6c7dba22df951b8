"""What a user's own agent, discriminator or regulariser is built on. See docs/extending.md."""

from tfadv.core.devices import import_tensorflow

import_tensorflow()

from tfadv.imitation.baselines import DacDiscriminator as Discriminator  # noqa: E402
from tfadv.ops.regularizers import Categorical as Regularizer  # noqa: E402
from tfadv.rl.own_agent import OwnAgent as Agent  # noqa: E402

__all__ = ["Agent", "Discriminator", "Regularizer"]

"""The mirror-descent step size."""

from tfadv.imitation.config import Config


def alpha_at(config: Config, steps: int, episodes: int) -> float:
    """α = alpha + (alphaT − alpha) · max(steps − burnin_steps, 0) / num_steps.

    In a run with no `num_steps`, the share of its episodes takes the place of the last factor.
    """
    if config.num_steps is not None:
        share = max(steps - config.burnin_steps, 0) / config.num_steps
    else:
        share = episodes / config.episodes if config.episodes and steps > config.burnin_steps else 0.0
    return config.alpha + (config.alphaT - config.alpha) * share

"""The mirror-descent step size."""

from tfadv.imitation.config import Config


class AlphaSchedule:
    """α = alpha + (alphaT − alpha) · max(steps − burnin_steps, 0) / num_steps.

    In a run with no `num_steps`, the share of its episodes takes the place of the last factor. When a
    run is extended, α waits where it was until the longer schedule catches up.
    """

    stored = ("reached",)

    def __init__(self, config: Config) -> None:
        self._config = config
        self.reached = config.alpha or 1.0

    def advance_to(self, steps: int, episodes: int) -> float:
        config = self._config
        if config.alpha is None:
            return self.reached
        if config.num_steps is not None:
            share = max(steps - config.burnin_steps, 0) / config.num_steps
        else:
            share = episodes / config.episodes if config.episodes and steps > config.burnin_steps else 0.0
        self.reached = max(self.reached, config.alpha + (config.alphaT - config.alpha) * share)
        return self.reached

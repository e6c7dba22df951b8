"""The command `launch.rl`."""

from tfadv import rl as reinforcement
from tfadv.cli.training import print_figures, train_or_use
from tfadv.core.config import LoadConfig
from tfadv.rl.scoring import score
from tfadv.rl.train import build_trainer


def rl(config: reinforcement.Config, use: LoadConfig) -> None:
    """Train DQN or SAC on an environment's reward, or on one that launch.mdirl learned.

    With no flags, it trains DQN on CartPole-v1.
    With --load, a trained policy is evaluated, and its episodes are written as CSV.
    """
    train_or_use(
        config,
        use,
        reinforcement.train,
        lambda run_dir, config: score(run_dir, config, build_trainer),
        lambda summary: print_figures(summary, ["eval_return"]),
    )

"""The command `launch.mdirl`."""

from tfadv import imitation
from tfadv.cli.training import print_figures, train_or_use
from tfadv.core.config import LoadConfig
from tfadv.imitation.train import build_trainer
from tfadv.rl.scoring import score

_HEADLINES = (
    *("pi/div", "uniform_div", "eval_return", "bc_return", "expert_return"),
    *("bc/heldout_error", "bc/constant_error", *(f"goal_share_{number}" for number in range(4))),
)


def mdirl(config: imitation.Config, use: LoadConfig) -> None:
    """Imitate an expert with mirror-descent adversarial imitation (MD-AIRL).

    With no flags, the task is a bandit. For a task with states, give --env_id and --demos;
    CartPole-v1, Acrobot-v1, Pendulum-v1 and tfadv/MultiGoal-v0 have built-in demonstrations.
    With --load, a trained policy is evaluated, and its episodes are written as CSV.
    """
    train_or_use(
        config,
        use,
        imitation.train,
        lambda run_dir, config: score(run_dir, config, build_trainer),
        lambda summary: print_figures(summary, _HEADLINES),
    )

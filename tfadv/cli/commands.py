"""The commands, as `python -m launch.<name>` and as `tfadv <name>`."""

import inspect
import os
import statistics
import sys
from collections.abc import Callable
from typing import Any

from tfadv import imitation
from tfadv import rl as reinforcement
from tfadv.cli.runner import run_command
from tfadv.cli.sweep import sweep
from tfadv.core.config import LoadConfig
from tfadv.core.console import format_number, print_line
from tfadv.core.driver import Result
from tfadv.core.errors import InputError
from tfadv.core.files import output_writer
from tfadv.core.run_dir import refuse_run_file
from tfadv.core.version import VERSION
from tfadv.experiments.benchmark import BenchmarkConfig, run_benchmark
from tfadv.imitation.train import build_trainer as build_imitation
from tfadv.rl.play import scores_csv
from tfadv.rl.scoring import score
from tfadv.rl.train import build_trainer as build_reinforcement

_HEADLINES = (
    *("pi/div", "uniform_div", "eval_return", "bc_return", "expert_return"),
    *("bc/heldout_error", "bc/constant_error", *(f"goal_share_{number}" for number in range(4))),
    *("train_seconds", "compile_seconds"),
)


def mdirl(config: imitation.Config, use: LoadConfig) -> None:
    """Imitate an expert with mirror-descent adversarial imitation (MD-AIRL).

    With no flags, the task is a bandit. For a task with states, give --env_id and --demos;
    CartPole-v1, Acrobot-v1, Pendulum-v1 and tfadv/MultiGoal-v0 have built-in demonstrations.
    With --load, a trained policy is evaluated, and its episodes are written as CSV.
    """
    _train_or_score(config, use, imitation.train, build_imitation)


def rl(config: reinforcement.Config, use: LoadConfig) -> None:
    """Train DQN or SAC on an environment's reward, or on one that launch.mdirl learned.

    With no flags, it trains DQN on CartPole-v1.
    With --load, a trained policy is evaluated, and its episodes are written as CSV.
    """
    _train_or_score(config, use, reinforcement.train, build_reinforcement)


def play(config: reinforcement.PlayConfig) -> None:
    """Score, watch, record or export the agent of a launch.rl or launch.mdirl run.

    Each episode's length and return are written as CSV, and their mean goes to standard error.
    """
    rows = reinforcement.play(config)
    if rows and config.output is None:
        print_line(scores_csv(rows).rstrip())
    if returns := [row["total_reward"] for row in rows]:
        print(
            f"Mean return {format_number(statistics.fmean(returns))} over {len(returns)} episodes at epsilon "
            f"{config.epsilon:g} (from {format_number(min(returns))} to {format_number(max(returns))}).",
            file=sys.stderr,
        )
    for path in filter(None, (config.output, config.record, config.video, config.export)):
        print(f"Wrote {path}", file=sys.stderr)


def benchmark(config: BenchmarkConfig) -> None:
    """Measure the compiled updates against a loop of separate calls, and write the times as CSV."""
    write = output_writer(config.output)
    write(run_benchmark(config))


_COMMANDS: dict[str, Callable[..., int | None]] = {
    "mdirl": mdirl,
    "rl": rl,
    "play": play,
    "sweep": sweep,
    "benchmark": benchmark,
}


def launch(name: str) -> int:
    return run_command(_COMMANDS[name], f"python -m launch.{name}", sys.argv[1:])


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in _COMMANDS:
        # As under `python -m`, so that --env_id=my_module:MyEnv-v0 finds a module in this folder.
        sys.path.append(os.getcwd())
        return run_command(_COMMANDS[name], f"tfadv {name}", arguments)
    if name == "--version":
        print(VERSION)
    elif name in ("-h", "--help"):
        print("usage: tfadv COMMAND [flags]\n")
        for listed, command in _COMMANDS.items():
            print(f"  {listed:<10} {str(inspect.getdoc(command)).splitlines()[0]}")
    else:
        print(f"error: {name!r} is not a command. Choose from {', '.join(_COMMANDS)}.", file=sys.stderr)
        return 2
    return 0


def _train_or_score(
    config: Any, use: LoadConfig, train: Callable[..., Result], build_trainer: Callable[..., Any]
) -> None:
    if use.load is not None:
        refuse_run_file("--output", use.output)
        write = output_writer(use.output)
        write(score(use.load, config, build_trainer))
    elif use.output is not None:
        raise InputError("--output goes with --load. A training run writes into --run_dir.")
    else:
        _print_result(train(config))


def _print_result(result: Result) -> None:
    steps = result.summary["total_steps"]
    print(f"Finished {steps} steps." if steps else f"Finished {result.summary['updates']} updates.")
    for key in _HEADLINES:
        if key in result.summary:
            print(f"  {key:<18} {format_number(result.summary[key])}")
    print(f"Files are in {result.run_dir}")

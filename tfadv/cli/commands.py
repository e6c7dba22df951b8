"""The commands, as `python -m launch.<name>` and as `tfadv <name>`."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path

from tfadv import imitation
from tfadv.cli.runner import run_command
from tfadv.core.config import LoadConfig
from tfadv.core.console import format_number
from tfadv.core.driver import Result
from tfadv.core.errors import InputError
from tfadv.core.files import output_writer
from tfadv.core.run_dir import is_run_file
from tfadv.core.version import VERSION
from tfadv.experiments.benchmark import BenchmarkConfig, run_benchmark
from tfadv.imitation.scoring import score

_HEADLINES = ("pi/div", "uniform_div", "eval_return", "expert_return", "train_seconds", "compile_seconds")


def mdirl(config: imitation.Config, use: LoadConfig) -> None:
    """Imitate an expert with mirror-descent adversarial imitation (MD-AIRL).

    With no flags, the task is a bandit. For a task with states, give --env_id and --demos.
    With --load, a trained policy is evaluated, and its episodes are written as CSV.
    """
    if use.load is not None:
        if use.output is not None and is_run_file(Path(use.output)):
            raise InputError(f"--output={use.output} is one of a run's own files. Choose another name.")
        write = output_writer(use.output)
        write(score(use.load, config))
    elif use.output is not None:
        raise InputError("--output goes with --load. A training run writes into --run_dir.")
    else:
        _print_result(imitation.train(config))


def benchmark(config: BenchmarkConfig) -> None:
    """Measure the compiled updates against a loop of separate calls, and write the times as CSV."""
    write = output_writer(config.output)
    write(run_benchmark(config))


_COMMANDS: dict[str, Callable[..., None]] = {"mdirl": mdirl, "benchmark": benchmark}


def launch(name: str) -> int:
    return run_command(_COMMANDS[name], f"python -m launch.{name}", sys.argv[1:])


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in _COMMANDS:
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


def _print_result(result: Result) -> None:
    print(f"Finished {result.summary['total_steps']} steps.")
    for key in _HEADLINES:
        if key in result.summary:
            print(f"  {key:<16} {format_number(result.summary[key])}")
    print(f"Files are in {result.run_dir}")

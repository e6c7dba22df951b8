"""The sweep command: from flags with several values to one config for each point."""

import dataclasses
import itertools
import json
import math
import re
import signal
import sys
from collections.abc import Sequence

from tfadv.cli.flags import parse_flags
from tfadv.core.config import RunConfig, value_type
from tfadv.core.errors import InputError
from tfadv.experiments.sweep.config import SweepConfig
from tfadv.experiments.sweep.grid import system_of
from tfadv.experiments.sweep.run import Ending, run_sweep

_MOST_POINTS = 10_000
_NOT_FOR_A_POINT = {
    "run_dir": "Give --run_dir before the --.",
    "expr_dir": "The runs go into the sweep's --run_dir.",
    "resume": "To resume, repeat the sweep's command as it was.",
}


def sweep(config: SweepConfig, *words: str) -> int:
    r"""Run a training command for every combination of its flags' values.

      --run_dir=expr/study --seeds=0,1,2 -- mdirl --alg=mdirl,rairl --reg_type=shannon,tsallis

    Commas separate the values to try, and \, is a comma within one. To sweep a list or JSON, repeat
    its flag: --hidden_sizes=64,64 --hidden_sizes=128,128. The command's --threads are for each run.
    Repeating a sweep skips its finished runs and resumes the others.
    """
    try:
        ending = run_sweep(config, grid_configs(words, config.seeds))
    except KeyboardInterrupt:
        ending = Ending(signal_number=signal.SIGINT)
    if ending.signal_number is not None:
        print("Stopped. To go on from each run's last checkpoint, repeat the command.", file=sys.stderr)
        return 128 + ending.signal_number
    if ending.failures:
        print(
            f"error: {ending.failures} of the runs failed. Repeat the command to try again.", file=sys.stderr
        )
    return 1 if ending.failures else 0


def grid_configs(words: Sequence[str], seeds: Sequence[int] | None) -> list[RunConfig]:
    """`words` are a command and its flags. The seed varies fastest, and then the last flag."""
    command, *flags = words or [""]
    config_class = system_of(command).Config
    axes = _axes(flags, config_class)
    if seeds is not None and "seed" in axes:
        raise InputError("Both --seeds and --seed are given. Leave --seed out.")
    axes["seed"] = axes.pop("seed", [str(seed) for seed in seeds or [0]])
    for name in ("gpu", "threads"):
        if len(axes.get(name, ())) > 1:
            raise InputError(f"--{name} cannot be swept: a worker keeps it for all its runs. Give one value.")
    if (count := math.prod(map(len, axes.values()))) > _MOST_POINTS:
        raise InputError(f"The grid has {count:,} points, and the limit is {_MOST_POINTS:,}. Split it up.")
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    configs = [
        parse_flags([f"--{name}={value}" for name, value in point.items()], config_class)[0]
        for point in points
    ]
    for name, values in axes.items():
        if len({json.dumps(getattr(each, name), sort_keys=True) for each in configs}) < len(values):
            flag = "seeds" if name == "seed" and seeds else name
            raise InputError(f"--{flag} has the same value twice, among {', '.join(values)}. Give each once.")
    return configs


def _axes(flags: Sequence[str], config_class: type[RunConfig]) -> dict[str, list[str]]:
    """The values of each flag, as they were written."""
    types = {field.name: value_type(field) for field in dataclasses.fields(config_class)}
    axes: dict[str, list[str]] = {}
    words = iter(flags)
    for word in words:
        if not word.startswith("-"):
            raise InputError(f"{word!r} is not a flag. Write --name=value,value with no spaces.")
        name, has_value, text = word.lstrip("-").partition("=")
        if not has_value and name not in types and types.get(name.removeprefix("no")) == (bool, False):
            name, has_value, text = name.removeprefix("no"), "=", "false"
        if name in _NOT_FOR_A_POINT:
            raise InputError(f"--{name} cannot follow the --. {_NOT_FOR_A_POINT[name]}")
        if name not in types:
            raise InputError(_unknown_flag(name, config_class.command))
        kind, is_list = types[name]
        value = text if has_value else "true" if kind is bool else next(words, None)
        if value is None:
            raise InputError(f"--{name} has no value. Write --{name}=value.")
        axes.setdefault(name, []).extend([value] if is_list or kind is dict else _split(value))
    return axes


def _unknown_flag(name: str, command: str) -> str:
    if name in {field.name for field in dataclasses.fields(SweepConfig)}:
        return f"--{name} is the sweep's own flag. Give it before the --."
    return f"--{name} is not a training flag of {command}. See python -m launch.{command} --help."


def _split(text: str) -> list[str]:
    return [value.replace("\\,", ",") for value in re.split(r"(?<!\\),", text)]

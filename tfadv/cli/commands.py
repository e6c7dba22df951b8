"""The commands, as `python -m launch.<name>` and as `tfadv <name>`.

Each is the function `<name>` in the module `tfadv.cli.<name>`, which is imported only when it is wanted.
"""

import importlib
import inspect
import os
import sys
from collections.abc import Callable

from tfadv.cli.runner import run_command
from tfadv.core.systems import SYSTEMS
from tfadv.core.version import VERSION

_COMMANDS = (*SYSTEMS, "play", "sweep", "report", "benchmark")


def launch(name: str) -> int:
    return run_command(_command(name), f"python -m launch.{name}", sys.argv[1:])


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in _COMMANDS:
        # As under `python -m`, so that --env_id=my_module:MyEnv-v0 finds a module in this folder.
        sys.path.append(os.getcwd())
        return run_command(_command(name), f"tfadv {name}", arguments)
    if name == "--version":
        print(VERSION)
    elif name in ("-h", "--help"):
        print("usage: tfadv COMMAND [flags]\n")
        for listed in _COMMANDS:
            print(f"  {listed:<10} {str(inspect.getdoc(_command(listed))).splitlines()[0]}")
    else:
        print(f"error: {name!r} is not a command. Choose from {', '.join(_COMMANDS)}.", file=sys.stderr)
        return 2
    return 0


def _command(name: str) -> Callable[..., int | None]:
    return getattr(importlib.import_module(f"tfadv.cli.{name}"), name)

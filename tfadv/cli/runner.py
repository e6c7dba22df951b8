"""Runs a command: its help, its flags, and its failures as short messages and exit statuses."""

import inspect
import shlex
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from tfadv.cli.flags import flags_help, parse_flags
from tfadv.core.errors import InputError, InputWarning, Interrupted, TrainingError

_HELP_FLAGS = {"-h", "-help", "--help", "--helpfull", "--helpshort"}


def run_command(command: Callable[..., int | None], program: str, arguments: Sequence[str]) -> int:
    """`command`'s parameters are config dataclasses, and its docstring opens its help.

    A last, starred parameter takes the words after `--`. The command may return an exit status.
    """
    parameters = inspect.signature(command).parameters.values()
    classes = [each.annotation for each in parameters if each.kind is not each.VAR_POSITIONAL]
    takes_words = len(classes) < len(parameters)
    end = arguments.index("--") if takes_words and "--" in arguments else len(arguments)
    if _HELP_FLAGS.intersection(arguments):
        usage = f"{program} [flags]{' -- COMMAND [its flags]' if takes_words else ''}"
        print(f"usage: {usage}\n\n{inspect.getdoc(command)}\n\nflags:\n{flags_help(*classes)}")
        return 0
    try:
        if takes_words and end == len(arguments):
            raise InputError(f"Write the command after --, as in: {program} [flags] -- mdirl. See --help.")
        with warnings.catch_warnings():
            warnings.showwarning = _with_plain_input_warnings(warnings.showwarning)
            return command(*parse_flags(arguments[:end], *classes), *arguments[end + 1 :]) or 0
    except InputError as error:
        return _fail(f"error: {error}", 2)
    except TrainingError as error:
        return _fail(f"error: {error}", 1)
    except MemoryError as error:
        return _fail(
            f"error: out of memory ({error}). Lower --batch_size, or the size of the model or its data.", 1
        )
    except Interrupted as stop:
        resume = f"{program} --run_dir={shlex.quote(str(stop.run_dir))} --resume"
        return _fail(f"Stopped, and saved. To go on:\n  {resume}", 128 + stop.signal_number)
    except KeyboardInterrupt:
        return _fail(
            "Stopped without saving. --resume goes on from the last checkpoint.", 128 + signal.SIGINT
        )


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status


def _with_plain_input_warnings(show_others: Callable[..., None]) -> Callable[..., None]:
    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, InputWarning):
            print(f"warning: {message}", file=sys.stderr)
        else:
            show_others(message, category, *place)

    return show

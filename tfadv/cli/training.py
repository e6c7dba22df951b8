"""What the training commands do alike: train and show the result, or use a trained model."""

from collections.abc import Callable, Iterable, Sequence
from os.path import realpath
from typing import Any

from tfadv.core.config import LoadConfig
from tfadv.core.console import format_number, print_line
from tfadv.core.driver import Result
from tfadv.core.errors import InputError
from tfadv.core.files import output_writer
from tfadv.core.run_dir import refuse_run_file


def train_or_use(
    config: Any,
    use: LoadConfig,
    train: Callable[[Any], Result],
    use_model: Callable[[str, Any], str | Iterable[str]],
    show: Callable[[dict[str, float]], None],
) -> None:
    """`use_model(run_dir, config)` gives the output of `--load`, and `show(summary)` prints a result."""
    if use.load is not None:
        refuse_run_file("--output", use.output)
        test_file = getattr(config, "test_file", None)
        if test_file and use.output and realpath(use.output) == realpath(test_file):
            raise InputError("--output would overwrite --test_file. Choose another name.")
        write = output_writer(use.output)
        write(use_model(use.load, config))
    elif use.output is not None:
        raise InputError("--output goes with --load. A training run writes into --run_dir.")
    else:
        result = train(config)
        steps = result.summary.get("total_steps")
        print_line(f"Finished {steps} steps." if steps else f"Finished {result.summary['updates']} updates.")
        show(result.summary)
        print_figures(result.summary, ("train_seconds", "compile_seconds"))
        print_line(f"Files are in {result.run_dir}")


def print_figures(summary: dict[str, float], keys: Sequence[str]) -> None:
    for key in keys:
        if key in summary:
            print_line(f"  {key:<18} {format_number(summary[key])}")


def print_comparison(summary: dict[str, float], keys: Sequence[str], others: Sequence[str]) -> None:
    """A table of the final model's figures, beside those that the summary has as `<other>/<key>`."""
    prefixes = {"final": "", **{other: f"{other}/" for other in others}}
    prefixes = {
        name: start for name, start in prefixes.items() if any(start + key in summary for key in keys)
    }
    rows = [["", *prefixes]]
    for key in filter(summary.__contains__, keys):
        values = (summary.get(start + key) for start in prefixes.values())
        rows.append([key, *("" if value is None else format_number(value) for value in values)])
    for name, *cells in rows:
        print_line(f"  {name:<18} {''.join(f'{cell:<15}' for cell in cells)}".rstrip())

"""The command `launch.play`."""

import statistics
import sys

from tfadv import rl
from tfadv.core.console import format_number, print_line
from tfadv.rl.play import scores_csv


def play(config: rl.PlayConfig) -> None:
    """Score, watch, record or export the agent of a launch.rl or launch.mdirl run.

    Each episode's length and return are written as CSV, and their mean goes to standard error.
    """
    rows = rl.play(config)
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

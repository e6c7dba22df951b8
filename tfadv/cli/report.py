"""The command `launch.report`."""

from tfadv.core.console import print_line
from tfadv.experiments.report.config import ReportConfig


def report(config: ReportConfig) -> None:
    """Compare the runs in DIR..., grouped by the settings that differ.

    It prints a table, and writes report.csv, report.md and a self-contained report.html: means and
    interquartile means with bootstrap intervals, the probability that one setting beats another, learning
    curves, and return against evaluation epsilon.
    """
    # Imported late: SciPy and matplotlib are slow, and --help needs neither.
    from tfadv.experiments.report.write import write_report

    print_line(write_report(config))

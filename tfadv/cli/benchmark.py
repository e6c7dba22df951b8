"""The command `launch.benchmark`."""

from tfadv.core.files import output_writer
from tfadv.experiments.benchmark import BenchmarkConfig, run_benchmark


def benchmark(config: BenchmarkConfig) -> None:
    """Measure the compiled updates against a loop of separate calls, and write the times as CSV."""
    write = output_writer(config.output)
    write(run_benchmark(config))

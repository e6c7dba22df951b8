"""The command `launch.benchmark`."""

from tfadv.core.files import output_writer
from tfadv.experiments.benchmark.config import BenchmarkConfig
from tfadv.experiments.benchmark.run import run_benchmark


def benchmark(config: BenchmarkConfig) -> None:
    """Time each system against a plain baseline and any peer, and write the times as CSV."""
    write = output_writer(config.output)
    write(run_benchmark(config))

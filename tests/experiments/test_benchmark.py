import csv

import pytest

from tfadv.experiments.benchmark import BenchmarkConfig, run_benchmark


def test_it_reports_every_contender_with_its_ratio():
    rows = list(csv.DictReader(run_benchmark(BenchmarkConfig(num_action=5, repeats=2)).splitlines()))
    assert [(row["loop"], row["arms"]) for row in rows] == [
        ("fused", "5"),
        ("separate_calls", "5"),
        ("fused", "50"),
    ]
    for row in rows:
        assert float(row["q1_us"]) <= float(row["median_us"]) <= float(row["q3_us"])
        ratio = float(row["median_us"]) / float(rows[0]["median_us"])
        assert float(row["time_ratio"]) == pytest.approx(ratio, rel=0.05)

import csv
import sys

import pytest

from tfadv import InputError
from tfadv.experiments.benchmark import loops
from tfadv.experiments.benchmark.config import BenchmarkConfig
from tfadv.experiments.benchmark.measure import measure
from tfadv.experiments.benchmark.run import run_benchmark


def test_it_reports_every_contender_with_its_ratio():
    config = BenchmarkConfig(cases=["bandit"], num_action=5, repeats=2)
    rows = list(csv.DictReader(run_benchmark(config).splitlines()))
    assert float(rows[0]["startup_seconds"]) > 0
    assert 100 < float(rows[0]["peak_memory_mb"]) < 10**5
    assert [(row["loop"], row["arms"]) for row in rows] == [
        ("fused", "5"),
        ("separate_calls", "5"),
        ("fused", "50"),
    ]
    for row in rows:
        assert float(row["q1_us"]) <= float(row["median_us"]) <= float(row["q3_us"])
        ratio = float(row["median_us"]) / float(rows[0]["median_us"])
        assert float(row["time_ratio"]) == pytest.approx(ratio, rel=0.05)


def test_a_peer_is_given_our_case_and_timed_by_its_own_count(tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("def set_num_threads(count): pass")
    (tmp_path / "stable_baselines3.py").write_text("""
__version__ = "0"
class DQN:
    _n_updates = 0
    def __init__(self, policy, env_id, batch_size, train_freq, gradient_steps, policy_kwargs, **rest):
        assert (batch_size, policy_kwargs, gradient_steps) == (64, {"net_arch": [64, 64]}, train_freq)
    def learn(self, steps, **rest):
        print("noise")
        self._n_updates += 10**6 * steps
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setitem(loops.SETTINGS["dqn"], "steps", 50)
    config = BenchmarkConfig(cases=["dqn"], peer_python=sys.executable, repeats=2)
    ours, plain, *peers = measure("dqn", config)
    assert plain.loop == "plain"
    assert [(row.loop, row.time_ratio) for row in (ours, *peers)] == [
        ("tfadv", 1),
        ("stable_baselines3", 0),
        ("stable_baselines3_in_rounds", 0),
    ]
    (tmp_path / "stable_baselines3.py").write_text("import nothing_here")
    with pytest.raises(InputError, match=r"cannot run stable_baselines3.*nothing_here"):
        measure("dqn", config)


@pytest.mark.parametrize("case", ["bandit", "mdirl", "dqn"])
def test_inference_has_a_row_for_each_interval(case):
    rows = measure(case, BenchmarkConfig(inference=True, iter_interval=[1, 3], repeats=2))
    assert [(row.loop, row.iter_interval) for row in rows] == [
        (loop, n) for n in (1, 3) for loop in ("tfadv", "plain")
    ]
    for row in rows:
        assert row.interval_seconds == pytest.approx(200e-6 * row.iter_interval * row.median_us, rel=0.05)

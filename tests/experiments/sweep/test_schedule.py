"""The scheduler, with workers that only pretend."""

import pytest

from tfadv import InputWarning
from tfadv.cli.sweep import grid_configs
from tfadv.experiments.sweep import local
from tfadv.experiments.sweep.outcome import Outcome
from tfadv.experiments.sweep.plan import Plan
from tfadv.experiments.sweep.schedule import ATTEMPTS, Pool, run_points


class Pretender:
    def __init__(self, states):
        self.states, self.tags, self.closed = states, [], False

    def ready(self):
        return True

    def start(self, job):
        self.tags.append(job.point.config.tag)

    def poll(self):
        return Outcome(self.states.get(self.tags[-1], "finished"))

    def close(self):
        self.closed = True


def schedule(folder, tags, seeds, states):
    plan, workers = Plan(folder, grid_configs(["mdirl", f"--tag={tags}"], seeds)), []
    pool = Pool(2, "", lambda _: workers.append(Pretender(states)) or workers[-1])
    ended = [(point.config.tag, end.state) for point, end in run_points(plan, plan.points, pool, bool)]
    assert all(worker.closed for worker in workers)
    return sorted(ended), ["".join(worker.tags) for worker in workers]


def test_a_settings_seeds_stay_on_one_worker_until_another_is_idle(tmp_path):
    assert schedule(tmp_path, "a,b,c", [0, 1], {})[1] == ["aac", "bbc"]


def test_a_failed_run_is_not_repeated_and_a_lost_one_is_a_few_times(tmp_path):
    with pytest.warns(InputWarning, match="last checkpoint"):
        ended, started = schedule(tmp_path, "a,b,c", [0], {"a": "lost", "b": "failed"})
    assert ended == [("a", "failed"), ("b", "failed"), ("c", "finished")]
    assert sorted("".join(started)) == [*"a" * ATTEMPTS, "b", "c"]


@pytest.mark.parametrize(
    ("gpus", "workers", "flags", "expected"),
    [
        ("", None, [], [(1, None)] * 8),
        ("", 2, [], [(4, None)] * 2),
        ("", None, ["--threads=3"], [(3, None)] * 2),
        ("5,7", None, [], [(4, "5"), (4, "7")]),
        ("5,7", 3, [], [(2, "5"), (2, "7"), (2, "5")]),
        ("5,7", 2, ["--gpu=-1"], [(4, None)] * 2),
    ],
)
def test_local_workers_share_the_cores_and_gpus(gpus, workers, flags, expected, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", gpus)
    monkeypatch.setattr(local, "usable_cores", lambda: 8)
    monkeypatch.setattr(local, "_LocalWorker", lambda threads, gpu: (threads, gpu))
    pool = local.local_pool(workers, grid_configs(["mdirl", *flags], None)[0], points=100)
    assert [pool.new_worker(place) for place in range(pool.size)] == expected

"""Whole runs, and the use of their models."""

import csv

import numpy as np
import pytest

import tfadv
from tfadv.cli.irecgan import irecgan
from tfadv.cli.runner import run_command
from tfadv.irecgan import Config, train

pytestmark = pytest.mark.filterwarnings("ignore::tfadv.InputWarning")

SMALL = {"embedding_size": 16, "hidden_size": 16, "user_lr": 0.02, "agent_lr": 0.02, "log_formats": ["csv"]}
ITEMS = ["007", "7", "=1+1", *"abcdefghi"]


def test_irecgan_learns_the_simulator(tmp_path):
    settings = {"logged_visits": 6000, "max_length": 10, "batch_size": 256, "pretrain_epochs": 3, "epochs": 1}
    result = train(Config(run_dir=tmp_path, jit=False, **settings, **SMALL))
    summary, log = result.summary, tfadv.read_log(tmp_path)
    assert summary["oracle_reward"] > summary["average_reward"] > 2 * summary["random_reward"]
    assert summary["average_reward"] > summary["popularity/average_reward"]
    assert 0 < np.nanmean(log["generated/q"]) < 1
    assert np.nanmin(log["time/sequences_per_second"]) > 0


@pytest.fixture(scope="module", params=["lstm", "pg"])
def run(request, tmp_path_factory):
    """Each visit goes back and forth between two items, which no count of pairs can predict.

    Only a few clicks have their slate logged.
    """
    folder, random = tmp_path_factory.mktemp("irecgan"), np.random.default_rng(0)
    pairs = (random.choice(ITEMS, 2, replace=False, p=np.arange(1, 13) / 78) for _ in range(400))
    rows = [
        f"v{n},{pair[step % 2]},{10 * n + step},{'' if n % 50 else '|'.join(pair)}"
        for n, pair in enumerate(pairs)
        for step in range(6)
    ]
    (folder / "log.csv").write_text("\n".join(["session_id,item_id,time,shown", *random.permutation(rows)]))
    settings = {"alg": request.param, "pretrain_epochs": 2, "epochs": 1, "max_length": 6, "jit": False}
    settings["slate_column"] = "shown"
    return train(Config(train_file=folder / "log.csv", run_dir=folder / "run", **settings, **SMALL))


def test_a_model_points_back_at_its_visit_and_recommends_by_the_users_ids(run):
    assert run.summary["precision_at_1"] > 0.75 > 0.4 > run.summary["markov/precision_at_1"]
    model = tfadv.load(run.run_dir)
    assert model.recommend([["007", "a"], [7, "a"]], k=1) == [["007"], ["7"]]
    with pytest.warns(tfadv.InputWarning, match="Skipped 2 of 4"):
        known, unknown, empty = model.recommend([["b", "new", "c"], ["new"], []], k=12)
    assert (model.skipped, known[0], sorted(known)) == (2, "b", sorted(ITEMS))
    assert unknown == empty
    assert (empty[0] in "ghi", empty[-1] in ITEMS[:2]) == (True, True)
    for histories, k, message in (
        (["ab"], 1, "list of item ids"),
        (None, 1, "list of histories"),
        ([[1.5]], 1, "1.5"),
        ([[]], 13, "only 12"),
    ):
        with pytest.raises(tfadv.InputError, match=message):
            model.recommend(histories, k)


def test_load_writes_each_visits_recommendations(run, tmp_path):
    (tmp_path / "new.csv").write_text("session_id,item_id,time\nx,a,2\ny,b,4\nx,=1+1,1\ny,007,3\n")
    flags = [f"--load={run.run_dir}", f"--test_file={tmp_path / 'new.csv'}", "--slate_size=1", "--nojit"]
    assert run_command(irecgan, "irecgan", [*flags, f"--output={tmp_path / 'new.csv'}"]) == 2
    assert run_command(irecgan, "irecgan", [*flags, f"--output={tmp_path / 'out.csv'}"]) == 0
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert rows == [["visit", "item_1"], ["x", "'=1+1"], ["y", "007"]]

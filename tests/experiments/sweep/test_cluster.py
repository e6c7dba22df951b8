import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import two_nodes
from support import ROOT, TESTS, assert_same_run

from tfadv import rl

SETTINGS = {
    "env_id": "two_nodes:StallingCorridor-v0",
    "num_steps": 200,
    "burnin_steps": 20,
    "batch_size": 8,
    "eval_episodes": 0,
    "checkpoint_intvl": 0,
}


def can_isolate():
    probe = [*two_nodes.NAMESPACES, "true"]
    return shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0


@pytest.mark.skipif(not can_isolate(), reason="Ray is started only in a network namespace of its own.")
@pytest.mark.filterwarnings("ignore::tfadv.InputWarning")
def test_a_sweep_on_two_nodes_with_no_shared_disk_outlives_one(tmp_path, monkeypatch):
    reward = shutil.copytree(TESTS / "fixtures/format_2/discrete", tmp_path / "my reward")
    flags = [f"--{name}={value}" for name, value in SETTINGS.items()]
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}:{TESTS}")
    # Not in tmp_path, which the nodes cannot see, and which is too long for the name of a socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        command = two_nodes.isolated(home, "--seeds=0,1", "--", "rl", "--reward_from=my reward", *flags)
        sweep = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert sweep.returncode == 0, sweep.stdout + sweep.stderr
        head_steps = len(Path(home, "head_steps").read_text())
    assert "Runs: 2 finished" in sweep.stdout
    assert sweep.stderr.count("It will go on from its last checkpoint") == 1
    # The lost run did not start again from nothing.
    assert 250 <= head_steps < 400
    for seed in (0, 1):
        folder = tmp_path / f"runs/seed={seed}"
        alone = rl.train(rl.Config(seed=seed, reward_from=reward, run_dir=tmp_path / str(seed), **SETTINGS))
        assert_same_run(alone.run_dir, folder)
        assert {path.name for path in folder.glob("[!.]*")} == {p.name for p in alone.run_dir.glob("[!.]*")}
        stored = json.loads((folder / "config.json").read_text())
        assert (stored["run_dir"], stored["reward_from"]) == (str(folder), str(reward))

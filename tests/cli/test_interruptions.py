"""Real processes, stopped by real signals."""

import resource
import shlex
import signal
import time

import pytest
from support import assert_same_run, run_python, start_python

from tfadv.core.run_dir import read_state

BANDIT = ["--num_steps=300000", "--batch_size=16", "--save_intvl=100000"]


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def logged_episodes(run_dir):
    path = run_dir / "episodes.csv"
    return path.read_text().count("\n") - 1 if path.exists() else 0


def train(run_dir, *flags):
    status, _, errors = run_python("-m", "launch.mdirl", f"--run_dir={run_dir}", *flags)
    assert (status, errors) == (0, "")
    return run_dir


@pytest.fixture(scope="module")
def whole_bandit_run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("whole"), *BANDIT)


def kill_past_a_checkpoint(run_dir, *flags):
    """Kills a run that has logged rows which its checkpoint lacks."""
    process = start_python("-m", "launch.mdirl", f"--run_dir={run_dir}", "--checkpoint_intvl=0.3", *flags)
    wait_until(lambda: logged_episodes(run_dir) > 3 and (run_dir / "checkpoint/state.npz").exists(), process)
    saved = len(read_state(run_dir)["trainer"]["episode_log"]["rows"])
    wait_until(lambda: logged_episodes(run_dir) > saved, process)
    process.kill()
    process.communicate()
    assert not (run_dir / "summary.json").exists()


def test_a_killed_bandit_run_resumes_to_the_same_end(whole_bandit_run, tmp_path):
    kill_past_a_checkpoint(tmp_path, *BANDIT)
    assert_same_run(whole_bandit_run, train(tmp_path, "--resume"))


def test_a_killed_cartpole_run_resumes_to_the_same_end(demos, tmp_path):
    flags = [
        "--env_id=CartPole-v1",
        f"--demos={demos['CartPole-v1']}",
        "--num_steps=5000",
        "--eval_episodes=1",
    ]
    kill_past_a_checkpoint(tmp_path / "killed", *flags)
    assert_same_run(train(tmp_path / "whole", *flags), train(tmp_path / "killed", "--resume"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_prints_the_command_that_resumes(number, whole_bandit_run, tmp_path):
    run_dir = tmp_path / "my run"
    process = start_python("-m", "launch.mdirl", f"--run_dir={run_dir}", *BANDIT)
    wait_until(lambda: logged_episodes(run_dir) > 3, process)
    process.send_signal(number)
    _, errors = process.communicate()
    assert process.returncode == 128 + number
    assert len(read_state(run_dir)["trainer"]["episode_log"]["rows"]) == logged_episodes(run_dir)
    assert run_python(*shlex.split(errors.splitlines()[-1])[1:])[0] == 0
    assert_same_run(whole_bandit_run, run_dir)


def test_a_run_that_cannot_write_says_so_and_resumes_later(whole_bandit_run, tmp_path):
    process = start_python(
        *("-m", "launch.mdirl", f"--run_dir={tmp_path}", "--checkpoint_intvl=0", *BANDIT),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    _, errors = process.communicate()
    assert (process.returncode, errors.count("\n")) == (1, 1)
    assert "Cannot write" in errors
    assert read_state(tmp_path)["trainer"]["total_steps"] > 0
    assert_same_run(whole_bandit_run, train(tmp_path, "--resume", "--checkpoint_intvl=60"))

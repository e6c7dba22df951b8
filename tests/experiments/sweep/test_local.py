"""A sweep with real workers."""

import signal
import time

from support import assert_same_run, start_python

from tfadv.core.run_dir import read_state
from tfadv.imitation import Config, train

SETTINGS = {"alg": "rairl", "num_action": 4, "batch_size": 16, "num_steps": 200_000, "save_intvl": 200_000}
FLAGS = " ".join(f"--{name}={value}" for name, value in SETTINGS.items())
WORDS = f"--workers=1 --seeds=0,1,2 -- mdirl {FLAGS}"


def test_a_sweep_is_stopped_resumed_past_a_failure_and_then_skipped(sweep, tmp_path):
    runs = [tmp_path / f"runs/seed={seed}" for seed in range(3)]
    episodes = runs[0] / "episodes.csv"
    process = start_python("-m", "launch.sweep", "--run_dir=runs", *WORDS.split(), cwd=tmp_path)
    while not episodes.exists() or episodes.read_text().count("\n") < 3:
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)
    process.terminate()
    output, errors = process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
    assert "1 stopped, 2 waiting" in output
    assert "repeat the command" in errors
    assert read_state(runs[0])["trainer"]["total_steps"] > 0

    # A folder in the place of a file that the run must write.
    (runs[1] / ".config.json.partial").mkdir(parents=True)
    status, output, errors = sweep(WORDS)
    assert status == 1
    assert [row.split()[1] for row in output.splitlines()[-4:-1]] == ["finished", "failed", "finished"]
    assert "1 of the runs failed" in errors

    # In the other order, so that the run that used another's compiled round now compiles its own.
    for seed in (2, 0):
        alone = train(Config(seed=seed, run_dir=tmp_path / str(seed), log_formats=["csv"], **SETTINGS))
        assert_same_run(alone.run_dir, runs[seed])

    written = (runs[0] / "summary.json").stat().st_mtime_ns
    status, output, _ = sweep(WORDS.replace("0,1,2", "0,2"))
    assert (status, (runs[0] / "summary.json").stat().st_mtime_ns) == (0, written)
    assert "2 skipped" in output

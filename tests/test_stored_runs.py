"""Runs stored in every released format must load, give the same answers, and resume."""

import json
import shutil

import numpy as np
import pytest
from support import LOGS, TESTS

import tfadv
from tfadv import imitation, rl
from tfadv.core.version import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", ["bandit", "discrete", "continuous", "dqn", "sac"])
def test_a_stored_run_loads_and_resumes(version, name, tmp_path):
    stored = TESTS / f"fixtures/format_{version}/{name}"
    answers, model = json.loads((stored / "answers.json").read_text()), tfadv.load(stored)
    np.testing.assert_allclose(
        [model.act(each) for each in answers["observations"]], answers["greedy"], atol=1e-4
    )
    if answers["rewards"]:
        rewards = model.reward(answers["observations"], answers["actions"])
        np.testing.assert_allclose(rewards, answers["rewards"], atol=1e-4)

    run_dir = shutil.copytree(stored, tmp_path / name)
    system = rl if name in ("dqn", "sac") else imitation
    assert (
        system.train(system.Config(run_dir=run_dir, resume=True, num_steps=60)).summary["total_steps"] == 60
    )
    for log in LOGS:
        old, new = (stored / log).read_text(), (run_dir / log).read_text()
        assert new.startswith(old)
        assert len(new) > len(old)

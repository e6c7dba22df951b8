"""Runs stored in every released format must load, give the same answers, and resume."""

import importlib
import json
import shutil

import numpy as np
import pytest
from support import LOGS, SMALL_RUNS, TESTS, answers_of

import tfadv
from tfadv import imitation, rl
from tfadv.core.version import FORMAT_VERSION

FIRST_FORMATS = {
    "bandit": 1,
    "discrete": 1,
    "continuous": 1,
    "dqn": 1,
    "sac": 1,
    "airl": 2,
    "dac": 2,
    "bc": 2,
}


@pytest.mark.parametrize(
    ("version", "name"),
    [
        (version, name)
        for name, first in FIRST_FORMATS.items()
        for version in range(first, FORMAT_VERSION + 1)
    ],
)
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
    if name == "bc":
        summary = imitation.train(imitation.Config(run_dir=run_dir, resume=True)).summary
        assert summary["eval_return"] == json.loads((stored / "summary.json").read_text())["eval_return"]
        return
    system = rl if name in ("dqn", "sac") else imitation
    assert (
        system.train(system.Config(run_dir=run_dir, resume=True, num_steps=60)).summary["total_steps"] == 60
    )
    for log in LOGS:
        old, new = tfadv.read_log(stored / log), tfadv.read_log(run_dir / log)
        for key, values in old.items():
            np.testing.assert_array_equal(new[key][: len(values)], values)
            assert len(new[key]) > len(values)


@pytest.mark.filterwarnings("ignore::tfadv.InputWarning")
@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", SMALL_RUNS)
def test_a_stored_generative_run_loads_and_grows(version, name, tmp_path):
    stored, (file, settings, budget) = TESTS / f"fixtures/format_{version}/{name}", SMALL_RUNS[name]
    assert answers_of(name, tfadv.load(stored)) == json.loads((stored / "answers.json").read_text())

    system, run_dir = importlib.import_module(f"tfadv.{name}"), shutil.copytree(stored, tmp_path / name)
    changes = {"train_file": TESTS / "fixtures/data" / file, budget: 2 * settings[budget], "jit": False}
    system.train(system.Config(run_dir=run_dir, resume=True, **changes))
    old, new = tfadv.read_log(stored), tfadv.read_log(run_dir)
    for key, values in old.items():
        np.testing.assert_array_equal(new[key][: len(values)], values)
        assert len(new[key]) > len(values)

import json
import shutil

import gymnasium
import numpy as np
import pytest
from support import TESTS, Slider, assert_same_state

import tfadv
from tfadv import imitation
from tfadv.core.run_dir import read_state
from tfadv.rl import Config, train
from tfadv.rl.train import build_trainer

STORED = TESTS / "fixtures/format_1"
TINY = {"num_steps": 300, "burnin_steps": 50, "hidden_sizes": [8], "eval_episodes": 1, "log_formats": ["csv"]}


def test_the_reward_sees_observations_as_it_did_in_learning(tmp_path):
    """The new agent's own normaliser is far from the reward's, in a task that lies elsewhere."""

    def shifted():
        return gymnasium.wrappers.TransformObservation(
            Slider(), lambda seen: 0.1 * seen + 1, Slider.observation_space
        )

    source = shutil.copytree(STORED / "continuous", tmp_path / "source")
    train(Config(reward_from=source, run_dir=tmp_path, max_episode_steps=20, **TINY), shifted)
    shutil.rmtree(source)
    train(Config(run_dir=tmp_path, resume=True, num_steps=400), shifted)

    rows = read_state(tmp_path)["trainer"]["agent"]["replay"]["rows"]
    observations, actions, paid = rows[:, :1], 4 + 2 * rows[:, 1:2], rows[:, -2]
    expected = tfadv.load(STORED / "continuous").reward(observations, actions)
    assert expected.std() > 0.002
    np.testing.assert_allclose(paid, expected, atol=1e-4)
    np.testing.assert_allclose(tfadv.load(tmp_path).reward(observations, actions), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("env_id", "kwargs"), [(None, {"pay": 3}), ("Corridor-v0", {"pay": 3}), ("PaidCorridor-v0", None)]
)
def test_only_the_sources_own_environment_takes_its_arguments(env_id, kwargs, tmp_path):
    source = shutil.copytree(STORED / "discrete", tmp_path / "source")
    settings = json.loads((source / "config.json").read_text())
    (source / "config.json").write_text(json.dumps({**settings, "env_kwargs": {"pay": 3}}))
    with build_trainer(Config(reward_from=source, env_id=env_id)) as (_, config, _):
        assert config.env_kwargs == kwargs


def test_the_environments_reward_plays_no_part(tmp_path):
    first, second = (
        train(Config(reward_from=STORED / "discrete", env_kwargs={"pay": pay}, expr_dir=tmp_path, **TINY))
        for pay in (-1, 7)
    )
    assert first.summary["eval_return"] < 0 < second.summary["eval_return"]
    assert_same_state(*(read_state(result.run_dir)["trainer"]["agent"] for result in (first, second)))


@pytest.mark.filterwarnings("ignore:.*past the bounds")
def test_a_new_agent_learns_the_task_and_is_paid_for_the_absorbing_state(demos, tmp_path):
    """Random play scores about -19."""
    source, quick = tmp_path / "source", {"eval_epsilons": [0], "log_formats": ["csv"]}
    task = {"env_id": "Corridor-v0", "demos": demos["Corridor-v0"], "hidden_sizes": [16]}
    usual = imitation.train(imitation.Config(num_steps=500, run_dir=source, **task, **quick)).summary[
        "disc/rE"
    ]
    result = train(Config(reward_from=source, num_steps=2000, hidden_sizes=[32], run_dir=tmp_path, **quick))
    assert result.summary["eval_return"] > -7

    rows = read_state(tmp_path)["trainer"]["agent"]["replay"]["rows"]
    endings = rows[rows[:, -3] == 1]
    end_logit = 3 * read_state(source)["trainer"]["agent"]["networks"]["discriminator"]["end_logit"]
    own = tfadv.load(source).reward(endings[:, :2], endings[:, 2:5].argmax(1) + 1)
    assert len(endings) > 3
    np.testing.assert_allclose(endings[:, -2], own + 99 * (min(end_logit, 0) + usual), atol=1e-3)

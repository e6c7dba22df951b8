import json
import shutil

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from support import assert_same_state, record

import tfadv
from tfadv.core.run_dir import read_state
from tfadv.envs.gym import GymEnvironment
from tfadv.envs.task import Task
from tfadv.imitation import Config, train
from tfadv.rl.evaluation import mean_returns, play_episodes

QUICK = {"num_steps": 3000, "eval_intvl": 3000, "eval_epsilons": [0], "log_formats": ["csv"]}
TINY = {**QUICK, "num_steps": 200, "bc_steps": 100, "hidden_sizes": [8]}

pytestmark = pytest.mark.filterwarnings("ignore:.*past the bounds")


@pytest.fixture(scope="module", params=["Corridor-v0", "Slider-v0"])
def trained(request, demos, tmp_path_factory):
    """A run with no cloning."""
    env_id, folder = request.param, tmp_path_factory.mktemp("run")
    return env_id, train(Config(env_id=env_id, demos=demos[env_id], run_dir=folder, bc_steps=0, **QUICK))


def test_it_learns_without_cloning(trained):
    """Random play scores about -19 in the corridor, which the expert leaves early, and -40 on the slider."""
    _, result = trained
    assert result.summary["eval_return"] > result.summary["expert_return"] - 2
    assert result.summary["skipped_updates"] == 0


def test_the_loaded_policy_is_the_evaluated_one(trained):
    env_id, result = trained
    model = tfadv.load(result.run_dir)
    rows = play_episodes(GymEnvironment(Task(env_id)), model.act, [0], 10, seed=0)
    assert mean_returns(rows)["eval_return"] == pytest.approx(result.summary["eval_return"])
    env = gymnasium.make(env_id)
    observation, _ = env.reset(seed=0)
    assert env.action_space.contains(model.act(observation))
    assert env.action_space.contains(model.act(observation.tolist(), greedy=False))
    with pytest.raises(tfadv.InputError, match="shape"):
        model.act(np.zeros((4, 5)))


def test_the_loaded_reward_prefers_the_experts_actions(trained):
    env_id, result = trained
    observations, good, bad = {
        "Corridor-v0": ([[1001, 950], [1004, 950]], [3, 3], [1, 2]),
        "Slider-v0": ([[-1.0], [0.0], [1.0]], [[9], [4], [2]], [[2], [6], [6]]),
    }[env_id]
    model = tfadv.load(result.run_dir)
    rewards = model.reward(observations, good)
    assert (rewards > model.reward(observations, bad) + 0.1).all()
    assert model.reward(observations[0], good[0]) == pytest.approx(rewards[0], abs=1e-5)


def test_it_stays_alive_where_the_expert_does(tmp_path):
    stay_left = record(tmp_path / "left.npz", "Corridor-v0", expert=lambda seen: 1 if seen[0] > 1004.5 else 3)
    result = train(Config(env_id="Corridor-v0", demos=stay_left, run_dir=tmp_path, bc_steps=0, **QUICK))
    assert result.summary["eval_return"] == result.summary["expert_return"] == -20
    assert result.summary["disc/b_end"] < 0


@pytest.mark.parametrize(
    ("env_id", "settings"),
    [
        # The expert ends the corridor early on purpose, so no reward's sign may keep these agents alive.
        *(("Corridor-v0", {"alg": alg}) for alg in ("rairl", "dac", "airl")),
        ("Corridor-v0", {"reg_type": "tsallis"}),
        *(("Slider-v0", {"alg": alg}) for alg in ("gail", "fairl")),
        ("Slider-v0", {"reg_type": "tsallis", "policy": "gaussian"}),
    ],
    ids=str,
)
def test_other_algorithms_and_regularisers_learn(env_id, settings, demos, tmp_path):
    task = {"env_id": env_id, "demos": demos[env_id], "bc_steps": 0}
    summary = train(Config(run_dir=tmp_path, **task, **settings, **QUICK)).summary
    assert summary["eval_return"] > summary["expert_return"] - (5 if settings.get("alg") == "fairl" else 2)


def test_the_signs_of_trouble_are_logged(trained):
    log = tfadv.read_log(trained[1].run_dir)
    for key in ("disc/accuracy", "disc/reward_std", "pi/entropy", "critic/value", "ep/skipped_updates"):
        assert np.isfinite(log[key]).all()
    assert "bc_return" not in trained[1].summary


def test_a_hundred_observations_of_which_most_are_constant(tmp_path):
    """Half of the constant ones do vary for a learner that strays from the expert's range."""
    space = gymnasium.spaces.Box(-np.inf, np.inf, (100,))

    def padded(seen):
        return np.concatenate([seen, np.full(50, 7), np.full(49, 100 * max(abs(seen[0]) - 3, 0))], dtype="f")

    def make():
        return gymnasium.wrappers.TransformObservation(gymnasium.make("Slider-v0"), padded, space)

    gymnasium.register("PaddedSlider-v0", make, max_episode_steps=20)
    file = record(tmp_path / "padded.npz", "PaddedSlider-v0", expert=lambda seen: 4 - 2 * seen[:1])
    summary = train(Config(env_id="PaddedSlider-v0", demos=file, run_dir=tmp_path, **QUICK)).summary
    assert summary["eval_return"] > summary["expert_return"] - 2
    assert summary["skipped_updates"] == 0


def test_the_papers_preset_runs(demos, tmp_path):
    task = {"env_id": "Slider-v0", "demos": demos["Slider-v0"], "preset": "paper"}
    train(Config(run_dir=tmp_path, **task, **{**QUICK, "num_steps": 200}))
    settings = json.loads((tmp_path / "config.json").read_text())
    expected = {"hidden_sizes": [100, 100], "k": 0.01, "gp_coeff": 1e-4, "alphaT": 20, "bc_steps": 0}
    assert expected.items() <= settings.items()
    assert "disc/b_end" not in tfadv.read_log(tmp_path)


def test_neither_the_environments_reward_nor_evaluation_plays_a_part(demos, tmp_path):
    first, second = (
        train(Config(demos=demos["Corridor-v0"], expr_dir=tmp_path, **{**TINY, **settings}))
        for settings in ({"env_id": "Corridor-v0"}, {"env_id": "PaidCorridor-v0", "eval_intvl": 20})
    )
    assert first.summary["eval_return"] < 0 < second.summary["eval_return"]
    assert_same_state(*(read_state(result.run_dir)["trainer"]["agent"] for result in (first, second)))


def test_a_run_resumes_without_its_demonstrations_file_and_keeps_its_counters(demos, tmp_path):
    copy = shutil.copy(demos["Corridor-v0"], tmp_path / "copy.npz")
    first = train(
        Config(env_id="Corridor-v0", demos=copy, num_demo=1, run_dir=tmp_path, record_intvl=1, **TINY)
    )
    assert (
        len(read_state(tmp_path)["trainer"]["agent"]["expert"]["actions"]) == -first.summary["expert_return"]
    )
    copy.unlink()
    train(Config(run_dir=tmp_path, resume=True, num_steps=330))
    assert tfadv.read_log(tmp_path)["ep/steps"].tolist() == [70, 120, 170, 220, 270, 320]


@pytest.mark.filterwarnings("ignore:.*first round")
def test_only_training_steps_are_rendered(demos, tmp_path, monkeypatch):
    frames = []
    monkeypatch.setattr(CartPoleEnv, "render", lambda self: frames.append(self.state))
    task = {"env_id": "CartPole-v1", "demos": demos["CartPole-v1"], "render": True}
    summary = train(Config(run_dir=tmp_path, **task, **{**TINY, "num_steps": 30})).summary
    assert len(frames) == 30 + summary["episodes"] + 1

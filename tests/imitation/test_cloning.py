import numpy as np
import pytest
import tensorflow as tf
from support import assert_same_state, record

import tfadv
from tfadv import rl
from tfadv.core.run_dir import read_state
from tfadv.imitation import Config, train
from tfadv.imitation.train import build_trainer
from tfadv.rl.scoring import score

QUICK = {"bc_steps": 1000, "eval_epsilons": [0], "log_formats": ["csv"]}

pytestmark = pytest.mark.filterwarnings("ignore:.*past the bounds")


def test_cloning_learns_and_is_the_warm_start_of_an_adversarial_run(demos, tmp_path):
    task = {"env_id": "Slider-v0", "demos": demos["Slider-v0"], "expr_dir": tmp_path, **QUICK}
    cloned = train(Config(alg="bc", **task))
    assert cloned.summary["eval_return"] > cloned.summary["expert_return"] - 2
    assert cloned.summary["total_steps"] == 0

    adversarial = train(Config(num_steps=200, **task)).summary
    assert adversarial["bc_return"] == cloned.summary["eval_return"] != adversarial["eval_return"]
    with pytest.raises(tfadv.InputError, match="learns no reward"):
        tfadv.load(cloned.run_dir).reward([0.0], [4.0])
    with pytest.raises(tfadv.InputError, match="learns no reward"):
        rl.train(rl.Config(reward_from=cloned.run_dir, expr_dir=tmp_path))


def write_csv(path, observations, actions, column):
    rows = (f"{row // 50},{seen},{taken}" for row, (seen, taken) in enumerate(zip(observations, actions)))  # noqa: B905
    path.write_text("\n".join([f"episode,obs_0,{column}", *rows, ""]))
    return path


@pytest.mark.parametrize(
    ("column", "expert", "error"),
    [("action", lambda seen: (seen > 50).astype(int), 0.05), ("action_0", lambda seen: 1000 - 2 * seen, 5)],
)
def test_without_an_environment_the_spaces_are_inferred(column, expert, error, tmp_path):
    observations = np.random.default_rng(0).uniform(0, 100, 300)
    file = write_csv(tmp_path / "demos.csv", observations, expert(observations), column)
    summary = train(Config(alg="bc", demos=file, run_dir=tmp_path, bc_steps=1000)).summary
    assert summary["bc/heldout_error"] < error < summary["bc/constant_error"]
    assert "eval_return" not in summary
    probes = np.array([[20.0], [80.0]])
    actions = tfadv.load(tmp_path).act(probes)
    np.testing.assert_allclose(actions.ravel(), expert(probes).ravel(), atol=error)


def test_a_run_without_an_environment_exports_and_says_where_to_score_it(tmp_path):
    observations = np.arange(100)
    file = write_csv(tmp_path / "demos.csv", observations, observations // 2, "action")
    run = train(
        Config(alg="bc", demos=file, expr_dir=tmp_path, bc_steps=500, continuous_actions=True)
    ).run_dir
    assert rl.play(rl.PlayConfig(load=run, export=tmp_path / "export")) == []
    assert tf.saved_model.load(tmp_path / "export")([41.0]).numpy() == pytest.approx([20.5], abs=2)
    with pytest.raises(tfadv.InputError, match="had no environment"):
        score(run, Config(), build_trainer)
    with pytest.raises(tfadv.InputError, match="needs an environment"):
        train(Config(env_id="none", demos=file, expr_dir=tmp_path))


def test_two_short_episodes_of_a_grid_world_are_enough(tmp_path):
    def along_the_cliff(cell):
        return 0 if cell == 36 else 2 if cell == 35 else 1

    file = record(tmp_path / "cliff.npz", "CliffWalking-v1", episodes=2, expert=along_the_cliff)
    task = {"env_id": "CliffWalking-v1", "demos": file, "max_episode_steps": 50}
    assert train(Config(alg="bc", run_dir=tmp_path, **task, **QUICK)).summary["eval_return"] == -13


def test_the_held_out_error_is_not_flattered_by_memorising(tmp_path):
    dice = np.random.default_rng(0)
    file = write_csv(tmp_path / "demos.csv", dice.normal(size=500), dice.integers(2, size=500), "action")
    assert (
        train(Config(alg="bc", demos=file, run_dir=tmp_path, bc_steps=500)).summary["bc/heldout_error"] > 0.35
    )


def test_cloning_resumes_to_the_same_end(demos, tmp_path, monkeypatch):
    from tfadv.imitation.cloning_trainer import Clone

    task = {"alg": "bc", "env_id": "Corridor-v0", "demos": demos["Corridor-v0"], "checkpoint_intvl": 1e-9}
    train(Config(run_dir=tmp_path / "whole", **task, **QUICK))
    advance = Clone.advance
    with monkeypatch.context() as patch:
        patch.setattr(Clone, "advance", lambda self: advance(self) if self.cloned < 400 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train(Config(run_dir=tmp_path / "cut", **task, **QUICK))
    assert read_state(tmp_path / "cut")["trainer"]["agent"]["cloned"] == 400
    train(Config(run_dir=tmp_path / "cut", resume=True))
    assert_same_state(*(read_state(tmp_path / name)["trainer"] for name in ("whole", "cut")))

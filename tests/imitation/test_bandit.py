import dataclasses
import json

import numpy as np
import pytest
import scipy.special
import scipy.stats
from support import assert_same_run

import tfadv
from tfadv.imitation import Config, train

QUICK = {"pi_step": 200, "d_step": 200, "batch_size": 64, "log_formats": ["csv"]}
SHARED_KEYS = {"ep/steps", "pi/div", "pi/rev", "pi/rdiv", "pi/rrev", "disc/loss", "disc/r", "disc/rE"}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bandit")
    return train(
        Config(run_dir=folder, num_steps=2000, burnin_steps=400, save_intvl=1000, record_intvl=5, **QUICK)
    )


def test_the_run_directory(result):
    names = {path.name for path in result.run_dir.iterdir() if not path.name.startswith(".")}
    assert names == {
        *("config.json", "summary.json", "progress.csv", "episodes.csv", "evaluation.csv", "curves.png"),
        *("checkpoint", "param.npz", "param_1000.npz", "param_2000.npz"),
    }
    assert json.loads((result.run_dir / "summary.json").read_text()) == result.summary
    assert result.summary["updates"] == 12 * 400
    assert min(result.summary["compile_seconds"], result.summary["train_seconds"]) > 0


def test_the_records_follow_the_schedule(result):
    log = tfadv.read_log(result.run_dir)
    assert log.keys() == SHARED_KEYS | {"pi/tdiv", "pi/trev", "pi/alpha"}
    assert log["ep/steps"].tolist() == [800, 1800, 2200]
    np.testing.assert_allclose(log["pi/alpha"], [1.2, 1.7, 1.9])


def test_logged_divergences_are_those_of_the_saved_parameters(result):
    saved = np.load(result.run_dir / "param.npz")
    assert set(saved) == {"pi_0", "piE_0", "d_0", "d_1"}
    expert = scipy.special.softmax(saved["piE_0"].astype(float))
    for letter, name in (("", "pi_0"), ("r", "d_0"), ("t", "d_1")):
        policy = scipy.special.softmax(saved[name].astype(float))
        assert result.summary[f"pi/{letter}div"] == pytest.approx(scipy.stats.entropy(policy, expert))
        assert result.summary[f"pi/{letter}rev"] == pytest.approx(scipy.stats.entropy(expert, policy))
    assert result.summary["uniform_div"] == pytest.approx(scipy.stats.entropy(np.ones(100), expert))


def test_an_episode_is_100_pulls_paid_by_the_experts_reward(result):
    saved, episodes = np.load(result.run_dir / "param.npz"), tfadv.read_log(result.run_dir / "episodes.csv")
    assert episodes["steps"].tolist() == [100] * 12
    payouts = scipy.special.log_softmax(saved["piE_0"].astype(float))
    assert result.summary["eval_return"] == pytest.approx(100 * payouts[saved["pi_0"].argmax()])
    assert set(tfadv.read_log(result.run_dir / "evaluation.csv")["epsilon"]) == {0, 0.01, 0.05, 0.1}


def test_the_loaded_model(result):
    model, saved = tfadv.load(result.run_dir), np.load(result.run_dir / "param.npz")
    assert model.act(None) == saved["pi_0"].argmax()
    assert len({model.act(None, greedy=False) for _ in range(50)}) > 5
    np.testing.assert_allclose(
        model.reward(None, range(100)), scipy.special.log_softmax(saved["d_0"]), atol=1e-5
    )
    with pytest.raises(tfadv.InputError, match="from 0 to 99"):
        model.reward(None, [-1])


@pytest.mark.filterwarnings("ignore:.*not convex")
@pytest.mark.parametrize(
    ("alg", "reg_type", "gradient"),
    [
        *(("mdirl", reg_type, "sampled") for reg_type in ("shannon", "tsallis", "exp", "cos", "sin")),
        ("rairl", "shannon", "sampled"),
        ("rairl", "tsallis", "exact"),
    ],
)
def test_it_learns_the_expert(alg, reg_type, gradient, tmp_path):
    settings = {"alg": alg, "reg_type": reg_type, "policy_gradient": gradient, "expert_type": "set1"}
    train(Config(run_dir=tmp_path, num_steps=2000, lr_pi=0.002, lr_d=0.005, **settings, **QUICK))
    policy = scipy.special.softmax(np.load(tmp_path / "param.npz")["pi_0"])
    np.testing.assert_allclose(policy, [0.1, 0.2, 0.3, 0.4], atol=0.05)
    assert (tfadv.read_log(tmp_path).keys() == SHARED_KEYS) == (alg == "rairl")


def test_mirror_descent_beats_rairl_on_small_tsallis_batches(tmp_path):
    settings = {"reg_type": "tsallis", "batch_size": 16, "num_steps": 50_000, "log_formats": []}
    mdirl, rairl = (train(Config(alg=alg, expr_dir=tmp_path, **settings)) for alg in ("mdirl", "rairl"))
    assert mdirl.summary["pi/div"] < rairl.summary["pi/div"] / 5


def test_a_larger_budget_extends_a_finished_run_and_none_changes_nothing(tmp_path):
    settings = {"alpha": 2, "eval_intvl": 400, **QUICK}
    whole = train(Config(run_dir=tmp_path / "whole", num_steps=1600, **settings))
    train(Config(run_dir=tmp_path / "parts", num_steps=800, **settings))
    extended = train(Config(run_dir=tmp_path / "parts", resume=True, num_steps=1600))
    assert train(Config(run_dir=tmp_path / "parts", resume=True)) == extended
    assert_same_run(whole.run_dir, extended.run_dir)


@pytest.mark.parametrize(("rate", "quantity"), [("lr_d", "pi/t"), ("lr_pi", "pi/(div|rev)")])
def test_a_diverged_run_names_the_quantity_and_reports_no_success(rate, quantity, tmp_path):
    with pytest.raises(tfadv.TrainingError, match=f"diverged at step 0: {quantity}"):
        train(Config(run_dir=tmp_path, num_steps=400, **{rate: 1e30}, **QUICK))
    assert not (tmp_path / "summary.json").exists()


def test_an_extension_keeps_alpha_and_its_log_files_and_evaluates_by_its_new_length(tmp_path):
    config = Config(run_dir=tmp_path, num_steps=400, eval_epsilons=[0], eval_episodes=1, **QUICK)
    train(config)
    train(dataclasses.replace(config, resume=True, num_steps=4000, log_formats=[]))
    np.testing.assert_allclose(
        tfadv.read_log(tmp_path)["pi/alpha"], [1, *[1.5] * 9, *np.arange(10, 20) / 20 + 1]
    )
    evaluated = tfadv.read_log(tmp_path / "evaluation.csv")["total_steps"]
    assert evaluated.tolist() == [200, *range(400, 4001, 400)]

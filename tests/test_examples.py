"""Each example runs by the command in its own docstring, and learns."""

import ast
import json
import shlex

import numpy as np
import pytest
from support import ROOT, assert_same_run

import tfadv
from tfadv import imitation, rl
from tfadv.cli.commands import main

AGENT = "examples.custom_agent:CrossEntropy"


@pytest.fixture
def run_example(tmp_path, monkeypatch):
    def run(name, *flags):
        docstring = ast.get_docstring(ast.parse((ROOT / f"examples/{name}.py").read_text(encoding="utf-8")))
        command = docstring.splitlines()[-1]
        assert command in (ROOT / "docs/extending.md").read_text(encoding="utf-8")
        _, _, module, *own_flags = shlex.split(command)
        monkeypatch.setattr(
            "sys.argv", ["", module.split(".")[1], *own_flags, *flags, f"--run_dir={tmp_path}"]
        )
        assert main() == 0
        return json.loads((tmp_path / "summary.json").read_text()), tfadv.load(tmp_path)

    return run


def test_environment(run_example):
    _, model = run_example("custom_environment")
    assert model.act([[16.0], [24.0]]).tolist() == [1, 0]


def test_regulariser(run_example, tmp_path):
    summary, model = run_example("custom_regulariser")
    assert summary["pi/div"] < 0.05 * summary["uniform_div"]
    p = np.exp(np.load(tmp_path / "param.npz")["d_0"])
    roots = np.sqrt(p / p.sum())
    np.testing.assert_allclose(
        model.reward(np.zeros(10), np.arange(10)), 1 - (1 / roots + roots.sum()) / 2, 1e-3
    )


def test_discriminator(run_example):
    summary, model = run_example("custom_discriminator", "--bc_steps=500", "--eval_episodes=1")
    assert summary["eval_return"] > 100
    far_states = np.random.default_rng(0).normal(0, 50, (200, 4))
    assert 0 < np.abs(model.reward(far_states, np.arange(200) % 2)).max() <= 1


def test_agent(run_example, tmp_path):
    summary, _ = run_example("custom_agent", "--eval_epsilons=0", "--eval_episodes=2")
    assert summary["eval_return"] > 200
    assert rl.play(rl.PlayConfig(load=tmp_path, episodes=1))[0]["total_reward"] > 100
    with pytest.raises(tfadv.InputError, match="--export"):
        rl.play(rl.PlayConfig(load=tmp_path, export=tmp_path / "exported"))


def test_an_own_agent_resumes_exactly(tmp_path):
    settings = {"alg": AGENT, "eval_episodes": 0}
    rl.train(rl.Config(run_dir=tmp_path / "whole", num_steps=1400, **settings))
    rl.train(rl.Config(run_dir=tmp_path / "halves", num_steps=700, **settings))
    rl.train(rl.Config(run_dir=tmp_path / "halves", num_steps=1400, resume=True))
    assert_same_run(tmp_path / "whole", tmp_path / "halves")


@pytest.mark.parametrize(
    ("system", "settings", "message"),
    [
        (rl, {"alg": "no_such_module:Agent"}, "cannot be imported"),
        (rl, {"alg": "json:JSONDecoder"}, "must be a subclass"),
        (rl, {"alg": "json:"}, "is unknown"),
        (rl, {"alg": AGENT, "reward_from": ROOT / "tests/fixtures/format_1/discrete"}, "--reward_from"),
        (imitation, {"reg_type": "json:dumps"}, "must be an instance"),
        (imitation, {"alg": AGENT, "env_id": "CartPole-v1"}, "must be a subclass"),
    ],
)
def test_a_wrong_part_is_refused_before_anything_is_written(system, settings, message, tmp_path):
    with pytest.raises(tfadv.InputError, match=message):
        system.train(system.Config(run_dir=tmp_path / "run", **settings))
    assert not (tmp_path / "run").exists()

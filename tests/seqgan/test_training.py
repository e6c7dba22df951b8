import numpy as np
import pytest
from support import assert_same_state, small_config

import tfadv
from tfadv.cli.commands import main
from tfadv.core.state import get_state
from tfadv.seqgan import Config, train
from tfadv.seqgan.train import build_trainer

SMALL = {
    "width": 16,
    "num_samples": 300,
    "d_samples": 128,
    "batch_size": 32,
    "rollout_num": 4,
    "jit": False,
    "log_formats": ["csv"],
}
# The last word depends on the first, which only a model with memory gets right.
GRAMMAR = [
    f"{subject} {verb} {times}{ending}."
    for subject, ending in (("Zoë", "her tea"), ("猫", "its milk"))
    for verb in ("likes", "drinks", "spills")
    for times in ("", "all ", "all of ")
]


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "lines.txt"
    path.write_text("\n".join(np.random.default_rng(0).choice(GRAMMAR, 400)), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def trained(lines):
    config = Config(
        alg="mle",
        train_file=lines,
        run_dir=lines.parent / "run",
        pretrain_epochs=400,
        dropout=0,
        weight_decay=0,
        random_input=True,
        **SMALL,
    )
    return train(config)


def test_likelihood_learns_a_grammar(trained):
    samples = (trained.run_dir / "samples.txt").read_text(encoding="utf-8").splitlines()
    share = np.mean([sample in GRAMMAR for sample in samples])
    assert len(samples) == 300
    assert share > 0.8
    assert trained.summary["copied"] == pytest.approx(share)
    assert trained.summary["bleu_4"] > 0.8
    # ln 18 nats a line of 7 tokens, with its end.
    assert trained.summary["nll_test"] == pytest.approx(np.log(18) / 7, abs=0.06)
    assert (trained.run_dir / "temperatures.png").exists()


def test_a_loaded_model_samples_by_seed_temperature_and_prefix(trained):
    model = tfadv.load(trained.run_dir)
    assert model.sample(0) == []
    assert model.sample(20) != model.sample(20)
    assert model.sample(20, seed=1) == model.sample(20, seed=1)
    assert len(model.sample(2049)) == 2049
    assert len(set(model.sample(50, temperature=0, prefix="猫 spills all of"))) == 1
    assert all(sample.startswith("Zoë drinks ") for sample in model.sample(20, prefix="Zoë drinks"))
    for name, value in (("prefix", "dog"), ("prefix", None), ("temperature", None)):
        with pytest.raises(tfadv.InputError, match=repr(value)):
            model.sample(1, **{name: value})


def test_load_prints_samples(trained, monkeypatch, capsys):
    flags = ["--num_samples=3", "--temperature=0", "--prefix=猫 spills all of"]
    monkeypatch.setattr("sys.argv", ["", "seqgan", f"--load={trained.run_dir}", *flags])
    assert main() == 0
    assert capsys.readouterr().out == 3 * "猫 spills all of its milk.\n"


def test_resuming_on_other_data_is_refused(trained, tmp_path):
    (tmp_path / "other.txt").write_text("a b\nc d\n")
    with pytest.raises(tfadv.InputError, match="not what the run"):
        train(Config(run_dir=trained.run_dir, resume=True, train_file=tmp_path / "other.txt"))


def test_the_discriminator_alone_teaches_a_half_trained_generator(lines):
    settings = {"pretrain_epochs": 20, "mle_weight": 0, "d_pretrain_steps": 20, "total_epoch": 10}
    config = Config(train_file=lines, coverage_budget=100, rollout_update_ratio=0.75, **SMALL, **settings)
    with build_trainer(config) as (trainer, _, _):
        learner = trainer.learner
        trainer.advance(trainer.progress.total - 1)
        before = get_state(learner.follower)["embedding"]
        trainer.advance(1)
        live, rollout = (get_state(each)["embedding"] for each in (learner.generator, learner.follower))
        trainer.evaluate()
    *_, pretrained, final = (row["bleu_4"] for row in trainer.log if "bleu_4" in row)
    assert final > pretrained + 0.05
    assert min(row.get("g/reward_spread", 1) for row in trainer.log) > 0.05
    np.testing.assert_allclose(rollout, before + 0.75 * (live - before), atol=1e-6)
    assert not np.allclose(rollout, live)
    assert not np.allclose(rollout, before)


def test_a_constant_reward_teaches_nothing(lines):
    settings = {"pretrain_epochs": 1, "mle_weight": 0, "total_epoch": 1}
    with build_trainer(Config(train_file=lines, constant_reward=True, **SMALL, **settings)) as (
        trainer,
        _,
        _,
    ):
        before = get_state(trainer.learner.generator)
        statistics = trainer.learner.policy_step(*trainer._real_batch(0))
        assert_same_state(get_state(trainer.learner.generator), before)
    assert float(statistics["g/reward"]) == pytest.approx(1)


def test_with_no_round_kept_the_three_generators_are_one(tmp_path):
    settings = {"coverage_budget": 0, "g_lr": 1, "jit": False}
    summary = train(small_config("seqgan", run_dir=tmp_path, **settings)).summary
    assert (summary["kept_round"], summary["tempered/temperature"]) == (0, 1)
    assert summary["tempered/nll_test"] == summary["nll_test"]

import csv
import json
import shutil

import numpy as np
import pytest
from support import assert_same_state

import tfadv
from tfadv.cli.runner import run_command
from tfadv.cli.wgan import wgan
from tfadv.core.checkpoint import read_checkpoint, write_checkpoint
from tfadv.core.errors import InputError
from tfadv.core.state import get_state, set_state
from tfadv.wgan import Config, train
from tfadv.wgan.train import build_trainer

pytestmark = pytest.mark.filterwarnings("ignore::tfadv.InputWarning")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A table in which the plan decides the spending, and the spending the visits."""
    folder, random = tmp_path_factory.mktemp("wgan"), np.random.default_rng(0)
    lines = ["id,plan,spent,visits,site"]
    for number in range(400):
        paying = random.random() < 0.4
        spent = random.lognormal(3, 0.5) if paying else 0
        visits = "" if random.random() < 0.1 else random.poisson(1 + spent)
        lines.append(f"{number},{'007' if paying else '$x_$'},{spent:.2f},{visits},5")
    (folder / "table.csv").write_text("\n".join(lines))
    settings = {"num_iterations": 1005, "batch_size": 64, "num_samples": 100}
    return train(Config(train_file=folder / "table.csv", run_dir=folder / "run", **settings))


def test_a_table_is_learned(run):
    assert run.summary["column_distance"] < 0.02
    assert run.summary["correlation_error"] < 0.1 < 0.8 < run.summary["independent/correlation_error"]
    assert run.summary["category_error"] < 0.1 < 0.7 < run.summary["independent/category_error"]
    assert run.summary["updates"] == 6 * 1005
    assert {"samples.csv", "quality.png", "curves.png"} <= {path.name for path in run.run_dir.iterdir()}
    log = tfadv.read_log(run.run_dir / "progress.csv")
    for key in ("d/cost", "g/cost", "d/log_gradient_norm"):
        assert log["step"][np.isfinite(log[key])].tolist() == [*range(10, 1001, 10), 1005]


def test_a_loaded_model_needs_no_table_and_agrees_with_the_command(run, tmp_path):
    moved = shutil.copytree(run.run_dir, tmp_path / "run")
    description = json.loads((moved / "config.json").read_text()) | {"train_file": str(tmp_path / "gone.csv")}
    (moved / "config.json").write_text(json.dumps(description))
    model = tfadv.load(moved)
    columns = model.sample(5000, seed=3)
    assert list(columns) == ["plan", "spent", "visits", "site"]
    assert set(columns["plan"]) == {"007", "$x_$"}
    assert (columns["site"].dtype, set(columns["site"])) == (np.int64, {5})
    assert np.isnan(columns["visits"]).mean() == pytest.approx(0.1, abs=0.03)
    assert np.mean((columns["spent"] > 0) == (columns["plan"] == "007")) > 0.9
    assert model.sample(50)["spent"].tolist() != model.sample(50)["spent"].tolist()
    assert len(model.sample(0)["plan"]) == 0
    with pytest.raises(InputError, match="n must be"):
        model.sample(-1)

    flags = [f"--load={moved}", "--num_samples=5000", "--seed=3", f"--output={tmp_path / 'more.csv'}"]
    assert run_command(wgan, "wgan", flags) == 0
    with open(tmp_path / "more.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["spent"]) for row in rows] == columns["spent"].tolist()
    assert all(row["visits"].isdigit() or not row["visits"] for row in rows)


def test_another_table_cannot_resume_the_run(run, tmp_path):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n3,4\n")
    with pytest.raises(InputError, match="not what the run"):
        train(Config(run_dir=run.run_dir, resume=True, train_file=tmp_path / "other.csv"))


def test_the_ring_is_learned_and_a_restored_run_ends_alike(tmp_path):
    with build_trainer(Config(num_iterations=1200, batch_size=128)) as (trainer, _, _):
        trainer.start(tmp_path)
        trainer.advance(1155)
        write_checkpoint(tmp_path / "state.npz", get_state(trainer))
        trainer.advance(45)
        expected, summary = get_state(trainer), trainer.finish()
        set_state(trainer, read_checkpoint(tmp_path / "state.npz"))
        trainer.advance(45)
        assert_same_state(get_state(trainer), expected)
        assert trainer.game.play.experimental_get_tracing_count() == 1
        points = trainer.model.sample(1000, seed=0)
    assert summary["modes_covered"] == 8
    assert summary["within_3_sigma"] > 0.7
    assert np.median(np.hypot(points["x"], points["y"])) == pytest.approx(2, abs=0.02)
    assert (tmp_path / "samples.png").exists()

"""What a repeated sweep makes of the runs that its folder holds."""

import shutil

import pytest

from tfadv import InputError
from tfadv.cli.sweep import grid_configs
from tfadv.core.run_dir import claim_run_dir
from tfadv.experiments.sweep.plan import Plan
from tfadv.imitation import Config
from tfadv.imitation.config import with_defaults

FIRST = "--alg=mdirl,rairl --num_steps=2000 --lr_pi=0.1"


def plan_of(folder, flags):
    return Plan(folder, grid_configs(["mdirl", *flags.split()], None))


def actions(folder, flags):
    plan = plan_of(folder, flags)
    return {point.folder.name: plan.job(point).action for point in plan.points}


@pytest.fixture
def folder(tmp_path):
    """MD-AIRL's run has finished, and RAIRL's has begun."""
    plan = plan_of(tmp_path, FIRST)
    with plan.claimed():
        for point in plan.points:
            with claim_run_dir(with_defaults(Config(**plan.job(point).settings)), "", "/CPU:0"):
                pass
    (tmp_path / "alg=mdirl_seed=0/summary.json").write_text("{}")
    return tmp_path


def test_a_finished_run_is_skipped_and_a_begun_one_resumed(folder):
    expected = {"alg=mdirl_seed=0": "skip", "alg=rairl_seed=0": "resume"}
    assert actions(folder, FIRST) == actions(folder, f"{FIRST} --checkpoint_intvl=5") == expected
    (folder / "sweep.json").unlink()
    assert actions(folder, FIRST) == expected
    shutil.rmtree(folder / "alg=mdirl_seed=0")
    assert actions(folder, FIRST)["alg=mdirl_seed=0"] == "start"


def test_a_larger_budget_extends_the_runs(folder):
    assert list(actions(folder, FIRST.replace("2000", "3000")).values()) == ["extend", "extend"]


def test_a_wider_or_narrower_grid_finds_the_same_runs(folder):
    assert actions(folder, f"{FIRST},0.2") == {
        "alg=mdirl_seed=0": "skip",
        "alg=mdirl_lr_pi=0.2_seed=0": "start",
        "alg=rairl_seed=0": "resume",
        "alg=rairl_lr_pi=0.2_seed=0": "start",
    }
    assert actions(folder, FIRST.replace(",rairl", "")) == {"alg=mdirl_seed=0": "skip"}


def test_each_budget_of_a_swept_one_has_its_own_run(folder):
    found = actions(folder, "--alg=mdirl --num_steps=3000,2000 --lr_pi=0.1")
    assert found == {"num_steps=3000_seed=0": "start", "alg=mdirl_seed=0": "skip"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (FIRST.replace("0.1", "0.2"), "--lr_pi=0.1, and this sweep gives 0.2"),
        (FIRST.replace("--lr_pi=0.1", ""), "--lr_pi=0.1, and this sweep leaves it out"),
        (FIRST.replace("2000", "1000"), "A budget can only grow"),
    ],
)
def test_a_run_with_other_settings_is_never_taken_for_the_point(folder, flags, cause):
    with pytest.raises(InputError, match=cause):
        actions(folder, flags)


def test_a_folder_that_is_in_use_or_a_single_runs_is_refused(folder):
    with plan_of(folder, FIRST).claimed(), pytest.raises(InputError, match="in use"):
        plan_of(folder, FIRST).claimed().__enter__()
    with pytest.raises(InputError, match="a single run's folder"):
        plan_of(folder / "alg=mdirl_seed=0", FIRST)

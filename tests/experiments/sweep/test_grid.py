import socket
import sys
from pathlib import Path

import pytest
from support import run_python

from tfadv.cli.sweep import grid_configs
from tfadv.core.systems import SYSTEMS
from tfadv.experiments.sweep import cluster
from tfadv.experiments.sweep.grid import named_points


def names(words, seeds=None):
    return [point.folder.name for point in named_points(Path(), grid_configs(words.split(), seeds))]


def test_the_grid_is_every_combination_named_by_what_differs():
    assert names("mdirl --alg=mdirl,rairl --num_action 4 --nojit", [3, 1]) == [
        *("alg=mdirl_seed=3", "alg=mdirl_seed=1", "alg=rairl_seed=3", "alg=rairl_seed=1")
    ]
    assert len(set(names("mdirl --alg=mdirl,rairl --reg_type=shannon,tsallis,exp --seed=0,1"))) == 12


def test_a_list_or_json_is_one_value_and_is_swept_by_repeating_its_flag():
    words = ["rl", "--hidden_sizes=64,64", "--hidden_sizes=8", '--env_kwargs={"a": 1, "b": 2}', r"--tag=x\,y"]
    assert [(each.hidden_sizes, each.env_kwargs, each.tag) for each in grid_configs(words, None)] == [
        ((64, 64), {"a": 1, "b": 2}, "x,y"),
        ((8,), {"a": 1, "b": 2}, "x,y"),
    ]


def test_awkward_values_get_distinct_plain_folders():
    found = names(f"mdirl --tag=../a,/a,<b>=1+1,A,a,{'x' * 300}1,{'x' * 300}2")
    assert len({name.lower() for name in found}) == 7
    assert all(name.startswith("tag=") and "/" not in name and len(name) < 130 for name in found)


@pytest.mark.parametrize("command", SYSTEMS)
def test_a_dry_run_of_any_training_command_lists_the_grid_and_writes_nothing(command, sweep, tmp_path):
    status, output, _ = sweep(f"--dry_run --seeds=0,1 -- {command} --tag=a,b")
    assert status == 0
    assert [line.split() for line in output.splitlines()[1:-1]] == [
        [f"tag={tag}_seed={seed}", "start"] for tag in "ab" for seed in "01"
    ]
    assert not list(tmp_path.iterdir())


def test_the_sweep_itself_imports_neither_tensorflow_nor_ray(tmp_path):
    code = (
        "import sys; from tfadv.cli.commands import main; "
        "sys.argv = ['', 'sweep', '--run_dir=runs', '--dry_run', '--', 'rl']; "
        "assert main() == 0; assert not {'tensorflow', 'ray'} & sys.modules.keys()"
    )
    status, _, errors = run_python("-c", code, cwd=tmp_path)
    assert status == 0, errors


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("mdirl", "after --"),
        ("--", "not a training command"),
        ("-- play", "'play' is not a training command"),
        ("-- mdirl --alg=mdirl,gan", "--alg=gan"),
        ("-- mdirl --alg=mdirl, rairl", "no spaces"),
        ("-- mdirl --alg", "has no value"),
        ("-- mdirl --lr_pi=0.1,0.10", "same value twice"),
        ("-- mdirl --nothing=1", "--nothing is not a training flag"),
        ("-- mdirl --workers=2", "before the --"),
        ("-- mdirl --resume", "repeat the sweep"),
        ("-- mdirl --threads=1,2", "cannot be swept"),
        ("--seeds=0,1 -- mdirl --seed=2", "Both --seeds and --seed"),
        ("--seeds=1,1 -- mdirl", "--seeds has the same value twice"),
        ("-- mdirl --alpha=1,3 --alphaT=2", "--alphaT=2.0 is below"),
        ("-- rl --env_id=CartPole-v1,Nowhere-v0", "--env_id=Nowhere-v0"),
        ("-- mdirl --env_id=CartPole-v1 --num_demo=1,999", "--num_demo=999"),
        ("-- mdirl --env_id=CartPole-v1 --demos=missing.npz", "missing.npz"),
        (f"--seeds={','.join(map(str, range(5001)))} -- mdirl --tag=a,b", "10,002 points"),
        ("--gpus_per_run=1 -- mdirl", "goes with --ray_address"),
        ("--ray_address=local -- mdirl", "never starts a cluster"),
        ("--ray_address= -- mdirl", "never starts a cluster"),
    ],
    ids=lambda text: text[:40],
)
def test_one_bad_point_is_refused_before_anything_starts(words, cause, sweep, tmp_path, monkeypatch):
    # Were a guard to fail, Ray could not be imported, and so could start nothing.
    monkeypatch.setitem(sys.modules, "ray", None)
    status, output, errors = sweep(words)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert not list(tmp_path.iterdir())


def test_a_head_that_does_not_answer_is_refused_at_once(sweep, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setattr(cluster, "require_extra", lambda *_: None)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, errors = sweep(f"--ray_address=127.0.0.1:{deaf.getsockname()[1]} -- mdirl")
    assert status == 2
    assert "does not answer" in errors


def test_a_missing_ray_is_named_with_its_extra(sweep, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    status, _, errors = sweep("--ray_address=auto -- mdirl")
    assert status == 2
    assert "pip install '.[ray]'" in errors

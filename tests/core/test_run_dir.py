import dataclasses
import json
from pathlib import Path

import pytest

from tfadv import InputError
from tfadv.core.run_dir import claim_run_dir, open_run
from tfadv.imitation import Config


def make_run(**settings):
    with claim_run_dir(Config(**settings), "my/run", "/CPU:0") as run_dir:
        return run_dir


def test_new_folders_never_collide_or_leave_their_parent(tmp_path):
    folders = [make_run(expr_dir=tmp_path, tag="../up") for _ in range(2)]
    assert folders == [tmp_path / "my-run_seed0_..-up", tmp_path / "my-run_seed0_..-up_2"]


def test_config_json_has_settings_versions_device_and_format(tmp_path):
    stored = json.loads((make_run(run_dir=tmp_path, seed=4) / "config.json").read_text())
    assert (stored["seed"], stored["device"], stored["format_version"]) == (4, "/CPU:0", 2)
    assert {"tfadv", "numpy", "tensorflow"} <= stored["versions"].keys()


def test_a_folder_may_hold_other_files_but_not_another_run(tmp_path):
    (tmp_path / "job.log").touch()
    make_run(run_dir=tmp_path)
    with pytest.raises(InputError, match="another run"):
        open_run(Config(run_dir=tmp_path))


def test_a_live_run_cannot_be_resumed(tmp_path):
    with claim_run_dir(Config(run_dir=tmp_path), "", "/CPU:0"), pytest.raises(InputError, match="in use"):
        make_run(run_dir=tmp_path, resume=True)


def test_resuming_takes_the_stored_settings_and_follows_a_moved_folder(tmp_path):
    make_run(run_dir=tmp_path / "old", seed=3, num_steps=100, checkpoint_intvl=1)
    (tmp_path / "old").rename(tmp_path / "new")
    config, state = open_run(
        Config(run_dir=tmp_path / "new", resume=True, num_steps=200, checkpoint_intvl=60)
    )
    assert (config.seed, config.num_steps, config.checkpoint_intvl, state) == (3, 200, 60, None)
    assert Path(config.run_dir) == tmp_path / "new"


@pytest.mark.parametrize("change", [{"seed": 0}, {"num_steps": 99}, {"episodes": 5}, {"alg": "rairl"}])
def test_resuming_refuses_other_settings(tmp_path, change):
    make_run(run_dir=tmp_path, seed=3, num_steps=100)
    with pytest.raises(InputError, match=f"--{next(iter(change))}=.* differs"):
        open_run(Config(run_dir=tmp_path, resume=True, **change))


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format_version": 99}', "Upgrade"), ("{", "damaged"), ("[]", "damaged")]
)
def test_an_unreadable_config_is_named(tmp_path, text, cause):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        open_run(Config(run_dir=tmp_path, resume=True))


def test_a_replaced_config_asks_only_for_what_differs_from_the_defaults(tmp_path):
    make_run(run_dir=tmp_path, seed=3)
    assert open_run(dataclasses.replace(Config(run_dir=tmp_path), resume=True))[0].seed == 3

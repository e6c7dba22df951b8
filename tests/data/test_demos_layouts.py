"""What holds in every layout, with the faults that other tools have shipped first."""

from dataclasses import replace

import numpy as np
import pytest
from data import layouts
from data.layouts import WRITERS, make_episodes

from tfadv.core.errors import InputError
from tfadv.data.demos import read_demos

pytestmark = pytest.mark.filterwarnings("error")

EPISODES = make_episodes()


def in_every_layout(*exceptions):
    return pytest.mark.parametrize("write", [write for write in WRITERS if write not in exceptions])


def listed(episodes, attribute):
    return [np.asarray(getattr(each, attribute)).tolist() for each in episodes]


def largest_file(path):
    files = [path] if path.is_file() else filter(lambda file: file.is_file(), path.rglob("*"))
    return max(files, key=lambda file: file.stat().st_size)


@in_every_layout(layouts.authors)
def test_as_many_observations_as_actions_are_read_unshifted(tmp_path, write):
    episodes = read_demos(write(tmp_path / "demos", [replace(e, final_observation=None) for e in EPISODES]))
    assert listed(episodes, "observations") == listed(EPISODES, "observations")
    assert listed(episodes, "actions") == listed(EPISODES, "actions")
    assert all(each.final_observation is None for each in episodes)


@in_every_layout()
def test_episode_2_comes_before_episode_10(tmp_path, write):
    episodes = read_demos(write(tmp_path / "demos", EPISODES))
    assert [each.actions[0] // 10 for each in episodes] == list(range(12))


@in_every_layout()
def test_episodes_may_differ_in_length(tmp_path, write):
    episodes = read_demos(write(tmp_path / "demos", make_episodes([1, 40, 7])))
    assert [each.actions.shape for each in episodes] == [(1,), (40,), (7,)]


@in_every_layout()
def test_no_episode_is_joined_to_the_next(tmp_path, write):
    episodes = read_demos(write(tmp_path / "demos", EPISODES))
    assert listed(episodes, "observations") == listed(EPISODES, "observations")
    has_final = write not in (layouts.stable_baselines, layouts.csv)
    finals = listed(EPISODES, "final_observation") if has_final else 12 * [None]
    assert listed(episodes, "final_observation") == finals


@in_every_layout(layouts.authors)
def test_rewards_and_endings(tmp_path, write):
    episodes = read_demos(write(tmp_path / "demos", EPISODES))
    assert listed(episodes, "rewards") == listed(EPISODES, "rewards")
    endings = 12 * [None] if write is layouts.stable_baselines else 6 * [True, False]
    assert [each.terminated for each in episodes] == endings


@in_every_layout(layouts.csv)
def test_a_nan_is_located(tmp_path, write):
    episodes = make_episodes()
    episodes[10].observations[3, 1] = np.nan
    with pytest.raises(InputError, match=r"demos.*, episode 10, step 3, array '\w+', column 1: .* NaN"):
        read_demos(write(tmp_path / "demos", episodes))


@in_every_layout(layouts.csv)
def test_arrays_of_unequal_length_are_refused(tmp_path, write):
    short = replace(EPISODES[2], observations=EPISODES[2].observations[:-2])
    with pytest.raises(InputError, match=r"demos.*'(obs|observations|s)' has shape.*Save"):
        read_demos(write(tmp_path / "demos", [*EPISODES[:2], short, *EPISODES[3:]]))


@in_every_layout(layouts.csv)
def test_a_cut_file_is_refused(tmp_path, write):
    file = largest_file(write(tmp_path / "demos", EPISODES[:3]))
    content = file.read_bytes()
    for length in (8, len(content) // 2, len(content) - 8, len(content) - 1):
        file.write_bytes(content[:length])
        with pytest.raises(InputError, match=f"{file.name} is cut short"):
            read_demos(tmp_path / "demos")


@in_every_layout(layouts.csv)
@pytest.mark.parametrize("limit", ["arrays.MAX_ARRAY_BYTES", "steps.MAX_EPISODES"])
def test_limits(tmp_path, monkeypatch, write, limit):
    monkeypatch.setattr(f"tfadv.data.{limit}", 11)
    with pytest.raises(InputError, match="the limit is 11"):
        read_demos(write(tmp_path / "demos", EPISODES))

import itertools
import json

import numpy as np
import pytest
from PIL import Image
from support import TESTS, run_python

import tfadv
from tfadv.rl import Config, PlayConfig, play, train

STORED = TESTS / "fixtures/format_1"

pytestmark = pytest.mark.filterwarnings("error::tfadv.InputWarning")


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    def make(env_id):
        folder = tmp_path_factory.mktemp("run")
        return train(
            Config(env_id=env_id, num_steps=60, hidden_sizes=[8], eval_episodes=0, run_dir=folder)
        ).run_dir

    return make


@pytest.mark.parametrize("suffix", ["npz", "csv"])
@pytest.mark.parametrize("name", ["discrete", "continuous"])
def test_a_recording_pairs_each_observation_with_the_action_taken_on_it(name, suffix, tmp_path):
    path = tmp_path / f"episodes.{suffix}"
    rows = play(PlayConfig(load=STORED / name, episodes=3, record=path, output=tmp_path / "scores.csv"))
    episodes, model = tfadv.read_demos(path), tfadv.load(STORED / name)
    assert [each.rewards.sum() for each in episodes] == pytest.approx([row["total_reward"] for row in rows])
    assert tfadv.read_log(tmp_path / "scores.csv")["steps"].tolist() == [
        len(each.actions) for each in episodes
    ]
    for episode in episodes:
        np.testing.assert_allclose(model.act(episode.observations), episode.actions, atol=1e-5)
        assert episode.terminated == (len(episode.actions) < 20)


def test_the_seed_epsilon_and_drawing_each_change_the_episodes():
    def returns(**settings):
        return [
            row["total_reward"]
            for row in play(PlayConfig(load=STORED / "continuous", episodes=2, **settings))
        ]

    usual = returns()
    assert returns() == usual
    assert usual not in (returns(seed=1), returns(epsilon=0.5), returns(greedy=False))


def test_another_environment_or_other_arguments_can_be_played():
    (row,) = play(
        PlayConfig(load=STORED / "discrete", episodes=1, env_kwargs={"pay": 3}, max_episode_steps=2)
    )
    assert row["total_reward"] == 6
    (row,) = play(PlayConfig(load=STORED / "discrete", episodes=1, env_id="PaidCorridor-v0"))
    assert row["total_reward"] == 7 * row["steps"]


def test_a_failing_environment_is_named_and_nothing_is_written(tmp_path):
    with pytest.raises(tfadv.TrainingError, match=r"step 2 of episode 1, Corridor-v0 failed.*NaN"):
        play(PlayConfig(load=STORED / "discrete", env_kwargs={"fail_at": 3}, record=tmp_path / "a.npz"))
    assert not list(tmp_path.iterdir())


def test_a_video_needs_no_display(untrained, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    rows = play(
        PlayConfig(load=untrained("CartPole-v1"), episodes=2, max_episode_steps=6, video=tmp_path / "a.gif")
    )
    with Image.open(tmp_path / "a.gif") as film:
        assert (film.size, film.n_frames) == ((600, 400), sum(row["steps"] for row in rows))


def test_an_export_acts_as_the_model_does_without_this_package(untrained, tmp_path):
    rows = np.array([*itertools.product(range(3), range(2), range(3), range(2), range(2), [5, 6])])
    runs = {
        "discrete": (
            untrained("Corridor-v0"),
            [[1001, 950], [1005, 950], [990, 950], [1001, 940], [1001, 960]],
        ),
        "continuous": (STORED / "continuous", [[-1.0], [2.0], [500]]),
        "parts": (untrained("Lock-v0"), rows),
        "choices": (untrained("FrozenLake-v1"), list(range(16))),
    }
    for name, (run_dir, observations) in runs.items():
        play(PlayConfig(load=run_dir, episodes=1, export=tmp_path / name))
        np.save(tmp_path / f"{name}.npy", np.array(observations, float))
    code = f"""
import json, sys
sys.modules["tfadv"] = sys.modules["tensorflow_probability"] = None
import numpy as np, tensorflow as tf
for name in {list(runs)}:
    policy, batch = tf.saved_model.load(name), np.load(name + ".npy")
    served = policy.signatures["serving_default"](observations=tf.constant(batch, tf.float32))["actions"]
    print(json.dumps([each.numpy().tolist() for each in (policy(batch), served, policy(batch[0]))]))
"""
    status, output, errors = run_python("-c", code, cwd=tmp_path)
    assert status == 0, errors
    for line, (run_dir, observations) in zip(output.splitlines(), runs.values(), strict=True):
        expected = tfadv.load(run_dir).act(observations)
        assert len(np.unique(expected)) > 1
        for actions, wanted in zip(json.loads(line), (expected, expected, expected[0]), strict=True):
            np.testing.assert_allclose(actions, wanted, atol=1e-5)
            assert np.shape(actions) == np.shape(wanted)

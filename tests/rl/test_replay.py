import numpy as np
import pytest

from tfadv.rl.replay import Replay, RewardReplay


def test_the_replay_samples_only_its_latest_rows():
    replay, generator = Replay(3, 1, 1), np.random.default_rng(0)
    for step, kept in enumerate([{1}, {1, 2}, {1, 2, 3}, {2, 3, 4}], 1):
        replay.add(np.array([[step]]), np.array([[-step]]), np.array([[step + 1]]), np.array([False]))
        batch = replay.unpack(replay.sample(generator, 1, 50)[0])
        assert set(batch.states.numpy().ravel()) == kept
        np.testing.assert_array_equal([-batch.actions, batch.next_states - 1], [batch.states] * 2)


@pytest.mark.parametrize(("copies", "capacity"), [(1, 100), (1, 13), (3, 100), (3, 31)])
def test_n_step_samples_stay_within_one_episode_of_one_copy(copies, capacity):
    dice, steps = np.random.default_rng(0), 20
    replay = RewardReplay(capacity, 1, 1, copies=copies, n_step=3, gamma=0.5)
    rewards, ending = dice.normal(size=(steps, copies)), dice.choice(3, (steps, copies), p=[0.7, 0.15, 0.15])
    for step in range(steps):
        names = step * copies + np.arange(copies)[:, None]
        replay.add(names, -names, names + 0.5, ending[step] == 1, rewards[step], ending[step] > 0)

    rows = replay.sample(dice, 1, 2000)[0]
    assert set(rows[:, 0]) == set(range(max(0, steps * copies - capacity), steps * copies))
    for name, action, next_name, terminated, reward, discount in np.unique(rows, axis=0):
        first, copy = divmod(int(name), copies)
        last = next(t for t in range(first, steps) if ending[t, copy] or t in (first + 2, steps - 1))
        assert (action, next_name, terminated) == (-name, last * copies + copy + 0.5, ending[last, copy] == 1)
        assert discount == 0.5 ** (last - first + 1)
        assert reward == pytest.approx(np.polyval(rewards[first : last + 1, copy][::-1], 0.5), abs=1e-5)


def test_a_full_replay_does_not_grow_and_is_paid_in_place():
    replay = RewardReplay(4, 1, 1, copies=1, n_step=1, gamma=0.5)
    for step in range(10):
        replay.add(*[np.array([[step]])] * 3, *[np.zeros(1)] * 3)
    assert replay.since(2).states.ravel().tolist() == [6, 7, 8, 9]
    replay.set_rewards_since(7, np.array([70, 80, 90]))
    assert sorted(replay.rows[:, [0, -2]].tolist()) == [[6, 0], [7, 70], [8, 80], [9, 90]]

import numpy as np
import tensorflow as tf

from tfadv.nets.policies import CategoricalPolicy
from tfadv.rl.actor_critic import ActorCritic
from tfadv.rl.replay import Batch, Replay


class ConstantObjective:
    def payoff(self, batch):
        return tf.ones(2)

    def payoff_after_end(self):
        return tf.constant(-2.0)

    def penalty(self, states, distribution):
        return tf.fill([2], 0.5)


def test_targets_bootstrap_unless_terminated_and_then_take_the_value_of_ending(run):
    sizes, generator = [1, 4, 2], np.random.default_rng(0)
    rates = {"polyak": 0.1, "policy_rate": 0.1, "critic_rate": 0.1}
    learner = ActorCritic(CategoricalPolicy(sizes, generator), sizes, generator, gamma=0.9, **rates)
    for twin, value in ((learner.target_critic.first, 7.0), (learner.target_critic.second, 3.0)):
        twin.weights.assign([0.0] * (twin.weights.shape[0] - 2) + [value, value])
    batch = Batch(tf.zeros([2, 1]), tf.eye(2), tf.zeros([2, 1]), tf.constant([0.0, 1.0]))
    targets = run(lambda: learner.targets(batch, ConstantObjective(), tf.zeros([2, 1])))
    np.testing.assert_allclose(targets, [1 + 0.9 * (3 - 0.5), 1 + 0.9 * -2 / 0.1], rtol=1e-5)


def test_the_replay_samples_only_its_latest_rows():
    replay, generator = Replay(3, 1, 1), np.random.default_rng(0)
    for step, kept in enumerate([{1}, {1, 2}, {1, 2, 3}, {2, 3, 4}], 1):
        replay.add(np.array([[step]]), np.array([[-step]]), np.array([[step + 1]]), np.array([False]))
        batch = replay.unpack(replay.sample(generator, 1, 50)[0])
        assert set(batch.states.numpy().ravel()) == kept
        np.testing.assert_array_equal([-batch.actions, batch.next_states - 1], [batch.states] * 2)

import numpy as np
import pytest
import tensorflow as tf

from tfadv.nets.policies import CategoricalPolicy
from tfadv.rl.actor_critic import ActorCritic
from tfadv.rl.replay import Batch


class ConstantObjective:
    def payoff(self, batch):
        return tf.ones(2)

    def payoff_after_end(self):
        return tf.constant(-2.0)

    def penalty(self, states, distribution, draws):
        return tf.fill(states.shape[:1], 0.5)


@pytest.mark.parametrize("shared", [False, True])
def test_targets_bootstrap_unless_terminated_and_then_take_the_value_of_ending(run, shared):
    sizes, generator = [1, 4, 2], np.random.default_rng(0)
    rates = {"polyak": 0.1, "policy_rate": 0.1, "critic_rate": 0.1}
    learner = ActorCritic(CategoricalPolicy(sizes, generator), sizes, generator, gamma=0.9, **rates)
    for twin, value in ((learner.target_critic.first, 7.0), (learner.target_critic.second, 3.0)):
        twin.weights.assign([0.0] * (twin.weights.shape[0] - 2) + [value, value])
    batch = Batch(tf.zeros([2, 1]), tf.eye(2), tf.zeros([2, 1]), tf.constant([0.0, 1.0]))
    for twin in learner.critic.weights:
        twin.assign(tf.zeros_like(twin))

    def critic_loss(*arguments):
        if shared:
            return learner.critic_step(batch, learner.shared_actor_step(*arguments)[1])
        return learner.update(*arguments)["critic/loss"]

    loss = run(lambda: critic_loss(batch, ConstantObjective(), tf.fill([2, 2, 1], 0.5)))
    targets = np.array([1 + 0.9 * (3 - 0.5), 1 + 0.9 * -2 / 0.1])
    np.testing.assert_allclose(loss, np.mean(targets**2), rtol=1e-5)

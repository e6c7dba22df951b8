import numpy as np
import tensorflow as tf

from tfadv.core.adam import flat_gradient
from tfadv.core.state import variables_of
from tfadv.nets.layers import Best, Dense, follow
from tfadv.nets.lstm import LSTM


def test_unrolling_and_its_gradient_agree_with_single_steps(run):
    dice = np.random.default_rng(0)
    lstm = LSTM(3, 4, dice)
    inputs = tf.Variable(dice.normal(size=(2, 5, 3)), dtype=tf.float32)
    restarts, weights = np.array([[0, 0, 1, 0, 0], [0, 0, 0, 0, 1]], bool), dice.normal(size=(2, 2, 5, 4))

    def stepwise(inputs, restarts):
        memory, memories = lstm.blank(2), []
        for time in range(5):
            memory = tf.nest.map_structure(lambda part, t=time: part * ~restarts[:, t, None], memory)
            memories.append(memory := lstm.step(inputs[:, time], memory))
        return [tf.stack(parts, 1) for parts in zip(*memories, strict=True)]

    def outcome(unroll):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.stack(unroll(inputs, restarts)) * weights)
        return tf.concat([[loss], flat_gradient(tape, loss, [inputs, *variables_of(lstm)])], 0)

    np.testing.assert_allclose(run(lambda: outcome(lstm)), outcome(stepwise), atol=1e-5)


def test_a_follower_moves_its_share_of_the_way():
    follower, leader = (Dense(2, 2, np.random.default_rng(seed)) for seed in range(2))
    before = follower.kernel.numpy()
    follow(follower, leader, 0.25)
    np.testing.assert_allclose(follower.kernel, before + 0.25 * (leader.kernel - before), atol=1e-6)


def test_the_best_weights_are_a_copy():
    kept, live = (Dense(2, 2, np.random.default_rng(seed)) for seed in range(2))
    best = Best(kept)
    for number, score in enumerate([-3.0, -1.0, -2.0]):
        live.bias.assign([number, number])
        best.offer(live, score, number)
    assert (best.number, best.score, kept.bias.numpy().tolist()) == (1, -1.0, [1, 1])

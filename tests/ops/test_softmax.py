import numpy as np
import pytest
import tensorflow as tf

from tfadv.ops.softmax import total_log_probability


@pytest.mark.parametrize("rows", [3, 300])
def test_value_and_gradients_are_those_of_the_plain_softmax(rows, run):
    random = np.random.default_rng(0)
    features, matrix = (tf.constant(random.normal(0, 3, shape), tf.float32) for shape in ((rows, 4), (4, 9)))
    outcomes, weights = random.integers(9, size=rows), tf.constant(random.normal(size=rows), tf.float32)

    def plain(features, matrix, outcomes, weights):
        return tf.reduce_sum(
            weights * tf.gather(tf.nn.log_softmax(features @ matrix), outcomes, batch_dims=1)
        )

    def with_gradients(function):
        with tf.GradientTape() as tape:
            tape.watch([features, matrix])
            value = -2 * function(features, matrix, outcomes, weights)
        return value, *tape.gradient(value, [features, matrix])

    for ours, expected in zip(
        run(lambda: with_gradients(total_log_probability)), with_gradients(plain), strict=True
    ):
        np.testing.assert_allclose(ours, expected, rtol=1e-4, atol=1e-3)

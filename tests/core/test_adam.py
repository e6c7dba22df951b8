import numpy as np
import pytest
import tensorflow as tf

from tfadv.core.adam import Adam, flat_gradient, update_counts


def test_agrees_with_tensorflows_own_kernel(run):
    generator = np.random.default_rng(0)
    ours = [tf.Variable(tf.ones([2, 3])), tf.Variable(1.0)]
    theirs, first, second = tf.Variable(tf.ones(7)), tf.Variable(tf.zeros(7)), tf.Variable(tf.zeros(7))
    adam = Adam(ours, 0.1)
    for step in range(1, 6):
        gradient = tf.constant(generator.normal(size=7), tf.float32)
        run(adam.apply, gradient)
        handles = {"var": theirs.handle, "m": first.handle, "v": second.handle}
        powers = {"beta1_power": 0.9**step, "beta2_power": 0.999**step}
        tf.raw_ops.ResourceApplyAdam(
            **handles, **powers, lr=0.1, beta1=0.9, beta2=0.999, epsilon=1e-8, grad=gradient
        )
    np.testing.assert_allclose([*ours[0].numpy().ravel(), ours[1].numpy()], theirs.numpy(), atol=1e-5)


@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e30])
def test_an_unusable_gradient_is_skipped_and_counted(poison, run):
    clean, poisoned = (Adam([tf.Variable([1.0, 2.0])], 0.1, clip_value=5.0) for _ in range(2))
    for gradient in ([1.0, -1.0], [0.5, 2.0]):
        run(clean.apply, tf.constant(gradient))
        assert np.isnan(run(poisoned.descend, tf.constant(3.0), tf.constant([1.0, poison])))
        assert run(poisoned.descend, tf.constant(3.0), tf.constant(gradient)) == 3
    np.testing.assert_allclose(poisoned.parameters[0].numpy(), clean.parameters[0].numpy())
    assert update_counts(poisoned) == {"updates": 2, "skipped_updates": 2}


@pytest.mark.parametrize(
    ("clip", "seen"), [({"clip_value": 1.0}, [1, -1]), ({"clip_norm": 1.0}, [0.6, -0.8])]
)
def test_clipping(clip, seen, run):
    adam = Adam([tf.Variable([0.0, 0.0])], 0.1, beta1=0.0, **clip)
    run(adam.apply, tf.constant([3.0, -4.0]))
    np.testing.assert_allclose(adam.first_moment.numpy(), seen, rtol=1e-6)


def test_flat_gradient_is_dense_and_in_order():
    table, unused, scale = tf.Variable([1.0, 2.0, 3.0]), tf.Variable([5.0]), tf.Variable(2.0)
    with tf.GradientTape() as tape:
        loss = scale * tf.reduce_sum(tf.gather(table, [2, 2]))
    assert flat_gradient(tape, loss, [table, unused, scale]).numpy().tolist() == [0, 0, 4, 0, 6]

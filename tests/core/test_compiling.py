import numpy as np
import pytest
import scipy.stats
import tensorflow as tf

from tfadv.core import compiling
from tfadv.core.compiling import finite_means
from tfadv.core.noise import NoiseStream


def test_noise_is_uniform_and_the_same_under_xla():
    eager, under_xla = NoiseStream(3, "a"), NoiseStream(3, "a")
    draw = compiling.compiled(lambda: under_xla.uniform([5001]), jit=True)
    first, second = eager.uniform([5001]).numpy(), eager.uniform([5001]).numpy()
    np.testing.assert_array_equal([draw(), draw()], [first, second])
    assert scipy.stats.kstest(first, "uniform").pvalue > 0.01
    for other in (second, NoiseStream(3, "b").uniform([5001]), NoiseStream(4, "a").uniform([5001])):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.05


@pytest.mark.parametrize(("values", "mean"), [([1, np.nan, 3, np.inf], 2), ([np.nan] * 4, np.nan)])
def test_repeat_leaves_out_failed_steps_unless_all_fail(values, mean, run):
    values = tf.constant(values, tf.float32)
    result = run(lambda: compiling.repeat(lambda index: {"x": values[index]}, 4, ["x"]))
    np.testing.assert_equal(result["x"].numpy(), mean)


@pytest.mark.parametrize("count", [12, 13])
def test_every_step_gets_its_own_noise_across_blocks(count, run, monkeypatch):
    monkeypatch.setattr(compiling, "_NOISE_BLOCK", 10)
    seen, steps, stream = tf.Variable(tf.zeros(20)), tf.Variable(0, dtype=tf.int64), NoiseStream(0, "a")

    def step(uniforms):
        seen.assign_add(tf.one_hot(steps, 20) * uniforms[0])
        steps.assign_add(1)
        return {"x": uniforms[0]}

    mean = run(lambda: compiling.repeat_with_noise(step, count, ["x"], stream, [2]))["x"]
    assert steps == count == len(set(seen.numpy()[:count]))
    assert float(mean) == pytest.approx(seen.numpy()[:count].mean())


def test_compiling_ahead_changes_no_variable():
    counter = tf.Variable(5.0)
    function = compiling.compiled(lambda amount: counter.assign_add(amount), jit=True)
    compiling.compile_ahead(function, tf.constant(1.0))
    assert function(tf.constant(2.0)) == 7


def test_finite_means_leave_out_a_skipped_step_unless_all_are():
    means = finite_means({"loss": tf.constant([1, np.nan, 3]), "value": tf.constant([2.0, 50, 4])})
    assert {key: float(value) for key, value in means.items()} == {"loss": 2, "value": 3}
    assert np.isnan(finite_means({"loss": tf.constant([np.nan, np.nan])})["loss"])


def test_one_trace_serves_any_variables_of_the_same_kind():
    scratch, first, second = (tf.Variable([value, 0.0]) for value in (0.0, 1.0, 10.0))
    add = compiling.for_any_variables(lambda amount: scratch.assign_add([amount, 1])[0], [scratch])
    assert [float(add([variable], tf.constant(2.0))) for variable in (first, second, first)] == [3, 12, 5]
    np.testing.assert_array_equal([first, second], [[5, 2], [12, 1]])
    assert add.experimental_get_tracing_count() == 1

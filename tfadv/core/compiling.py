"""Puts whole phases of training into single compiled calls."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from tfadv.core.noise import NoiseStream

Statistics = dict[str, tf.Tensor]

_NOISE_BLOCK = 2**20


def compiled(function: Callable[..., Any], jit: bool) -> Any:
    # AutoGraph has nothing to rewrite here, and would double the time to trace.
    return tf.function(function, jit_compile=jit, autograph=False)


def for_any_variables(function: Callable[..., Any], scratch: Sequence[tf.Variable]) -> Any:
    """Compiles `function`, which works on `scratch`, to take any variables like those as a first argument."""

    def call(variables: Sequence[tf.Variable], *arguments: Any) -> Any:
        for own, given in zip(scratch, variables, strict=True):
            own.assign(given)
        result = function(*arguments)
        for own, given in zip(scratch, variables, strict=True):
            given.assign(own)
        return result

    return compiled(call, jit=True)


def compile_ahead(function: Any, *example_arguments: Any) -> None:
    """Compiles now, so that the cost is not taken for training time, and leaves all state as it was."""
    variables = function.get_concrete_function(*example_arguments).variables
    values = [variable.numpy() for variable in variables]
    # XLA compiles on the first call, and offers no other way.
    function(*example_arguments)
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


def repeat(step: Callable[[tf.Tensor], Statistics], count: int, keys: Sequence[str]) -> Statistics:
    """Runs `step(index)` `count` times in one loop, and returns the mean of each of its statistics.

    A step with a statistic that is not finite is left out. If all are, the means are those of the last.
    """

    def body(index: tf.Tensor, totals: tf.Tensor, last: tf.Tensor) -> tuple[tf.Tensor, ...]:
        statistics = step(index)
        last = tf.stack([*(statistics[key] for key in keys), 1.0])
        return index + 1, tf.where(tf.math.is_finite(tf.reduce_sum(last)), totals + last, totals), last

    zeros = tf.zeros(len(keys) + 1)
    _, totals, last = tf.while_loop(
        lambda index, *_: index < count, body, (0, zeros, zeros), parallel_iterations=1
    )
    means = tf.where(totals[-1] > 0, totals / totals[-1], last)
    return dict(zip(keys, tf.unstack(means[:-1]), strict=True))


def finite_means(columns: Statistics) -> Statistics:
    """What `repeat` returns, from each statistic's value at every step."""
    rows = tf.stack(list(columns.values()), 1)
    usable = tf.boolean_mask(rows, tf.math.is_finite(tf.reduce_sum(rows, 1)))
    means = tf.where(tf.size(usable) > 0, tf.reduce_mean(usable, 0), rows[-1])
    return dict(zip(columns, tf.unstack(means, len(columns)), strict=True))


def repeat_with_noise(
    step: Callable[[tf.Tensor], Statistics],
    count: int,
    keys: Sequence[str],
    stream: NoiseStream,
    shape: Sequence[int],
) -> Statistics:
    """Like `repeat`, but each step gets fresh uniform noise of `shape`.

    Noise is drawn for many steps at once: a draw inside the loop costs more than a small update.
    """
    most = max(1, min(count, _NOISE_BLOCK // max(1, math.prod(shape))))
    block = next(size for size in range(most, 0, -1) if count % size == 0)

    def run_block(_: tf.Tensor) -> Statistics:
        noise = stream.uniform([block, *shape])
        return repeat(lambda index: step(noise[index]), block, keys)

    return repeat(run_block, count // block, keys)

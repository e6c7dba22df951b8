"""The recurrent sampler, and rollouts from every step of what it drew."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

# (state, positions) -> (the next state, this step's outputs, whether each sequence has ended).
# States and outputs are nests of tensors with one row for each sequence.
Step = Callable[[Any, tf.Tensor], tuple[Any, Any, tf.Tensor]]

_map = tf.nest.map_structure


def rows_of(nest: Any, rows: tf.Tensor) -> Any:
    return _map(lambda part: tf.gather(part, rows), nest)


def sample_sequences(
    step: Step, starts: Any, written: Any, firsts: tf.Tensor | None = None, lanes: int | None = None
) -> tuple[Any, tf.Tensor]:
    """Runs each sequence from its state in `starts` until it ends or is full. Returns outputs and lengths.

    The outputs go into `written`, a nest of [sequences, limit, ...], from the positions `firsts` (0) on;
    all else in it stays. With `lanes`, only so many sequences run at once, and one that ends makes room
    for the next, so that none waits for the longest. Sequences whose first position is the limit are left
    alone, and must come last.
    """
    count, limit = tf.nest.flatten(written)[0].shape[:2]
    firsts = tf.zeros(count, tf.int32) if firsts is None else firsts
    wanted, lanes = tf.reduce_sum(tf.cast(firsts < limit, tf.int32)), min(lanes or count, count)

    def advance(
        owners: tf.Tensor, waiting: tf.Tensor, positions: tf.Tensor, state: Any, results: tuple
    ) -> tuple:
        busy = owners < wanted
        state, outputs, ended = step(state, positions)
        # Idle lanes write to a spare last row.
        rows = tf.where(busy, owners, count)
        places = tf.stack([rows, positions], 1)
        results = (
            _map(lambda whole, part: tf.tensor_scatter_nd_update(whole, places, part), results[0], outputs),
            tf.tensor_scatter_nd_update(results[1], rows[:, None], positions + 1),
        )
        freed = busy & (ended | (positions + 1 >= limit))
        turns = tf.cast(freed, tf.int32)
        owners = tf.where(freed, waiting + tf.cumsum(turns, exclusive=True), owners)
        positions += 1
        if lanes < count:
            newcomers = rows_of((firsts, starts), tf.minimum(owners, count - 1))
            positions, state = _map(lambda new, old: _choose(freed, new, old), newcomers, (positions, state))
        return owners, waiting + tf.reduce_sum(turns), tf.minimum(positions, limit - 1), state, results

    owners = tf.range(lanes)
    results = _map(lambda part: tf.concat([part, part[:1]], 0), (written, firsts))
    *_, results = tf.while_loop(
        lambda owners, *_: tf.reduce_any(owners < wanted),
        advance,
        (owners, lanes, tf.minimum(firsts[:lanes], limit - 1), rows_of(starts, owners), results),
        parallel_iterations=1,
    )
    return _map(lambda part: part[:count], results)


def rollout_means(
    score: Callable[[tf.Tensor, tf.Tensor], tf.Tensor], unfinished: tf.Tensor, repeats: int, chunk: int
) -> tf.Tensor:
    """For each place that `unfinished` ([sequences, limit]) marks, the mean of `repeats` scores. Else 0.

    `score(sequences, firsts)` completes those sequences from those positions on, and scores the results.
    It gets `chunk` of them at a time, which bounds the memory. A spare entry's position is the limit.
    """
    count, limit = unfinished.shape
    # By position first, so that neighbours have about as far to go.
    marks = tf.cast(tf.reshape(tf.transpose(unfinished), [-1]), tf.int32)
    ranks = tf.where(marks > 0, tf.cumsum(marks, exclusive=True), count * limit)
    places = tf.math.unsorted_segment_sum(tf.range(count * limit), ranks, count * limit + 1)
    wanted = repeats * tf.reduce_sum(marks)

    def run_chunk(done: tf.Tensor, totals: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        jobs = done + tf.range(chunk)
        chosen = tf.gather(places, tf.minimum(jobs, wanted - 1) // repeats)
        scores = score(chosen % count, tf.where(jobs < wanted, chosen // count + 1, limit))
        scores = tf.where(jobs < wanted, scores, 0.0)
        return done + chunk, totals + tf.math.unsorted_segment_sum(scores, chosen, count * limit)

    _, totals = tf.while_loop(
        lambda done, _: done < wanted, run_chunk, (0, tf.zeros(count * limit)), parallel_iterations=1
    )
    return tf.transpose(tf.reshape(totals / repeats, [limit, count]))


def _choose(rows: tf.Tensor, chosen: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.reshape(rows, [-1] + [1] * (chosen.shape.rank - 1)), chosen, other)

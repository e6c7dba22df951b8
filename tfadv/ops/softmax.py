"""The likelihood under a softmax over a large vocabulary."""

from collections.abc import Callable

import tensorflow as tf

# Rows whose logits stay in the processor's cache. All at once took 2.5 times as long.
_CHUNK = 128


def total_log_probability(
    features: tf.Tensor, matrix: tf.Tensor, outcomes: tf.Tensor, weights: tf.Tensor
) -> tf.Tensor:
    """Σ_i w_i · ln softmax(features_i @ matrix)[outcomes_i]. The weights are not differentiated."""
    features.shape.assert_has_rank(2)
    picked = tf.reduce_sum(features * tf.gather(tf.transpose(matrix), outcomes), 1)
    spare = [0, -features.shape[0] % _CHUNK]
    normalisers = _total_log_normaliser(tf.pad(features, [spare, [0, 0]]), matrix, tf.pad(weights, [spare]))
    return tf.reduce_sum(weights * picked) - normalisers


@tf.custom_gradient
def _total_log_normaliser(
    features: tf.Tensor, matrix: tf.Tensor, weights: tf.Tensor
) -> tuple[tf.Tensor, Callable[[tf.Tensor], tuple]]:
    """Each chunk's gradient is taken along with its value, so that no logits are kept or made twice."""
    size = features.shape[1]
    # The column of ones makes one product give the exponentials' sum too.
    columns = tf.pad(tf.transpose(matrix), [[0, 0], [0, 1]], constant_values=1)
    chunks, chunk_weights = tf.reshape(features, [-1, _CHUNK, size]), tf.reshape(weights, [-1, _CHUNK, 1])

    def add_chunk(index: tf.Tensor, total: tf.Tensor, by_rows: tf.TensorArray, by_matrix: tf.Tensor) -> tuple:
        logits = chunks[index] @ matrix
        peaks = tf.reduce_max(logits, 1, keepdims=True)
        masses = tf.exp(logits - peaks)
        moments, sums = tf.split(masses @ columns, [size, 1], 1)
        shares = chunk_weights[index] / sums
        return (
            index + 1,
            total + tf.reduce_sum(chunk_weights[index] * (tf.math.log(sums) + peaks)),
            by_rows.write(index, shares * moments),
            by_matrix + tf.transpose(shares * chunks[index]) @ masses,
        )

    count = chunks.shape[0]
    initial = 0, 0.0, tf.TensorArray(tf.float32, count), tf.zeros_like(matrix)
    _, total, by_rows, by_matrix = tf.while_loop(lambda index, *_: index < count, add_chunk, initial)
    by_features = tf.reshape(by_rows.stack(), features.shape)
    return total, lambda upstream: (upstream * by_features, upstream * by_matrix, None)

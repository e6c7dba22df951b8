"""The LSTM. Its gates are in the order input, forget, output, cell."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tfadv.nets.layers import Dense, normal_variable


class Memory(NamedTuple):
    hidden: tf.Tensor
    cell: tf.Tensor


class LSTM(tf.Module):
    stored = ("entry", "kernel")

    def __init__(self, inputs: int, width: int, generator: np.random.Generator) -> None:
        super().__init__()
        self.width = width
        self.entry = Dense(inputs, 4 * width, generator)
        self.kernel = normal_variable(generator, 0.5 / np.sqrt(width), width, 4 * width)

    def blank(self, rows: int) -> Memory:
        return Memory(tf.zeros([rows, self.width]), tf.zeros([rows, self.width]))

    def step(self, inputs: tf.Tensor, memory: Memory) -> Memory:
        return _update(self.entry(inputs) + memory.hidden @ self.kernel, memory.cell)

    def __call__(self, inputs: tf.Tensor, restarts: tf.Tensor | None = None) -> Memory:
        """The memory after each of `inputs`, which is [rows, time, features].

        Where `restarts` is true, the memory is wiped first, so that one row can hold many sequences.
        """
        carried = tf.ones(inputs.shape[:2]) if restarts is None else 1 - tf.cast(restarts, tf.float32)
        entries = self.entry(tf.transpose(inputs, [1, 0, 2]))
        memories = _unroll(entries, tf.transpose(carried)[..., None], tf.convert_to_tensor(self.kernel))
        return Memory(*(tf.transpose(part, [1, 0, 2]) for part in memories))


def _update(gates: tf.Tensor, cell: tf.Tensor) -> Memory:
    admit, keep, show, content = tf.split(gates, 4, -1)
    cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(content)
    return Memory(tf.sigmoid(show) * tf.tanh(cell), cell)


@tf.custom_gradient
def _unroll(entries: tf.Tensor, carried: tf.Tensor, kernel: tf.Tensor) -> tuple[tuple, Callable[..., tuple]]:
    """Time comes first. The gradient is written out so that the kernel's is one product, outside the loop."""
    zeros = tf.zeros([entries.shape[1], kernel.shape[0]])
    initial = zeros, zeros, tf.zeros(entries.shape[1:])

    def forward(earlier: tuple, inputs: tuple) -> tuple:
        (hidden, cell, _), (entry, carry) = earlier, inputs
        gates = entry + (hidden * carry) @ kernel
        return *_update(gates, cell * carry), gates

    hiddens, cells, all_gates = tf.scan(forward, (entries, carried), initial)

    def gradient(by_hiddens: tf.Tensor, by_cells: tf.Tensor) -> tuple:
        transposed = tf.transpose(kernel)
        earlier_hiddens, earlier_cells = (
            tf.concat([[zeros], each[:-1]], 0) * carried for each in (hiddens, cells)
        )

        def backward(later: tuple, inputs: tuple) -> tuple:
            gates, cell, carry, by_hidden, by_cell = inputs
            with tf.GradientTape() as tape:
                tape.watch([gates, cell])
                memory = _update(gates, cell)
            by_memory = Memory(by_hidden + later[0], by_cell + later[1])
            by_gates, by_cell = tape.gradient(memory, [gates, cell], by_memory)
            return by_gates @ transposed * carry, by_cell * carry, by_gates

        inputs = all_gates, earlier_cells, carried, by_hiddens, by_cells
        *_, by_gates = tf.scan(backward, inputs, initial, reverse=True)
        flat_hiddens, flat_gates = (
            tf.reshape(each, [-1, each.shape[-1]]) for each in (earlier_hiddens, by_gates)
        )
        return by_gates, None, tf.matmul(flat_hiddens, flat_gates, transpose_a=True)

    return (hiddens, cells), gradient

"""Lays sequences of many lengths end to end in rows of one width, so that one compiled shape serves all."""

from typing import NamedTuple

import numpy as np


class Layout(NamedTuple):
    """For each place in [batches, rows, width]: whose step it holds, and which. Both are 0 where `empty`."""

    sequences: np.ndarray
    positions: np.ndarray
    empty: np.ndarray


def pack(lengths: np.ndarray, order: np.ndarray, rows: int, width: int) -> Layout:
    """Places the sequences in this `order`, none longer than `width`, each whole within a row."""
    lengths, starts, end = lengths[order], [], 0
    for length in lengths.tolist():
        if end % width + length > width:
            end += -end % width
        starts.append(end)
        end += length
    positions = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    places, size = np.repeat(starts, lengths) + positions, end + -end % (rows * width)
    layout = Layout(np.zeros(size, np.int32), np.zeros(size, np.int32), np.ones(size, bool))
    for whole, part in zip(layout, (np.repeat(order, lengths), positions, False), strict=True):
        whole[places] = part
    # Rows are dealt out in turn, so that the last batch is no emptier than the others.
    return Layout(*(whole.reshape(rows, -1, width).swapaxes(0, 1) for whole in layout))

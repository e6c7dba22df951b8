"""An oracle: a known LSTM whose samples are the data, and whose likelihood judges ours."""

from typing import NamedTuple

import numpy as np

from tfadv.core.errors import InputError
from tfadv.core.seeds import generator
from tfadv.core.state import State
from tfadv.data.files import ZIP_SIGNATURE, read_start
from tfadv.data.npz import read_arrays

_GATES = ("input", "forget", "output", "cell")


class Oracle(NamedTuple):
    arrays: dict[str, np.ndarray]
    length: int
    samples: int

    @property
    def vocab_size(self) -> int:
        return len(self.arrays["b_logits"])

    def weights(self) -> State:
        """As a `Generator` stores them. Its start token comes last, and the oracle's is token 0."""
        arrays = self.arrays
        entry, kernel, bias = (np.concatenate([arrays[f"{kind}_{g}"] for g in _GATES], -1) for kind in "WUb")
        return {
            "embedding": np.concatenate([arrays["embedding"], arrays["embedding"][:1]]),
            "lstm": {"entry": {"kernel": entry, "bias": bias}, "kernel": kernel},
            "output": {"kernel": arrays["W_logits"], "bias": arrays["b_logits"]},
        }


def small_oracle() -> Oracle:
    """The same in every run, with standard normal weights as in the paper."""
    random, shapes = generator(0, "oracle"), _shapes(vocab_size=250, inputs=16, width=16)
    return Oracle(
        {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}, 10, 2000
    )


def read_oracle(path: str) -> Oracle:
    """It is sampled at the paper's sizes."""
    if read_start(path, len(ZIP_SIGNATURE)) != ZIP_SIGNATURE:
        raise InputError(f"--oracle={path} is not an .npz file. For text, use --train_file.")
    names = list(_shapes(0, 0, 0))
    arrays = read_arrays(path, names)
    if missing := [name for name in names if name not in arrays]:
        raise InputError(f"{path} lacks the array {missing[0]!r}. An oracle has {', '.join(names)}.")
    sizes = arrays["b_logits"].size, np.atleast_1d(arrays["embedding"]).shape[-1], arrays["b_cell"].size
    for name, shape in _shapes(*(max(1, size) for size in sizes)).items():
        if arrays[name].shape != shape:
            raise InputError(f"{path}: {name!r} has the shape {arrays[name].shape}, and should have {shape}.")
        if not np.all(np.abs(arrays[name]) < np.finfo(np.float32).max):
            raise InputError(f"{path}: {name!r} holds a value that is not finite.")
    return Oracle({name: array.astype(np.float32) for name, array in arrays.items()}, 20, 10000)


def _shapes(vocab_size: int, inputs: int, width: int) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"embedding": (vocab_size, inputs)}
    for gate in _GATES:
        shapes |= {f"W_{gate}": (inputs, width), f"U_{gate}": (width, width), f"b_{gate}": (width,)}
    return shapes | {"W_logits": (width, vocab_size), "b_logits": (vocab_size,)}

"""Independent random streams, each named for its purpose and derived from the run's seed."""

import zlib

import numpy as np

from tfadv.core.errors import whole_number


def derive_seed(seed: int, purpose: str, number: int = 0) -> int:
    """A 32-bit seed, which every environment accepts, for the `number`th use of a purpose."""
    return int(_sequence(seed, purpose, number).generate_state(1)[0])


def generator(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    return np.random.default_rng(_sequence(seed, purpose, number))


class SamplingSeeds:
    """The seed of a call to a model's `sample`: the caller's, or else the next in the run's own series."""

    def __init__(self, run_seed: int) -> None:
        self._run_seed, self._calls = run_seed, 0

    def __call__(self, given: int | None) -> int:
        if given is not None:
            return whole_number("seed", given)
        self._calls += 1
        return derive_seed(self._run_seed, "loaded model", self._calls)


def _sequence(seed: int, purpose: str, number: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), number))

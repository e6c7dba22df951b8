"""Independent random streams, each named for its purpose and derived from the run's seed."""

import zlib

import numpy as np


def derive_seed(seed: int, purpose: str, number: int = 0) -> int:
    """A 32-bit seed, which every environment accepts, for the `number`th use of a purpose."""
    return int(_sequence(seed, purpose, number).generate_state(1)[0])


def generator(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    return np.random.default_rng(_sequence(seed, purpose, number))


def _sequence(seed: int, purpose: str, number: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), number))

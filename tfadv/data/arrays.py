"""What every reader of binary arrays checks before it allocates anything, and how it reports damage."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tfadv.core.errors import InputError

MAX_ARRAY_BYTES = 4 * 2**30


def check_size(path: str, size: int) -> None:
    if size > MAX_ARRAY_BYTES:
        raise InputError(
            f"{path} unpacks to {size:,} bytes or more, and the limit is {MAX_ARRAY_BYTES:,}. "
            "Use a part of it."
        )


def check_numeric(path: str, name: str, dtype: np.dtype) -> None:
    if dtype.kind not in "biuf":
        raise not_numeric(path, name, f"{dtype.name} values")


def not_numeric(path: str, name: str, contents: str) -> InputError:
    return InputError(f"{path}: the array {name!r} holds {contents}. Save it as plain numbers.")


@contextmanager
def reporting_damage(path: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, ImportError, Warning):
        raise
    except BlockingIOError as error:
        raise InputError(f"{path} is locked by a program that is writing it. Close it there.") from error
    except Exception as error:  # Damage comes out of each format's library as a dozen unrelated types.
        raise InputError(f"{path} is cut short or damaged. Copy or save it again.") from error

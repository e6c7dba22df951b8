"""How a run ended."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Outcome(NamedTuple):
    """A stopped run was saved at a signal. A lost one's worker died."""

    state: Literal["finished", "skipped", "failed", "stopped", "lost", "waiting"]
    message: str = ""
    warnings: Sequence[str] = ()

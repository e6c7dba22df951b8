"""The trainer of a generative system: phases of numbered pieces, one after another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tfadv.core.console import Progress
from tfadv.core.logs import Log, Row, checked


class Phase(NamedTuple):
    """`work(number)` does one piece, of a few seconds at most, and returns the row to log, if any.

    `validate(number)` follows every `interval`th piece and the last. It may choose the model to keep, and
    its time does not count as training time.
    """

    pieces: int
    work: Callable[[int], Row]
    validate: Callable[[int], Row] | None = None
    interval: int = 1


class PhasedTrainer:
    """The part of a `Trainer` that counts. Only the last phase may grow when a run is resumed."""

    stored: tuple[str, ...] = ("done", "validated", "log")

    def __init__(self, phases: Sequence[Phase], headlines: Sequence[str]) -> None:
        self.done = self.validated = 0
        self.log = Log("progress", "step")
        self.logs = (self.log,)
        self._phases, self._headlines = phases, headlines

    @property
    def progress(self) -> Progress:
        return Progress(self.done, sum(phase.pieces for phase in self._phases), "steps")

    @property
    def finished(self) -> bool:
        return self.done >= self.progress.total

    @property
    def evaluation_due(self) -> bool:
        if self.validated == self.done:
            return False
        phase, number = self._locate(self.done - 1)
        return phase.validate is not None and (
            (number + 1) % phase.interval == 0 or number + 1 == phase.pieces
        )

    def advance(self, steps: int) -> None:
        for _ in range(min(steps, self.progress.total - self.done)):
            if self.evaluation_due:
                self.evaluate()
            phase, number = self._locate(self.done)
            row = phase.work(number)
            self.done += 1
            self._record(row)

    def evaluate(self) -> Row:
        phase, number = self._locate(self.done - 1)
        row = phase.validate(number) if phase.validate else {}
        self.validated = self.done
        return self._record(row)

    def status(self) -> Row:
        for cells in reversed(self.log.rows):
            row = zip(self.log.columns, cells, strict=False)
            if shown := {key: value for key, value in row if key in self._headlines and value is not None}:
                return shown
        return {}

    def _locate(self, piece: int) -> tuple[Phase, int]:
        for phase in self._phases:
            if piece < phase.pieces:
                break
            piece -= phase.pieces
        return phase, piece

    def _record(self, statistics: Row) -> Row:
        if row := checked(statistics, self.done):
            self.log.add({"step": self.done, **row})
        return row

"""The one training driver. It owns the run directory, logs, checkpoints, signals and the console."""

import contextlib
import dataclasses
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from tfadv.core import run_dir as layout
from tfadv.core.checkpoint import write_checkpoint
from tfadv.core.config import RunConfig
from tfadv.core.console import Console, Progress, describe
from tfadv.core.curves import Panel, draw_curves
from tfadv.core.errors import Interrupted, TrainingError
from tfadv.core.files import write_json
from tfadv.core.logs import CsvView, Log, Row
from tfadv.core.state import State, fitting_checkpoint, get_state, set_state


class Trainer(Protocol):
    """A system as the driver sees it. Its state is what `stored` names (see `state.py`)."""

    @property
    def logs(self) -> Sequence[Log]: ...

    @property
    def progress(self) -> Progress: ...

    @property
    def finished(self) -> bool: ...

    @property
    def evaluation_due(self) -> bool: ...

    def start(self, run_dir: Path) -> None:
        """Compiles. Any files of the system's own go into `run_dir`."""

    def advance(self, steps: int) -> None:
        """Does so many small pieces of work. The state can be saved after any of them."""

    def evaluate(self) -> Row:
        """Scores the model, logs the scores and returns the main ones. Changes nothing in training."""

    def status(self) -> Row:
        """A few current figures for the console."""

    def finish(self) -> Row:
        """Logs what is pending and returns the final metrics. A second call adds nothing."""

    def panels(self) -> list[Panel]: ...


@dataclasses.dataclass(frozen=True)
class Result:
    """A finished run: where its files are, and the contents of its summary.json."""

    run_dir: Path
    summary: dict[str, float]


def drive(trainer: Trainer, config: RunConfig, state: State | None, name: str, device: str) -> Result:
    """Trains to the end of the budget, from `state` if there is one. `name` names a new folder."""
    driver = _Driver(trainer, config)
    if state is not None:
        with fitting_checkpoint(config.run_dir):
            set_state(driver, state)
        # The trainer has its own copy now, and a replay should not take its memory twice.
        state.clear()
    try:
        with deferred_signals() as signals, layout.claim_run_dir(config, name, device) as run_dir:
            return driver.run(run_dir, signals)
    except OSError as error:
        raise TrainingError(
            f"Cannot write the run's files: {error}. Any earlier checkpoint is whole: "
            "mend the cause, then use --resume."
        ) from error


class _Driver:
    stored = ("trainer", "compile_seconds", "train_seconds")

    def __init__(self, trainer: Trainer, config: RunConfig) -> None:
        self.trainer = trainer
        self.compile_seconds = 0.0
        self.train_seconds = 0.0
        self._config = config

    def run(self, run_dir: Path, signals: list[int]) -> Result:
        if not self.trainer.finished:
            # The summary marks a finished run, and this one may have been extended.
            (run_dir / layout.SUMMARY).unlink(missing_ok=True)
        with contextlib.ExitStack() as stack:
            self._attach_views(run_dir, stack)
            console = Console(
                self.trainer.progress, self.trainer.status, "stdout" in self._config.log_formats
            )
            stack.callback(console.close)
            console.print(f"{'Resuming' if self._config.resume else 'Training'} in {run_dir}")
            self._train(run_dir, console, signals)
            metrics = self.trainer.finish()
        self._save(run_dir)
        draw_curves(run_dir / layout.CURVES, self.trainer.panels())
        summary = {**metrics, "compile_seconds": self.compile_seconds, "train_seconds": self.train_seconds}
        write_json(run_dir / layout.SUMMARY, summary)
        return Result(run_dir, summary)

    def _train(self, run_dir: Path, console: Console, signals: list[int]) -> None:
        trainer = self.trainer
        started = time.perf_counter()
        trainer.start(run_dir)
        last_saved = time.perf_counter()
        self.compile_seconds += 0.0 if trainer.finished else last_saved - started
        while not trainer.finished:
            started = time.perf_counter()
            trainer.advance(1)
            self.train_seconds += time.perf_counter() - started
            console.update(trainer.progress)
            if trainer.evaluation_due and (scores := trainer.evaluate()):
                console.print(f"Evaluation: {describe(scores)}")
            if signals:
                self._save(run_dir)
                raise Interrupted(run_dir, signals[0])
            if time.perf_counter() - last_saved >= self._config.checkpoint_intvl:
                self._save(run_dir)
                last_saved = time.perf_counter()

    def _save(self, run_dir: Path) -> None:
        write_checkpoint(run_dir / layout.CHECKPOINT, get_state(self))

    def _attach_views(self, run_dir: Path, stack: contextlib.ExitStack) -> None:
        for log in self.trainer.logs:
            if "csv" in self._config.log_formats:
                log.views.append(stack.enter_context(contextlib.closing(CsvView(log, run_dir))))
            if "tb" in self._config.log_formats:
                from tfadv.core.tensorboard import TensorBoardView

                view = TensorBoardView(log, run_dir / layout.TENSORBOARD)
                log.views.append(stack.enter_context(contextlib.closing(view)))


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Collects Ctrl-C and SIGTERM until the state can be saved. A second Ctrl-C does not wait."""
    received: list[int] = []
    first_at = 0.0

    def defer(number: int, frame: object) -> None:
        nonlocal first_at
        if not received:
            first_at = time.monotonic()
        # Wrappers such as `timeout` deliver one signal twice, within a moment.
        elif number == signal.SIGINT and time.monotonic() - first_at > 0.5:
            raise KeyboardInterrupt
        received.append(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    previous = {number: signal.signal(number, defer) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

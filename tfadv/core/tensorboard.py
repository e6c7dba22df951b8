"""A view of a log for TensorBoard."""

import time
from pathlib import Path

from tensorboard.compat.proto import event_pb2, summary_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from tfadv.core.logs import Log, Row


class TensorBoardView:
    """One event file for each log, under a fixed name so that a resumed run replaces it."""

    def __init__(self, log: Log, folder: Path) -> None:
        self._log = log
        # TensorBoard follows only the last file of a folder, so each log has its own.
        folder = folder / log.name
        folder.mkdir(parents=True, exist_ok=True)
        self._writer = RecordWriter((folder / "events.out.tfevents.0").open("wb"))
        self._write(event_pb2.Event(file_version="brain.Event:2"))
        for row in log:
            self.add(row)

    def add(self, row: Row) -> None:
        step_key = self._log.step_key
        values = [
            summary_pb2.Summary.Value(
                tag=key if "/" in key else f"{self._log.name}/{key}", simple_value=value
            )
            for key, value in row.items()
            if key != step_key
        ]
        self._write(event_pb2.Event(step=int(row[step_key]), summary=summary_pb2.Summary(value=values)))

    def close(self) -> None:
        self._writer.close()

    def _write(self, event: event_pb2.Event) -> None:
        event.wall_time = time.time()
        self._writer.write(event.SerializeToString())
        self._writer.flush()

"""What each point still needs, from what the sweep's folder holds."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import filelock

from tfadv.core.config import OnResume, RunConfig
from tfadv.core.errors import InputError
from tfadv.core.files import write_json
from tfadv.core.run_dir import CONFIG, SUMMARY, read_config
from tfadv.experiments.sweep.grid import Point, as_json, named_points, swept_settings

RECORD = "sweep.json"

Request = dict[str, Any]


class Job(NamedTuple):
    """`settings` make the config that does `action`."""

    point: Point
    action: Literal["start", "resume", "extend", "skip"]
    settings: dict[str, Any]


class Plan:
    """Its record holds the flags that each run was given, which a config.json cannot tell from defaults."""

    def __init__(self, folder: Path, configs: Sequence[RunConfig]) -> None:
        if folder.is_file() or (folder / CONFIG).exists():
            kind = "a file" if folder.is_file() else "a single run's folder"
            raise InputError(f"--run_dir={folder} is {kind}. Give the sweep a folder of its own.")
        self.folder = folder
        self._record = _read_record(folder / RECORD)
        self.points = self._in_earlier_folders(named_points(folder, configs), swept_settings(configs))

    def job(self, point: Point) -> Job:
        """Refuses a folder that holds a run with other settings."""
        request, place = point.request, {"run_dir": str(point.folder)}
        if not (point.folder / CONFIG).exists():
            return Job(point, "start", request | place)
        changes = self._changes(point)
        fields = dataclasses.fields(point.config)
        free = {field.name for field in fields if field.metadata["on_resume"] is OnResume.FREE}
        settings = (
            {name: request[name] for name in free & request.keys()} | changes | place | {"resume": True}
        )
        if changes.keys() - free:
            return Job(point, "extend", settings)
        return Job(point, "resume" if changes or not (point.folder / SUMMARY).exists() else "skip", settings)

    def other_runs(self) -> list[str]:
        found = {path.parent.name for path in self.folder.glob(f"*/{CONFIG}")}
        return sorted(found - {point.folder.name for point in self.points})

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Makes the folder, keeps other sweeps out of it, and brings the record up to date."""
        with contextlib.ExitStack() as stack:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(filelock.FileLock(self.folder / ".lock").acquire(timeout=0))
                self._record |= {point.folder.name: point.request for point in self.points}
                write_json(self.folder / RECORD, self._record)
            except filelock.Timeout:
                raise InputError(
                    f"--run_dir={self.folder} is in use by a sweep that is still going."
                ) from None
            except OSError as error:
                raise InputError(f"--run_dir: cannot write to {self.folder}: {error.strerror}.") from error
            yield

    def _in_earlier_folders(self, points: list[Point], swept: list[str]) -> list[Point]:
        """A run keeps its folder when a wider or narrower grid would name it otherwise."""
        fields = dataclasses.fields(points[0].config)
        budgets = [field for field in fields if field.metadata["on_resume"] is OnResume.GROWS]
        fixed = [
            field
            for field in fields
            if field.name in swept or field.metadata["path"] or field.metadata["on_resume"] is OnResume.FIXED
        ]

        def keys(request: Request) -> list[str]:
            """With the budget, and without it."""
            return [
                json.dumps([request.get(field.name, field.default) for field in chosen], sort_keys=True)
                for chosen in (fixed + budgets, fixed)
            ]

        earlier = {key: name for name, request in self._record.items() for key in keys(request)}
        for index, point in enumerate(points):
            names = [earlier[key] for key in keys(point.request) if key in earlier]
            if names and not point.folder.exists() and (self.folder / names[0]).exists():
                points[index] = point._replace(folder=self.folder / names[0])
        return points

    def _changes(self, point: Point) -> Request:
        """The budgets that grew and the inputs that moved."""
        stored = as_json(dataclasses.asdict(read_config(point.folder, type(point.config))))
        request, before = point.request, self._record.get(point.folder.name)
        changes = {}
        for field in dataclasses.fields(point.config):
            name, rule = field.name, field.metadata["on_resume"]
            old, new = stored[name], request.get(name)
            if name == "run_dir" or (rule is OnResume.FREE and not field.metadata["path"]):
                continue
            if _agrees(field, old, new, before):
                continue
            if None in (old, new) or rule is OnResume.FIXED or (rule is OnResume.GROWS and new < old):
                had = f"no --{name}" if old is None else f"--{name}={old}"
                asked = "leaves it out" if new is None else f"gives {new}"
                remedy = "A budget can only grow" if rule is OnResume.GROWS else "Repeat the earlier flags"
                raise InputError(
                    f"{point.folder} holds a run with {had}, and this sweep {asked}. "
                    f"{remedy}, or choose a new --run_dir."
                )
            changes[name] = new
        return changes


def _agrees(field: dataclasses.Field, old: Any, new: Any, before: Request | None) -> bool:
    """Whether asking for `new` would store `old`, given what the run was asked for `before`."""
    if new is None:
        was_given = field.default is not None if before is None else field.name in before
        return not was_given or old is None or old == json.loads(json.dumps(field.default))
    if new == old:
        return True
    if before is None or field.name not in before:
        return False
    # A run unsets a setting that it has no use for, and may add entries to a JSON one.
    return old is None or (isinstance(new, dict) and new == before[field.name])


def _read_record(path: Path) -> dict[str, Request]:
    if not path.exists():
        return {}
    try:
        return {Path(name).name: dict(request) for name, request in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete it: the runs do not need it.") from error

"""Finds run directories, and reads their settings, results and curves."""

import dataclasses
import importlib
import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tfadv.core.config import shown
from tfadv.core.errors import InputError, warn
from tfadv.core.run_dir import CONFIG, SUMMARY, read_description
from tfadv.core.systems import SYSTEMS, Metric
from tfadv.data.logs import read_log

FINISHED, UNFINISHED, DAMAGED = "finished", "unfinished", "damaged"

Setting = bool | int | float | str | None

_NOT_SETTINGS = ("format_version", "command", "device", "versions", "run_dir", "expr_dir", "resume")
_STEP_KEYS = ("step", "ep/steps")
_GREEDY_RETURN = "eval_return"
_EPSILON_RETURN = "eval_return_eps_"


class Curve(NamedTuple):
    steps: np.ndarray
    values: np.ndarray


@dataclasses.dataclass(eq=False)
class Run:
    """Its logs are read when first needed, and a damaged one adds to `problems`."""

    path: Path
    command: str | None = None
    status: str = DAMAGED
    settings: dict[str, Setting] = dataclasses.field(default_factory=dict)
    summary: dict[str, float] = dataclasses.field(default_factory=dict)
    problems: list[str] = dataclasses.field(default_factory=list)
    _logs: dict[str, dict[str, np.ndarray]] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def system_metrics(self) -> tuple[Metric, ...]:
        return SYSTEMS[self.command].metrics if self.command in SYSTEMS else ()

    @property
    def main_metric(self) -> Metric | None:
        """A run with no summary has the first that it has logged."""
        known = [metric for metric in self.system_metrics if metric.key in self.summary]
        return next(iter(known or (m for m in self.system_metrics if self.curve(m.key) is not None)), None)

    @property
    def metric_keys(self) -> set[str]:
        logged = self._log("progress").keys() - {self._step_key}
        return {*self.summary, *(key for key in logged if self.curve(key) is not None)}

    @cached_property
    def length(self) -> int | None:
        """The steps done. Cloning takes none in an environment, so it counts those of its log."""
        if self.summary.get("total_steps"):
            return int(self.summary["total_steps"])
        curve = self._column("progress", self._step_key, self._step_key)
        return None if curve is None else int(curve.steps[-1])

    @property
    def returns_by_epsilon(self) -> dict[float, float]:
        epsilons = {key: _epsilon_of(key) for key in self.summary}
        return {epsilon: self.summary[key] for key, epsilon in epsilons.items() if epsilon is not None}

    def value(self, key: str) -> float | None:
        """The summary's value, or else the last that was logged."""
        if key in self.summary:
            return self.summary[key]
        # A validation curve's last point must not stand in for a test score.
        curve = self.curve(key) if self.curve_key(key) == key else None
        return None if curve is None else float(curve.values[-1])

    def curve_key(self, key: str) -> str:
        """The name under which a metric is logged."""
        return next((metric.curve or key for metric in self.system_metrics if metric.key == key), key)

    def curve(self, key: str) -> Curve | None:
        if key == "running_average_reward":
            return self._column("episodes", key, "total_steps")
        if (epsilon := _epsilon_of(key)) is None:
            return self._column("progress", self.curve_key(key), self._step_key)
        # A summary's key has the epsilon to six digits.
        chosen = np.isclose(self._log("evaluation").get("epsilon", np.nan), epsilon, rtol=1e-5, atol=0)
        return self._column("evaluation", "total_reward", "total_steps", chosen)

    @property
    def _step_key(self) -> str:
        log = self._log("progress")
        return next((key for key in (*_STEP_KEYS, *log) if key in log), "")

    def _column(self, name: str, key: str, step_key: str, rows: Any = True) -> Curve | None:
        """The mean at each step that has a value."""
        log = self._log(name)
        steps, values = log.get(step_key), log.get(key)
        if steps is None or values is None or not {steps.dtype.kind, values.dtype.kind} <= {"i", "f"}:
            return None
        kept = np.isfinite(steps) & np.isfinite(values) & rows
        steps, places = np.unique(steps[kept], return_inverse=True)
        return Curve(steps, np.bincount(places, values[kept]) / np.bincount(places)) if kept.any() else None

    def _log(self, name: str) -> dict[str, np.ndarray]:
        if name not in self._logs:
            path, self._logs[name] = self.path / f"{name}.csv", {}
            try:
                if self.command is not None and path.exists():
                    self._logs[name] = read_log(path)
            except InputError as error:
                self.problems.append(str(error))
        return self._logs[name]


def read_runs(folder: str | os.PathLike[str]) -> dict[str, np.ndarray]:
    """A row for each run in `folder`, at any depth, as columns that `pandas.DataFrame` takes.

    They are run_dir, command, status, metric, value, length and problem, then the settings, then the summary.
    A name that is taken already gets `config/` or `summary/` before it.
    """
    runs = find_runs([folder])
    mains = [run.main_metric for run in runs]
    columns: dict[str, Sequence[Setting]] = {
        "run_dir": [str(run.path) for run in runs],
        "command": [run.command for run in runs],
        "status": [run.status for run in runs],
        "metric": [main and main.key for main in mains],
        "value": [
            run.value(main.key) if main and run.status == FINISHED else math.nan
            for run, main in zip(runs, mains, strict=True)
        ],
        "length": [run.length for run in runs],
        "problem": [" ".join(run.problems) for run in runs],
    }
    for source, rows in ("config", [run.settings for run in runs]), ("summary", [r.summary for r in runs]):
        for name in dict.fromkeys(name for row in rows for name in row):
            columns[f"{source}/{name}" if name in columns else name] = [row.get(name) for row in rows]
    return {name: _array(cells) for name, cells in columns.items()}


def find_runs(folders: Iterable[str | os.PathLike[str]]) -> list[Run]:
    """Each run once, however many of the folders and links lead to it."""
    found: dict[Path, Path] = {}
    for folder in (Path(folder).expanduser().absolute() for folder in folders):
        if not os.path.isdir(folder):
            cause = "is a file" if os.path.exists(folder) else "does not exist"
            raise InputError(f"{folder} {cause}. Give a run's folder, or a folder that holds runs.")
        paths = list(_run_folders(folder))
        if not paths:
            raise InputError(
                f"{folder} holds no run: there is no {CONFIG} in it or below it. "
                "Give a run's folder, or a folder that holds runs."
            )
        for path in paths:
            found.setdefault(path.resolve(), path)
    return [_read_run(path) for path in found.values()]


def _run_folders(root: Path) -> Iterator[Path]:
    def skip(error: OSError) -> None:
        warn(f"{error.filename} was not searched: {error.strerror}.")

    visited = set()
    for folder, subfolders, files in os.walk(root, onerror=skip, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        if CONFIG in files or {SUMMARY, "progress.csv"} <= set(files):
            yield Path(folder)


def _read_run(path: Path) -> Run:
    run = Run(path)
    try:
        run.command, run.settings = _read_settings(path)
        if (path / SUMMARY).exists():
            run.summary, run.status = _read_summary(path / SUMMARY), FINISHED
        else:
            run.status = UNFINISHED
    except InputError as error:
        run.problems.append(str(error))
    return run


def _read_settings(path: Path) -> tuple[str, dict[str, Setting]]:
    """An older run gets the settings added since, so that it matches a newer one that was trained alike."""
    if not os.path.isfile(path / CONFIG):
        raise InputError(f"{path / CONFIG} is missing.")
    stored = read_description(path)
    try:
        command = str(stored["command"])
        if command in SYSTEMS:
            config_class = importlib.import_module(SYSTEMS[command].package).Config
            defaults = {field.name: field.default for field in dataclasses.fields(config_class)}
            stored = defaults | config_class.upgraded(stored)
    except KeyError as error:
        raise InputError(f"{path / CONFIG} is damaged: it has no {error}.") from error
    return command, {name: _scalar(value) for name, value in stored.items() if name not in _NOT_SETTINGS}


def _read_summary(path: Path) -> dict[str, float]:
    try:
        entries = json.loads(path.read_bytes()).items()
    except (OSError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error}). --resume writes it again.") from error
    if bad := [key for key, value in entries if isinstance(value, float) and not math.isfinite(value)]:
        raise InputError(f"{path} is damaged: {bad[0]} is not finite.")
    return {key: value for key, value in entries if isinstance(value, int | float)}


def _scalar(value: Any) -> Setting:
    """A list or an object becomes its flag's text, which can be sorted and grouped by."""
    if isinstance(value, list | tuple):
        return shown(tuple(value))
    return json.dumps(value, sort_keys=True, ensure_ascii=False) if isinstance(value, dict) else value


def _epsilon_of(key: str) -> float | None:
    if key == _GREEDY_RETURN:
        return 0.0
    try:
        return float(key.removeprefix(_EPSILON_RETURN)) if key.startswith(_EPSILON_RETURN) else None
    except ValueError:
        return None


def _array(cells: Sequence[Setting]) -> np.ndarray:
    kinds = {type(cell) for cell in cells}
    if kinds in ({bool}, {int}):
        return np.array(cells)
    return np.array(cells, float if kinds <= {int, float, type(None)} else object)

"""The run directory: making one, reopening one, and the settings stored in it."""

import contextlib
import dataclasses
import importlib.metadata
import itertools
import json
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import filelock

from tfadv.core.checkpoint import read_checkpoint
from tfadv.core.config import OnResume, RunConfig, given_settings
from tfadv.core.errors import InputError, require_extra, warn
from tfadv.core.files import PARTIAL_SUFFIX, write_json
from tfadv.core.state import State
from tfadv.core.version import FORMAT_VERSION, VERSION

CONFIG = "config.json"
CHECKPOINT = "checkpoint/state.npz"
SUMMARY = "summary.json"
CURVES = "curves.png"
PATHS = "paths.png"
TENSORBOARD = "tb"
_RUN_FILES = (
    *(CONFIG, SUMMARY, CURVES, PATHS, TENSORBOARD, "checkpoint"),
    *("progress.csv", "episodes.csv", "evaluation.csv", "param.npz", "param_*.npz"),
    *("samples.txt", "samples.csv", "samples.png", "quality.*", "temperatures.*", "predictions.jsonl"),
)
_PACKAGES = ("tensorflow", "tensorflow-probability", "numpy", "gymnasium", "absl-py")

ConfigT = TypeVar("ConfigT", bound=RunConfig)


def read_description(run_dir: Path) -> dict[str, Any]:
    """The contents of a run's config.json."""
    path = run_dir / CONFIG
    if not path.is_file():
        raise InputError(
            f"{run_dir} holds no run: it has no {CONFIG}. Give the folder that a run printed. "
            "A run that stopped before it printed one has nothing to keep: start it again."
        )
    try:
        description = json.loads(path.read_bytes())
        newer = description["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is not a tfadv run's ({error!r}).") from error
    if newer:
        raise InputError(
            f"{run_dir} has format_version {description['format_version']}, and this tfadv reads up to "
            f"{FORMAT_VERSION}. Upgrade tfadv."
        )
    return description


def read_config(run_dir: Path, config_class: type[ConfigT]) -> ConfigT:
    description = read_description(run_dir)
    if description.get("command") != config_class.command:
        raise InputError(f"{run_dir} was not made by launch.{config_class.command}.")
    return config_from(description, config_class)


def config_from(description: dict[str, Any], config_class: type[ConfigT]) -> ConfigT:
    names = {field.name for field in dataclasses.fields(config_class)}
    settings = config_class.upgraded(description)
    return config_class(**{name: value for name, value in settings.items() if name in names})


def read_state(run_dir: Path) -> State | None:
    """The last checkpoint, or None if the run stopped before its first."""
    path = run_dir / CHECKPOINT
    return read_checkpoint(path) if path.exists() else None


def read_trained_state(run_dir: Path) -> State:
    """The last checkpoint, for using its model."""
    state = read_state(run_dir)
    if state is None:
        raise InputError(f"{run_dir} has no checkpoint yet. Let the run go on, or continue it with --resume.")
    if not (run_dir / SUMMARY).exists():
        warn(f"{run_dir} has not finished. This is the model at its last checkpoint.")
    return state


def check_same_data(config: RunConfig, state: State | None, fingerprint: str) -> None:
    """A run that stores its data's fingerprint, and not the data, must be given the same again."""
    if state is not None and state["trainer"]["fingerprint"] != fingerprint:
        raise InputError(
            f"The data is not what the run in {config.run_dir} was trained on. Restore the files, "
            "name their new place with the same flags, or start a new run."
        )


def open_run(config: ConfigT) -> tuple[ConfigT, State | None]:
    """The settings to run with and the checkpoint to start from. Writes nothing."""
    state = None
    if config.resume:
        if config.run_dir is None:
            raise InputError("--resume needs --run_dir, the folder of the run to continue.")
        run_dir = Path(config.run_dir)
        config, state = _resumed(config, run_dir), read_state(run_dir)
    elif config.run_dir is not None:
        _refuse_occupied(Path(config.run_dir))
    if "tb" in config.log_formats:
        require_extra("tensorboard", "tensorboard", "--log_formats=tb")
    return config, state


def _resumed(config: ConfigT, run_dir: Path) -> ConfigT:
    stored = read_config(run_dir, type(config))
    given = given_settings(config)
    for field in dataclasses.fields(config):
        old, new = getattr(stored, field.name), given.get(field.name)
        rule = field.metadata["on_resume"]
        if new is None or new == old or rule is OnResume.FREE:
            continue
        if rule is OnResume.FIXED or old is None or new < old:
            remedy = "Leave it out" if rule is OnResume.FIXED or old is None else "A budget can only grow"
            raise InputError(
                f"--{field.name}={new} differs from the stored run's ({'unset' if old is None else old}). "
                f"{remedy}, or start a new run."
            )
    if "log_formats" in given:
        # A log file that was left alone would go stale beside the others.
        kept = (name for name in stored.log_formats if name != "stdout")
        given["log_formats"] = tuple(dict.fromkeys([*given["log_formats"], *kept]))
    return dataclasses.replace(stored, **given)


@contextlib.contextmanager
def claim_run_dir(config: RunConfig, name: str, device: str) -> Iterator[Path]:
    """Makes or reopens the folder, keeps other processes out of it, and writes config.json."""
    try:
        if config.run_dir is None:
            run_dir = _new_folder(Path(config.expr_dir), f"{name}_seed{config.seed}_{config.tag}")
        else:
            run_dir = Path(config.run_dir)
            run_dir.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(run_dir / ".lock").acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"--run_dir={run_dir} is in use by a run that is still going.") from None
    except OSError as error:
        flag = "--expr_dir" if config.run_dir is None else "--run_dir"
        raise InputError(f"{flag}: cannot write to {error.filename}: {error.strerror}.") from error
    with lock:
        if config.resume:
            for leftover in (*run_dir.glob(f".*{PARTIAL_SUFFIX}"), *run_dir.glob(f"*/.*{PARTIAL_SUFFIX}")):
                leftover.unlink()
        else:
            _refuse_occupied(run_dir)
        write_json(run_dir / CONFIG, _describe(config, run_dir, device))
        yield run_dir


def refuse_run_file(flag: str, destination: str | None) -> None:
    """Keeps a command's output off the files that a run keeps."""
    if destination is None:
        return
    path = Path(destination)
    folder = path.parent.parent if path.match(CHECKPOINT) else path.parent
    if (folder / CONFIG).is_file() and any(path.match(pattern) for pattern in (*_RUN_FILES, CHECKPOINT)):
        raise InputError(f"{flag}={destination} is one of a run's own files. Choose another name.")


def _refuse_occupied(run_dir: Path) -> None:
    if run_dir.exists() and not run_dir.is_dir():
        raise InputError(f"--run_dir={run_dir} is a file. Give a folder.")
    for pattern in _RUN_FILES:
        for found in run_dir.glob(pattern):
            raise InputError(
                f"--run_dir={run_dir} already holds another run ({found.name}). "
                "Add --resume to continue it, or choose a new folder."
            )


def _new_folder(parent: Path, name: str) -> Path:
    name = re.sub(r"[^\w.-]+", "-", name)[:80].rstrip("_.-")
    parent = parent.expanduser().absolute()
    parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        folder = parent / (name if number == 1 else f"{name}_{number}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _describe(config: RunConfig, run_dir: Path, device: str) -> dict[str, Any]:
    versions = {"tfadv": VERSION, "python": platform.python_version()}
    for package in _PACKAGES:
        # TensorFlow is also distributed under other names.
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return {
        "format_version": FORMAT_VERSION,
        "command": config.command,
        "device": device,
        "versions": versions,
        **dataclasses.asdict(config),
        "run_dir": str(run_dir),
        "resume": False,
    }

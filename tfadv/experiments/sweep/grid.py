"""The points of a sweep, and the names of their folders."""

import collections
import dataclasses
import importlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tfadv.core.config import RunConfig, given_settings, shown
from tfadv.core.errors import InputError
from tfadv.core.fingerprint import fingerprint
from tfadv.core.systems import SYSTEMS
from tfadv.data.minari_ids import resolve_minari_id

_LONGEST_NAME = 120


class Point(NamedTuple):
    folder: Path
    config: RunConfig

    @property
    def request(self) -> dict[str, Any]:
        """The settings that the command gave, as JSON holds them."""
        return as_json(given_settings(self.config))

    @property
    def setting(self) -> str:
        """The same for points that differ only in their seed."""
        return json.dumps(self.request | {"seed": None})

    @property
    def inputs(self) -> dict[str, str]:
        """Where the file or folder of each input setting is."""
        paths = {name: getattr(self.config, name) for name in input_settings(self.config)}
        return {
            name: path if os.path.lexists(path) else resolve_minari_id(path)
            for name, path in paths.items()
            if path is not None
        }


def system_of(command: str) -> Any:
    """The package that has a training command's `Config` and `train`."""
    if command not in SYSTEMS:
        raise InputError(
            f"{command!r} is not a training command. After --, name one of {', '.join(SYSTEMS)}."
        )
    return importlib.import_module(SYSTEMS[command].package)


def input_settings(config: RunConfig) -> list[str]:
    fields = dataclasses.fields(config)
    return [field.name for field in fields if field.metadata["path"] and field.name != "run_dir"]


def as_json(settings: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(settings, sort_keys=True))


def swept_settings(configs: Sequence[RunConfig]) -> list[str]:
    """Those that differ between the points, in alphabetical order, and then the seed."""
    first = configs[0]
    names = sorted(given_settings(first).keys() - {"seed"})
    return [*(n for n in names if any(getattr(each, n) != getattr(first, n) for each in configs)), "seed"]


def named_points(folder: Path, configs: Sequence[RunConfig]) -> list[Point]:
    swept = swept_settings(configs)
    labels = ["_".join(f"{name}={_label(config, name)}" for name in swept) for config in configs]
    # Some file systems ignore letter case.
    uses = collections.Counter(label.lower() for label in labels)
    points = []
    for label, config in zip(labels, configs, strict=True):
        if uses[label.lower()] > 1 or len(label) > _LONGEST_NAME:
            label = f"{label[:_LONGEST_NAME]}_{fingerprint([getattr(config, name) for name in swept])[:8]}"
        points.append(Point(folder / label, config))
    return points


def _label(config: RunConfig, name: str) -> str:
    value = getattr(config, name)
    text = os.path.basename(value) if name in input_settings(config) else shown(value)
    words = re.findall(r"[\w.+-]+", text, re.ASCII)
    return "-".join(words)[:40]

"""The settings of `launch.report`."""

import dataclasses
from typing import ClassVar

from tfadv.core.config import Settings, setting
from tfadv.core.errors import InputError


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReportConfig(Settings):
    positional: ClassVar[str] = "dirs"

    dirs: tuple[str, ...] = setting((), "Runs, or folders that hold runs at any depth.", path=True)
    metric: str | None = setting(
        None, "A key of summary.json, or a column of progress.csv. Default: each system's main one."
    )
    better: str | None = setting(
        None, "Which way --metric improves. Default: as its name suggests.", choices=("higher", "lower")
    )
    ignore: tuple[str, ...] = setting(
        (), "Settings that do not set runs apart, such as a tag or a file that changes with the seed."
    )
    output: str | None = setting(None, "The folder to write into. Default: the first DIR.", path=True)

    def __post_init__(self) -> None:
        if not self.dirs or "" in self.dirs:
            raise InputError("Name a folder that holds runs, as in: python -m launch.report expr")
        super().__post_init__()
        if self.better is not None and self.metric is None:
            raise InputError("--better goes with --metric. Name the metric, or leave --better out.")

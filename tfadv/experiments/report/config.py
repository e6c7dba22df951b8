"""The settings of `launch.report`."""

import dataclasses
from typing import ClassVar

from tfadv.core.config import Settings, setting
from tfadv.core.errors import InputError


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReportConfig(Settings):
    positional: ClassVar[str] = "dirs"

    dirs: tuple[str, ...] = setting((), "Runs, or folders that hold runs at any depth.", path=True)
    metric: tuple[str, ...] = setting(
        (), "Keys of summary.json, or columns of progress.csv. Default: each system's main one."
    )
    better: tuple[str, ...] = setting(
        (), "Which way each --metric improves. Default: as its name suggests.", choices=("higher", "lower")
    )
    ignore: tuple[str, ...] = setting(
        (), "Settings that do not set runs apart, such as a tag or a file that changes with the seed."
    )
    output: str | None = setting(None, "The folder to write into. Default: the first DIR.", path=True)

    def __post_init__(self) -> None:
        if not self.dirs or "" in self.dirs:
            raise InputError("Name a folder that holds runs, as in: python -m launch.report expr")
        super().__post_init__()
        if self.better and len(self.better) != len(self.metric):
            raise InputError("--better takes one word for each --metric. Give as many, or leave it out.")

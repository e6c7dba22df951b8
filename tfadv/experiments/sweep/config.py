"""The settings of `launch.sweep` itself."""

import dataclasses

from tfadv.core.config import Settings, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class SweepConfig(Settings):
    run_dir: str = setting(None, "The folder that gets one run folder for each point. Required.", path=True)

"""The settings of `launch.sweep` itself."""

import dataclasses

from tfadv.core.config import Settings, setting
from tfadv.core.errors import InputError


@dataclasses.dataclass(frozen=True, kw_only=True)
class SweepConfig(Settings):
    run_dir: str = setting(None, "The folder that gets one run folder for each point. Required.", path=True)
    seeds: tuple[int, ...] | None = setting(None, "Seeds to run every setting with. Default: 0.", at_least=0)
    workers: int | None = setting(
        None,
        "Runs at a time. Default: one for each GPU, else for each core; on Ray, as many as the cluster fits.",
        at_least=1,
        at_most=10_000,
    )
    dry_run: bool = setting(False, "Check the grid and list it. Start nothing, and write nothing.")
    ray_address: str | None = setting(
        None, "Run on the Ray cluster whose head is at HOST:PORT, or with auto, on this machine's."
    )
    gpus_per_run: float | None = setting(
        None,
        "On Ray, the share of a GPU to reserve for each run. Default: 1 if the cluster has GPUs, else 0.",
        at_least=0,
        at_most=1,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.run_dir is None:
            raise InputError("--run_dir is required, before the --. It is the folder for the sweep's runs.")
        if self.seeds == ():
            raise InputError("--seeds is empty. Give some, as in --seeds=0,1,2.")
        if self.gpus_per_run is not None and self.ray_address is None:
            raise InputError("--gpus_per_run goes with --ray_address. Here, --workers share the GPUs.")

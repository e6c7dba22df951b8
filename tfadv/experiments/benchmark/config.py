"""The settings of `launch.benchmark`."""

import dataclasses

from tfadv.core.config import DeviceConfig, setting

GENERATIVE = ("seqgan", "keyphrase", "irecgan", "wgan")
CASES = ("bandit", "mdirl", "sac", "dqn", *GENERATIVE)
PEERS = {"stable_baselines3": ("sac", "dqn"), "sbx": ("sac",), "torch": ("wgan",)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class BenchmarkConfig(DeviceConfig):
    cases: tuple[str, ...] | None = setting(
        None, "What to time. Default: all; with --peer_python, those that have a peer.", choices=CASES
    )
    inference: bool = setting(False, "Time acting, sampling, tagging and recommending, in place of training.")
    iter_interval: tuple[int, ...] = setting(
        (1,), "Calls between two readings of the clock. Each number gets its own rows.", at_least=1
    )
    repeats: int | None = setting(
        None, "Timings of each contender. Default: 15, or down to 3 where a case would pass 20 s.", at_least=2
    )
    peer_python: str | None = setting(
        None,
        "The Python of a virtual environment that has the peers. Default: this one, for those that it has.",
        path=True,
    )
    peers: tuple[str, ...] = setting(
        tuple(PEERS), "The peers to time: on SAC and DQN, on SAC, and on WGAN.", choices=tuple(PEERS)
    )
    num_action: int = setting(
        100, "The bandit's arms. Ten times as many are timed too.", at_least=2, at_most=10**5
    )
    batch_size: int = setting(16, "Samples in the bandit's batch.", at_least=1, at_most=2**20)
    output: str | None = setting(None, "The CSV file to write. Default: standard output.", path=True)

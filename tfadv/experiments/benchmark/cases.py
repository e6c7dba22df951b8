"""Who runs against whom in each case."""

import contextlib
import importlib
import importlib.util
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from tfadv.core.devices import usable_cores
from tfadv.core.systems import SYSTEMS
from tfadv.experiments.benchmark import bandit, loops
from tfadv.experiments.benchmark.config import GENERATIVE, PEERS, BenchmarkConfig
from tfadv.experiments.benchmark.peers import peer_process
from tfadv.rl.config import Config

# What one unit of work is, in training and in inference.
_UNITS = {
    "seqgan": ("batch of rewards", "sequence"),
    "keyphrase": ("step", "document"),
    "irecgan": ("visit", "history"),
    "wgan": ("iteration", "row"),
}


class Contender(NamedTuple):
    """`build` yields a function that does some work, waits for it, and returns how many units it did."""

    name: str
    build: contextlib.AbstractContextManager[Callable[[], int]]
    arms: int | None = None


class Case(NamedTuple):
    """The first contender is ours."""

    name: str
    unit: str
    batch_size: int | None
    contenders: list[Contender]


def make_case(name: str, config: BenchmarkConfig) -> Case:
    if name in GENERATIVE:
        return _generative(name, config)
    if name == "bandit":
        return _bandit(config)
    if config.inference:
        return Case(name, "step", 1, _ours_and_plain(loops.acting, name, config))
    contenders = _ours_and_plain(loops.training, name, config)
    for library, python in _peers(name, config).items():
        # Each peer is timed as it comes, with an update after every step, and with our rounds.
        for label, steps in ((library, 1), (f"{library}_in_rounds", Config.round_updates)):
            settings = {**loops.SETTINGS[name], "alg": name, "round_steps": steps}
            contenders.append(Contender(label, _peer(python, "rl_peer", library, settings, config)))
    return Case(name, "step", loops.SETTINGS[name]["batch_size"], contenders)


def _bandit(config: BenchmarkConfig) -> Case:
    arms, batch_size = config.num_action, config.batch_size
    if config.inference:
        pulls = [("tfadv", False), ("plain", True)]
        contenders = [Contender(name, bandit.pulls(arms, batch_size, plain), arms) for name, plain in pulls]
        return Case("bandit", "batch", batch_size, contenders)
    contenders = [
        Contender("fused", bandit.fused_updates(arms, batch_size), arms),
        Contender("separate_calls", bandit.separate_updates(arms, batch_size), arms),
        Contender("fused", bandit.fused_updates(10 * arms, batch_size), 10 * arms),
    ]
    return Case("bandit_update", "step", batch_size, contenders)


def _generative(name: str, config: BenchmarkConfig) -> Case:
    package = SYSTEMS[name].package
    timing = importlib.import_module(f"{package}.timing")
    settings = importlib.import_module(package).Config(gpu=config.gpu, threads=config.threads, log_formats=())
    contenders = _ours_and_plain(
        timing.inference_step if config.inference else timing.training_step, settings
    )
    for library, python in {} if config.inference else _peers(name, config).items():
        contenders.append(
            Contender(library, _peer(python, f"{name}_peer", library, timing.peer_settings(settings), config))
        )
    return Case(name, _UNITS[name][config.inference], None, contenders)


def _ours_and_plain(build: Callable[..., Any], *arguments: Any) -> list[Contender]:
    return [Contender("tfadv", build(*arguments)), Contender("plain", build(*arguments, plain=True))]


def _peers(case: str, config: BenchmarkConfig) -> dict[str, str]:
    """The Python that runs each of a case's peers."""
    return {
        library: config.peer_python or sys.executable
        for library in config.peers
        if case in PEERS[library] and (config.peer_python or importlib.util.find_spec(library))
    }


def _peer(python: str, script: str, library: str, settings: dict[str, Any], config: BenchmarkConfig) -> Any:
    return peer_process(python, script, library, {**settings, "threads": config.threads or usable_cores()})

"""The agents' whole training loops, from acting to updating, and their acting alone."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfadv import imitation, rl
from tfadv.core.compiling import compiled
from tfadv.core.config import DeviceConfig
from tfadv.imitation.train import build_trainer as build_imitation
from tfadv.rl.train import build_trainer as build_reinforcement

# Each has one update a step. `steps` are those of one call, and a whole number of rounds.
SETTINGS: dict[str, dict[str, Any]] = {
    name: {
        "env_id": env_id,
        "hidden_sizes": [width, width],
        "batch_size": batch,
        "burnin_steps": 1000,
        "steps": steps,
    }
    for name, env_id, width, batch, steps in (
        ("mdirl", "Pendulum-v1", 64, 128, 200),
        ("sac", "Pendulum-v1", 256, 256, 100),
        ("dqn", "CartPole-v1", 64, 64, 1000),
    )
}
_ACTIONS = 200


@contextlib.contextmanager
def training(alg: str, device: DeviceConfig, plain: bool = False) -> Iterator[Callable[[], int]]:
    """The plain loop has no XLA, and SAC's and DQN's make one call for each update."""
    changes = {"jit": False, **({} if alg == "mdirl" else {"round_updates": 1})} if plain else {}
    with _build(alg, device, **changes) as (loop, _, _):
        loop.advance(SETTINGS[alg]["burnin_steps"])

        def run() -> int:
            before = loop.total_steps
            loop.advance(SETTINGS[alg]["steps"])
            return loop.total_steps - before

        yield run


@contextlib.contextmanager
def acting(alg: str, device: DeviceConfig, plain: bool = False) -> Iterator[Callable[[], int]]:
    """One observation at a time: from the NumPy copy of the policy, or plainly through a compiled call."""
    with _build(alg, device) as (loop, _, _):
        networks = loop.agent.networks
        observation = np.zeros((1, networks.observations.size), np.float32)
        act = compiled(networks.policy.greedy, jit=True) if plain else networks.behaviour(None)
        yield lambda: len([np.asarray(act(observation)) for _ in range(_ACTIONS)])


def _build(alg: str, device: DeviceConfig, **changes: Any) -> Any:
    settings = {name: value for name, value in SETTINGS[alg].items() if name != "steps"}
    settings |= {"alg": alg, "gpu": device.gpu, "threads": device.threads, "log_formats": (), **changes}
    if alg == "mdirl":
        return build_imitation(imitation.Config(bc_steps=0, **settings))
    # The peers' networks have no layer normalisation.
    return build_reinforcement(rl.Config(layer_norm=False, **settings))

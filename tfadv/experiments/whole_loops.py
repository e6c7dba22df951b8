"""Whole training loops, from acting to updating: ours, and a peer's in a process of its own."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tfadv.core.config import DeviceConfig
from tfadv.core.errors import InputError
from tfadv.rl.config import Config
from tfadv.rl.train import build_trainer

# Each has one update a step. `steps` are those of one timing, and a whole number of rounds.
CASES: dict[str, dict[str, Any]] = {
    "sac": {"env_id": "Pendulum-v1", "hidden_sizes": [256, 256], "batch_size": 256, "steps": 100},
    "dqn": {"env_id": "CartPole-v1", "hidden_sizes": [64, 64], "batch_size": 64, "steps": 1000},
}
_BURNIN_STEPS = 1000


@contextlib.contextmanager
def our_loop(alg: str, device: DeviceConfig) -> Iterator[Callable[[], int]]:
    settings = dict(CASES[alg])
    steps = settings.pop("steps")
    # The peers' networks have no layer normalisation.
    settings |= {"layer_norm": False, "burnin_steps": _BURNIN_STEPS}
    config = Config(alg=alg, gpu=device.gpu, threads=device.threads, **settings)
    with build_trainer(config) as (loop, _, _):
        agent: Any = loop.agent
        updates = agent.learner.optimisers[0].steps
        loop.advance(_BURNIN_STEPS)

        def run() -> int:
            before = int(updates)
            loop.advance(steps)
            return int(updates) - before

        yield run


@contextlib.contextmanager
def peer_loop(
    python: str, library: str, alg: str, round_steps: int, threads: int
) -> Iterator[Callable[[], int]]:
    """The peer takes `round_steps` steps, then as many updates. It is idle between timings."""
    case = {**CASES[alg], "alg": alg, "burnin_steps": _BURNIN_STEPS, "round_steps": round_steps}
    # Read from -c, since as a file it would put this folder's modules on the peer's path.
    script = Path(__file__).with_name("peer.py").read_text(encoding="utf-8")
    command = [python, "-c", script, library, json.dumps({**case, "threads": threads})]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as peer,
    ):

        def answer() -> str:
            if line := peer.stdout and peer.stdout.readline().strip():
                return line
            errors.seek(0)
            cause = (errors.read().strip().splitlines() or ["it stopped"])[-1]
            raise InputError(f"--peer_python={python} cannot run {library}: {cause}. See --peers.")

        def run() -> int:
            print(file=peer.stdin, flush=True)
            return int(answer())

        print(f"{alg}: started {library} {answer()}", file=sys.stderr)
        yield run

"""Trains with Stable-Baselines3 or SBX, as a script for the peers' own Python. See `peers.py`."""

import contextlib
import importlib
import json
import os
import sys
from typing import Any


def build(library: str, case: dict[str, Any]) -> Any:
    if hasattr(os, "sched_setaffinity"):
        # JAX has no setting for its threads: it takes one for each core that it may use.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: case["threads"]])
    importlib.import_module("torch").set_num_threads(case["threads"])
    return getattr(importlib.import_module(library), case["alg"].upper())(
        "MlpPolicy",
        case["env_id"],
        batch_size=case["batch_size"],
        learning_starts=case["burnin_steps"],
        train_freq=case["round_steps"],
        gradient_steps=case["round_steps"],
        seed=0,
        device="cpu",
        policy_kwargs={"net_arch": case["hidden_sizes"]},
    )


def main() -> None:
    library, case, answers = sys.argv[1], json.loads(sys.argv[2]), sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        model = build(library, case)
        model.learn(case["burnin_steps"])
        print(importlib.import_module(library).__version__, file=answers, flush=True)
        for _ in sys.stdin:
            before = model._n_updates
            model.learn(case["steps"], reset_num_timesteps=False)
            print(model._n_updates - before, file=answers, flush=True)


if __name__ == "__main__":
    main()

"""Does a learned reward outlive a change of dynamics? `python examples/changed_dynamics.py [SEED]`.

An imitator learns from the built-in Pendulum episodes. Gravity then grows from 10 to 20. The imitator's
policy is scored there as it is, beside a new agent that learns there from the imitator's reward alone.
"""

import statistics
import sys
import tempfile

from tfadv import imitation, rl

HEAVIER = {"g": 20.0}
SEED = int(sys.argv[1]) if sys.argv[1:] else 0


def score(run_dir: object) -> str:
    rows = rl.play(rl.PlayConfig(load=str(run_dir), env_kwargs=HEAVIER, episodes=50, seed=SEED))
    return f"{statistics.fmean(row['total_reward'] for row in rows):.0f}"


with tempfile.TemporaryDirectory() as folder:
    shared = {
        "env_id": "Pendulum-v1",
        "seed": SEED,
        "expr_dir": folder,
        "eval_episodes": 0,
        "log_formats": (),
    }
    student = {"env_kwargs": HEAVIER, "hidden_sizes": (64, 64), "num_steps": 30_000, **shared}
    # With no cloning the imitator makes mistakes, and its reward learns which states are wrong.
    for alg in ("mdirl", "airl"):
        imitator = imitation.train(imitation.Config(alg=alg, bc_steps=0, num_steps=15_000, **shared)).run_dir
        retrained = rl.train(rl.Config(reward_from=str(imitator), **student)).run_dir
        print(f"{alg}: the old policy scores {score(imitator)}, and a new agent {score(retrained)}")
    print(f"On the true reward, a new agent scores {score(rl.train(rl.Config(**student)).run_dir)}")

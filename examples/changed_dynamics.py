"""Does a learned reward outlive a change of dynamics? `python examples/changed_dynamics.py [SEED]`.

An imitator learns from the built-in Pendulum episodes, where gravity is 10. Under other gravities, its
policy is scored as it is, beside a new agent that learns there from the imitator's reward alone.
"""

import statistics
import sys
import tempfile

from tfadv import imitation, rl

SEED = int(sys.argv[1]) if sys.argv[1:] else 0
GRAVITIES = (2.0, 14.0)
# Only a reward's state part transfers. No cloning lets it see mistakes, and a small k lets it lead.
IMITATORS = {"mdirl": {"bc_steps": 0, "k": 0.05}, "airl": {"bc_steps": 0}}


def score(run_dir: str, gravity: float) -> int:
    rows = rl.play(rl.PlayConfig(load=run_dir, env_kwargs={"g": gravity}, episodes=50, seed=SEED))
    return round(statistics.fmean(row["total_reward"] for row in rows))


with tempfile.TemporaryDirectory() as folder:
    shared = {
        "env_id": "Pendulum-v1",
        "seed": SEED,
        "expr_dir": folder,
        "eval_episodes": 0,
        "log_formats": (),
    }
    for alg, settings in IMITATORS.items():
        old = str(imitation.train(imitation.Config(alg=alg, num_steps=20_000, **settings, **shared)).run_dir)
        for gravity in GRAVITIES:
            task = {"reward_from": old, "env_kwargs": {"g": gravity}}
            new = str(rl.train(rl.Config(hidden_sizes=(64, 64), num_steps=20_000, **task, **shared)).run_dir)
            print(f"{alg}, g={gravity:g}: old policy {score(old, gravity)}, new agent {score(new, gravity)}")

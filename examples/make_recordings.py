"""Remakes the built-in demonstrations from tfadv's own agents: `python examples/make_recordings.py`."""

import tempfile
from pathlib import Path

from tfadv.rl import Config, PlayConfig, play, train

FOLDER = Path(__file__).parent.parent / "tfadv/imitation/recordings"
TRAINING_STEPS = {"CartPole-v1": 50_000, "Acrobot-v1": 100_000, "Pendulum-v1": 20_000}
EPISODES = 10

for env_id, num_steps in TRAINING_STEPS.items():
    with tempfile.TemporaryDirectory() as run_dir:
        train(Config(env_id=env_id, num_steps=num_steps, run_dir=run_dir, eval_episodes=0, log_formats=()))
        rows = play(PlayConfig(load=run_dir, episodes=EPISODES, record=str(FOLDER / f"{env_id}.npz")))
    print(env_id, [round(row["total_reward"]) for row in rows])

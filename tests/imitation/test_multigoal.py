import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env
from PIL import Image

from tfadv.envs.multigoal import ENV_ID, GOALS, expert_episodes
from tfadv.imitation import Config, train


def test_the_task_ends_at_a_goal_or_after_100_steps():
    env = gymnasium.make(ENV_ID)
    check_env(env.unwrapped, skip_render_check=True)
    for action, steps, outcome in [([0, -5], 6, (True, False)), ([1, 1], 100, (False, True))]:
        env.reset(seed=0)
        results = [env.step(np.array(action, np.float32)) for _ in range(steps)]
        assert [each[2:4] for each in results] == [(False, False)] * (steps - 1) + [outcome]
    assert results[-1][0].tolist() == [9, 9]


def test_the_expert_visits_the_goals_equally():
    ends = np.array([each.final_observation for each in expert_episodes()])
    assert (np.linalg.norm(ends[:, None] - GOALS, axis=-1) <= 0.5).mean(0).tolist() == [0.25] * 4


def test_an_imitator_keeps_all_four(tmp_path):
    quick = {"num_steps": 3000, "eval_episodes": 1, "eval_epsilons": [0], "log_formats": ["csv"]}
    summary = train(Config(env_id=ENV_ID, run_dir=tmp_path, **quick)).summary
    shares = [summary[f"goal_share_{number}"] for number in range(4)]
    assert min(shares) > 0.1
    assert 0.8 < sum(shares) <= 1
    with Image.open(tmp_path / "paths.png") as picture:
        assert len(picture.getcolors(2**24)) > 20

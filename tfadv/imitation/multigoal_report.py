"""Where a policy goes in the multi-goal task: the share of each goal, and a picture of the paths."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from tfadv.core.files import replacing
from tfadv.core.logs import Row
from tfadv.core.run_dir import PATHS
from tfadv.core.seeds import generator
from tfadv.envs.gym import GymEnvironment
from tfadv.envs.multigoal import BOUND, ENV_ID, GOAL_RADIUS, GOALS, goal_distances
from tfadv.envs.task import Task
from tfadv.imitation.config import Config
from tfadv.imitation.networks import Networks
from tfadv.rl.evaluation import episode_steps

_EPISODES, _DRAWN_EPISODES, _GRID_POINTS = 1000, 100, 121


def report_goals(networks: Networks, config: Config, run_dir: Path) -> Row:
    """Actions are drawn from the policy. Each share is of all episodes, so their sum is the success rate."""
    environment = GymEnvironment(Task(ENV_ID), config.max_episode_steps)
    policy, paths = networks.behaviour(generator(config.seed, "goal draws")), []
    for number in range(_EPISODES):
        steps = list(episode_steps(environment, policy, 0.0, config.seed, "goal", number))
        paths.append(np.concatenate([steps[0].state, *(step.next_state for step in steps)]))
    shares = np.mean([goal_distances(path[-1]) <= GOAL_RADIUS for path in paths], 0)
    _draw(run_dir / PATHS, networks, paths[:_DRAWN_EPISODES], shares)
    return {f"goal_share_{number}": float(share) for number, share in enumerate(shares)}


def _draw(destination: Path, networks: Networks, paths: list[np.ndarray], shares: np.ndarray) -> None:
    from matplotlib.figure import Figure
    from matplotlib.patches import Circle

    figure = Figure(figsize=(6.2, 5.2), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlim=(-BOUND, BOUND), ylim=(-BOUND, BOUND))
    axes.set_title(f"{len(paths)} sampled paths, and the share of each goal")
    if networks.discriminator is not None:
        ticks = np.linspace(-BOUND, BOUND, _GRID_POINTS, dtype=np.float32)
        points = np.stack(np.meshgrid(ticks, ticks), -1).reshape(-1, 2)
        actions = networks.actions.encode(networks.behaviour(None)(points))
        rewards = networks.reward(tf.constant(points), tf.constant(actions)).numpy()
        shades = axes.contourf(ticks, ticks, rewards.reshape(len(ticks), -1), 20)
        figure.colorbar(shades, label="Learned reward of the greedy action")
    for path in paths:
        axes.plot(*path.T, color="black", alpha=0.35, linewidth=0.7)
    for goal, share in zip(GOALS, shares, strict=True):
        axes.add_patch(Circle(goal, GOAL_RADIUS, color="red", fill=False, linewidth=2, zorder=3))
        x, y = 1.3 * goal
        axes.text(x, y, f"{share:.0%}", ha="center", va="center", bbox={"color": "white", "alpha": 0.8})
    with replacing(destination) as file:
        figure.savefig(file, format="png", dpi=100)

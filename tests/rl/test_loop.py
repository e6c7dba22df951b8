import copy

import numpy as np
import pytest
from support import assert_same_state

from tfadv import InputWarning, TrainingError
from tfadv.core.logs import Log
from tfadv.core.state import get_state, set_state
from tfadv.envs.environment import Transition
from tfadv.envs.gym import GymEnvironment, GymVector
from tfadv.envs.task import Task
from tfadv.rl.loop import EpisodicLoop
from tfadv.rl.loop_config import LoopConfig

STAY, RIGHT = 2, 3


class FixedAgent:
    stored = ()

    warm_started = False

    def __init__(self, action):
        self.action, self.seen, self.log = action, [], Log("progress", "step")

    def prepare(self):
        return False

    def act(self, states, greedy=False):
        return np.full(len(states), self.action)

    def observe_results(self, transitions, total_steps):
        self.seen.append(transitions)

    def end_of_episode(self):
        pass

    def finish(self):
        return {}


def make_loop(action, env_id="Corridor-v0", **settings):
    config = LoopConfig(**{"eval_episodes": 2, **settings})
    evaluation, *copies = (GymEnvironment(Task(env_id)) for _ in range(config.num_envs + 1))
    training = GymVector(copies) if len(copies) > 1 else copies[0]
    return EpisodicLoop(FixedAgent(action), training, evaluation, config, config.num_steps)


def play(loop):
    while not loop.finished:
        loop.advance(1)
        if loop.evaluation_due:
            loop.evaluate()
    return loop.finish()


def column(log, key):
    return [row[key] for row in log]


def test_a_time_limit_truncates_and_does_not_terminate():
    play(loop := make_loop(STAY, episodes=1))
    last = loop.agent.seen[-1]
    assert (len(loop.agent.seen), last.terminated[0], last.truncated[0]) == (20, False, True)


@pytest.mark.parametrize("num_envs", [1, 3])
def test_the_last_next_state_is_not_the_next_episodes_first(num_envs):
    play(loop := make_loop(RIGHT, episodes=6, num_envs=num_envs))
    seen = Transition(*map(np.concatenate, zip(*loop.agent.seen, strict=True)))
    assert seen.terminated.sum() == len(loop.episode_log.rows) >= 6
    assert (seen.next_state[seen.terminated, 0] > 1006).all()
    assert (seen.state[:, 0] <= 1006).all()


def test_a_vector_plays_the_episodes_of_a_single_environment():
    single, vector = make_loop(RIGHT, episodes=40), make_loop(RIGHT, episodes=20, num_envs=4)
    play(single), play(vector)
    starts = [
        {state for step in loop.agent.seen for state in step.state[:, 0].tolist()}
        for loop in (single, vector)
    ]
    assert starts[1] < starts[0]
    assert vector.total_steps == 4 * len(vector.agent.seen)
    assert column(vector.episode_log, "steps") == [
        -each for each in column(vector.episode_log, "total_reward")
    ]
    assert column(vector.episode_log, "episode") == list(range(1, vector.episode.completed + 1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("steps", [0, 3, 5, 6, 17, 30])
def test_a_vector_is_rebuilt_wherever_its_copies_stand(steps):
    loop, other = make_loop(RIGHT, num_envs=5), make_loop(RIGHT, num_envs=5)
    loop.advance(steps)
    set_state(other, copy.deepcopy(get_state(loop)))
    loop.advance(9), other.advance(9)
    assert_same_state(get_state(other), get_state(loop))


def test_evaluation_waits_for_the_episode_to_end_and_runs_again_at_the_end():
    play(loop := make_loop(STAY, num_steps=105, eval_intvl=30))
    assert column(loop.evaluation_log, "total_steps") == np.repeat([40, 60, 100, 105], 8).tolist()
    assert column(loop.evaluation_log, "epsilon")[:8] == np.repeat([0, 0.01, 0.05, 0.1], 2).tolist()


def test_a_run_in_episodes_evaluates_every_tenth_and_not_twice_at_the_end():
    play(loop := make_loop(STAY, episodes=20, eval_epsilons=[0], eval_episodes=1))
    assert column(loop.evaluation_log, "total_steps") == list(range(40, 401, 40))


@pytest.mark.parametrize(("budget", "interval"), [(30_000, 3000), (10**6, 50_000)])
def test_the_default_interval_is_a_tenth_of_the_run_up_to_50000(budget, interval):
    loop = make_loop(STAY, num_steps=budget)
    loop.total_steps = interval - 1
    assert not loop.evaluation_due
    loop.total_steps = interval
    assert loop.evaluation_due


def test_evaluation_can_be_turned_off():
    summary = play(loop := make_loop(STAY, num_steps=40, eval_intvl=10, eval_episodes=0))
    assert not loop.evaluation_log.rows
    assert "eval_return" not in summary


def test_epsilon_is_the_chance_of_a_uniform_action(monkeypatch):
    loop, taken = make_loop(STAY, eval_epsilons=[0.3], eval_episodes=150), []
    step = GymEnvironment.step
    monkeypatch.setattr(
        GymEnvironment, "step", lambda self, actions: taken.extend(actions) or step(self, actions)
    )
    loop.evaluate()
    np.testing.assert_allclose(np.bincount(taken) / len(taken), [0, 0.1, 0.8, 0.1], atol=0.02)


def test_the_greedy_return_is_reported_even_if_no_epsilon_is_zero():
    assert play(make_loop(STAY, num_steps=5, eval_epsilons=[0.5]))["eval_return"] == -20


def test_the_running_average_covers_the_last_500_episodes():
    play(loop := make_loop(RIGHT, episodes=520, eval_episodes=0))
    rewards, averages = (column(loop.episode_log, key) for key in ("total_reward", "running_average_reward"))
    assert [averages[2], averages[-1]] == pytest.approx([np.mean(rewards[:3]), np.mean(rewards[-500:])])


def test_a_failing_environment_is_named_with_the_step():
    with pytest.raises(TrainingError, match=r"step 229, BrokenCorridor-v0 failed.*NaN"):
        play(make_loop(STAY, "BrokenCorridor-v0", num_steps=300, eval_episodes=0))


def test_a_vector_that_does_not_repeat_itself_restarts_its_episodes():
    loop, other = make_loop(STAY, seed=0, num_envs=2), make_loop(STAY, seed=1, num_envs=2)
    loop.advance(25)
    with pytest.warns(InputWarning, match="did not repeat"):
        set_state(other, get_state(loop))
    assert (other.episode.numbers, other.episode.actions) == ([3, 4], [[], []])


def test_an_environment_that_does_not_repeat_itself_restarts_its_episode():
    loop, other = make_loop(STAY, seed=0), make_loop(STAY, seed=1)
    loop.advance(25)
    with pytest.warns(InputWarning, match="did not repeat"):
        set_state(other, get_state(loop))
    assert (other.total_steps, other.episode.number, other.episode.steps) == (25, 2, 0)

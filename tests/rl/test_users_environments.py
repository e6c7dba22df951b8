import gymnasium
import numpy as np
import pytest
from support import Corridor, Lock, assert_same_run

import tfadv
from tfadv import imitation, rl
from tfadv.envs.gym import GymEnvironment
from tfadv.envs.task import Task
from tfadv.imitation.train import build_trainer
from tfadv.rl.train import build_trainer as build_rl

TINY = {"num_steps": 200, "hidden_sizes": [8], "eval_episodes": 1, "log_formats": ["csv"]}


class Faulty(Corridor):
    """Its `fault`, if it has one, strikes on the 70th step."""

    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def step(self, action):
        observation, reward, *rest = super().step(action)
        if self.fault and self.steps == 70:
            if self.fault == "raises":
                raise OSError("the simulator has gone")
            reward = np.nan if self.fault == "reward" else reward
            observation = {"observation": observation * np.nan, "shape": np.zeros(3)}.get(
                self.fault, observation
            )
        return observation, reward, *rest


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raises", "OSError: the simulator"),
        ("reward", "reward is nan"),
        ("observation", "NaN"),
        ("shape", "shape"),
    ],
)
def test_a_fault_is_named(fault, cause):
    environment = GymEnvironment(Task("factory", factory=lambda: Faulty(fault)))
    environment.reset(0)
    for _ in range(69):
        environment.step(np.array([1]))
    with pytest.raises(tfadv.TrainingError, match=cause):
        environment.step(np.array([1]))


@pytest.mark.parametrize(
    ("space", "observation"),
    [(gymnasium.spaces.Discrete(3), 3), (gymnasium.spaces.MultiDiscrete([3, 3]), np.array([1, 9]))],
)
def test_a_discrete_observation_outside_its_space_is_a_fault(space, observation):
    def factory():
        return gymnasium.wrappers.TransformObservation(Corridor(), lambda _: observation, space)

    with pytest.raises(tfadv.TrainingError, match="not in its space"):
        GymEnvironment(Task("factory", factory=factory)).reset(0)


def test_a_short_run_reserves_no_more_replay_than_it_can_fill():
    with build_rl(rl.Config(num_steps=200, replay_size=10**9)) as (loop, _, _):
        assert loop.agent.replay._ring.nbytes < 10**6


def test_a_built_in_recording_warns_of_a_changed_task():
    config = imitation.Config(env_id="Pendulum-v1", env_kwargs={"g": 2})
    with pytest.warns(tfadv.InputWarning, match="without --env_kwargs"), build_trainer(config):
        pass


def test_a_fault_stops_a_vector_with_the_step_and_the_run_resumes_to_the_same_end(tmp_path):
    settings = {**TINY, "num_envs": 2, "max_episode_steps": 20, "eval_intvl": 200}
    broken, whole = tmp_path / "broken", tmp_path / "whole"
    with pytest.raises(tfadv.TrainingError, match="step 138, env_factory failed: OSError"):
        rl.train(rl.Config(run_dir=broken, checkpoint_intvl=0, **settings), lambda: Faulty("raises"))
    assert not (broken / "summary.json").exists()
    with pytest.raises(tfadv.InputError, match="env_factory"):
        rl.train(rl.Config(run_dir=broken, resume=True))
    rl.train(rl.Config(run_dir=broken, resume=True), lambda: Faulty(None))
    rl.train(rl.Config(run_dir=whole, **settings), lambda: Faulty(None))
    assert_same_run(broken, whole)


@pytest.mark.parametrize(
    ("settings", "factory", "cause"),
    [
        ({}, lambda: 3, "returned int"),
        ({}, lambda one=Corridor(): one, "same environment twice"),  # noqa: B008
        ({"env_id": "CartPole-v1"}, Corridor, "leave env_factory out"),
        ({"env_kwargs": {"pay": object()}}, Corridor, "JSON"),
    ],
)
def test_a_bad_factory_is_refused(settings, factory, cause, tmp_path):
    with pytest.raises(tfadv.InputError, match=cause):
        rl.train(rl.Config(expr_dir=tmp_path, **settings), factory)
    assert not list(tmp_path.iterdir())


def test_a_factorys_own_time_limit_is_kept():
    task = Task("factory", {"pay": 3}, lambda pay: gymnasium.wrappers.TimeLimit(Corridor(pay), 4000))
    assert GymEnvironment(task).time_limit == 4000


def test_imitation_takes_a_factory_parts_own_columns_a_vector_and_more_updates(tmp_path):
    lock, lines = Lock(), ["trial,stage,code,coin,dial,off,on,key"]
    for trial in range(60):
        seen, _ = lock.reset(seed=trial)
        for _ in range(2):
            cells = trial, seen["stage"], seen["code"], *np.ravel(seen["rest"]), lock.answer(seen)
            lines.append(",".join(map(str, cells)))
            seen = lock.step(cells[-1])[0]
    (tmp_path / "mine.csv").write_text("\n".join(lines) + "\n")
    config = imitation.Config(
        demos=tmp_path / "mine.csv",
        obs_columns=["code", "coin", "dial", "off", "on", "stage"],
        action_columns=["key"],
        episode_column="trial",
        run_dir=tmp_path,
        **{**TINY, "hidden_sizes": [32], "eval_episodes": 20, "num_envs": 4, "updates_per_step": 2},
    )
    summary = imitation.train(config, Lock).summary
    assert summary["eval_return"] == 1
    assert summary["updates"] == 4000 + (200 - 20) * 2 // 50 * (10 + 2 * 50)
    seen, _ = lock.reset(seed=99)
    assert tfadv.load(tmp_path).act(seen) == lock.answer(seen)


@pytest.mark.parametrize("env_id", ["CartPole-v1", "Acrobot-v1", "Pendulum-v1"])
@pytest.mark.filterwarnings("error::tfadv.InputWarning")
def test_the_built_in_recordings_are_an_experts(env_id):
    with build_trainer(imitation.Config(env_id=env_id)) as (loop, _, _):
        assert loop.agent.expert.mean_return > {"CartPole-v1": 475, "Acrobot-v1": -100}.get(env_id, -200)

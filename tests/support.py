"""Small environments with known experts, and helpers that several test files use."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces

TESTS = Path(__file__).parent
ROOT = TESTS.parent
REFERENCE = json.loads((TESTS / "reference_values.json").read_text())
LOGS = ("progress.csv", "episodes.csv", "evaluation.csv")

# For each generative system: its data, the other settings of a small run, and the budget that can grow.
SMALL_RUNS = {
    "seqgan": (
        "sentences.txt",
        {"width": 4, "pretrain_epochs": 40, "d_pretrain_steps": 1, "d_samples": 8, "num_samples": 20}
        | {"total_epoch": 2, "g_steps": 1, "batch_size": 4, "rollout_num": 2, "coverage_budget": 1},
        "total_epoch",
    ),
    "keyphrase": (
        "documents.jsonl",
        {
            "width": 4,
            "max_tokens": 16,
            "max_phrase_length": 2,
            "beam_size": 5,
            "mle_epochs": 2,
            "rl_epochs": 2,
        },
        "rl_epochs",
    ),
    "irecgan": (
        "clicks.csv",
        {
            "embedding_size": 4,
            "hidden_size": 4,
            "slate_size": 3,
            "max_length": 4,
            "pretrain_epochs": 1,
            "epochs": 2,
        },
        "epochs",
    ),
    "wgan": (
        "table.csv",
        {"critic_sizes": [4], "batch_size": 8, "num_critic": 2, "num_iterations": 30, "num_samples": 20},
        "num_iterations",
    ),
}


def small_config(name, **changes):
    file, settings, _ = SMALL_RUNS[name]
    settings = {"train_file": TESTS / "fixtures/data" / file, **settings, **changes}
    return importlib.import_module(f"tfadv.{name}").Config(**settings)


def answers_of(name, model):
    """What a loaded generative model says, as JSON values."""
    if name == "keyphrase":
        return model.predict(["The shy owl greets a hen.", "The grey wolf sees a cat."], k=3)
    if name == "irecgan":
        return model.recommend([["003", "004"], []], k=3)
    samples = model.sample(5, seed=0)
    return samples if name == "seqgan" else {key: list(map(str, cells)) for key, cells in samples.items()}


class Corridor(gymnasium.Env):
    """Actions 1, 2 and 3 are left, stay and right. The episode ends at the right wall.

    Observations are far from zero, and one never varies, so a model needs its normaliser.
    """

    observation_space = spaces.Box(900, 1100, (2,), np.float32)
    action_space = spaces.Discrete(3, start=1)

    def __init__(self, pay=-1.0, fail_at=None):
        self.pay, self.fail_at, self.steps = pay, fail_at, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.np_random.uniform(0, 2)
        return self.observe(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.steps += 1
        self.position = max(0, self.position + action - 2 + self.np_random.normal(0, 0.1))
        if self.steps == self.fail_at:
            self.position = np.nan
        return self.observe(), self.pay, bool(self.position > 6), False, {}

    def observe(self):
        return np.array([1000 + self.position, 950], np.float32)


class Slider(gymnasium.Env):
    """An action in [2, 6] moves a point by up to 1 either way. It never terminates."""

    observation_space = spaces.Box(-np.inf, np.inf, (1,), np.float32)
    action_space = spaces.Box(2, 6, (1,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.np_random.uniform(-3, 3, 1).astype(np.float32)
        return self.position, {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.position = self.position + (action - 4) / 2
        return self.position, -abs(float(self.position[0])), False, False, {}


class Lock(gymnasium.Env):
    """Opens on two actions: the first must repeat `code`, and the second the dial's second number.

    No step leads to the first state, and each kind of observation space has a part.
    """

    observation_space = spaces.Dict(
        {
            "stage": spaces.Discrete(2, start=5),
            "code": spaces.Box(0, 2, (), np.float32),
            "rest": spaces.Tuple([spaces.MultiDiscrete([2, 3]), spaces.MultiBinary(2)]),
        }
    )
    action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stage, self.code, self.dial = 5, self.np_random.integers(3), self.np_random.integers([2, 3])
        return self.observe(), {}

    def step(self, action):
        right, last = action == self.answer(self.observe()), self.stage == 6
        self.stage = 6
        return self.observe(), float(right and last), bool(last or not right), False, {}

    def observe(self):
        code = np.array(self.code, np.float32)
        return {"stage": self.stage, "code": code, "rest": (self.dial.copy(), np.array([0, 1], np.int8))}

    @staticmethod
    def answer(observation):
        return int(observation["code"] if observation["stage"] == 5 else observation["rest"][0][1])


class Teletype(Corridor):
    observation_space = spaces.Dict({"line": spaces.Text(5)})


for name, entry_point, kwargs in [
    ("Corridor-v0", Corridor, {}),
    ("PaidCorridor-v0", Corridor, {"pay": 7.0}),
    ("BrokenCorridor-v0", Corridor, {"fail_at": 230}),
    ("Slider-v0", Slider, {}),
    ("Lock-v0", Lock, {}),
    ("Teletype-v0", Teletype, {}),
    ("Unbuildable-v0", lambda: open("missing-assets.xml"), {}),  # noqa: SIM115
]:
    gymnasium.register(name, entry_point, max_episode_steps=20, kwargs=kwargs)

EXPERTS = {
    "Corridor-v0": lambda observation: 3,
    # Past its bounds on purpose, as recorded experts often are.
    "Slider-v0": lambda observation: 4 - 2 * observation,
    "CartPole-v1": lambda observation: int(observation @ [0.1, 0.3, 6, 1] > 0),
}


def record(path, env_id, episodes=6, expert=None):
    """Writes an expert's episodes in imitation's layout, which marks every one as terminal."""
    env, expert = gymnasium.make(env_id), expert or EXPERTS[env_id]
    observations, actions, rewards, ends = [], [], [], []
    for seed in range(episodes):
        observations.append(env.reset(seed=seed)[0])
        done = False
        while not done:
            action = expert(observations[-1])
            actions.append(action)
            if isinstance(env.action_space, spaces.Box):
                action = np.clip(action, env.action_space.low, env.action_space.high)
            observation, reward, terminated, truncated, _ = env.step(action)
            observations.append(observation)
            rewards.append(reward)
            done = terminated or truncated
        ends.append(len(actions))
    terminal = np.ones(episodes, bool)
    np.savez(path, obs=observations, acts=actions, rews=rewards, indices=ends[:-1], terminal=terminal)
    return path


def start_python(*arguments, cwd=None, **options):
    environment = {**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{TESTS}"}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=environment,
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def run_python(*arguments, cwd=None):
    """The exit status, standard output and standard error."""
    process = start_python(*arguments, cwd=cwd)
    output, errors = process.communicate(timeout=600)
    return process.returncode, output, errors


def flatten(state, prefix=""):
    flat = {}
    for name, value in state.items():
        flat |= flatten(value, f"{prefix}{name}/") if isinstance(value, dict) else {prefix + name: value}
    return flat


def assert_same_state(first, second):
    np.testing.assert_equal(flatten(first), flatten(second))


def assert_same_run(first, second):
    from tfadv.core.run_dir import read_state

    for name in LOGS:
        assert (first / name).read_text() == (second / name).read_text(), name
    assert_same_state(read_state(first)["trainer"], read_state(second)["trainer"])

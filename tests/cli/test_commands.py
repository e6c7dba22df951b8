import dataclasses
import io
import sys

import numpy as np
import pytest
from support import TESTS, run_python

import tfadv
from tfadv import rl
from tfadv.cli import commands
from tfadv.imitation import Config

QUICK = ["--num_steps=40", "--pi_step=10", "--d_step=10"]


@pytest.fixture
def tfadv_command(monkeypatch, capsys, tmp_path):
    """Runs `tfadv ...` in an empty folder, and gives its status, output and errors."""
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tfadv", *map(str, arguments)])
        return commands.main(), *capsys.readouterr()

    return run


@pytest.fixture
def refused(tfadv_command, tmp_path):
    def check(cause, *flags, command="mdirl"):
        status, output, errors = tfadv_command(command, *flags)
        assert (status, output, errors.count("\n")) == (2, "", 1)
        assert cause in errors
        assert not list((tmp_path / "cwd").iterdir())

    return check


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--alg=gan", "--alg=gan"),
        ("--env_id=Nowhere-v0", "--env_id=Nowhere-v0"),
        ("--env_id=no_module:Task-v0", "no_module"),
        ("--env_id=Teletype-v0", "['line'] is Text"),
        ("--env_id=Unbuildable-v0", "missing-assets.xml"),
        ("--pi_step=3000000000", "--pi_step"),
        ("--load=nothing --eval_episodes=0", "--eval_episodes"),
        ("--gpu=300", "--gpu=300"),
        ("--reg_type=tsallis --q=0", "--q"),
        ("--alpha=0", "--alpha"),
        ("--alpha=3 --alphaT=2", "--alphaT"),
        ("--alphaT=0.5", "--alphaT"),
        ("--batch_size=0", "--batch_size"),
        ("--batch_size=many", "--batch_size"),
        ("--eval_epsilons=0,x", "--eval_epsilons"),
        ("--eval_epsilons=2", "--eval_epsilons"),
        ("--log_formats=xml", "--log_formats"),
        ("--num_step=5", "num_steps"),
        ("stray", "stray"),
        ("--expert_type=set1 --num_action=5", "--num_action"),
        ("--demos=some.npz", "--env_id"),
        ("--env_id=Corridor-v0", "--demos"),
        ("--env_id=CartPole-v1 --demos=missing.npz", "missing.npz"),
        ("--env_id=Pendulum-v1 --reg_type=cos", "--reg_type"),
        ("--resume", "--run_dir"),
        ("--resume --run_dir=nothing", "holds no run"),
        ("--load=nothing", "holds no run"),
        ("--load=nothing --num_steps=5", "--num_steps"),
        ("--output=scores.csv", "--load"),
    ],
)
def test_bad_flags(refused, flags, cause):
    refused(cause, *flags.split())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("rl --alg=dqn --env_id=Pendulum-v1", "--alg=sac"),
        ("rl --env_kwargs={g:1}", "not JSON"),
        ("rl --env_kwargs=[1]", "JSON object"),
        ('rl --env_kwargs={"g":1}', "with --env_kwargs"),
        ("rl --env_id=factory", "env_factory"),
        ("rl --num_envs=0", "--num_envs"),
        ("rl --updates_per_step=0", "--updates_per_step"),
        ("rl --reward_from=nothing", "--reward_from"),
        ("rl --reward_from=RUNS/bandit", "on a Gymnasium environment"),
        ("rl --reward_from=RUNS/discrete --env_id=CartPole-v1", "shape (4,)"),
        ("play", "--load"),
        ("play --load=RUNS/bandit", "launch.mdirl --load"),
        ("play --load=RUNS/discrete --env_id=Slider-v0", "does not fit"),
        ("play --load=RUNS/discrete --record=a.txt", ".npz or .csv"),
        ("play --load=RUNS/discrete --record=RUNS/discrete/progress.csv", "own files"),
        ("play --load=RUNS/discrete --video=a.gif", "with --video"),
        ("play --load=RUNS/discrete --export=RUNS", "exists"),
        ("benchmark --peer_python=nothing", "--peer_python"),
    ],
)
def test_bad_flags_of_other_commands(refused, flags, cause):
    command, *flags = (flag.replace("RUNS", str(TESTS / "fixtures/format_1")) for flag in flags.split())
    refused(cause, *flags, command=command)


def test_bad_demonstrations(refused, demos, tmp_path):
    whole, path = demos["CartPole-v1"], tmp_path / "bad.npz"
    flags = "--env_id=CartPole-v1", f"--demos={path}"
    path.touch()
    refused("empty", *flags)
    path.write_bytes(whole.read_bytes()[:5000])
    refused("cut short", *flags)
    arrays = dict(np.load(whole))
    arrays["obs"][7, 2] = np.nan
    np.savez(path, **arrays)
    refused("NaN", *flags)
    refused("does not fit", "--env_id=Acrobot-v1", f"--demos={whole}")
    refused("has 6 episodes", "--env_id=CartPole-v1", f"--demos={whole}", "--num_demo=7")


@pytest.mark.parametrize(
    ("module", "flags", "extra"),
    [
        ("tensorboard", ["--log_formats=tb"], "tensorboard"),
        ("pygame", ["--env_id=CartPole-v1", "--render"], "render"),
    ],
)
def test_a_missing_extra_is_named_with_its_command(refused, monkeypatch, demos, module, flags, extra):
    monkeypatch.setitem(sys.modules, module, None)
    if "--render" in flags:
        flags = [*flags, f"--demos={demos['CartPole-v1']}"]
    refused(f"pip install '.[{extra}]'", *flags)


def test_an_environment_that_cannot_render_is_refused(refused, demos, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    refused("with --render", "--env_id=Corridor-v0", f"--demos={demos['Corridor-v0']}", "--render")


def test_a_run_is_never_overwritten_and_load_repeats_its_evaluation(tfadv_command, refused, tmp_path):
    run_dir = tmp_path / "run"
    assert tfadv_command("mdirl", f"--run_dir={run_dir}", "--log_formats=csv,tb", *QUICK)[0] == 0
    assert list(run_dir.glob("tb/progress/events*"))
    before = {path: path.read_bytes() for path in run_dir.rglob("*.*") if path.is_file()}
    refused("another run", f"--run_dir={run_dir}")
    refused("own files", f"--load={run_dir}", f"--output={run_dir}/progress.csv")

    status, output, _ = tfadv_command("mdirl", f"--load={run_dir}")
    assert (status, len(output.splitlines())) == (0, 41)
    assert output.splitlines()[1:] == (run_dir / "evaluation.csv").read_text().splitlines()[-40:]
    tfadv_command(
        "mdirl", f"--load={run_dir}", "--eval_epsilons=0.5", "--eval_episodes=3", "--output=more.csv"
    )
    assert tfadv.read_log("more.csv")["epsilon"].tolist() == [0.5] * 3
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    ("command", "config"), [("mdirl", Config), ("rl", rl.Config), ("play", rl.PlayConfig)]
)
def test_help_lists_every_flag(tfadv_command, command, config):
    status, output, _ = tfadv_command(command, "--help")
    assert status == 0
    for field in dataclasses.fields(config):
        assert f"  --{field.name}=" in output or f"  --[no]{field.name}\n" in output
    assert tfadv_command("nothing")[0] == 2


def test_a_module_in_the_folder_trains_and_plays(tfadv_command, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    (tmp_path / "cwd/my_tasks.py").write_text(
        "import gymnasium, support\ngymnasium.register('Mine-v0', support.Corridor, max_episode_steps=3)\n"
    )
    flags = ["--env_id=my_tasks:Mine-v0", '--env_kwargs={"pay": 2}', "--num_steps=60", "--run_dir=run"]
    assert tfadv_command("rl", *flags)[0] == 0
    assert tfadv_command("rl", "--load=run", "--eval_epsilons=0")[1].splitlines()[1:] == ["60,0.0,3,6.0"] * 10
    status, output, errors = tfadv_command("play", "--load=run", "--episodes=1")
    assert (status, output) == (0, "episode,epsilon,steps,total_reward\n1,0.0,3,6.0\n")
    assert "Mean return 6 " in errors


def test_built_in_demonstrations_are_used_and_described(tfadv_command):
    flags = ["--env_id=CartPole-v1", "--num_demo=2", "--num_steps=1", "--bc_steps=500", "--eval_epsilons=0"]
    status, output, _ = tfadv_command("mdirl", *flags, "--run_dir=run")
    assert status == 0
    assert "Read the built-in recording of CartPole-v1: 10 episodes, 5,000 steps, mean return 500" in output
    assert "Using the first 2 episodes" in output
    assert tfadv.read_log("run/evaluation.csv")["total_reward"].mean() > 100


def test_a_terminal_gets_a_bar(tfadv_command, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", terminal)
    tfadv_command("mdirl", *QUICK)
    assert "100%|" in terminal.getvalue()


def test_a_pipe_gets_plain_lines_and_no_noise(tmp_path):
    status, output, errors = run_python("-m", "launch.mdirl", "--tag=first", *QUICK, cwd=tmp_path)
    assert (status, errors) == (0, "")
    assert "40/40 steps: running_average_reward" in output
    assert output.endswith(f"{tmp_path}/expr/mdirl_bandit_shannon_seed0_first\n")

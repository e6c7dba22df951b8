"""The settings of `launch.rl`."""

import dataclasses
import math
from typing import Any, ClassVar

from tfadv.core.config import OnResume, given_settings, setting, shown
from tfadv.core.errors import InputError, warn
from tfadv.core.plugins import is_plugin
from tfadv.envs.spaces import ActionCodec, Choices
from tfadv.rl.loop_config import LoopConfig, default_burnin

# Settings whose default depends on the algorithm. One that is missing from a table does not apply there.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "dqn": {
        "num_steps": 50_000,
        "hidden_sizes": (128, 128),
        "batch_size": 64,
        "lr_critic": 1e-3,
        "polyak": 0.02,
        "final_epsilon": 0.05,
        "epsilon_steps": 10_000,
    },
    "sac": {
        "num_steps": 20_000,
        "hidden_sizes": (128, 128),
        "batch_size": 128,
        "lr_critic": 1e-3,
        "polyak": 0.01,
        "lr_pi": 1e-3,
        "reg_type": "shannon",
        "q": 2.0,
        "temperature": 0.2,
        "lr_temperature": 1e-3,
        "actor_pass": "shared",
    },
}
_OWN_AGENT_DEFAULTS = {"num_steps": 50_000}
_BURNIN_STEPS = 1000
_DISCRETE_N_STEP = 5
_STEPS_ON_A_LEARNED_REWARD = 50_000
_DISCRETE_ENTROPY_SHARE = 0.3


def _alg_setting(name: str, description: str, **rules: Any) -> Any:
    """A setting that is None until `with_defaults`. Its help gives the default for each algorithm."""
    defaults = {alg.upper(): shown(table[name]) for alg, table in _DEFAULTS.items() if name in table}
    only = f"{next(iter(defaults))} only. " if len(defaults) == 1 else ""
    listed = ", ".join(f"{value} for {alg}" for alg, value in defaults.items())
    values = set(defaults.values())
    return setting(
        None, f"{description} {only}Default: {values.pop() if len(values) == 1 else listed}.", **rules
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(LoopConfig):
    """Each field is the flag of the same name; `python -m launch.rl --help` explains them all."""

    command: ClassVar[str] = "rl"

    alg: str = setting(
        None,
        "The algorithm, or my_module:MyAgent. Default: dqn for discrete actions, sac for continuous.",
        choices=("dqn", "sac"),
        pluggable=True,
    )
    env_id: str = setting(
        None,
        "A Gymnasium id, or my_module:MyEnv-v0 for one of your own. "
        "Default: that of the --reward_from run, else CartPole-v1.",
    )
    reward_from: str | None = setting(
        None, "Train on the reward that this launch.mdirl run learned, not on the environment's.", path=True
    )
    num_steps: int | None = _alg_setting(
        "num_steps",
        f"Environment steps, burn-in included ({_STEPS_ON_A_LEARNED_REWARD} with --reward_from).",
        at_least=1,
        on_resume=OnResume.GROWS,
    )
    burnin_steps: int = setting(
        None,
        f"Random steps before any update. Default: {_BURNIN_STEPS}, or a tenth of the run if that is less.",
        at_least=0,
    )
    updates_per_step: float = setting(1.0, "Updates for each environment step.", above=0, at_most=1000)
    round_updates: int = setting(
        50,
        "Updates in a round, which is one compiled call. The policy acts unchanged between rounds.",
        at_least=1,
        at_most=10**4,
    )
    record_intvl: int = setting(10, "Rounds to a row of progress.csv.", at_least=1)
    hidden_sizes: tuple[int, ...] = _alg_setting(
        "hidden_sizes", "Units in each hidden layer of every network.", at_least=1, at_most=8192
    )
    layer_norm: bool = setting(
        None, "Normalise the hidden layers of the critics. Default: for discrete actions or --reward_from."
    )
    batch_size: int = _alg_setting("batch_size", "Transitions in a batch.", at_least=1, at_most=2**20)
    replay_size: int = setting(1_000_000, "Transitions that the replay keeps.", at_least=1, at_most=10**9)
    gamma: float = setting(0.99, "The discount for one step.", at_least=0, below=1)
    lr_critic: float = _alg_setting("lr_critic", "The learning rate of the action values.", above=0)
    polyak: float = _alg_setting(
        "polyak", "How far the target networks move for one update.", above=0, at_most=1
    )
    average_share: float = setting(
        0.1,
        "The policy that is evaluated and saved averages the weights of about this last share of the run; "
        "0 takes the latest.",
        at_least=0,
        at_most=1,
    )
    n_step: int = setting(
        None,
        f"Steps of reward in a target. Default: {_DISCRETE_N_STEP} for discrete actions; "
        "1 for continuous ones or --reward_from.",
        at_least=1,
        at_most=1000,
    )

    final_epsilon: float = _alg_setting(
        "final_epsilon", "The chance of a random action that training settles at.", at_least=0, at_most=1
    )
    epsilon_steps: int = _alg_setting(
        "epsilon_steps", "Steps after the burn-in over which that chance falls from 1.", at_least=1
    )

    lr_pi: float = _alg_setting("lr_pi", "The policy's learning rate.", above=0)
    reg_type: str = _alg_setting("reg_type", "The regulariser.", choices=("shannon", "tsallis"))
    q: float = _alg_setting("q", "The Tsallis index; 1 is Shannon.", above=0, at_most=5)
    temperature: float = _alg_setting(
        "temperature", "The regulariser's weight at the start.", at_least=1e-6, at_most=1e4
    )
    lr_temperature: float = _alg_setting(
        "lr_temperature", "The learning rate of its logarithm; 0 fixes it.", at_least=0
    )
    target_entropy: float = setting(
        None,
        "The entropy, in nats, that the temperature is tuned for. SAC only. Default: minus the size of "
        f"a continuous action; for n discrete actions, {_DISCRETE_ENTROPY_SHARE} ln n.",
    )
    actor_pass: str = _alg_setting(
        "actor_pass",
        "Whether the actor learns from the pass that makes the critics' targets, or from one of its own, "
        "as in the paper.",
        choices=("shared", "separate"),
    )


def with_defaults(config: Config, actions: ActionCodec, task: str) -> Config:
    """Fills in the algorithm and its defaults, and checks them against the task's actions."""
    discrete = isinstance(actions, Choices)
    alg = config.alg or ("dqn" if discrete else "sac")
    if alg == "dqn" and not discrete:
        raise InputError(f"--alg=dqn needs discrete actions, and {task} has continuous ones. Use --alg=sac.")
    if is_plugin(alg) and config.reward_from is not None:
        raise InputError(f"--reward_from is for DQN and SAC, and does not go with --alg={alg}.")
    defaults = {
        **_DEFAULTS.get(alg, _OWN_AGENT_DEFAULTS),
        "alg": alg,
        "burnin_steps": default_burnin(config, _BURNIN_STEPS),
    }
    defaults |= {"layer_norm": discrete, "n_step": _DISCRETE_N_STEP if discrete else 1}
    if config.reward_from is not None:
        # A learned reward charges heavily for one stray action, which would swamp a longer return.
        defaults |= {"layer_norm": True, "n_step": 1, "num_steps": _STEPS_ON_A_LEARNED_REWARD}
    if config.episodes is not None:
        defaults["num_steps"] = None
    if alg == "sac":
        defaults["target_entropy"] = (
            _DISCRETE_ENTROPY_SHARE * math.log(actions.size) if discrete else -actions.size
        )
    given = given_settings(config)
    config = dataclasses.replace(
        config, **{name: value for name, value in defaults.items() if name not in given}
    )

    unused = {"target_entropy", *_DEFAULTS["dqn"], *_DEFAULTS["sac"]} - defaults.keys()
    if config.reg_type != "tsallis" and config.q != _DEFAULTS["sac"]["q"]:
        unused.add("q")
    if ignored := sorted(unused & given.keys()):
        warn(f"This algorithm and regulariser have no use for --{', --'.join(ignored)}.")
    return config

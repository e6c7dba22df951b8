"""The settings of `launch.mdirl`."""

import dataclasses
from typing import Any, ClassVar

from tfadv.core.config import OnResume, given_settings, setting, shown
from tfadv.core.errors import InputError, warn
from tfadv.rl.loop_config import LoopConfig, default_burnin

BANDIT = "bandit"

# Settings whose default depends on the task. One that is missing from a table does not apply there.
_BANDIT_DEFAULTS: dict[str, Any] = {
    "num_steps": 500_000,
    "burnin_steps": 0,
    "alpha": 1.0,
    "alphaT": 2.0,
    "pi_step": 1000,
    "d_step": 1000,
    "batch_size": 256,
    "lr_pi": 0.01,
    "lr_d": 0.01,
    "record_intvl": 1,
    "expert_type": "random",
    "num_action": 100,
    "policy_gradient": "sampled",
    "save_intvl": 10_000,
}
_STATE_DEFAULTS: dict[str, Any] = {
    "num_steps": 30_000,
    "burnin_steps": 1000,
    "alpha": 1.0,
    "alphaT": 2.0,
    "pi_step": 50,
    "d_step": 10,
    "updates_per_step": 1.0,
    "batch_size": 128,
    "lr_pi": 5e-4,
    "lr_d": 1e-3,
    "record_intvl": 10,
    "bc_steps": 3000,
    "bc_coeff": None,
    "hidden_sizes": (64, 64),
    "lr_critic": 1e-3,
    "gamma": 0.99,
    "polyak": 0.01,
    "k": None,
    "k2": 1.0,
    "b_max": 0.0,
    "contrast": "expert",
    "gp_coeff": 1.0,
    "policy_gp_coeff": 0.0,
    "replay_size": 1_000_000,
    "average_share": 0.15,
}


def _task_setting(name: str, description: str, **rules: Any) -> Any:
    """A setting that is None until `with_defaults`. Its help gives the default for each task."""
    bandit, states = (table.get(name) for table in (_BANDIT_DEFAULTS, _STATE_DEFAULTS))
    if states is None:
        defaults = f"Bandit only. Default: {bandit}."
    elif bandit is None:
        defaults = f"With states only. Default: {shown(states)}."
    else:
        defaults = f"Default: {bandit}." if bandit == states else f"Default: {bandit}; with states, {states}."
    return setting(None, f"{description} {defaults}", **rules)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(LoopConfig):
    """Each field is the flag of the same name; `python -m launch.mdirl --help` explains them all."""

    command: ClassVar[str] = "mdirl"

    alg: str = setting("mdirl", "The algorithm: MD-AIRL or RAIRL.", choices=("mdirl", "rairl"))
    env_id: str = setting(BANDIT, "bandit, a Gymnasium id such as CartPole-v1, or my_module:MyEnv-v0.")
    demos: str | None = setting(
        None,
        "The expert's episodes: a CSV, a file or folder from imitation, stable-baselines, D4RL or Minari, or "
        "the id of a local Minari data set. Default: built-in ones, where the environment has them.",
        path=True,
    )
    obs_columns: tuple[str, ...] | None = setting(
        None, "A CSV's observation columns. Default: obs_0, obs_1, ..."
    )
    action_columns: tuple[str, ...] | None = setting(
        None, "A CSV's action columns. Default: action, or action_0, action_1, ..."
    )
    episode_column: str | None = setting(None, "A CSV's column of episode labels. Default: episode.")
    num_demo: int | None = setting(None, "Use the file's first N episodes. Default: all.", at_least=1)
    reg_type: str = setting(
        "shannon",
        "The regulariser. Continuous actions take shannon.",
        choices=("shannon", "tsallis", "exp", "cos", "sin"),
    )
    q: float = setting(2.0, "The Tsallis index, above 0; 1 is Shannon.")
    alpha: float = _task_setting("alpha", "The inverse of the first mirror-descent step size.", above=0)
    alphaT: float = _task_setting(
        "alphaT", "The inverse of the last step size; --alpha, if only that is given.", above=0
    )

    num_steps: int | None = _task_setting(
        "num_steps",
        "Environment steps, burn-in included; on the bandit, policy updates after the burn-in.",
        at_least=1,
        on_resume=OnResume.GROWS,
    )
    burnin_steps: int = _task_setting(
        "burnin_steps",
        "Steps before alpha starts to move and, with states, before any update (there, at most a tenth "
        "of the run unless given).",
        at_least=0,
    )
    pi_step: int = _task_setting(
        "pi_step",
        "Policy updates in a round; on the bandit, also the steps that it counts as.",
        at_least=1,
        at_most=10**6,
    )
    d_step: int = _task_setting("d_step", "Discriminator updates in a round.", at_least=1, at_most=10**6)
    updates_per_step: float = _task_setting(
        "updates_per_step", "Policy updates for each environment step.", above=0, at_most=1000
    )
    batch_size: int = _task_setting("batch_size", "Samples in a batch.", at_least=1, at_most=2**20)
    lr_pi: float = _task_setting("lr_pi", "The policy's learning rate.", above=0)
    lr_d: float = _task_setting("lr_d", "The discriminator's learning rate.", above=0)
    record_intvl: int = _task_setting("record_intvl", "Rounds to a row of progress.csv.", at_least=1)

    expert_type: str = _task_setting(
        "expert_type", "The expert's policy.", choices=("random", "set1", "set2")
    )
    num_action: int = _task_setting("num_action", "Arms; set1 and set2 have 4.", at_least=2, at_most=10**6)
    policy_gradient: str = _task_setting(
        "policy_gradient", "From a batch of pulls, or summed over the arms.", choices=("sampled", "exact")
    )
    save_intvl: int = _task_setting("save_intvl", "Steps between param_<steps>.npz files.", at_least=1)

    bc_steps: int = _task_setting(
        "bc_steps",
        "Cloning updates that warm-start the policy; 0 turns off every use of cloning.",
        at_least=0,
    )
    bc_coeff: float = setting(
        None,
        "Weight of the cloning term in the policy's loss, unless --bc_steps=0. "
        "With states only. Default: --k.",
        at_least=0,
    )
    hidden_sizes: tuple[int, ...] = _task_setting(
        "hidden_sizes", "Units in each hidden layer of every network.", at_least=1, at_most=8192
    )
    lr_critic: float = _task_setting("lr_critic", "The critics' learning rate.", above=0)
    gamma: float = _task_setting("gamma", "The discount for one step.", at_least=0, below=1)
    polyak: float = _task_setting(
        "polyak", "How far the target critics move in one update.", above=0, at_most=1
    )
    k: float = setting(
        None,
        "Weight of the action reward and of the regulariser. With states only. "
        "Default: 1; for continuous actions, (the expert's steps / 700) squared, kept between 0.05 and 1.",
        above=0,
    )
    k2: float = _task_setting("k2", "Weight of the state reward.", at_least=0)
    b_max: float = _task_setting("b_max", "The cap on the state logit b where it is used as a reward.")
    contrast: str = _task_setting(
        "contrast",
        "The states at which the learner's actions are set against the expert's; replay is the paper's.",
        choices=("expert", "replay"),
    )
    gp_coeff: float = _task_setting("gp_coeff", "Weight of the gradient penalty on b.", at_least=0)
    policy_gp_coeff: float = _task_setting(
        "policy_gp_coeff", "Weight of the gradient penalty on ln r and ln t.", at_least=0
    )
    replay_size: int = _task_setting(
        "replay_size", "Transitions that the replay keeps.", at_least=1, at_most=10**9
    )

    average_share: float = _task_setting(
        "average_share",
        "The policy that is evaluated and saved averages the weights of about this last share of the run; "
        "0 takes the latest.",
        at_least=0,
        at_most=1,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.reg_type == "tsallis" and self.q <= 0:
            raise InputError(f"--q must be above 0 with --reg_type=tsallis, not {self.q}.")
        if self.alpha is not None and self.alphaT is not None and self.alphaT < self.alpha:
            raise InputError(
                f"--alphaT={self.alphaT} is below --alpha={self.alpha}. Give one at least as large."
            )


def with_defaults(config: Config) -> Config:
    """Fills in the defaults of the config's task, and checks what only the task can tell."""
    on_bandit = config.env_id == BANDIT
    if on_bandit and config.demos is not None:
        raise InputError("--demos needs --env_id, the Gymnasium environment that they were recorded in.")
    defaults = dict(_BANDIT_DEFAULTS if on_bandit else _STATE_DEFAULTS)
    given = given_settings(config)
    if config.alpha is not None:
        defaults["alphaT"] = config.alpha
    if on_bandit and config.expert_type in ("set1", "set2"):
        defaults["num_action"] = 4
        if config.num_action not in (None, 4):
            raise InputError(f"--expert_type={config.expert_type} has 4 arms. Leave --num_action out.")
    if config.episodes is not None:
        defaults["num_steps"] = None
    defaults["burnin_steps"] = default_burnin(config, defaults["burnin_steps"])
    missing = {name: value for name, value in defaults.items() if name not in given}
    config = dataclasses.replace(config, **missing)
    _warn_of_surprises(config)
    return config


def _warn_of_surprises(config: Config) -> None:
    if config.env_id == BANDIT:
        unused = _STATE_DEFAULTS.keys() - _BANDIT_DEFAULTS.keys()
        unused |= {"num_demo", "max_episode_steps", "render", "env_kwargs", "num_envs"}
        unused |= {"obs_columns", "action_columns", "episode_column"}
    else:
        unused = _BANDIT_DEFAULTS.keys() - _STATE_DEFAULTS.keys()
    if config.reg_type != "tsallis":
        unused.add("q")
    if ignored := [name for name in sorted(unused) if getattr(config, name) != getattr(Config, name)]:
        warn(f"This task and regulariser have no use for --{', --'.join(ignored)}.")
    if config.reg_type == "sin":
        warn("--reg_type=sin is not convex above a probability of 0.686, so a divergence can be negative.")
    if config.env_id == BANDIT and config.num_steps and config.num_steps < config.pi_step:
        warn(f"--num_steps={config.num_steps} is rounded up to one round, of --pi_step={config.pi_step}.")


def with_data_defaults(config: Config, expert_steps: int, discrete: bool) -> Config:
    """Fills in how tightly the expert's actions bind the policy.

    From few steps, a Gaussian t is narrow and wrong at most states, and its divergence would outweigh
    the state reward. A categorical divergence stays within a few nats.
    """
    k = config.k
    if k is None:
        k = 1.0 if discrete else round(min(max((expert_steps / 700) ** 2, 0.05), 1.0), 3)
    bc_coeff = k if config.bc_coeff is None else config.bc_coeff
    return dataclasses.replace(config, k=k, bc_coeff=bc_coeff)

"""The settings of `launch.mdirl`."""

import dataclasses
from typing import Any, ClassVar

from tfadv.core.config import OnResume, given_settings, setting, shown
from tfadv.core.errors import InputError, warn
from tfadv.core.plugins import is_plugin
from tfadv.envs.task import NO_ENVIRONMENT
from tfadv.imitation.defaults import BANDIT_DEFAULTS, ESSENTIAL, FORMAT_1, PAPER, STATE_DEFAULTS
from tfadv.rl.loop_config import LoopConfig, default_burnin

BANDIT = "bandit"

_REGULARISED_ALGS = ("mdirl", "rairl")
_TASK_SETTINGS = BANDIT_DEFAULTS.keys() | STATE_DEFAULTS["mdirl"].keys()


def _task_setting(name: str, description: str, **rules: Any) -> Any:
    """A setting that is None until `with_defaults`. Its help gives the default for each task."""
    bandit, states = (table.get(name) for table in (BANDIT_DEFAULTS, STATE_DEFAULTS["mdirl"]))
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

    alg: str = setting(
        "mdirl",
        "MD-AIRL, RAIRL or, with states, a baseline. bc is cloning, and needs no --env_id. "
        "my_module:MyDiscriminator is your own.",
        choices=tuple(STATE_DEFAULTS),
        pluggable=True,
    )
    preset: str = setting(
        "tfadv",
        "Whose defaults a task with states has: ours, or the MD-AIRL paper's.",
        choices=("tfadv", "paper"),
    )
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
    continuous_actions: bool = setting(
        False, "With --alg=bc and no --env_id, take whole-numbered actions as amounts, not as choices."
    )
    episode_column: str | None = setting(None, "A CSV's column of episode labels. Default: episode.")
    num_demo: int | None = setting(None, "Use the file's first N episodes. Default: all.", at_least=1)
    subsample: int = _task_setting(
        "subsample",
        "Keep only every Nth step of each episode, from a seeded offset.",
        at_least=1,
        at_most=10**9,
    )
    noise_lvl: float = _task_setting(
        "noise_lvl",
        "The standard deviation, in their own units, of noise added to the expert's continuous actions.",
        at_least=0,
    )
    reg_type: str = setting(
        "shannon",
        "The regulariser. Continuous actions take shannon or tsallis. my_module:MY_REGULARISER is your own.",
        choices=("shannon", "tsallis", "exp", "cos", "sin"),
        pluggable=True,
    )
    q: float = setting(
        2.0, "The Tsallis index, above 0, and at least 1 for continuous actions; 1 is Shannon."
    )
    tsallis_unit: float = _task_setting(
        "tsallis_unit",
        "The deviation of a continuous policy at which Tsallis weighs as Shannon does; 0 leaves it unscaled.",
        at_least=0,
        at_most=2,
    )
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
        "Cloning updates that warm-start the policy (with --alg=bc, 16000); 0 turns off all cloning.",
        at_least=0,
    )
    lr_bc: float = _task_setting("lr_bc", "Cloning's first learning rate, which falls to zero.", above=0)
    weight_decay: float = setting(
        None,
        "The precision of cloning's Gaussian prior on the policy's weights. With states only. "
        "Default: for continuous actions, (the continuous observations / 6) squared, up to 3; else 0.",
        at_least=0,
    )
    bc_coeff: float = setting(
        None,
        "Weight of the cloning term in the policy's loss, unless --bc_steps=0. "
        "With states only. Default: --k, or its default.",
        at_least=0,
    )
    hidden_sizes: tuple[int, ...] = _task_setting(
        "hidden_sizes", "Units in each hidden layer of every network.", at_least=1, at_most=8192
    )
    activation: str = _task_setting(
        "activation",
        "That of the policies and the discriminator.",
        choices=("tanh", "relu", "normalised_relu"),
    )
    critic_activation: str = _task_setting(
        "critic_activation", "That of the critics.", choices=("tanh", "relu", "normalised_relu")
    )
    normalise: bool = _task_setting("normalise", "Scale observations by the expert's mean and deviation.")
    policy: str = _task_setting(
        "policy",
        "A continuous policy's covariance; gaussian is a full one.",
        choices=("diagonal", "gaussian"),
    )
    action_reach: float = _task_setting(
        "action_reach", "How far tanh reaches, as a multiple of the action bounds.", at_least=1, at_most=10
    )
    min_std: float = _task_setting(
        "min_std", "The least deviation of a continuous policy.", at_least=1e-4, below=2
    )
    lr_critic: float = _task_setting("lr_critic", "The critics' learning rate.", above=0)
    gamma: float = _task_setting("gamma", "The discount for one step.", at_least=0, below=1)
    polyak: float = _task_setting(
        "polyak", "How far the target critics move in one update.", above=0, at_most=1
    )
    k: float = setting(
        None,
        "Weight of the action reward and of the regulariser. With states only. "
        "Default: 1; for continuous actions, (the expert's steps / 700) squared, kept between 0.2 and 1.",
        above=0,
    )
    k2: float = _task_setting("k2", "Weight of the state reward.", at_least=0)
    b_max: float = _task_setting(
        "b_max", "The cap on the state logit b, or on FAIRL's (there -1), where it is a reward."
    )
    absorbing: bool = _task_setting("absorbing", "Learn the value of ending. Not for gail or fairl.")
    entropy_coeff: float = setting(
        None,
        "Weight of a bonus for the policy's entropy. With states only. Default: "
        f"{STATE_DEFAULTS['mdirl']['entropy_coeff']}; "
        f"for gail, dac and fairl, {STATE_DEFAULTS['dac']['entropy_coeff']}; for airl, 1.",
        at_least=0,
    )
    contrast: str = _task_setting(
        "contrast",
        "The states at which the learner's actions are set against the expert's; replay is the paper's.",
        choices=("expert", "replay"),
    )
    gp_coeff: float = _task_setting(
        "gp_coeff", "Weight of the gradient penalty on b, or a baseline's g.", at_least=0
    )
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

    @classmethod
    def upgraded(cls, description: dict[str, Any]) -> dict[str, Any]:
        if description["env_id"] == BANDIT or description["format_version"] > 1:
            return description
        return {**FORMAT_1, **description}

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
    if config.env_id == BANDIT and config.alg == "bc" and config.demos is not None:
        config = dataclasses.replace(config, env_id=NO_ENVIRONMENT)
    if config.env_id == BANDIT:
        defaults = _bandit_defaults(config)
    else:
        alg = "dac" if is_plugin(config.alg) else config.alg
        defaults = dict(STATE_DEFAULTS[alg])
        if config.preset == "paper":
            changed = (PAPER.keys() & defaults.keys()) - ESSENTIAL.get(alg, set())
            defaults |= {name: PAPER[name] for name in changed}
    if config.env_id == NO_ENVIRONMENT and config.alg != "bc":
        raise InputError(f"--alg={config.alg} needs an environment. Only --alg=bc does without one.")
    if config.alg == "bc" and config.bc_steps == 0:
        raise InputError("--alg=bc needs some cloning. Give a --bc_steps above 0.")
    if config.alpha is not None and "alphaT" in defaults:
        defaults["alphaT"] = max(config.alpha, defaults["alphaT"] if config.preset == "paper" else 0)
    if "num_steps" in defaults:
        if config.episodes is not None:
            defaults["num_steps"] = None
        defaults["burnin_steps"] = default_burnin(config, defaults["burnin_steps"])
    _warn_of_surprises(config, defaults)
    given = given_settings(config)
    # A setting that does not apply is unset, so that nothing can act on it and config.json is true.
    settled: dict[str, Any] = {
        name: given.get(name, defaults[name]) if name in defaults else None for name in _TASK_SETTINGS
    }
    return dataclasses.replace(config, **settled)


def _bandit_defaults(config: Config) -> dict[str, Any]:
    if config.demos is not None:
        raise InputError(
            "--demos needs --env_id, the Gymnasium environment that they were recorded in. "
            "Only --alg=bc does without one."
        )
    if config.alg not in _REGULARISED_ALGS:
        raise InputError(f"--alg={config.alg} needs a task with states. Give --env_id, such as CartPole-v1.")
    if config.preset != Config.preset:
        raise InputError(f"--preset={config.preset} is for tasks with states. Leave it out on the bandit.")
    if config.expert_type not in ("set1", "set2"):
        return dict(BANDIT_DEFAULTS)
    if config.num_action not in (None, 4):
        raise InputError(f"--expert_type={config.expert_type} has 4 arms. Leave --num_action out.")
    return {**BANDIT_DEFAULTS, "num_action": 4}


def _warn_of_surprises(config: Config, defaults: dict[str, Any]) -> None:
    unused = _TASK_SETTINGS - defaults.keys()
    if config.env_id == BANDIT:
        unused |= {"num_demo", "max_episode_steps", "render", "env_kwargs", "num_envs"}
        unused |= {"obs_columns", "action_columns", "episode_column"}
    if config.alg == "bc":
        unused |= {"episodes", "render", "num_envs", "eval_intvl"}
    if config.env_id == NO_ENVIRONMENT:
        unused |= {"env_kwargs", "max_episode_steps", "eval_episodes", "eval_epsilons"}
    else:
        unused.add("continuous_actions")
    if config.alg not in _REGULARISED_ALGS:
        unused |= {"reg_type", "q"}
    if config.reg_type != "tsallis":
        unused.add("q")
    if ignored := [name for name in sorted(unused) if getattr(config, name) != getattr(Config, name)]:
        warn(f"This task, algorithm and regulariser have no use for --{', --'.join(ignored)}.")
    if config.reg_type == "sin":
        warn("--reg_type=sin is not convex above a probability of 0.686, so a divergence can be negative.")
    round_steps = config.pi_step or BANDIT_DEFAULTS["pi_step"]
    if config.env_id == BANDIT and config.num_steps and config.num_steps < round_steps:
        warn(f"--num_steps={config.num_steps} is rounded up to one round, of --pi_step={round_steps}.")


def check_against_actions(config: Config, discrete: bool, task: str) -> None:
    if discrete and config.noise_lvl:
        raise InputError(
            f"--noise_lvl is for continuous actions, and {task} has discrete ones. Leave it out."
        )
    if discrete and config.policy == "gaussian":
        raise InputError(f"--policy=gaussian is for continuous actions, and {task} has discrete ones.")
    if not discrete and config.reg_type not in ("shannon", "tsallis"):
        raise InputError(
            f"--reg_type={config.reg_type} needs discrete actions, and {task} has continuous ones. "
            "Use shannon or tsallis."
        )
    if not discrete and config.reg_type == "tsallis" and config.q < 1:
        raise InputError(
            f"--q={config.q} is below 1, where two Gaussians can be infinitely far apart, and {task} has "
            "continuous actions. Give at least 1."
        )


def with_data_defaults(config: Config, expert_steps: int, continuous_inputs: int, discrete: bool) -> Config:
    """Fills in how smooth a cloned policy is, and how tightly the expert's actions bind the learner."""
    if config.weight_decay is None:
        # With few inputs there is little to overfit, and a smooth t is sure of itself far from the data.
        # A choice's likelihood is so weak that the prior would outweigh a few dozen steps.
        decay = 0.0 if discrete else round(min((continuous_inputs / 6) ** 2, 3.0), 3)
        config = dataclasses.replace(config, weight_decay=decay)
    if config.alg == "bc":
        return config
    # From few steps, a Gaussian t is narrow and wrong at most states, and its divergence would outweigh
    # the state reward. A categorical divergence stays within a few nats.
    trust = 1.0 if discrete else round(min(max((expert_steps / 700) ** 2, 0.2), 1.0), 3)
    k = trust if config.k is None and config.alg in _REGULARISED_ALGS else config.k
    return dataclasses.replace(
        config, k=k, bc_coeff=(k or trust) if config.bc_coeff is None else config.bc_coeff
    )

"""The defaults that depend on the task and the algorithm. A setting that has none does not apply."""

from typing import Any

BANDIT_DEFAULTS: dict[str, Any] = {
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

# None is settled later, from the demonstrations.
_CLONING: dict[str, Any] = {
    "subsample": 1,
    "noise_lvl": 0.0,
    "normalise": True,
    "policy": "diagonal",
    "hidden_sizes": (64, 64),
    "activation": "tanh",
    "action_reach": 1.1,
    "min_std": 0.2,
    "batch_size": 128,
    "bc_steps": 4000,
    "lr_bc": 3e-3,
    "weight_decay": None,
}
_ADVERSARIAL: dict[str, Any] = {
    **_CLONING,
    "num_steps": 30_000,
    "burnin_steps": 1000,
    "pi_step": 50,
    "d_step": 10,
    "updates_per_step": 1.0,
    "lr_pi": 5e-4,
    "lr_d": 1e-3,
    "lr_critic": 1e-3,
    "critic_activation": "normalised_relu",
    "record_intvl": 10,
    "bc_coeff": None,
    "entropy_coeff": 0.02,
    "gamma": 0.99,
    "polyak": 0.01,
    "gp_coeff": 0.1,
    "replay_size": 1_000_000,
    "average_share": 0.15,
}
_WITH_ENDINGS: dict[str, Any] = {**_ADVERSARIAL, "absorbing": True}
_REGULARISED: dict[str, Any] = {
    **_WITH_ENDINGS,
    "alpha": 1.0,
    "alphaT": 2.0,
    "k": None,
    "k2": 1.0,
    "b_max": 0.0,
    "contrast": "expert",
    "entropy_coeff": 0.0,
    "policy_gp_coeff": 0.0,
    "tsallis_unit": 0.2,
}
STATE_DEFAULTS = {
    "mdirl": _REGULARISED,
    "rairl": _REGULARISED,
    # A warm start goes on learning from the cloning term; a clone has only these steps.
    "bc": {**_CLONING, "bc_steps": 16_000},
    "gail": _ADVERSARIAL,
    "dac": _WITH_ENDINGS,
    # AIRL's reward holds ln π, which only a whole entropy bonus cancels.
    "airl": {**_WITH_ENDINGS, "entropy_coeff": 1.0},
    # FAIRL's reward peaks at −1. Past that it would pay less for being more like the expert.
    "fairl": {**_ADVERSARIAL, "b_max": -1.0},
}

# The MD-AIRL authors' settings for tasks with states, and every departure from their method undone.
PAPER: dict[str, Any] = {
    "num_steps": 1_000_000,
    "burnin_steps": 10_000,
    "hidden_sizes": (100, 100),
    "activation": "tanh",
    "critic_activation": "tanh",
    "batch_size": 256,
    "d_step": 50,
    "lr_pi": 5e-4,
    "lr_d": 5e-4,
    "lr_critic": 5e-4,
    "gamma": 0.99,
    "polyak": 0.005,
    "k": 0.01,
    "k2": 1.0,
    "gp_coeff": 1e-4,
    "policy_gp_coeff": 1e-4,
    "alpha": 1.0,
    "alphaT": 20.0,
    "contrast": "replay",
    "b_max": 1e6,
    "absorbing": False,
    "normalise": False,
    "action_reach": 1.0,
    "min_std": 0.01,
    "bc_steps": 0,
    "weight_decay": 0.0,
    "average_share": 0.0,
    "tsallis_unit": 0.0,
}
# What a baseline would not be itself without, so the preset leaves it.
ESSENTIAL = {"bc": {"bc_steps"}, "dac": {"absorbing"}}

# What a run with states in format 1 had, where its config.json has no setting.
FORMAT_1: dict[str, Any] = {
    "subsample": 1,
    "noise_lvl": 0.0,
    "normalise": True,
    "activation": "tanh",
    "critic_activation": "normalised_relu",
    "action_reach": 1.1,
    "min_std": 0.2,
    "lr_bc": 1e-3,
    "weight_decay": 0.0,
    "entropy_coeff": 0.0,
    "policy": "diagonal",
    "absorbing": True,
    "updates_per_step": 1.0,
    "tsallis_unit": 0.2,
}

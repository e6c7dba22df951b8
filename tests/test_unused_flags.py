"""A flag that the chosen algorithm leaves out gets a warning."""

import importlib

import pytest
from support import small_config

import tfadv


@pytest.mark.filterwarnings("ignore::tfadv.InputWarning")
@pytest.mark.parametrize(
    ("name", "alg", "flag"),
    [
        ("seqgan", "mle", "g_steps"),
        ("keyphrase", "mle", "rl_epochs"),
        ("irecgan", "lstm", "agent_lr"),
        ("wgan", "wgan", "gp_scale"),
    ],
)
def test_it_is_named(name, alg, flag):
    build_trainer = importlib.import_module(f"tfadv.{name}.train").build_trainer
    config = small_config(name, alg=alg, **{flag: 3})
    with pytest.warns(tfadv.InputWarning, match=f"does not use.*--{flag}"), build_trainer(config):
        pass

"""What every trainer must do."""

import copy

import numpy as np
import pytest
from support import TESTS, assert_same_state, flatten

from tfadv import imitation, rl
from tfadv.core.checkpoint import read_checkpoint, write_checkpoint
from tfadv.core.state import get_state, set_state
from tfadv.imitation.train import build_trainer as build_imitation
from tfadv.rl.train import build_trainer as build_rl

SMALL = {"batch_size": 8, "record_intvl": 3, "eval_episodes": 2}
ROUNDS = {"pi_step": 5, "d_step": 3}
STATES = {"hidden_sizes": (8,), "burnin_steps": 10, "replay_size": 30}
TRAINERS = {
    "bandit": {"num_action": 7, "reg_type": "tsallis", **ROUNDS},
    "discrete": {"env_id": "Corridor-v0", "bc_steps": 120, **ROUNDS, **STATES},
    "continuous": {"env_id": "Slider-v0", "bc_steps": 120, **ROUNDS, **STATES},
    "airl": {"env_id": "Slider-v0", "alg": "airl", "policy": "gaussian", "bc_steps": 0, **ROUNDS, **STATES},
    "dqn": {
        "env_id": "Lock-v0",
        "num_envs": 2,
        "updates_per_step": 0.5,
        "epsilon_steps": 40,
        "round_updates": 5,
        **STATES,
    },
    "sac": {"reward_from": TESTS / "fixtures/format_1/continuous", "round_updates": 5, **STATES},
}
# Leaves an episode, a round and a record unfinished, and the replay full.
HALF = 39

pytestmark = pytest.mark.filterwarnings("ignore::tfadv.InputWarning")


@pytest.mark.parametrize("name", TRAINERS)
def test_conformance(name, demos, tmp_path):
    def build(**changes):
        settings = {**SMALL, **TRAINERS[name], **changes}
        if name in ("dqn", "sac"):
            return build_rl(rl.Config(**settings))
        return build_imitation(imitation.Config(demos=demos.get(settings.get("env_id")), **settings))

    with build() as (trainer, _, _):
        trainer.start(tmp_path)
        trainer.advance(2 * HALF)
        expected = get_state(trainer)
        assert trainer.agent.log.rows
        assert trainer.agent.play_round.experimental_get_tracing_count() == 1

    # The same seed, in two halves, with an evaluation between them.
    with build() as (trainer, _, _):
        trainer.advance(HALF)
        write_checkpoint(tmp_path / "half.npz", get_state(trainer))
        trainer.evaluate()
        trainer.advance(HALF)
        for part in ("agent", "episode", "episode_log"):
            assert_same_state(get_state(trainer)[part], expected[part])

    with build() as (trainer, _, _):
        set_state(trainer, read_checkpoint(tmp_path / "half.npz"))
        trainer.advance(HALF)
        assert_same_state(get_state(trainer), expected)

    def early_state(**changes):
        """Early, because rounding differences grow once they change a draw."""
        with build(**changes) as (trainer, _, _):
            while not trainer.agent.rounds:
                trainer.advance(1)
            state = flatten(copy.deepcopy(get_state(trainer.agent)))
        return {key: value for key, value in state.items() if isinstance(value, np.ndarray)}

    with_xla, without_xla, other_seed = early_state(), early_state(jit=False), early_state(seed=1)
    for key, value in with_xla.items():
        np.testing.assert_allclose(without_xla[key], value, rtol=1e-3, atol=2e-3, err_msg=key)
    policy = "logits" if name == "bandit" else "networks/policy/network/weights"
    assert not np.allclose(other_seed[policy], with_xla[policy], atol=0.02)

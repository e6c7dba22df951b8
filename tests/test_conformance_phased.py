"""What every trainer of a generative system must do."""

import contextlib
import copy
import importlib

import numpy as np
import pytest
import tensorflow as tf
from support import SMALL_RUNS, flatten, small_config

from tfadv.core.checkpoint import read_checkpoint, write_checkpoint
from tfadv.core.state import get_state, set_state

pytestmark = pytest.mark.filterwarnings("ignore::tfadv.InputWarning")


@pytest.fixture
def functions(monkeypatch):
    """Every `tf.function` that is made."""
    made, make = [], tf.function
    monkeypatch.setattr(
        tf, "function", lambda *args, **kwargs: made.append(make(*args, **kwargs)) or made[-1]
    )
    return made


def snapshot(trainer):
    """The state, without the log's clock columns."""
    state = copy.deepcopy(get_state(trainer))
    state["log"] = [{key: row[key] for key in row if not key.startswith("time/")} for row in trainer.log]
    return flatten(state)


def weights(state):
    return {key: value for key, value in state.items() if getattr(value, "dtype", None) == np.float32}


@pytest.mark.parametrize("name", SMALL_RUNS)
def test_conformance(name, functions, tmp_path):
    @contextlib.contextmanager
    def build(**changes):
        module = importlib.import_module(f"tfadv.{name}.train")
        with module.build_trainer(small_config(name, **changes)) as built:
            yield built[0]

    with build() as trainer:
        initial, total = snapshot(trainer), trainer.progress.total
        trainer.start(tmp_path)
        states = []
        for step in range(total):
            write_checkpoint(tmp_path / f"{step}.npz", get_state(trainer))
            trainer.advance(1)
            states.append(snapshot(trainer))
    assert trainer.log.rows
    assert max(function.experimental_get_tracing_count() for function in functions) == 1

    with build() as trainer:
        np.testing.assert_equal(snapshot(trainer), initial)
        # In one call: from within the last phase, from the middle, and from the start.
        for step in (total - 1, total // 2, 0):
            set_state(trainer, read_checkpoint(tmp_path / f"{step}.npz"))
            trainer.advance(total)
            np.testing.assert_equal(snapshot(trainer), states[-1])

    with build(jit=not small_config(name).jit) as trainer:
        # One piece at a time, because rounding differences grow once they change a draw.
        for step in (0, total - 1):
            set_state(trainer, read_checkpoint(tmp_path / f"{step}.npz"))
            trainer.advance(1)
            for key, value in weights(snapshot(trainer)).items():
                np.testing.assert_allclose(value, states[step][key], rtol=1e-2, atol=2e-3, err_msg=key)

    with build(seed=1) as trainer:
        assert not all(
            np.array_equal(value, initial[key]) for key, value in weights(snapshot(trainer)).items()
        )

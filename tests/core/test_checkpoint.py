import errno
import os

import numpy as np
import pytest

from tfadv import InputError
from tfadv.core.checkpoint import read_checkpoint, write_checkpoint

STATE = {"a": {"weights": np.arange(3.0), "big": 2**100, "none": None}, "rows": [[1, 0.1]], "empty": {}}


def test_round_trip(tmp_path):
    write_checkpoint(tmp_path / "state.npz", STATE)
    np.testing.assert_equal(read_checkpoint(tmp_path / "state.npz"), STATE)


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_checkpoint(tmp_path / "state.npz", STATE)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_checkpoint(tmp_path / "state.npz", {"newer": 1})
    np.testing.assert_equal(read_checkpoint(tmp_path / "state.npz"), STATE)
    assert os.listdir(tmp_path) == ["state.npz"]


@pytest.mark.parametrize("kept", [0, 10, 300, -1])
def test_a_cut_checkpoint_is_refused(tmp_path, kept):
    path = tmp_path / "state.npz"
    write_checkpoint(path, STATE)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged"):
        read_checkpoint(path)


def test_a_pickled_array_is_refused(tmp_path):
    np.savez(tmp_path / "state.npz", json=np.frombuffer(b"{}", np.uint8), weights=np.array([{}], object))
    with pytest.raises(InputError, match="damaged"):
        read_checkpoint(tmp_path / "state.npz")

import types

import pytest
import tensorflow as tf

from tfadv import InputError
from tfadv.core.config import DeviceConfig
from tfadv.core.devices import select_device


@pytest.fixture
def machine(monkeypatch):
    """Stands in for TensorFlow's view of two GPUs."""
    gpus = [types.SimpleNamespace(name=f"/physical_device:GPU:{number}") for number in range(2)]
    state = types.SimpleNamespace(gpus=gpus, visible=gpus, growing=[], started=False)

    def set_visible(devices, kind):
        if state.started:
            raise RuntimeError("already initialised")
        state.visible = devices

    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: gpus)
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: state.visible)
    monkeypatch.setattr(tf.config, "set_visible_devices", set_visible)
    monkeypatch.setattr(tf.config.experimental, "set_memory_growth", lambda gpu, _: state.growing.append(gpu))
    return state


@pytest.mark.parametrize(
    ("gpu", "device", "used"), [(None, "/GPU:0", [0]), (1, "/GPU:0", [1]), (-1, "/CPU:0", [])]
)
def test_only_the_chosen_gpu_is_visible_and_it_grows(machine, gpu, device, used):
    assert select_device(DeviceConfig(gpu=gpu)) == device
    assert machine.visible == machine.growing == [machine.gpus[number] for number in used]


def test_a_missing_gpu_lists_the_devices(machine):
    with pytest.raises(InputError, match=r"--gpu=3.*CPU.*GPU:0.*GPU:1"):
        select_device(DeviceConfig(gpu=3))


def test_a_later_run_in_the_process_cannot_reach_a_hidden_gpu(machine):
    select_device(DeviceConfig(gpu=1))
    machine.started = True
    assert select_device(DeviceConfig(gpu=-1)) == "/CPU:0"
    with pytest.raises(InputError, match="new process"):
        select_device(DeviceConfig(gpu=0))

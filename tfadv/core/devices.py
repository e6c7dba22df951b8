"""Starts TensorFlow quietly, on the device and threads that were asked for."""

import contextlib
import importlib
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from tfadv.core.config import DeviceConfig
from tfadv.core.errors import InputError, warn


def import_tensorflow() -> Any:
    """Imports TensorFlow without its start-up lines, unless TF_CPP_MIN_LOG_LEVEL asks for them."""
    if "tensorflow" in sys.modules or os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "0":
        return importlib.import_module("tensorflow")
    with _held_back_stderr():
        return importlib.import_module("tensorflow")


def select_device(config: DeviceConfig) -> str:
    """Applies `gpu` and `threads`, and returns the device's name for `tf.device`."""
    tf = import_tensorflow()
    gpus = tf.config.list_physical_devices("GPU")
    if config.gpu is not None and config.gpu >= len(gpus):
        devices = ["-1 (the CPU)", *(f"{number} ({gpu.name})" for number, gpu in enumerate(gpus))]
        raise InputError(f"--gpu={config.gpu}: there is no such GPU. The devices are: {', '.join(devices)}.")
    if config.threads is not None:
        try:
            tf.config.threading.set_intra_op_parallelism_threads(config.threads)
            tf.config.threading.set_inter_op_parallelism_threads(config.threads)
        except RuntimeError:
            warn(f"--threads={config.threads} is ignored: TensorFlow has already started in this process.")

    chosen = [] if config.gpu == -1 else gpus[config.gpu or 0 :][:1]
    # Once TensorFlow has started, the first run's choice stands.
    with contextlib.suppress(RuntimeError):
        tf.config.set_visible_devices(chosen, "GPU")
        for gpu in chosen:
            tf.config.experimental.set_memory_growth(gpu, True)
    visible = tf.config.get_visible_devices("GPU")
    if not chosen or (config.gpu is None and not visible):
        return "/CPU:0"
    if config.gpu is None:
        return "/GPU:0"
    if chosen[0] not in visible:
        raise InputError(f"--gpu={config.gpu}: this process has started without that GPU. Use a new process.")
    return f"/GPU:{visible.index(chosen[0])}"


@contextlib.contextmanager
def use_device(config: DeviceConfig) -> Iterator[str]:
    """Runs the block on the device that `select_device` chooses, and yields its name."""
    device = select_device(config)
    with import_tensorflow().device(device):
        yield device


@contextlib.contextmanager
def _held_back_stderr() -> Iterator[None]:
    """Drops what native code writes to standard error, unless the block fails."""
    original = os.dup(2)
    with tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except Exception:
            held.seek(0)
            os.write(original, held.read())
            raise
        finally:
            os.dup2(original, 2)
            os.close(original)

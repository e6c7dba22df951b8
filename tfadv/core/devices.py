"""Starts TensorFlow quietly, on the device and threads that were asked for."""

import contextlib
import functools
import importlib
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import threadpoolctl

from tfadv.core.config import DeviceConfig
from tfadv.core.errors import InputError, warn

_XLA_FLAGS = (
    # Eigen's kernels in place of YNNPACK's, which gain little from a second core.
    "--xla_cpu_experimental_ynn_fusion_type= "
    # A loop as small as the bandit's becomes one kernel. Networks' products would be slow inside one.
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=65536"
)


def import_tensorflow() -> Any:
    """Imports TensorFlow without its start-up lines, unless TF_CPP_MIN_LOG_LEVEL asks for them."""
    if "tensorflow" in sys.modules or os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "0":
        return importlib.import_module("tensorflow")
    with _held_back_stderr():
        return importlib.import_module("tensorflow")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def select_device(config: DeviceConfig, chains: int = 1) -> str:
    """Applies `gpu` and `threads`, and returns the device's name for `tf.device`.

    The threads are divided among `chains` of operations that run side by side.
    """
    tf = import_tensorflow()
    gpus = tf.config.list_physical_devices("GPU")
    if config.gpu is not None and config.gpu >= len(gpus):
        devices = ["-1 (the CPU)", *(f"{number} ({gpu.name})" for number, gpu in enumerate(gpus))]
        raise InputError(f"--gpu={config.gpu}: there is no such GPU. The devices are: {', '.join(devices)}.")
    if config.threads is not None or chains > 1:
        threads = config.threads or usable_cores()
        try:
            tf.config.threading.set_inter_op_parallelism_threads(threads)
            tf.config.threading.set_intra_op_parallelism_threads(max(1, threads // chains))
        except RuntimeError:
            if config.threads not in (None, tf.config.threading.get_inter_op_parallelism_threads()):
                warn(
                    f"--threads={config.threads} is ignored: TensorFlow has already started in this process."
                )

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
def use_device(config: DeviceConfig, chains: int = 1) -> Iterator[str]:
    """Runs the block on the device that `select_device` chooses, and yields its name."""
    device = select_device(config, chains)
    _settle_xla_flags()
    # After each of an actor's small products, NumPy's idle threads would spin on TensorFlow's cores.
    with import_tensorflow().device(device), threadpoolctl.threadpool_limits(1, "blas"):
        yield device


@functools.cache
def _settle_xla_flags() -> None:
    """XLA reads its flags once, when it first compiles. The user's own come later, and so win.

    They are then taken out of the environment, since another XLA, such as JAX's, stops at one it lacks.
    """
    tf, own = import_tensorflow(), os.environ.get("XLA_FLAGS")
    os.environ["XLA_FLAGS"] = f"{_XLA_FLAGS} {own or ''}"
    try:
        with tf.device("/CPU:0"):
            tf.function(lambda: tf.ones([]), jit_compile=True, autograph=False)()
    finally:
        del os.environ["XLA_FLAGS"]
        os.environ.update({} if own is None else {"XLA_FLAGS": own})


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

"""Workers on a Ray cluster that is already running. Nothing here can start one."""

import contextlib
import logging
import os
import re
import socket
from collections.abc import Iterator

from tfadv.core.config import DeviceConfig
from tfadv.core.errors import InputError, require_extra
from tfadv.experiments.sweep.config import SweepConfig
from tfadv.experiments.sweep.schedule import Pool

_HEAD = re.compile(r"(?P<host>[\w.-]+|\[[\da-fA-F:]+\]):(?P<port>\d{1,5})")
_CONNECT_SECONDS = 10


def checked_address(config: SweepConfig, devices: DeviceConfig) -> str:
    """Only addresses that mean an existing cluster pass: given "local", Ray would start one."""
    address, source = str(config.ray_address), "--ray_address"
    if address == "auto" and os.environ.get("RAY_ADDRESS"):
        address, source = os.environ["RAY_ADDRESS"], "RAY_ADDRESS"
    if address != "auto" and not _HEAD.fullmatch(address):
        raise InputError(
            f"{source}={address} is not the HOST:PORT of a running cluster's head, or auto. "
            "A sweep never starts a cluster: start one with `ray start`, or leave --ray_address out."
        )
    if devices.gpu not in (None, -1) or (devices.gpu == -1 and config.gpus_per_run):
        raise InputError(f"On Ray, --gpus_per_run reserves the GPUs. Leave --gpu={devices.gpu} out.")
    require_extra("ray", "ray", "--ray_address")
    return address


@contextlib.contextmanager
def cluster_pool(config: SweepConfig, devices: DeviceConfig) -> Iterator[Pool]:
    address = checked_address(config, devices)
    _check_reachable(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    from tfadv.experiments.sweep.actor import ActorWorker

    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError) as error:
        raise InputError(
            f"--ray_address={address}: {str(error).rstrip('.')}. Run the sweep on one of its nodes."
        ) from error
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        threads, gpus = devices.threads or 1, config.gpus_per_run
        if gpus is None:
            gpus = float(devices.gpu is None and any(node.get("GPU") for node in nodes))
        fitting = sum(_runs_that_fit(node, threads, gpus) for node in nodes)
        if not fitting and config.workers is None:
            raise InputError(
                f"No node has CPUs for --threads={threads} and GPUs for --gpus_per_run={gpus:g}. "
                "Ask for less, or give --workers to wait for new nodes."
            )
        size = config.workers or fitting
        yield Pool(
            size,
            f"Workers on Ray: up to {size}, each with --threads={threads} and --gpus_per_run={gpus:g}. "
            "Each starts when the cluster has room for it.",
            lambda _: ActorWorker(threads, gpus),
        )
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for many minutes."""
    if head := _HEAD.fullmatch(address):
        try:
            socket.create_connection((head["host"].strip("[]"), int(head["port"])), _CONNECT_SECONDS).close()
        except (OSError, OverflowError, UnicodeError) as error:
            raise InputError(
                f"--ray_address={address} does not answer ({error}). Give the one that `ray start` printed."
            ) from error


def _runs_that_fit(node: dict[str, float], threads: int, gpus: float) -> int:
    by_cpus = int(node.get("CPU", 0) // threads)
    return min(by_cpus, int(node.get("GPU", 0)) * int(1 / gpus)) if gpus else by_cpus

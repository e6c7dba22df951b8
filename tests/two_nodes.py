"""Runs a sweep on two Ray nodes, and kills one of them midway. Only `isolated` may start this script.

Neither node sees the working folder, so inputs and results have to travel through Ray.
"""

import fcntl
import os
import secrets
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
from support import Corridor

from tfadv.core.devices import usable_cores

# When the first process of a PID namespace ends, so do all that it started.
OWN_PROCESSES = ("--pid", "--fork", "--kill-child", "--mount-proc")
NAMESPACES = ("unshare", "--map-root-user", "--net", *OWN_PROCESSES)
# Loopback, but not 127.0.0.1, which Ray would try to swap for an outside address.
HEAD = "127.0.0.2:6379"
STALL_AT = 150
# A node fits one run, with the threads that the tests themselves have: rounding depends on them.
THREADS = usable_cores()


class StallingCorridor(Corridor):
    """On the doomed node it hangs midway. The other node waits for that, and so leaves it a run."""

    def step(self, action):
        node, home = os.environ.get("TEST_NODE"), Path.home()
        if node == "doomed" and self.steps == STALL_AT:
            (home / "stalled").touch()
            time.sleep(600)
        if node == "head":
            wait_until((home / "stalled").exists)
            with (home / "head_steps").open("a") as tally:
                tally.write(".")
        return super().step(action)


gymnasium.register("StallingCorridor-v0", StallingCorridor, max_episode_steps=20)


def isolated(home, *sweep_arguments):
    """The command for this script. Without the file in its HOME, Ray asks which cloud it is on."""
    Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
    Path(home, ".ray").mkdir()
    Path(home, ".ray/auth_token").write_text(secrets.token_hex())
    variables = {
        "HOME": home,
        "TMPDIR": home,
        "RAY_TMPDIR": home,
        "MPLCONFIGDIR": os.environ.get("MPLCONFIGDIR", Path.home() / ".cache/matplotlib"),
        "RAY_USAGE_STATS_ENABLED": 0,
        "RAY_enable_worker_prestart": 0,
        "RAY_prestart_worker_first_driver": 0,
        "RAY_health_check_period_ms": 300,
    }
    settings = (f"{name}={value}" for name, value in variables.items())
    return [*NAMESPACES, "env", *settings, sys.executable, __file__, *sweep_arguments]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def bring_up_loopback():
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    with socket.socket() as control:
        for _, name in socket.if_nameindex():
            reply = fcntl.ioctl(control, get_flags, struct.pack("16sh22x", name.encode(), 0))
            assert not struct.unpack_from("16sh", reply)[1] & up, "This is not a new network namespace."
        fcntl.ioctl(control, set_flags, struct.pack("16sh22x", b"lo", up))


def start_node(name, namespaces, *flags):
    """Returns once the node has joined."""
    hide_folder = ["sh", "-c", 'mount -t tmpfs none "$0" && cd / && exec "$@"', os.getcwd()]
    ray = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats"]
    resources = [f"--num-cpus={THREADS}", "--num-gpus=0", "--object-store-memory=80000000"]
    log = Path.home() / f"{name}.log"
    with log.open("w") as output:
        node = subprocess.Popen(
            ["unshare", *namespaces, *hide_folder, *ray, *resources, *flags],
            env=os.environ | {"TEST_NODE": name, "PYTHONUNBUFFERED": "1"},
            stdout=output,
            stderr=output,
        )
    wait_until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
    assert node.poll() is None, log.read_text()
    return node


def main():
    assert os.getpid() == 1
    assert (Path.home() / "ray_bootstrap_config.yaml").exists()
    bring_up_loopback()
    start_node("head", ["--mount"], "--head", "--node-ip-address=127.0.0.2", "--include-dashboard=false")
    doomed = start_node("doomed", OWN_PROCESSES, f"--address={HEAD}", "--node-ip-address=127.0.0.3")
    command = [sys.executable, "-m", "launch.sweep", f"--ray_address={HEAD}", "--run_dir=runs"]
    sweep = subprocess.Popen([*command, *sys.argv[1:], f"--threads={THREADS}"])

    def late_checkpoints_have_arrived():
        logs = [path.read_text().splitlines() for path in Path("runs").glob("*/episodes.csv")]
        return sum(len(rows) > 1 and int(rows[-1].split(",")[1]) >= STALL_AT - 20 for rows in logs) == 2

    wait_until(lambda: sweep.poll() is not None or late_checkpoints_have_arrived())
    doomed.kill()
    return sweep.wait()


if __name__ == "__main__":
    sys.exit(main())

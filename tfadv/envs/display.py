"""Readies the usual renderers for a machine that may have no display."""

import ctypes.util
import os
import sys

from tfadv.core.errors import require_extra, warn


def prepare_window() -> None:
    require_extra("pygame", "render", "--render")
    if not _has_display():
        warn("There is no display, so --render opens no window. launch.play --video needs none.")


def prepare_filming() -> None:
    """Must come before the environment is made: pygame and MuJoCo read these as they start."""
    if _has_display():
        return
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
    for backend, library in (("egl", "EGL"), ("osmesa", "OSMesa")):
        if ctypes.util.find_library(library):
            os.environ.setdefault("MUJOCO_GL", backend)


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))

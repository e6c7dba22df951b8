import ctypes.util
import os
import sys

import pytest

from tfadv import InputWarning
from tfadv.envs.display import prepare_filming, prepare_window


@pytest.mark.parametrize(
    ("variables", "libraries", "backend"),
    [
        ({}, ["EGL", "OSMesa"], "egl"),
        ({}, ["OSMesa"], "osmesa"),
        ({}, [], None),
        ({"DISPLAY": ":0"}, ["EGL"], None),
        ({"MUJOCO_GL": "glfw"}, ["EGL"], "glfw"),
    ],
)
def test_mujoco_films_with_what_the_machine_has(variables, libraries, backend, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "environ", dict(variables))
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: name in libraries)
    prepare_filming()
    assert os.environ.get("MUJOCO_GL") == backend


def test_a_window_with_no_display_is_warned_of(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "environ", {})
    with pytest.warns(InputWarning, match="no display"):
        prepare_window()

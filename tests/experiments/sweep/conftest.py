import sys

import pytest

from tfadv.cli import commands


@pytest.fixture
def sweep(monkeypatch, capsys, tmp_path):
    """Runs `tfadv sweep --run_dir=runs ...` in tmp_path, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(words):
        monkeypatch.setattr(sys, "argv", ["tfadv", "sweep", "--run_dir=runs", *words.split()])
        return commands.main(), *capsys.readouterr()

    return run

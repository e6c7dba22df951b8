import ast

import pytest
from support import ROOT, run_python

SYSTEMS = {"imitation", "seqgan", "keyphrase", "irecgan", "wgan"}
# A layer imports only those after it.
LAYERS = ["cli", "extend", "experiments", *SYSTEMS, "rl", "nets", "envs", "data", "ops", "core"]
SOURCES = [path for path in (ROOT / "tfadv").rglob("*.py") if path != ROOT / "tfadv/__init__.py"]


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_down_and_no_system_imports_another():
    assert len(SOURCES) > 30
    for path in SOURCES:
        layer = path.relative_to(ROOT / "tfadv").parts[0].removesuffix(".py")
        allowed = set(LAYERS[LAYERS.index(layer) :]) - (SYSTEMS - {layer} if layer in SYSTEMS else set())
        imported = {name.split(".")[1] for name in imported_modules(path) if name.startswith("tfadv.")}
        assert imported <= allowed, path


def test_nothing_imports_pickle_or_launch():
    for path in SOURCES:
        assert not {name.split(".")[0] for name in imported_modules(path)} & {"pickle", "launch"}, path


@pytest.mark.parametrize(
    "code",
    [
        f"import tfadv, tfadv.rl, tfadv.data.demos, {', '.join(f'tfadv.{name}' for name in sorted(SYSTEMS))}",
        "from tfadv.cli.commands import main, _COMMANDS\n"
        "for name in _COMMANDS: sys.argv = ['', name, '--help']; assert main() == 0",
        "from tfadv.cli.commands import main, SYSTEMS\n"
        "for name in SYSTEMS: sys.argv = ['', name, '--alg=x']; assert main() == 2",
        "from tfadv.cli.commands import main; names = 'seqgan', 'keyphrase', 'irecgan', 'wgan'\n"
        "for name in names: sys.argv = ['', name, '--train_file=x']; assert main() == 2",
        "from tfadv.cli.commands import main; sys.argv = ['', 'rl', '--env_id=x']; assert main() == 2",
        "from tfadv.cli.commands import main; sys.argv = ['', 'play', '--load=x']; assert main() == 2",
        "from tfadv.cli.commands import main; sys.argv = ['', 'mdirl', '--env_id=x']; assert main() == 2",
    ],
)
def test_tensorflow_is_not_imported(code):
    status, _, errors = run_python("-c", f"import sys; {code}\nassert 'tensorflow' not in sys.modules")
    assert status == 0, errors

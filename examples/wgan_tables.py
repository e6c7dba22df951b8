"""Compares `launch.wgan` with CTGAN and with independent columns, on any tables.

    python examples/wgan_tables.py FOLDER CTGAN_PYTHON TABLE.csv...

CTGAN_PYTHON is the Python of a virtual environment that has the package ctgan. Each method runs on one
thread with seeds 0, 1 and 2. Samples and times are kept in FOLDER, and those that are there are used again.
Our time is the whole command's, with its start and its report. CTGAN's is that of its fit alone.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from tfadv.wgan import Config, quality
from tfadv.wgan.reading import read_columns, read_rows

SEEDS = (0, 1, 2)
# A column of more different numbers than this is a measurement.
MOST_LEVELS = 20


def run_wgan(table: str, stem: Path, seed: int) -> float:
    before = os.times()
    flags = [f"--train_file={table}", f"--run_dir={stem}", f"--seed={seed}", "--threads=1"]
    command = [sys.executable, "-m", "launch.wgan", *flags, f"--num_samples={quality.SAMPLES}"]
    subprocess.run(command, check=True, stdout=sys.stderr)
    Path(f"{stem}.csv").write_bytes((stem / "samples.csv").read_bytes())
    return (
        os.times().children_user + os.times().children_system - before.children_user - before.children_system
    )


def run_ctgan(table: str, stem: Path, seed: int) -> float:
    script = Path(__file__).with_name("wgan_ctgan.py")
    command = [ctgan_python, script, table, f"{stem}.csv", str(seed), str(quality.SAMPLES)]
    return float(subprocess.check_output(command))


def measure(method: str, table: str, real: quality.RealRows, seed: int) -> dict[str, float]:
    if method == "independent":
        samples = quality.independent_columns(real.rows, quality.SAMPLES, np.random.default_rng(seed))
        seconds = 0.0
    else:
        stem = Path(folder, f"{Path(table).stem}_{method}_{seed}")
        if not (timing := Path(f"{stem}.txt")).exists():
            timing.write_text(str({"wgan": run_wgan, "ctgan": run_ctgan}[method](table, stem, seed)))
        samples, seconds = read_rows(f"{stem}.csv", real.columns), float(timing.read_text())
    figures = quality.fidelity(real, samples) | quality.detection(real, samples)
    return figures | repeats(real, samples) | {"cpu_seconds": seconds}


def repeats(real: quality.RealRows, samples: np.ndarray) -> dict[str, float]:
    """Samples that have all of some real row's measurements. Empty cells measure nothing."""
    measured = [
        column.kind != "categorical" and len(np.unique(cells)) > MOST_LEVELS
        for column, cells in zip(real.columns, real.rows.T, strict=True)
    ]
    if sum(measured) < 2:
        return {}
    known = set(map(tuple, real.rows[:, measured].tolist()))
    return {"repeats_in_1000": 1000 * np.mean([tuple(row) in known for row in samples[:, measured].tolist()])}


folder, ctgan_python, *tables = sys.argv[1:]
os.makedirs(folder, exist_ok=True)
methods = ("wgan", "ctgan", "independent")
for table in tables:
    columns, rows = read_columns(table, Config())
    real = quality.RealRows(columns, rows, training=rows, held_out=rows[:0])
    results = [[measure(method, table, real, seed) for seed in SEEDS] for method in methods]
    print(f"\n| {Path(table).stem} | {' | '.join(methods)} |\n|---|---|---|---|")
    for key in results[0][0]:
        places = {"cpu_seconds": 0, "repeats_in_1000": 2}.get(key, 3)
        cells = (", ".join(f"{run[key]:.{places}f}" for run in runs) for runs in results)
        print(f"| `{key}` | {' | '.join(cells)} |")

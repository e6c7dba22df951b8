"""Fits CTGAN at its defaults on one thread, for wgan_tables.py, in a Python that has the package ctgan.

Usage: python wgan_ctgan.py TABLE.csv SAMPLES.csv SEED COUNT. It prints the CPU seconds of the fit.
"""

import sys
import time

import pandas as pd
import threadpoolctl
import torch
from ctgan import CTGAN

# CTGAN does far better on a column of a few numbers when told that they are categories.
MOST_LEVELS = 20


def main(source: str, destination: str, seed: str, count: str) -> None:
    torch.set_num_threads(1)
    threadpoolctl.threadpool_limits(1)
    torch.manual_seed(int(seed))
    table = pd.read_csv(source)
    measured = [name for name in table.select_dtypes("number") if table[name].nunique() > MOST_LEVELS]
    # It refuses empty cells in continuous columns.
    table = table.dropna(subset=measured).fillna("")

    model = CTGAN()
    model.set_random_state(int(seed))
    started = time.process_time()
    model.fit(table, [name for name in table if name not in measured])
    print(time.process_time() - started)

    samples = model.sample(int(count))
    for name in measured:
        real = table[name]
        decimals = next((places for places in range(15) if real.round(places).equals(real)), 15)
        samples[name] = samples[name].clip(real.min(), real.max()).round(decimals)
    samples.to_csv(destination, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])

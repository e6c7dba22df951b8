"""What there is to learn: a built-in task or a table, with its examples and its report."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tfadv.core.errors import InputError
from tfadv.core.fingerprint import fingerprint
from tfadv.core.logs import Row, prefixed
from tfadv.core.seeds import generator
from tfadv.wgan import pictures, quality
from tfadv.wgan.config import Config, with_table_defaults, with_toy_defaults
from tfadv.wgan.layout import Ranks
from tfadv.wgan.reading import read_columns, read_rows
from tfadv.wgan.table_code import TableCode
from tfadv.wgan.toys import toy_named

# So many rows of the model, from that random stream.
DrawRows = Callable[[int, np.random.Generator], np.ndarray]
Scores = Callable[[np.ndarray], np.ndarray]

MAX_FEATURES = 10_000

_TOY_EXAMPLES, _MOST_HELD_OUT = 100_000, 2000


class ToyProblem:
    code = None

    def __init__(self, config: Config) -> None:
        self.config = with_toy_defaults(config)
        self.name = self.fingerprint = str(self.config.task)
        self._toy = toy_named(self.name)
        self._points = self._toy.draw(_TOY_EXAMPLES, generator(config.seed, "examples"))
        self.examples = self._points / self._toy.scale

    def describe(self) -> list[str]:
        return []

    def figures(self, draw: DrawRows) -> Row:
        return self._toy.figures(draw(_TOY_EXAMPLES, generator(self.config.seed, "figures")), self._points)

    def report(self, draw: DrawRows, critic: Scores, run_dir: Path) -> Row:
        samples = draw(_TOY_EXAMPLES, generator(self.config.seed, "picture"))
        pictures.draw_toy(run_dir / "samples.png", self._toy, self._points, samples, critic)
        return self.figures(draw)


class TableProblem:
    """Each column's own distribution comes from all of the file's rows. The networks see no held-out row."""

    def __init__(self, path: str, config: Config) -> None:
        self.name = Path(path).stem
        columns, rows = read_columns(path, config)
        self.code = TableCode.fit(columns, rows)
        if self.code.layout.width > MAX_FEATURES:
            raise InputError(
                f"{path} has more than {MAX_FEATURES:,} numbers and categories in all, which is the limit. "
                "Leave some columns out with --ignore."
            )
        if config.test_file is None:
            shuffled = generator(config.seed, "held out").permutation(len(rows))
            held_out, training = np.split(shuffled, [min(len(rows) // 10, _MOST_HELD_OUT)])
            self.real = quality.RealRows(columns, rows, rows[training], rows[held_out])
        else:
            training = np.arange(len(rows))
            self.real = quality.RealRows(columns, rows, rows, read_rows(config.test_file, columns))
        ranks = self.code.encode(rows)
        self.examples = Ranks(*(part[training] for part in ranks))
        self.config = with_table_defaults(config, len(rows), self.code.layout.width)
        self.fingerprint = fingerprint(
            np.nan_to_num(rows, nan=np.inf), [(column.name, column.categories) for column in columns]
        )

    def describe(self) -> list[str]:
        columns, real = self.code.columns, self.real
        width = max(len(column.name) for column in columns)
        lines = [f"Learning from {len(real.training)} rows, with {len(real.held_out)} held out:"]
        for column, cells in zip(columns, real.rows.T, strict=True):
            if column.kind == "categorical":
                extent = f"{len(column.categories) - column.has_empty} categories"
            else:
                extent = " to ".join(column.cells(np.array([np.nanmin(cells), np.nanmax(cells)])))
            empty = f", {column.empty(cells).sum()} empty" if column.has_empty else ""
            lines.append(f"  {column.name:<{width}}  {column.kind:<11}  {extent}{empty}")
        return lines

    def figures(self, draw: DrawRows) -> Row:
        samples = draw(quality.SAMPLES, generator(self.config.seed, "figures"))
        return quality.fidelity(self.real, samples)

    def report(self, draw: DrawRows, critic: Scores, run_dir: Path) -> Row:
        real, seed = self.real, self.config.seed
        samples = draw(quality.SAMPLES, generator(seed, "figures"))
        independent = quality.independent_columns(real.rows, len(samples), generator(seed, "independent"))
        figures = quality.figures(real, samples)
        for name, others in (
            ("independent", quality.figures(real, independent)),
            ("held_out", quality.closeness(real, real.held_out) if len(real.held_out) else {}),
        ):
            figures |= prefixed(name, others)
        pictures.draw_quality(run_dir / "quality.png", real, samples, figures)
        return figures


Problem = ToyProblem | TableProblem


def problem_for(config: Config) -> Problem:
    return ToyProblem(config) if config.train_file is None else TableProblem(config.train_file, config)

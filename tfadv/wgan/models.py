"""The model of a `launch.wgan` run."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfadv.core.compiling import compiled
from tfadv.core.errors import whole_number
from tfadv.core.run_dir import config_from
from tfadv.core.seeds import SamplingSeeds, generator
from tfadv.core.state import State, set_state
from tfadv.wgan.columns import Column, csv_pieces
from tfadv.wgan.config import Config
from tfadv.wgan.layout import Layout
from tfadv.wgan.networks import Generator
from tfadv.wgan.table_code import CalibratedDecoder, TableCode
from tfadv.wgan.toys import toy_named

_TOY_COLUMNS = (Column("x", "continuous"), Column("y", "continuous"))
_BLOCK_ROWS = 2048
_CALIBRATION_CELLS, _MOST_CALIBRATION_BLOCKS = 2**23, 32


class Sampler:
    """Draws rows of a table, if there is a `code` for one, and otherwise points of the config's task."""

    def __init__(self, config: Config, code: TableCode | None) -> None:
        self._config, self._code, self._seeds = config, code, SamplingSeeds(config.seed)
        self.columns = code.columns if code else _TOY_COLUMNS
        layout, start = (code.layout, code.typical_output) if code else (Layout(2), np.zeros(2))
        self.generator = Generator(layout, config, start)
        self.generate = compiled(
            lambda uniforms: self.generator(self.generator.latents(uniforms)), config.jit
        )
        self._decode: Callable[[np.ndarray, np.random.Generator], np.ndarray] = self._in_task_units

    def sample(self, n: int, seed: int | None = None) -> dict[str, np.ndarray]:
        """`n` rows, as an array for each column. An empty cell is NaN among numbers and None among text."""
        cells = self.rows(whole_number("n", n), np.random.default_rng(self._seeds(seed))).T.copy()
        return {column.name: column.values(own) for column, own in zip(self.columns, cells, strict=True)}

    def rows(self, count: int, random: np.random.Generator) -> np.ndarray:
        return np.concatenate([np.empty((0, len(self.columns))), *self._blocks(count, random)])

    def csv(self, count: int, random: np.random.Generator, escape_formulas: bool) -> Iterator[str]:
        """The text of a file, in pieces of bounded size."""
        return csv_pieces(self.columns, self._blocks(count, random), escape_formulas)

    def calibrate(self) -> None:
        """Fits a table's decoder to the generator as it is now."""
        if self._code:
            random = generator(self._config.seed, "calibration")
            blocks = np.clip(
                _CALIBRATION_CELLS // _BLOCK_ROWS // self._code.layout.width, 4, _MOST_CALIBRATION_BLOCKS
            )
            outputs = np.concatenate([self._outputs(random) for _ in range(blocks)])
            self._decode = CalibratedDecoder(self._code, outputs)

    def _blocks(self, count: int, random: np.random.Generator) -> Iterator[np.ndarray]:
        for start in range(0, count, _BLOCK_ROWS):
            yield self._decode(self._outputs(random), random)[: count - start]

    def _outputs(self, random: np.random.Generator) -> np.ndarray:
        uniforms = random.random((_BLOCK_ROWS, self.generator.uniforms_needed), np.float32)
        # Zero has no Gaussian quantile.
        return self.generate(np.maximum(uniforms, 2**-24)).numpy()

    def _in_task_units(self, outputs: np.ndarray, _: np.random.Generator) -> np.ndarray:
        return np.round(outputs.astype(float) * toy_named(self._config.task).scale, 6)


def restore_model(description: dict[str, Any], state: State) -> Sampler:
    code = state["code"] and TableCode.from_json(state["code"])
    model = Sampler(config_from(description, Config), code)
    set_state(model.generator, state["game"]["generator"])
    model.calibrate()
    return model

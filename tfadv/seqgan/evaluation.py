"""Quality and coverage, always together, and how each temperature trades one for the other."""

from pathlib import Path

import numpy as np

from tfadv.core.config import settled
from tfadv.core.files import replacing, write_text
from tfadv.core.logs import Row, csv_text, prefixed
from tfadv.core.seeds import derive_seed
from tfadv.nets.layers import follow
from tfadv.seqgan.config import Config
from tfadv.seqgan.generator import Generator
from tfadv.seqgan.learner import make_generator
from tfadv.seqgan.models import Sampler, as_lines
from tfadv.seqgan.quality import Judge
from tfadv.seqgan.sequences import batch_shape

_TEMPERATURES = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25)
# Samples, and test sequences, behind a point of a curve.
_GLIMPSE = 1000


class Evaluation:
    def __init__(self, judge: Judge, limit: int, config: Config) -> None:
        self._judge, self._corpus, self._tokens = judge, judge.corpus, config.tokens
        self._count, self._seed = settled(config.num_samples), derive_seed(config.seed, "evaluation")
        self._shape = batch_shape(self._corpus.valid, self._corpus.test)
        # Any generator's weights are copied into this one, so that nothing is compiled twice.
        self._sampler = Sampler(make_generator(self._corpus.vocabulary, config), limit, config.jit)

    def validation_nll(self, generator: Generator) -> float:
        follow(self._sampler.generator, generator)
        # A batch's shape must not depend on the test file here, since this figure chooses the model.
        valid = self._corpus.valid
        return self._sampler.nll(valid, np.arange(len(valid)), batch_shape(valid))

    def glimpse(self, generator: Generator, temperature: float = 1.0) -> Row:
        """From few samples. Self-BLEU grows with their number, so compare only glimpses with each other."""
        rows = np.arange(len(self._corpus.test))
        scores, _ = self._measure(
            generator, temperature, min(self._count, _GLIMPSE), rows[:: -(-len(rows) // _GLIMPSE)]
        )
        return {key: scores[key] for key in (self._judge.key, "nll_test", "self_bleu_4") if key in scores}

    def conclude(self, final: Generator, pretrained: Generator | None, run_dir: Path) -> Row:
        """Writes samples and curves. Returns the scores, beside the pre-trained generator's if it is given.

        `tempered` is the pre-trained generator at the temperature that gives it the final one's quality.
        """
        rows = np.arange(len(self._corpus.test))
        summary, samples = self._measure(final, 1.0, self._count, rows)
        lines = as_lines(samples, self._corpus.vocabulary, self._tokens)
        write_text(run_dir / "samples.txt", "".join(f"{line}\n" for line in lines))

        generators = {"final": final} if pretrained is None else {"pretrained": pretrained, "final": final}
        curves = {name: [self.glimpse(each, t) for t in _TEMPERATURES] for name, each in generators.items()}
        self._write_curves(curves, run_dir)
        if pretrained is not None:
            key, sign = self._judge.key, self._judge.sign
            matching = matching_temperature(
                [sign * row[key] for row in curves["pretrained"]], sign * summary[key]
            )
            before, _ = self._measure(pretrained, 1.0, self._count, rows)
            # If no round was kept the two are one, and a match from the noisy curve would invent a gap.
            tempered = (
                before if before == summary else self._measure(pretrained, matching, self._count, rows)[0]
            )
            summary |= prefixed("pretrained", before) | prefixed("tempered", tempered)
        summary["test_unknown_share"] = float(np.mean(self._corpus.test.tokens == self._corpus.test.blank))
        return summary

    def _measure(
        self, generator: Generator, temperature: float, count: int, test_rows: np.ndarray
    ) -> tuple[Row, list[np.ndarray]]:
        follow(self._sampler.generator, generator)
        samples = self._sampler.draw(count, self._seed, temperature)
        return {
            **self._judge.scores(samples),
            "nll_test": self._sampler.nll(self._corpus.test, test_rows, self._shape, temperature),
            "distinct": len({sample.tobytes() for sample in samples}) / count,
            "temperature": temperature,
        }, samples

    def _write_curves(self, curves: dict[str, list[Row]], run_dir: Path) -> None:
        from matplotlib.figure import Figure

        quality, *coverages = keys = list(curves["final"][0])
        table: list[list[object]] = [["generator", "temperature", *keys]]
        for name, rows in curves.items():
            table += [[name, t, *row.values()] for t, row in zip(_TEMPERATURES, rows, strict=True)]
        write_text(run_dir / "temperatures.csv", csv_text(table))

        figure = Figure(figsize=(5.5 * len(coverages), 4.2), layout="constrained")
        better = "higher" if self._judge.sign > 0 else "lower"
        for number, coverage in enumerate(coverages, 1):
            axes = figure.add_subplot(1, len(coverages), number, title="Each point is a temperature")
            axes.set(
                xlabel=f"coverage: {coverage} (lower is better)",
                ylabel=f"quality: {quality} ({better} is better)",
            )
            for name, rows in curves.items():
                points = [(row[coverage], row[quality]) for row in rows]
                (line,) = axes.plot(*zip(*points, strict=True), marker=".", label=name)
                for temperature, point in list(zip(_TEMPERATURES, points, strict=True))[::2]:
                    axes.annotate(
                        f"{temperature:g}",
                        point,
                        (4, 3),
                        textcoords="offset points",
                        size=8,
                        color=line.get_color(),
                    )
            axes.legend()
            axes.grid(alpha=0.3)
        with replacing(run_dir / "temperatures.png") as file:
            figure.savefig(file, format="png", dpi=100)


def matching_temperature(qualities: list[float], wanted: float) -> float:
    """The highest temperature at which `qualities`, one for each of the curve's, reach `wanted`."""
    rising = np.maximum.accumulate(qualities[::-1])
    return float(np.interp(wanted, rising, _TEMPERATURES[::-1]))

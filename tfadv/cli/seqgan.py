"""`launch.seqgan`."""

from collections.abc import Iterator

from tfadv.cli.training import print_comparison, train_or_use
from tfadv.core.console import print_line
from tfadv.core.errors import InputError
from tfadv.core.loading import load_for
from tfadv.seqgan.config import Config, SampleConfig
from tfadv.seqgan.train import train

_PRINTED_SAMPLES = 10
# Nats a token. The matching temperature's own error moves nll_test by about so much.
_LEVEL = 0.02
_FIGURES = (
    *("nll_oracle", "nll_test", *(f"{name}_{n}" for name in ("bleu", "self_bleu") for n in range(2, 6))),
    *("copied", "distinct", "temperature"),
)


def seqgan(config: Config, use: SampleConfig) -> None:
    """Train a generator of sentences, or of other sequences, with SeqGAN.

    With no flags, it learns from a small random LSTM. For your own data, give --train_file.
    With --load, samples of a trained generator are written, one a line.
    """
    if use.load is None and (use.temperature is not None or use.prefix is not None):
        raise InputError("--temperature and --prefix go with --load. Train first, then sample with them.")

    def sample(run_dir: str, config: Config) -> Iterator[str]:
        model = load_for(run_dir, config, usable={"num_samples"})
        from tfadv.seqgan.models import sample_text

        temperature = 1.0 if use.temperature is None else use.temperature
        return sample_text(
            model, config.num_samples or _PRINTED_SAMPLES, temperature, use.prefix or "", config.seed
        )

    train_or_use(config, use, train, sample, _show)


def _show(summary: dict[str, float]) -> None:
    print_comparison(summary, _FIGURES, ("pretrained", "tempered"))
    if "tempered/nll_test" in summary:
        cost = summary["nll_test"] - summary["tempered/nll_test"]
        verdict = "level with" if abs(cost) < _LEVEL else "better than" if cost > 0 else "worse than"
        print_line(f"  final: after round {summary['kept_round']}, the last within --coverage_budget.")
        print_line(
            "  tempered: the pre-trained generator, at the temperature nearest to the final quality.\n"
            f"  Its coverage (nll_test) is {verdict} the final generator's."
        )

"""The settings of `launch.wgan`, and the defaults that depend on the data."""

import dataclasses
from typing import Any, ClassVar

from tfadv.core.config import (
    OnResume,
    RunConfig,
    check_one_source,
    filled,
    input_file,
    setting,
    warn_of_unused,
)
from tfadv.core.errors import InputError

KIND_FLAGS = ("continuous", "integer", "categorical", "ignore")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(RunConfig):
    command: ClassVar[str] = "wgan"

    alg: str = setting(
        "wgan_gp",
        "Bound the critic's slope by a gradient penalty, or by clipping its weights.",
        choices=("wgan_gp", "wgan"),
    )
    task: str | None = setting(
        None,
        "8 Gaussians on a circle, 25 on a grid, or the Swiss roll. Default: ring.",
        choices=("ring", "grid", "roll"),
    )
    train_file: str | None = input_file("A CSV table to learn, in place of a task.")
    test_file: str | None = input_file(
        "Rows that show how close new ones come to the training rows. Default: a tenth of --train_file."
    )
    continuous: tuple[str, ...] = setting((), "Columns to read as numbers with fractions.")
    integer: tuple[str, ...] = setting((), "Columns to read as whole numbers.")
    categorical: tuple[str, ...] = setting((), "Columns to read as categories.")
    ignore: tuple[str, ...] = setting((), "Columns to leave out.")
    date_format: str | None = setting(None, "How dates are written, such as %d/%m/%Y. Default: inferred.")

    num_samples: int = setting(
        10_000, "Rows in samples.csv, or in the output of --load.", at_least=1, on_resume=OnResume.FREE
    )
    escape_formulas: bool = setting(
        True,
        "In CSV output, put an apostrophe before text that a spreadsheet would run, such as =1+1.",
        on_resume=OnResume.FREE,
    )

    num_iterations: int | None = setting(
        None,
        "Generator steps. Default: 8000 on a task; on a table, from 1000 to 6000 by its size.",
        at_least=1,
        at_most=10**7,
        on_resume=OnResume.GROWS,
    )
    num_critic: int = setting(5, "Critic steps for each generator step.", at_least=1, at_most=1000)
    batch_size: int | None = setting(
        None,
        "Real examples in a step, and as many samples. Default: 256, or 128 on a table.",
        at_least=2,
        at_most=2**16,
    )
    gp_scale: float = setting(10.0, "Weight of wgan_gp's gradient penalty.", at_least=0)
    penalty: str = setting(
        "one_sided", "Penalise slopes above 1, or on both sides of it.", choices=("one_sided", "two_sided")
    )
    w_clip: float = setting(0.01, "The bound on each of wgan's critic weights.", above=0)
    critic_lr: float | None = setting(
        None, "The critic's first learning rate. Default: 0.003, or a tenth of --w_clip for wgan.", above=0
    )
    generator_lr: float = setting(2e-3, "The generator's first learning rate.", above=0)
    lr_decay: bool = setting(True, "Lower both rates to zero: the critic's linearly, the other cubically.")
    beta1: float = setting(0.0, "Adam's decay of the mean gradient.", at_least=0, below=1)
    beta2: float = setting(0.9, "Adam's decay of the mean squared gradient.", at_least=0, below=1)

    critic_sizes: tuple[int, ...] | None = setting(
        None,
        "The critic's hidden layers. Default: 64,64; 128,128 on a table of over 64 features.",
        at_least=1,
        at_most=2**14,
    )
    generator_sizes: tuple[int, ...] | None = setting(
        None, "The generator's hidden layers. Default: one, of the critic's width.", at_least=1, at_most=2**14
    )
    num_waves: int | None = setting(
        None,
        "Pairs of triangle waves among the critic's inputs, to see fine detail. Default: 16; 0 on a table.",
        at_least=0,
        at_most=2**12,
    )
    num_components: int | None = setting(
        None,
        "Learned codes, of which the generator draws one for each sample. "
        "Default: 128; on a table, one for 10 rows, up to 256.",
        at_least=1,
        at_most=2**14,
    )
    noise_size: int | None = setting(
        None,
        "Length of a code, and of the noise beside it. Default: 8; on a table, its features, from 8 to 64.",
        at_least=1,
        at_most=2**12,
    )
    noise_scale: float | None = setting(
        None, "The deviation of that Gaussian noise. Default: 0.1, or 0.5 on a table.", at_least=0
    )
    jitter: float | None = setting(
        None,
        "The first, then learned, deviation of the noise added to each output, in units of the data's. "
        "Default: 0.05, or 0.5 on a table.",
        at_least=0,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_source(self, "task", "train_file")


def with_toy_defaults(config: Config) -> Config:
    for flag in ("test_file", "date_format", *KIND_FLAGS):
        if getattr(config, flag):
            raise InputError(f"--{flag} goes with --train_file. Give a table, or leave it out.")
    return _filled(
        config,
        task="ring",
        num_iterations=8000,
        batch_size=256,
        critic_sizes=(64, 64),
        num_waves=16,
        num_components=128,
        noise_size=8,
        noise_scale=0.1,
        jitter=0.05,
    )


def with_table_defaults(config: Config, rows: int, features: int) -> Config:
    """A small table gets few steps and components, which leaves no room to learn its rows by heart."""
    return _filled(
        config,
        num_iterations=min(max(round(40 * rows**0.5), 1000), 6000) // 100 * 100,
        batch_size=128,
        critic_sizes=(64, 64) if features <= 64 else (128, 128),
        num_waves=0,
        num_components=min(max(rows // 10, 1), 256),
        noise_size=min(max(features, 8), 64),
        noise_scale=0.5,
        jitter=0.5,
    )


def _filled(config: Config, **defaults: Any) -> Config:
    warn_of_unused(config, config.alg, ("gp_scale", "penalty") if config.alg == "wgan" else ("w_clip",))
    defaults["critic_lr"] = 3e-3 if config.alg == "wgan_gp" else config.w_clip / 10
    defaults["generator_sizes"] = (config.critic_sizes or defaults["critic_sizes"])[:1]
    return filled(config, **defaults)

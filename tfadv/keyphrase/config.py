"""The settings of `launch.keyphrase`."""

import dataclasses
from typing import ClassVar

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

_FINE_TUNING = (
    *("rl_epochs", "lr_rl", "num_samples", "sample_groups"),
    *("reward_alpha", "baseline", "reward_cache", "loss_scale"),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(RunConfig):
    """Each field is the flag of the same name; `python -m launch.keyphrase --help` explains them all."""

    command: ClassVar[str] = "keyphrase"

    alg: str = setting(
        "rl", "mle: maximum likelihood. rl: that, and then policy gradient.", choices=("rl", "mle")
    )
    task: str | None = setting(
        None, "The built-in corpus, which is the default without --train_file.", choices=("generated",)
    )
    train_file: str | None = input_file("Documents with keyphrases, as JSON Lines or CSV.")
    valid_file: str | None = input_file(
        "Documents that choose the model and its cut-off. Default: 15% of --train_file, at most 1000."
    )
    test_file: str | None = input_file("Documents to tag. They are scored if they have keyphrases.")

    # XLA makes an update a tenth faster, but takes as long as a hundred of them for each padded length.
    jit: bool = setting(
        False,
        "Compile the graphs with XLA too. It pays from about 10,000 documents.",
        on_resume=OnResume.FREE,
    )

    max_tokens: int = setting(
        512, "Words and marks that are read of a document. The rest is cut.", at_least=8, at_most=8192
    )
    max_phrase_length: int = setting(6, "Words and marks in the longest phrase.", at_least=1, at_most=32)
    vocab_size: int = setting(
        5000, "The most words that can be written without being in the document.", at_least=0
    )
    width: int | None = setting(
        None, "Units in a layer. Default: 64, and 128 from 10,000 documents on.", at_least=2, at_most=2048
    )
    dropout: float = setting(0.2, "Share of the units that training drops.", at_least=0, below=1)
    beam_size: int = setting(16, "Prefixes that the search keeps.", at_least=1, at_most=256)

    mle_epochs: int | None = setting(
        None, "Epochs of maximum likelihood. Default: 14 for 1000 documents, and fewer for more.", at_least=1
    )
    batch_size: int = setting(16, "Documents in an update.", at_least=1, at_most=4096)
    lr: float = setting(3e-3, "Adam's learning rate for maximum likelihood.", above=0)
    max_grad_norm: float = setting(1.0, "A longer gradient is clipped to this norm.", above=0)

    rl_epochs: int | None = setting(
        None,
        "Epochs of policy gradient. Default: 4 for 1000 documents, and fewer for more.",
        at_least=1,
        on_resume=OnResume.GROWS,
    )
    lr_rl: float = setting(5e-4, "Adam's learning rate for policy gradient.", above=0)
    num_samples: int = setting(5, "Phrases that are sampled, and rewarded, together.", at_least=1, at_most=64)
    sample_groups: int = setting(
        4, "Such groups for each document. More make the gradient less noisy.", at_least=1, at_most=64
    )
    reward_alpha: float = setting(
        0.0, "Weight of a phrase's BLEU in its reward. The rest is its group's F1@5.", at_least=0, at_most=1
    )
    baseline: str = setting(
        "self_critical",
        "What is subtracted: the reward of the five most likely phrases, or the mean of recent rewards.",
        choices=("self_critical", "running"),
    )
    reward_cache: int = setting(2000, "Rewards that the running baseline remembers.", at_least=1)
    loss_scale: float = setting(
        0.1, "Weight of the likelihood loss in fine-tuning. The rest is the policy's.", at_least=0, at_most=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_source(self, "task", "train_file")


def check_combination(config: Config) -> None:
    """Not part of `Config`'s own checks: with --resume or --load, the stored run supplies the rest."""
    if config.valid_file is not None and config.train_file is None:
        raise InputError("--valid_file needs --train_file.")
    if config.test_file is not None and config.train_file is None:
        raise InputError("--test_file needs a model: give --train_file, or --load with a run's folder.")
    warn_of_unused(config, config.alg, _FINE_TUNING if config.alg == "mle" else ())


def with_defaults(config: Config, documents: int) -> Config:
    """Fills in the settings that depend on the number of training documents."""
    repeats = (1000 / max(documents, 50)) ** 0.4
    return filled(
        config,
        task=None if config.train_file else "generated",
        width=64 if documents < 10_000 else 128,
        mle_epochs=max(2, round(14 * repeats)),
        rl_epochs=None if config.alg == "mle" else max(1, round(4 * repeats)),
    )

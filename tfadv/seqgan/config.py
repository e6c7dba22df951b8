"""The settings of `launch.seqgan`."""

import dataclasses
from typing import ClassVar

import numpy as np

from tfadv.core.config import LoadConfig, OnResume, RunConfig, check_one_source, filled, input_file, setting

MAX_LENGTH = 1000

_LEAST_PRETRAINING_TOKENS, _MOST_PRETRAINING_TOKENS = 2_000_000, 10_000_000
_MOST_ADVERSARIAL_LENGTH = 128
# The paper's batch of 64 sequences of 20. Rollouts cost the square of the length.
_BATCH_SIZE, _BATCH_LENGTH, _LEAST_BATCH_SIZE = 64, 20, 4
ROUND_SETTINGS = (
    *("d_size", "d_dropout", "d_lr", "d_samples", "negative_temperature", "d_pretrain_steps", "total_epoch"),
    *("coverage_budget", "g_steps", "d_steps", "g_lr", "rollout_num", "rollout_update_ratio"),
    *("reward_baseline", "mle_weight", "constant_reward"),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(RunConfig):
    command: ClassVar[str] = "seqgan"

    alg: str = setting("seqgan", "mle stops after the generator's pre-training.", choices=("seqgan", "mle"))
    task: str | None = setting(
        None,
        "The built-in task, a small random LSTM. Default: it, unless a file is given.",
        choices=("oracle",),
    )
    oracle: str | None = input_file("An .npz with the weights of an LSTM, whose samples are the data.")
    train_file: str | None = input_file(f"Text with one sequence a line, of up to {MAX_LENGTH} tokens.")
    valid_file: str | None = input_file(
        "Lines that choose the pre-trained generator. Default: 5% of --train_file."
    )
    test_file: str | None = input_file("Lines to score against. Default: the validation lines.")
    tokens: str = setting("word", "What a line is split into.", choices=("word", "char"))
    vocab_size: int = setting(10000, "The most distinct tokens to learn.", at_least=1, at_most=10**6)
    num_samples: int | None = setting(
        None,
        "Samples to score and write. Default: 10000; with --load, 10.",
        at_least=1,
        on_resume=OnResume.FREE,
    )

    width: int | None = setting(
        None,
        "Size of the LSTM and its embedding. Default: 32 for an oracle, else 64.",
        at_least=1,
        at_most=4096,
    )
    random_input: bool = setting(False, "Start each sequence from a noise vector, not the start token.")
    dropout: float | None = setting(
        None,
        "The generator's dropout in pre-training. Default: 0.1 for an oracle, else 0.3.",
        at_least=0,
        below=1,
    )
    pretrain_epochs: float | None = setting(
        None,
        "The most passes of pre-training. Default: 30, within 2 to 10 million tokens.",
        above=0,
    )
    weight_decay: float = setting(
        0.3, "Decay of the weights in pre-training, times its learning rate.", at_least=0
    )
    pretrain_lr: float = setting(1e-2, "Learning rate of pre-training.", above=0)

    d_size: str = setting(
        "small",
        "The discriminator: Texygen's, or the paper's, at 200 times the cost.",
        choices=("small", "paper"),
    )
    d_dropout: float = setting(0.25, "The discriminator's dropout.", at_least=0, below=1)
    d_lr: float = setting(3e-3, "The discriminator's learning rate.", above=0)
    d_samples: int = setting(
        1024, "Real sequences, and as many generated, in a discriminator pass.", at_least=1, at_most=10**5
    )
    negative_temperature: float = setting(
        1.3, "Temperature of the samples that the discriminator learns from. Higher favours quality.", above=0
    )
    d_pretrain_steps: int = setting(50, "Discriminator passes before the first round.", at_least=0)

    total_epoch: int = setting(50, "Adversarial rounds.", at_least=0, on_resume=OnResume.GROWS)
    coverage_budget: float = setting(
        0.07,
        "Validation nats a token that the rounds may cost. The last round within it is kept.",
        at_least=0,
    )
    g_steps: int = setting(2, "Policy-gradient steps a round.", at_least=1)
    d_steps: int = setting(1, "Discriminator passes a round.", at_least=0)
    g_lr: float = setting(3e-3, "The generator's learning rate in the rounds.", above=0)
    batch_size: int | None = setting(
        None, "Sequences in a policy-gradient step. Default: 64, or fewer if long.", at_least=2, at_most=4096
    )
    adversarial_length: int | None = setting(
        None,
        f"Tokens of a sequence that rounds see. Default: enough for 99%, up to {_MOST_ADVERSARIAL_LENGTH}.",
        at_least=1,
        at_most=MAX_LENGTH + 1,
    )
    rollout_num: int = setting(16, "Completions of each prefix.", at_least=1, at_most=1024)
    rollout_update_ratio: float = setting(
        0.8, "How far the rollout generator moves to the live one each round.", at_least=0, at_most=1
    )
    reward_baseline: bool = setting(True, "Subtract the token before's reward, and scale to unit spread.")
    mle_weight: float = setting(0.5, "Weight of the likelihood loss beside the policy loss.", at_least=0)
    constant_reward: bool = setting(
        False, "A control: reward every token with 1, and train no discriminator."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_source(self, "task", "oracle", "train_file")


@dataclasses.dataclass(frozen=True, kw_only=True)
class SampleConfig(LoadConfig):
    temperature: float | None = setting(
        None, "With --load: below 1 is safer and less varied, and 0 is greedy. Default: 1.", at_least=0
    )
    prefix: str | None = setting(None, "With --load: the text that every sample begins with.")


def with_defaults(config: Config, lengths: np.ndarray) -> Config:
    """Fills in what depends on the data. `lengths` are those of the training sequences."""
    is_text, tokens = config.train_file is not None, int(lengths.sum())
    seen = config.adversarial_length or min(
        int(np.quantile(lengths, 0.99, method="higher")), _MOST_ADVERSARIAL_LENGTH
    )
    affordable = _BATCH_SIZE * _BATCH_LENGTH**2 / np.mean(np.minimum(lengths, seen) ** 2)
    defaults = {
        "task": None if is_text or config.oracle else "oracle",
        "num_samples": 10000,
        "width": 64 if is_text else 32,
        "dropout": 0.3 if is_text else 0.1,
        "pretrain_epochs": np.clip(30, _LEAST_PRETRAINING_TOKENS / tokens, _MOST_PRETRAINING_TOKENS / tokens),
        "adversarial_length": seen,
        "batch_size": int(np.clip(affordable, _LEAST_BATCH_SIZE, _BATCH_SIZE)),
    }
    return filled(config, **defaults)

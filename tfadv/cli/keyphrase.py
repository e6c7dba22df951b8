"""The command `keyphrase`."""

from collections.abc import Iterator

from tfadv.cli.training import print_comparison, train_or_use
from tfadv.core.config import LoadConfig
from tfadv.core.console import print_line
from tfadv.core.errors import InputError
from tfadv.core.loading import load_for
from tfadv.data.documents import read_documents
from tfadv.keyphrase import Config, train
from tfadv.keyphrase.lexicon import warn_of_long
from tfadv.keyphrase.scoring import FIGURES

_OTHERS = ("mle", "rl", "tfidf")


def keyphrase(config: Config, use: LoadConfig) -> None:
    """Learn to give documents keyphrases, by maximum likelihood and then policy gradient.

    With no flags, it trains on a small generated corpus. Give your own with --train_file.
    With --load and --test_file, each document's phrases are written as a line of JSON.
    """
    train_or_use(config, use, train, _tag, _show)


def _tag(run_dir: str, config: Config) -> Iterator[str]:
    if config.test_file is None:
        raise InputError("--load needs --test_file, the documents to tag.")
    documents = read_documents(config.test_file, labelled=False)
    model = load_for(run_dir, config, usable=["test_file"])
    warn_of_long(documents, model.max_tokens, config.test_file)
    return model.json_lines(documents)


def _show(summary: dict[str, float]) -> None:
    print_line("On the validation documents:")
    validation = {key.replace("valid/", ""): value for key, value in summary.items() if "valid/" in key}
    print_comparison(validation, (*FIGURES, "reward", "top_reward"), _OTHERS)
    if any(key in summary for key in FIGURES):
        print_line("On the test documents:")
        print_comparison(summary, FIGURES, _OTHERS)

"""The pieces of work that `launch.benchmark` times. `plain` runs the same steps eagerly."""

import contextlib
import itertools
from collections.abc import Callable, Iterator

from tfadv.keyphrase.config import Config
from tfadv.keyphrase.corpus import read_corpus
from tfadv.keyphrase.cutoff import Cutoff
from tfadv.keyphrase.train import build_trainer

_DOCUMENTS_TAGGED = 128


@contextlib.contextmanager
def training_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    """One update of the last phase, with its sampling and rewards."""
    with build_trainer(config) as (trainer, config, _):
        learner, numbers = trainer.learner, itertools.count()
        if plain:
            for name in ("fit", "explore", "reinforce"):
                setattr(learner, name, getattr(learner, name).python_function)
        update = learner.policy_update if config.alg == "rl" else learner.likelihood_update

        def step() -> int:
            number = next(numbers)
            update(trainer.batches[number], number)
            return 1

        yield step


@contextlib.contextmanager
def inference_step(config: Config, plain: bool = False) -> Iterator[Callable[[], int]]:
    """Tags documents, from their text to that of their five best phrases."""
    with build_trainer(config) as (trainer, config, _):
        ranker, documents = trainer.ranker, read_corpus(config).valid[:_DOCUMENTS_TAGGED]
        if plain:
            ranker.search = ranker.search.python_function
        yield lambda: len(list(ranker.tag(documents, Cutoff(), k=5)))

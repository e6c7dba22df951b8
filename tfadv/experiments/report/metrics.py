"""Which metric a group of runs is judged by, and which way it improves."""

import itertools
import re
from collections.abc import Sequence

from tfadv.core.errors import InputError, warn
from tfadv.core.systems import SYSTEMS, Metric
from tfadv.data.runs import FINISHED, Run
from tfadv.experiments.report.config import ReportConfig

_LOWER_WORDS = {
    *("div", "rev", "rdiv", "rrev", "tdiv", "trev", "divergence", "distance", "kl", "fid"),
    *("loss", "error", "nll", "perplexity", "penalty", "seconds", "time", "skipped", "self"),
}
_HIGHER_WORDS = {"return", "reward", "accuracy", "bleu", "f1", "precision", "recall", "coverage"}


def chosen_metrics(config: ReportConfig, runs: Sequence[Run]) -> list[Metric]:
    metrics = []
    for key, better in dict(itertools.zip_longest(config.metric, config.better)).items():
        if all(run.value(key) is None for run in runs):
            keys = sorted({key for run in runs for key in run.metric_keys})
            remedy = f"Choose from {', '.join(keys)}." if keys else "They have logged nothing yet."
            raise InputError(f"--metric={key} is in none of these runs. {remedy}")
        metrics.append(Metric(key, better == "higher" if better else _is_higher_better(key), None))
    return metrics


def main_metric(group: Sequence[Run], others: Sequence[Run]) -> Metric | None:
    """The system's first that a finished run has. A group with no results goes with the `others`."""
    finished = [run for run in group if run.status == FINISHED]
    for witnesses in (finished, [run for run in others if run.status == FINISHED], group, others):
        mains = {run.main_metric for run in witnesses}
        for metric in group[0].system_metrics:
            if metric in mains:
                return metric
    return next(iter(group[0].system_metrics), None)


def _is_higher_better(key: str) -> bool:
    for system in SYSTEMS.values():
        for metric in system.metrics:
            # A baseline's figure is `<baseline>/<key>`.
            if key in (metric.key, metric.curve) or key.endswith(f"/{metric.key}"):
                return metric.higher_is_better
    words = set(re.findall(r"f1|[a-z]+", key.lower()))
    if not words & (_LOWER_WORDS | _HIGHER_WORDS):
        warn(f"A higher {key} is taken to be better. If it is not, say so with --better.")
    return not words & _LOWER_WORDS

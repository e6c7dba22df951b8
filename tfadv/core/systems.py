"""The training commands. Their packages are named, not imported, so that any layer may look one up."""

from typing import NamedTuple


class Metric(NamedTuple):
    key: str  # In summary.json.
    higher_is_better: bool
    curve: str | None  # The column of progress.csv that follows it through a run.


class System(NamedTuple):
    """`package` has `Config`, `train`, and a module `models` with `restore_model`.

    A run's main metric is the first of `metrics` that its summary has.
    """

    package: str
    metrics: tuple[Metric, ...]


# Its curve is in evaluation.csv.
_RETURN = Metric("eval_return", True, None)

SYSTEMS = {
    "mdirl": System(
        "tfadv.imitation",
        (Metric("pi/div", False, "pi/div"), _RETURN, Metric("bc/heldout_error", False, "bc/heldout_error")),
    ),
    "rl": System("tfadv.rl", (_RETURN,)),
    "seqgan": System(
        "tfadv.seqgan", (Metric("nll_oracle", False, "nll_oracle"), Metric("bleu_4", True, "bleu_4"))
    ),
    "keyphrase": System(
        "tfadv.keyphrase",
        tuple(Metric(f"{part}present_f1_at_5", True, "valid/present_f1_at_5") for part in ("", "valid/")),
    ),
    "irecgan": System(
        "tfadv.irecgan",
        (Metric("average_reward", True, "average_reward"), Metric("hit_at_10", True, "valid/hit_at_10")),
    ),
    "wgan": System(
        "tfadv.wgan",
        (
            Metric("within_3_sigma", True, "within_3_sigma"),
            Metric("correlation_error", False, "correlation_error"),
            Metric("column_distance", False, "column_distance"),
        ),
    ),
}

"""Which settings set runs apart, and which of those are enough to name the groups."""

import os
import re
from collections.abc import Mapping, Sequence

from tfadv.core.config import shown
from tfadv.core.systems import Metric
from tfadv.data.runs import Setting

Settings = Mapping[str, Setting]

# Not every setting that a resumed run may change: a data file may move, but another one is another result.
INCIDENTAL = {
    *("gpu", "threads", "jit", "log_formats", "render"),
    *("checkpoint_intvl", "record_intvl", "save_intvl", "eval_intvl", "eval_episodes", "eval_epsilons"),
}
TASK = ("env_id", "task")

# Other defaults follow from these. Among the rest, a config declares a cause before its effects.
_CAUSES = ("alg", "preset", "tag", "demos", "reward_from", "train_file", "reg_type", "num_action")


def differing(groups: Sequence[Settings]) -> list[str]:
    """The settings with more than one value, those most likely to have been chosen first."""
    names = dict.fromkeys([*_CAUSES, *(name for settings in groups for name in settings)])
    return [name for name in names if len({settings.get(name) for settings in groups}) > 1]


def telling_apart(groups: Sequence[Settings]) -> list[str]:
    """Settings of which none can be spared."""
    names = differing(groups)
    for spare in reversed(names.copy()):
        others = [name for name in names if name != spare]
        if len({tuple(map(settings.get, others)) for settings in groups}) == len(groups):
            names = others
    return names


def short_values(values: Sequence[Setting]) -> list[str]:
    """As text, with paths cut to the part that differs."""
    paths = [value for value in values if isinstance(value, str) and os.path.isabs(value)]
    shared = os.path.commonpath([os.path.dirname(path) for path in paths]) if paths else ""
    return [
        str(value)[len(shared) :].lstrip(os.sep) if value in paths else text_of(value) for value in values
    ]


def text_of(value: Setting) -> str:
    return "(none)" if value is None or value == "" else shown(value)


def label(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def direction(metric: Metric) -> str:
    return "higher" if metric.higher_is_better else "lower"


def natural_order(value: Setting) -> tuple:
    """Unset, then numbers, then text in which 64 comes before 128."""
    if isinstance(value, str):
        return 2, [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", value))]
    return (0, 0) if value is None else (1, value)

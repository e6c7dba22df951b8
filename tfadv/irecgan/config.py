"""The settings of `launch.irecgan`."""

import dataclasses
import math
from typing import Any, ClassVar

from tfadv.core.config import OnResume, RunConfig, filled, given_settings, input_file, setting, warn_of_unused
from tfadv.core.errors import InputError
from tfadv.irecgan.simulator import ITEMS

COLUMNS = ("visit_column", "item_column", "time_column", "slate_column", "purchase_column")

_SIMULATOR_ONLY = ("task", "logged_visits", "optimal_share")
_FILES_ONLY = ("valid_file", "test_file", *COLUMNS)
_UNUSED = {
    "irecgan": (),
    "pgu": ("rollouts", "discriminator_lr"),
    "pg": ("rollouts", "discriminator_lr", "gen_ratio", "user_lr"),
    "lstm": ("rollouts", "discriminator_lr", "gen_ratio", "agent_lr", "gamma"),
}


def _column(contents: str, usual: str) -> Any:
    description = f"The column of {contents}. Default: a usual name, such as {usual}."
    return setting(None, description, on_resume=OnResume.FREE)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(RunConfig):
    """Settings that default to None are decided from the logs, by `with_defaults`."""

    command: ClassVar[str] = "irecgan"

    alg: str = setting(
        "irecgan",
        "lstm ranks by the user model, pg trains the agent on the logs alone, and pgu has no discriminator.",
        choices=("irecgan", "pgu", "pg", "lstm"),
    )
    task: str | None = setting(None, "The built-in task, used with no --train_file.", choices=("simulator",))
    logged_visits: int = setting(50_000, "Visits in the simulator's logs.", at_least=10, at_most=2_000_000)
    optimal_share: float = setting(
        0.5,
        "Share of the simulator's logged slates that are the oracle's, not random.",
        at_least=0,
        at_most=1,
    )
    train_file: str | None = input_file("A click log: a table with a visit id, an item id and a time.")
    valid_file: str | None = input_file(
        "The log that picks the epoch to keep. Default: 5% of the training visits."
    )
    test_file: str | None = input_file(
        "The log to score at the end. Default: the latest 10% of the visits. With --load, the visits to "
        "recommend for."
    )
    visit_column: str | None = _column("visit ids", "SessionId")
    item_column: str | None = _column("clicked items", "ItemId")
    time_column: str | None = _column("times, as numbers or dates", "Time")
    slate_column: str | None = _column("the items shown, if logged", "rec_list")
    purchase_column: str | None = _column("purchases (0 or 1), if logged", "purchase")
    escape_formulas: bool = setting(
        True,
        "With --load, put an apostrophe before an id that a spreadsheet would run.",
        on_resume=OnResume.FREE,
    )

    slate_size: int = setting(10, "Items in a slate. With --load, items for each visit.", at_least=1)
    pretrain_epochs: int | None = setting(
        None, "Epochs on the logs alone. Default: about 1200 updates, in 2 to 20 epochs.", at_least=0
    )
    epochs: int = setting(3, "Epochs after pre-training.", at_least=1, on_resume=OnResume.GROWS)
    subnum: int | None = setting(None, "Logged visits in each of --epochs. Default: all.", at_least=1)
    gen_ratio: float = setting(0.25, "Generated visits for each logged one.", above=0, at_most=100)
    max_length: int = setting(
        20, "Most clicks in a generated visit, and that an LSTM reads back.", at_least=1, at_most=500
    )
    rollouts: int = setting(1, "Rollouts from each generated step.", at_least=1, at_most=1000)
    gamma: float = setting(0.9, "Discount of the agent's return.", at_least=0, at_most=1)
    user_lr: float = setting(0.005, "The user model's learning rate.", above=0)
    agent_lr: float = setting(0.005, "The agent's learning rate.", above=0)
    discriminator_lr: float = setting(0.002, "The discriminator's learning rate.", above=0)
    lr_decay: float = setting(0.95, "Factor on --user_lr and --agent_lr each epoch.", above=0, at_most=1)
    batch_size: int | None = setting(
        None, "Steps in a minibatch. Default: from 128 to 2048, more for long logs.", at_least=1
    )
    embedding_size: int = setting(64, "Features of an item.", at_least=1)
    hidden_size: int = setting(64, "Width of the user model's LSTM and the agent's.", at_least=1)
    recent_clicks: int | None = setting(
        None, "Latest clicks that a model can point back at. Default: 12; 1 in the simulator.", at_least=1
    )
    dropout: float | None = setting(
        None, "Share of features dropped in training. Default: 0.3; 0 in the simulator.", at_least=0, below=1
    )
    pool_size: int = setting(
        4096, "Items that a softmax covers. From a larger catalogue, so many are sampled.", at_least=2
    )


def check(config: Config) -> None:
    """Refuses settings that do not go together in training."""
    given, simulated = given_settings(config), config.train_file is None
    for name in filter(given.__contains__, _FILES_ONLY if simulated else _SIMULATOR_ONLY):
        raise InputError(f"--{name} {'needs' if simulated else 'does not go with'} --train_file.")
    if simulated and config.slate_size > ITEMS:
        raise InputError(f"--slate_size={config.slate_size} is more than the simulator's {ITEMS} items.")
    if config.slate_size > config.pool_size:
        raise InputError(f"--slate_size={config.slate_size} is more than --pool_size={config.pool_size}.")
    warn_of_unused(config, config.alg, _UNUSED[config.alg])


def with_defaults(config: Config, steps: int) -> Config:
    """`steps` counts the training visits' clicks and ends."""
    simulated = config.train_file is None
    batch_size = config.batch_size or min(max(2 ** round(math.log2(steps / 256)), 128), 2048)
    defaults: dict[str, Any] = {
        "task": "simulator" if simulated else None,
        "pretrain_epochs": min(max(round(1200 * batch_size / steps), 2), 20),
        "batch_size": batch_size,
        "recent_clicks": 1 if simulated else 12,
        "dropout": 0.0 if simulated else 0.3,
    }
    return filled(config, **defaults)

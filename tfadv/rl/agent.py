"""What the episodic loop needs of an agent. A new algorithm is a new `Agent`."""

from pathlib import Path
from typing import Protocol

import numpy as np

from tfadv.core.curves import Panel
from tfadv.core.logs import Log, Row
from tfadv.envs.environment import Transition


class Agent(Protocol):
    """Arrays are in the environment's units, with a leading axis over its copies."""

    @property
    def log(self) -> Log:
        """The learner's records: progress.csv."""

    @property
    def warm_started(self) -> bool:
        """Whether `prepare` has finished teaching it something, which is then worth an evaluation."""

    def start(self, run_dir: Path) -> None:
        """Compiles. Any files of the agent's own go into `run_dir`."""

    def prepare(self) -> bool:
        """Does a piece of any learning that must precede the next action. False when none is left."""

    def act(self, states: np.ndarray, greedy: bool = False) -> np.ndarray:
        """A greedy call draws no random number and changes no state."""

    def observe_results(self, transitions: Transition, total_steps: int) -> None: ...

    def end_of_episode(self) -> None: ...

    def status(self) -> Row:
        """A figure or two for the console."""

    def finish(self) -> Row:
        """Logs what is pending and returns the final metrics, `updates` among them."""

    def panels(self) -> list[Panel]: ...

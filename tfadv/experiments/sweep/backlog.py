"""The runs that wait for a worker, and which of them a worker gets next."""

import collections
from collections.abc import Iterable

from tfadv.experiments.sweep.grid import Point


class Backlog:
    """Keeps a setting's seeds on one worker, which may have compiled it, until another has nothing to do."""

    def __init__(self, points: Iterable[Point]) -> None:
        self._waiting: dict[str, collections.deque[Point]] = {}
        self._last_taken: dict[int, str] = {}
        for point in points:
            self.add(point)

    def __len__(self) -> int:
        return sum(map(len, self._waiting.values()))

    def add(self, point: Point) -> None:
        self._waiting.setdefault(point.setting, collections.deque()).append(point)

    def take(self, worker: int) -> Point:
        setting = self._last_taken.get(worker)
        if setting not in self._waiting:
            longest = max(self._waiting, key=lambda each: len(self._waiting[each]))
            taken = set(self._last_taken.values())
            setting = next((each for each in self._waiting if each not in taken), longest)
        self._last_taken[worker] = setting
        point = self._waiting[setting].popleft()
        if not self._waiting[setting]:
            del self._waiting[setting]
        return point

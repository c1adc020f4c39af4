"""Things that are done to a simulation at set times."""

import heapq
from collections.abc import Callable


class Timeline:
    def __init__(self) -> None:
        self._pending: list[tuple[float, int, Callable[[], object]]] = []
        self._added = 0

    def at(self, time: float, action: Callable[[], object]) -> None:
        self._added += 1
        heapq.heappush(self._pending, (time, self._added, action))

    def set(self, time: float, thing: object, **settings: object) -> None:
        for name in settings:
            getattr(thing, name)  # a misspelt setting would otherwise inject no fault, silently
        self.at(time, lambda: vars(thing).update(settings))

    def advance(self, now: float) -> None:
        while self._pending and self._pending[0][0] <= now:
            heapq.heappop(self._pending)[2]()

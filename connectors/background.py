"""Concurrent work that never keeps the process alive, as a thread pool stuck on a stalled backend would."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_background(work: Callable[[Item], Result], items: Iterable[Item], threads: int = 1) -> list[Future[Result]]:
    jobs = [(item, Future[Result]()) for item in items]
    waiting = deque(jobs)

    def drain() -> None:
        while True:
            try:
                item, future = waiting.popleft()
            except IndexError:
                return
            try:
                future.set_result(work(item))
            except Exception as error:  # noqa: BLE001 - raised again by `future.result()`
                future.set_exception(error)

    for _ in range(min(threads, len(jobs))):
        threading.Thread(target=drain, daemon=True).start()
    return [future for _, future in jobs]

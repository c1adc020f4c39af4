"""Let the requests that arrive during one transaction share the next."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from starlette.concurrency import run_in_threadpool

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Batcher(Generic[Item, Outcome]):
    """A transaction is slow while a diagnosis competes for the interpreter. Shared, it no longer limits the rate."""

    def __init__(self, store: Callable[[Sequence[Item]], list[Outcome]]) -> None:
        self._store = store
        self._waiting: list[tuple[Item, asyncio.Future[Outcome]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def add(self, item: Item) -> Outcome:
        """Returns once the item is stored."""
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, outcome))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await asyncio.shield(outcome)

    async def _write(self) -> None:
        while batch := self._waiting:
            self._waiting = []
            try:
                outcomes = await run_in_threadpool(self._store, [item for item, _ in batch])
            except Exception as error:  # noqa: BLE001 - raised again in each request
                for _, future in batch:
                    future.set_exception(error)
            else:
                for (_, future), outcome in zip(batch, outcomes, strict=True):
                    future.set_result(outcome)

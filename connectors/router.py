"""Send queries to the sources that can answer them, and never wait on one for longer than it is worth."""

import math
import queue
import threading
import time
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.merging import merge
from ops_rca_connectors.query import LogCount, Query, ToolCall
from ops_rca_connectors.reading import Reading

NO_SOURCE = "none"
SHORT_WAIT_SHARE = 0.1  # of the usual wait, for a source that has already stalled


def is_local(connector: Connector) -> bool:
    """Whether the connector reads only local files, which can be large but cannot stall or be overloaded."""
    return bool(getattr(connector, "local", False))


@dataclass(eq=False)
class _Source:
    connector: Connector
    trouble: str | None = None  # set while it is stalled, or slow to fail
    waiting: deque["_Read"] = field(default_factory=deque)
    running: list["_Read"] = field(default_factory=list)
    abandoned: list["_Read"] = field(default_factory=list)


@dataclass(eq=False)
class _Read:
    source: _Source
    query: Query
    started: float = 0
    patience: float = math.inf
    on_trial: bool = False
    answer: Reading | InputError | None = None  # written by the reading thread
    outcome: Reading | InputError | None = None  # what the caller gets

    def fail(self, reason: str) -> None:
        self.outcome = Reading.lacking(self.query, self.source.connector.name, "failed", reason)


class Router:
    """Answers each query with one merged reading. Use it from one thread at a time.

    `seconds` bounds all waiting on live sources, and `source_seconds` the wait for one answer. Connectors named in
    `tools` answer only a `ToolCall`.
    """

    def __init__(
        self,
        connectors: Sequence[Connector],
        *,
        tools: Collection[str] = (),
        seconds: float = math.inf,
        source_seconds: float = 20,
        concurrency: int = 4,
    ) -> None:
        self._sources = [_Source(connector) for connector in connectors]
        self._tools = tools
        self._source_seconds = source_seconds
        self._concurrency = concurrency
        self._deadline = time.monotonic() + seconds if not all(map(is_local, connectors)) else math.inf
        self._wake: queue.SimpleQueue[None] = queue.SimpleQueue()

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def extend(self, seconds: float) -> None:
        """Give back time that was spent on something with a budget of its own."""
        self._deadline += seconds

    def connectors_for(self, query: Query) -> list[Connector]:
        return [source.connector for source in self._sources_for(query)]

    def read(self, query: Query) -> Reading:
        return self.read_all([query])[0]

    def read_all(self, queries: Sequence[Query]) -> list[Reading]:
        """Read concurrently. Neither the readings nor the error raised depend on which read finishes first."""
        batches = [[_Read(source, query) for source in self._sources_for(query)] for query in queries]
        for batch in batches:
            for read in batch:
                read.source.waiting.append(read)
        while self._advance():
            self._wait()
        return [self._combine(query, batch) for query, batch in zip(queries, batches, strict=True)]

    def _sources_for(self, query: Query) -> list[_Source]:
        if isinstance(query, ToolCall):
            return [source for source in self._sources if source.connector.name == query.tool]
        return [
            source
            for source in self._sources
            if source.connector.kind == query.source_kind and source.connector.name not in self._tools
        ]

    def _advance(self) -> bool:
        """Collect answers, give up on overdue reads and start waiting ones. True while any read is running."""
        for source in self._sources:
            for read in [read for read in source.abandoned if read.answer is not None]:
                source.abandoned.remove(read)
                if isinstance(read.answer, Reading) and read.answer.status != "failed":
                    source.trouble = None  # slow, but alive
            for read in list(source.running):
                self._settle(read)
            self._start_waiting(source)
        return any(source.running for source in self._sources)

    def _settle(self, read: _Read) -> None:
        source, waited = read.source, time.monotonic() - read.started
        if (answer := read.answer) is not None:
            read.outcome = answer
            if isinstance(answer, InputError) or is_local(source.connector):
                pass
            elif answer.status != "failed":
                source.trouble = None
            elif waited > self._source_seconds * SHORT_WAIT_SHARE:
                source.trouble = answer.gaps[0].reason if answer.gaps else "failed"
            else:
                read.on_trial = False  # a quick failure costs nothing, and may concern this query alone
        elif waited >= read.patience:
            late = "did not answer before the time budget ran out"
            source.trouble = source.trouble or (
                late if self.out_of_time else f"did not answer within {self._source_seconds:g} s"
            )
            source.abandoned.append(read)
            read.fail(source.trouble)
        else:
            return
        source.running.remove(read)
        while read.on_trial and source.trouble and source.waiting:
            source.waiting.popleft().fail(source.trouble)

    def _start_waiting(self, source: _Source) -> None:
        local = is_local(source.connector)
        # A source in trouble gets one short trial per batch, so it is neither hammered nor written off.
        while source.waiting and len(source.running) < (1 if local or source.trouble else self._concurrency):
            read = source.waiting.popleft()
            read.started, read.on_trial = time.monotonic(), source.trouble is not None
            if not local:
                if self.out_of_time or (source.trouble and len(source.abandoned) >= 2 * self._concurrency):
                    read.fail(source.trouble or "was not asked, because the time budget ran out")
                    continue
                share = SHORT_WAIT_SHARE if read.on_trial else 1
                read.patience = min(self._source_seconds * share, self._deadline - read.started)
            source.running.append(read)
            # A daemon thread, because the workers of an executor are joined at exit, stalled or not.
            threading.Thread(target=self._ask, args=(read,), name="ops-rca-read", daemon=True).start()

    def _ask(self, read: _Read) -> None:
        connector = read.source.connector
        try:
            read.answer = _checked(connector.read(read.query), read.query)
        except InputError as error:
            read.answer = error
        except BaseException as error:  # noqa: BLE001 - plug-ins raise anything, and polars panics are no Exception
            reason = f"{type(error).__name__}: {error}"[:2000]
            read.answer = Reading.lacking(read.query, connector.name, "failed", reason)
        self._wake.put(None)

    def _wait(self) -> None:
        began = time.monotonic()
        due = min(read.started + read.patience for source in self._sources for read in source.running)
        try:
            self._wake.get(timeout=None if due == math.inf else max(due - began, 0))
        except queue.Empty:
            return
        if due == math.inf:
            self.extend(time.monotonic() - began)  # only local files were being read

    @staticmethod
    def _combine(query: Query, batch: Sequence[_Read]) -> Reading:
        if not batch:
            wanted = f"tool named {query.tool}" if isinstance(query, ToolCall) else f"source of {query.source_kind}"
            return Reading.lacking(query, NO_SOURCE, "blind", f"no {wanted} is configured")
        for read in batch:
            if isinstance(read.outcome, InputError):
                raise read.outcome
        return merge([read.outcome for read in batch if isinstance(read.outcome, Reading)])


def _checked(answer: object, query: Query) -> Reading:
    if not isinstance(answer, Reading):
        raise TypeError(f"the connector returned {type(answer).__name__}, not a Reading")
    if isinstance(query, LogCount) and len(answer.counts) not in (0, len(query.patterns)):
        raise ValueError(f"the connector returned {len(answer.counts)} counts for {len(query.patterns)} patterns")
    return answer

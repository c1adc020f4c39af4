"""What the trace servers share: how a sample is drawn from searches that each give a few traces."""

import math
import shlex
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import polars as pl

from ops_rca_connectors.facts import Facts
from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.identity import Identity, Sighting
from ops_rca_connectors.live import LiveConnector, NothingThere
from ops_rca_connectors.query import Query, SpanCount, TraceSample, Window
from ops_rca_connectors.reading import Gap, Reading
from ops_rca_connectors.traces import sampling, table
from ops_rca_connectors.traces.conventions import Row
from ops_rca_connectors.traces.services import ServiceDiscovery, sighting_of

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

SETTLING_SECONDS = 15.0  # SDKs and collectors send in batches, so a newer trace may still lack spans
PATIENCE = 1.2  # times the timeout of one request; no search starts later, so that the answer is still awaited
WIDEST_SECONDS = 86_400  # of a search that is not cut into slices
PILOT_TRACES = 5
SEARCHES = 80
MOST_SERVICES, MOST_ENTRIES = 40, 16


@dataclass(frozen=True)
class Search:
    window: Window
    services: tuple[str, ...]  # any of them; none stands for all
    limit: int
    failed: bool = False
    slower_than: float | None = None


@dataclass
class Draw:
    """One sample while it is drawn. Threads add to it."""

    window: Window
    deadline: float
    rows: dict[str, list[Row]] = field(default_factory=dict)
    shortfalls: list[str] = field(default_factory=list)
    failures: list[tuple[str, Window]] = field(default_factory=list)
    _claimed: set[str] = field(default_factory=set)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def claim(self, traces: Iterable[str]) -> list[str]:
        """Those that nobody has asked for yet."""
        with self._lock:
            new = [trace for trace in dict.fromkeys(traces) if trace not in self._claimed]
            self._claimed.update(new)
            return new

    def entries(self) -> set[str]:
        """The services at which the traces so far begin."""
        found = filter(None, self.rows.values())
        return {sighting_of(min(rows, key=lambda row: (bool(row.parent), row.start)).resource).value for rows in found}


class LiveTraces(LiveConnector):
    kind = "traces"
    needs_service = False  # whether a search must name exactly one

    def __init__(
        self, name: str, http: Http, max_traces: int, identity: Identity | None, metrics: "PrometheusConnector | None"
    ) -> None:
        self.name, self.http, self._max_traces = name, http, max_traces
        self.discovery = ServiceDiscovery(self._services, identity or Identity(), metrics)

    def close(self) -> None:
        self.http.close()

    def facts(self, window: Window) -> Facts:
        owners = self.discovery.catalog(window).owners
        names = dict.fromkeys((entity, seen.key, seen.value) for seen, entity in owners.items())
        return Facts(self._about(), None, list(names))

    def _about(self) -> dict[str, str]:
        raise NotImplementedError

    def _services(self, window: Window) -> list[Sighting]:
        raise NotImplementedError

    def _search(self, search: Search, draw: Draw) -> list[str]:
        """The ids of traces that match. Their spans are added to `draw.rows`, each trace whole or not at all."""
        raise NotImplementedError

    def _native(self, search: Search) -> str:
        raise NotImplementedError

    def _link(self, trace: str) -> str | None:
        return None

    def _curl(self, path: str, parameters: dict[str, str | int]) -> str:
        return shlex.join(["curl", f"{self.http.endpoint.url}{path}?{urlencode(parameters)}"])

    def _count(self, query: SpanCount) -> Reading:
        return Reading.lacking(query, self.name, "blind", f"{self.name} gives traces, and no counts of spans")

    def _read(self, query: Query) -> Reading | None:
        match query:
            case TraceSample():
                return self._sample(query)
            case SpanCount():
                return self._count(query)
        return None

    def _sample(self, query: TraceSample) -> Reading:
        draw = Draw(settled(query.window), time.monotonic() + PATIENCE * self.http.endpoint.timeout)
        catalog = self.discovery.catalog(query.window)
        if not catalog.owners or draw.window.length <= 0:
            raise self._nothing()
        if query.limit <= 0:
            return self._answer(query, True, (), entities=sorted(set(catalog.owners.values())))
        services, own = sorted({seen.value for seen in catalog.owners}), catalog.services_of(query.around)
        limit = min(query.limit, self._max_traces)
        searches, entries = self._plan(draw, limit, own, services)
        fair = self._run(searches, draw)
        self._run(self._picks(draw, fair, [*own, *entries], services), draw)
        rows = [row for rows in draw.rows.values() for row in rows]
        if not rows:
            raise SourceError(draw.failures[0][0]) if draw.failures else self._nothing()
        seen = {key: sighting_of(one) for key, one in {id(row.resource): row.resource for row in rows}.items()}
        owners = self.discovery.named(seen.values(), query.window)
        spans = table.each_once(table.frame_of(rows, (owners[seen[id(row.resource)]] for row in rows)))
        spans = spans.with_columns(picked=~pl.col("trace").is_in(list(fair)))
        outlines = sampling.outlines(spans)
        inside = outlines.filter(pl.col("start").is_between(draw.window.start, draw.window.end))
        choice = sampling.choose(inside, limit, sampling.near(spans, outlines, query.around))
        return self._answer(
            query,
            True,
            self._gaps(draw, choice.loss),
            traces=table.traces_of(spans, choice.picked, self._link),
            entities=sorted(set(owners.values())),
            native=self._native(Search(query.window, tuple(own or entries or services)[:1], 20)),
        )

    def _nothing(self) -> NothingThere:
        return NothingThere(f"{self.name} has no traces at that time")

    def _plan(self, draw: Draw, limit: int, own: list[str], services: list[str]) -> tuple[list[Search], list[str]]:
        """A few traces show where requests begin, and how many traces fit into a sample.

        The sample is then drawn by those entries. Drawn by the symptom's own service, it would lack the very
        requests that never reached it.
        """
        recent = _last_of(draw.window)
        self._run([Search(recent, (one,), 2 * PILOT_TRACES) for one in own], draw)
        near = sorted(draw.entries())
        pilots = [(one,) for one in services[:MOST_SERVICES]] if self.needs_service else [()]
        self._run([Search(recent, one, PILOT_TRACES) for one in pilots], draw)
        sizes = [min(len(rows), sampling.TRACE_SPANS) for rows in draw.rows.values()]
        limit = min(limit, math.ceil(sampling.SPANS * len(sizes) / max(sum(sizes), 1)) or limit)
        far = sorted(draw.entries() - set(near)) if sizes else services
        rest = limit / sampling.NEAR_WEIGHT if near else limit
        groups: list[tuple[tuple[str, ...], float]] = [(tuple(near), limit)] * bool(near) + [((), rest)]
        if self.needs_service:
            # Twice an even share, since quiet services do not fill theirs.
            shares = ((near, limit), (far, rest))
            groups = [((one,), share / max(len(names) / 2, 1)) for names, share in shares for one in names]
            if len(groups) > MOST_ENTRIES:
                draw.shortfalls.append(f"requests begin at {len(groups)} services, of which {MOST_ENTRIES} were read")
                del groups[MOST_ENTRIES:]
        parts = _slices(draw.window, min(sampling.SLICES, SEARCHES // max(len(groups), 1), limit))
        searches = [Search(part, names, math.ceil(share / len(parts))) for part in parts for names, share in groups]
        return searches, [*near, *far]

    def _picks(self, draw: Draw, fair: set[str], entries: list[str], services: list[str]) -> list[Search]:
        """For failures and slow requests that are too rare for the sample."""
        recent, share = _last_of(draw.window), sampling.PICKED // 2
        lengths = sorted(max(row.duration for row in draw.rows[trace]) for trace in fair if draw.rows.get(trace))
        failing: Sequence[tuple[str, ...]] = [()]
        slow = failing
        if self.needs_service:
            failing = [(one,) for one in dict.fromkeys([*entries, *services])][:MOST_SERVICES]
            slow = failing[: min(len(entries), 4)]
        searches = [Search(recent, one, max(share // len(failing), 2), failed=True) for one in failing]
        if lengths:
            bar = 1.2 * lengths[len(lengths) * 99 // 100]
            searches += [Search(recent, one, share // len(slow), slower_than=bar) for one in slow]
        return searches

    def _run(self, searches: Sequence[Search], draw: Draw) -> set[str]:
        def attempt(search: Search) -> list[str]:
            try:
                if draw.is_late:
                    raise SourceError(f"{self.name} answers too slowly for a whole sample")
                return self._search(search, draw)
            except SourceError as error:
                draw.failures.append((str(error), search.window))
                return []

        return {trace for found in self.http.each(attempt, searches) for trace in found}

    def _gaps(self, draw: Draw, loss: str | None) -> list[Gap]:
        reasons = sorted({*draw.shortfalls, *filter(None, [loss])})[:3]
        gaps = [self._gap("partial", f"{self.name}: {reason}") for reason in reasons]
        for reason in sorted({reason for reason, _ in draw.failures})[:3]:
            parts = [window for other, window in draw.failures if other == reason]
            whole = Window(start=min(one.start for one in parts), end=max(one.end for one in parts))
            gaps.append(self._gap("partial", reason, window=whole))
        return gaps


def settled(window: Window) -> Window:
    return Window(start=window.start, end=min(window.end, time.time() - SETTLING_SECONDS))


def _last_of(window: Window) -> Window:
    return Window(start=max(window.start, window.end - WIDEST_SECONDS), end=window.end)


def _slices(window: Window, count: int) -> list[Window]:
    """In an order whose every beginning is spread over the window, should time run out."""
    length = window.length / count
    order = sorted(range(count), key=lambda place: f"{count - 1 - place:08b}"[::-1])
    return [Window(start=window.start + place * length, end=window.start + (place + 1) * length) for place in order]

"""Plain rules that every planned query must pass before a source sees it."""

import math
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from ops_rca.agent.settings import GuardPolicy
from ops_rca.agent.state import Ruling
from ops_rca_connectors.base import Connector
from ops_rca_connectors.cluster.withholding import without_entities
from ops_rca_connectors.merging import stated_gaps
from ops_rca_connectors.query import (
    Inventory,
    LogCount,
    LogSample,
    Movers,
    Query,
    Series,
    SpanCount,
    ToolCall,
    TraceSample,
    Window,
)
from ops_rca_connectors.reading import Gap, PatternCount, Reading
from ops_rca_connectors.traces.withholding import without_spans_of

SOURCE = "guard"
DAY = 86_400


def permits(policy: GuardPolicy, entity: str) -> bool:
    return _matches(entity, policy.entities) and not _matches(entity, policy.deny_entities)


def forbidden_indices(policy: GuardPolicy, connector: Connector) -> list[str]:
    """The index patterns that the connector searches and the policy does not cover."""
    searched = [part.strip() for index in getattr(connector, "indices", ()) for part in index.split(",")]
    covering = [pattern for pattern in policy.indices if not set(pattern) & set("?[")]  # only a * covers a *
    return [
        index
        for index in searched
        if not index.startswith("-") and not _matches(index, covering if "*" in index else policy.indices)
    ]


def rule_on(query: Query, policy: GuardPolicy, *, live: bool) -> Ruling:
    """Allow, narrow or refuse. Limits on window and cost apply only if a `live` source would bear them."""
    if query.kind not in policy.queries:
        return Ruling(key=query.key, outcome="refused", reason=f"{query.kind} queries are not on the allow-list")
    if problem := _malformed(query) or (isinstance(query, ToolCall) and _tool_problem(query, policy)):
        return Ruling(key=query.key, outcome="refused", reason=problem)
    if isinstance(query, ToolCall):
        return Ruling(key=query.key, outcome="needs_approval" if policy.tools[query.tool].risk == "high" else "allowed")
    narrowing = _Narrowing(query)
    if not narrowing.keep_entities(policy, live):
        return Ruling(key=query.key, outcome="refused", reason=_not_permitted(getattr(query, "entities", ())))
    if live:
        narrowing.limit_window(policy)
        narrowing.limit_cost(policy)
    if not narrowing.reasons:
        return Ruling(key=query.key, outcome="allowed")
    reason = "; ".join(dict.fromkeys(narrowing.reasons))
    return Ruling(key=query.key, outcome="narrowed", reason=reason, narrowed=narrowing.query, gaps=(*narrowing.gaps,))


def as_planned(reading: Reading, query: Query, ruling: Ruling) -> Reading:
    """Present the answer to a narrowed query as an answer to the planned one, with gaps for what was left out."""
    if ruling.narrowed is None:
        return reading if reading.query is query else reading.model_copy(update={"query": query})
    update: dict[str, Any] = {"query": query, "gaps": (*stated_gaps(reading), *ruling.gaps)}
    if ruling.gaps and reading.status in ("complete", "empty"):
        update["status"] = "partial"
    if isinstance(query, LogCount) and reading.counts:
        bins = math.ceil(query.window.length / query.step)
        skipped = round((ruling.narrowed.window.start - query.window.start) / query.step)
        found = {count.pattern: count for count in reading.counts}
        counts = []
        for pattern in query.patterns:
            count = found.get(pattern) or PatternCount(pattern=pattern, counts=np.zeros(0))
            padded = np.concatenate([np.zeros(skipped), count.counts, np.zeros(bins)])[:bins]
            counts.append(count.model_copy(update={"counts": padded}))
        update["counts"] = tuple(counts)
    return reading.model_copy(update=update)


def without_forbidden(reading: Reading, policy: GuardPolicy) -> Reading:
    """Drop the data of entities that are not permitted, which a query that names no entity can bring in.

    Their names and edges stay, so that a diagnosis knows what it cannot see.
    """
    parts: dict[str, Sequence[Any]] = {"series": reading.series, "lines": reading.lines, "changes": reading.changes}
    if policy.entities == ("*",) and not policy.deny_entities:
        return reading
    stated = {*(device.name for device in reading.devices), *(reading.entities if reading.clusters else ())}
    named = stated.union(item.entity for part in parts.values() for item in part)
    named.update(span.entity for trace in reading.traces for span in trace.spans)
    forbidden = {one for one in named if not permits(policy, one)}
    if not forbidden:
        return reading
    gaps = [Gap(status="blind", reason=_not_permitted([one]), source=SOURCE, entity=one) for one in sorted(forbidden)]
    kept = {name: tuple(item for item in part if item.entity not in forbidden) for name, part in parts.items()}
    kept["traces"] = without_spans_of(reading.traces, forbidden)
    if stated:
        kept["entities"] = tuple(one for one in reading.entities if one not in forbidden)
        kept["devices"] = tuple(device for device in reading.devices if device.name not in forbidden)
        kept["clusters"] = tuple(without_entities(cluster, forbidden) for cluster in reading.clusters)
    return reading.model_copy(update={**kept, "status": "partial", "gaps": (*stated_gaps(reading), *gaps)})


class _Narrowing:
    def __init__(self, query: Query) -> None:
        self.query = query
        self.reasons: list[str] = []
        self.gaps: list[Gap] = []

    def keep_entities(self, policy: GuardPolicy, live: bool) -> bool:
        """False if the query names entities and none is left."""
        if isinstance(self.query, TraceSample) and self.query.around and not permits(policy, self.query.around):
            self._leave_out(_not_permitted([self.query.around]), "blind", entity=self.query.around)
            self._set(around=None)
        named: Sequence[str] = getattr(self.query, "entities", ())
        kept: list[str] = []
        for entity in named:
            if self.query.kind != "neighbours" and not permits(policy, entity):
                self._leave_out(_not_permitted([entity]), "blind", entity=entity)
            elif live and len(kept) >= policy.max_entities:
                self._leave_out(f"a query may name {policy.max_entities} entities", "truncated", entity=entity)
            else:
                kept.append(entity)
        if len(kept) < len(named):
            if isinstance(self.query, LogCount):
                self._set(patterns=tuple(pattern for pattern in self.query.patterns if pattern.entity in kept))
            else:
                self._set(entities=tuple(kept))
        return bool(kept) or not named

    def limit_window(self, policy: GuardPolicy) -> None:
        query, window = self.query, self.query.window
        longest, reason = policy.max_window_days * DAY, f"a query may span {policy.max_window_days:g} days"
        if isinstance(query, LogCount) and policy.max_points * query.step < longest:
            longest, reason = policy.max_points * query.step, f"a count may have {policy.max_points} steps"
        if window.length <= longest:
            return
        start = window.end - longest
        if isinstance(query, LogCount):  # stay on the planned grid, and keep at least its last step
            steps = min(math.ceil((start - window.start) / query.step), math.ceil(window.length / query.step) - 1)
            start = window.start + steps * query.step
        self._set(window=Window(start=start, end=window.end))
        if isinstance(query, Movers) and query.split <= start:
            self._set(split=(start + window.end) / 2)
        self._leave_out(reason, "truncated", window=Window(start=window.start, end=start))

    def limit_cost(self, policy: GuardPolicy) -> None:
        query = self.query
        if (
            isinstance(query, Series | SpanCount)
            and query.step
            and query.window.length / query.step > policy.max_points
        ):
            self._set(step=query.window.length / policy.max_points)
            self._leave_out(f"a series may have {policy.max_points} points, so its step was widened", "partial")
        if isinstance(query, LogSample) and query.limit > policy.max_lines:
            self._set(limit=policy.max_lines)  # no gap: a sample never claims to hold every line
            self.reasons.append(f"a sample may have {policy.max_lines} lines")
        if isinstance(query, LogCount) and len(query.patterns) > policy.max_patterns:
            self._set(patterns=query.patterns[: policy.max_patterns])
            for entity in dict.fromkeys(pattern.entity for pattern in query.patterns[policy.max_patterns :]):
                self._leave_out(f"a query may count {policy.max_patterns} patterns", "truncated", entity=entity)

    def _set(self, **fields: Any) -> None:
        self.query = self.query.model_copy(update=fields)

    def _leave_out(self, reason: str, status: Any, **where: Any) -> None:
        self.reasons.append(reason)
        self.gaps.append(Gap(status=status, reason=reason, source=SOURCE, **where))


def _malformed(query: Query) -> str | None:
    window, step = query.window, getattr(query, "step", None)
    if not window.start <= window.end or (not isinstance(query, Inventory) and not math.isfinite(window.length)):
        return "its window is not an interval"
    if step is not None and not 0 < step < math.inf:
        return "its step is not a positive number"
    if getattr(query, "limit", 1) < 1:
        return "its limit is not a positive number"
    return None


def _tool_problem(call: ToolCall, policy: GuardPolicy) -> str | None:
    tool = policy.tools.get(call.tool)
    if tool is None:
        return f"{call.tool} is not a declared tool"
    if barred := [one for one in call.entities if not permits(policy, one) or not _matches(one, tool.entities)]:
        return _not_permitted(barred)
    # Entity names come from telemetry, and the command may hand them on to a remote shell or read them as options.
    if tool.command and (len(call.entities) != 1 or not _is_plain_name(call.entities[0])):
        return "a command takes one entity, whose name has only letters, digits and . _ - : / @"
    if sorted(name for name, _ in call.arguments) != sorted(tool.arguments):
        return f"its arguments must be exactly: {', '.join(tool.arguments) or 'none'}"
    for name, value in call.arguments:
        if value not in tool.arguments[name]:
            return f"{name} must be one of {', '.join(tool.arguments[name])}"
    return None


def _is_plain_name(name: str) -> bool:
    return name[:1].isalnum() and ".." not in name and all(char.isalnum() or char in "._-:/@" for char in name)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(pattern == name or fnmatchcase(name, pattern) for pattern in patterns)


def _not_permitted(entities: Sequence[str]) -> str:
    shown = ", ".join(entities[:3]) + (f" and {len(entities) - 3} more" if len(entities) > 3 else "")
    return f"{shown} {'is' if len(entities) == 1 else 'are'} not permitted"

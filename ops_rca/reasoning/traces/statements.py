"""A log statement is missed only if the requests that always wrote it go on. Traces say which those are."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ops_rca.knowledge.roles import level_rank
from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.signals.logs import silent
from ops_rca.signals.sizes import doublings
from ops_rca.signals.templates import Template
from ops_rca.signals.visits import Visit
from ops_rca_connectors.query import LogPattern

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case

TRACE_ID = re.compile(r"\b(?:[0-9a-f]{32}|[0-9a-f]{16})\b")
_BY_CHANCE = 3.0  # as a power of ten: some statement of some service is missed that unluckily
_ALWAYS = 0.8  # of the requests
_RARELY = 0.1  # of the requests
_CLOCKS = 0.5  # seconds by which a line may lie outside its span


def with_lost_statements(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    judged: dict[str, Finding | None] = {}
    for entity, service in case.seen.services.items():
        by_trace: dict[str, list[Visit]] = {}
        for visit in service.visits:
            by_trace.setdefault(visit.trace.id, []).append(visit)
        for template in case.seen.templates.get(entity, ()) if entity not in case.seen.incomplete["logs"] else ():
            is_routine = not template.tags and not template.status and level_rank(template.pattern.level) < 2
            if is_routine and template.pattern in case.seen.tallies and (names := _writers(template, by_trace)):
                alike = [v for v in service.visits if v.span.name in names and not v.trace.is_picked]
                judged[template.key] = _missed(template, alike, case)
    kept = [finding for finding in findings if finding.kind != "silent" or finding.signal not in judged]
    return [*kept, *filter(None, judged.values())]


def _writers(template: Template, by_trace: dict[str, list[Visit]]) -> set[str]:
    """The operations in which its sampled lines were written."""
    names = set()
    for line in template.lines:
        visits = [visit for found in TRACE_ID.findall(line.message[:400]) for visit in by_trace.get(found, ())]
        spans = [visit.span for visit in visits]
        inside = [s for s in spans if s.start - _CLOCKS <= line.timestamp <= s.start + s.duration + _CLOCKS]
        if nearest := min(inside or spans, key=lambda s: abs(s.start + s.duration / 2 - line.timestamp), default=None):
            names.add(nearest.name)
    return names


def _missed(template: Template, visits: list[Visit], case: "Case") -> Finding | None:
    """By the chance that so few of the requests which wrote it are among the later ones."""
    seen, entity = case.seen, template.pattern.entity
    tally, everything = seen.tallies[template.pattern], seen.tallies[LogPattern(entity=entity)]
    written = tally.times[tally.counts > 0]
    # A request counts only if the service was logging then: its logs may end before its spans do.
    visits = [visit for visit in visits if not visit.span.failed and visit.span.start >= tally.start]
    visits = [visit for visit in visits if everything.counts[everything.bucket(visit.span.start) :][:2].any()]
    starts = [visit.span.start for visit in visits]
    if not len(written) or max(starts, default=0) < case.scope.noticed:
        return None
    # Each request in the sample stands for several, which the busiest statement of the service tells.
    busiest = max(
        float(seen.tallies[t.pattern].counts.sum()) for t in seen.templates[entity] if t.pattern in seen.tallies
    )
    stands_for = max(busiest / (LIMITS.fan_out * len(seen.services[entity].visits)), 1)

    def surprise(stop: float) -> float:
        before, bucket = sum(start < stop for start in starts), tally.bucket(stop)
        since, lines = len(starts) - before, float(tally.counts[:bucket].sum())
        wrote, still = (
            min(round(lines / stands_for), before),
            math.ceil(tally.counts[bucket:].sum() * min(before / max(lines, 1), 1)),
        )
        if wrote <= _ALWAYS * before or still > _RARELY * since:
            return 0
        ways = sum(math.comb(before, wrote + still - k) * math.comb(since, k) for k in range(still + 1))
        # The calls that one request makes take the same branch.
        apart = len({visit.trace for visit in visits if visit.span.start >= stop}) / max(since, 1)
        return (math.log10(math.comb(before + since, wrote + still)) - math.log10(ways)) * math.sqrt(apart)

    stop = max(float(written[-1]) + tally.step, case.scope.noticed, key=surprise)
    if surprise(stop) < _BY_CHANCE:
        return None
    last = float(written[written < stop][-1])
    return silent(template, tally, last, stop, doublings(0, surprise(stop), _BY_CHANCE / 7)).but(role="skipped")

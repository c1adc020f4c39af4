"""One typical request that went wrong, beside a normal one of the same kind."""

from collections import defaultdict
from collections.abc import Iterator

from ops_rca.knowledge.roles import level_rank
from ops_rca.model.report import Bar, Request
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.report import wording
from ops_rca.signals.lines import quotation, without_preamble
from ops_rca.signals.traced import kind_of
from ops_rca.signals.visits import Visit
from ops_rca_connectors.traces.model import Span, Trace

_BARS = 24
_LINES = 4


def example_of(assessment: Assessment) -> Visit | None:
    """From the leading origin, or else from the symptom."""
    case = assessment.case
    findings = [*(f for origin in assessment.origins[:1] for f in origin.findings), *case.symptoms]
    return next((case.traced.examples[f.signal] for f in findings if f.signal in case.traced.examples), None)


def requests_of(assessment: Assessment) -> list[Request]:
    case = assessment.case
    if assessment.judgement.verdict == "no_incident" or not (visit := example_of(assessment)):
        return []
    usual = [
        other
        for other in case.traced.services[visit.entity].visits
        if other.span.start < min(case.scope.began, visit.span.start) and kind_of(other) == kind_of(visit)
        if other.is_whole and not other.trace.is_picked and not other.span.failed
    ]
    entry = _root(visit.trace).name
    usual = sorted([one for one in usual if _root(one.trace).name == entry] or usual, key=lambda one: one.span.duration)
    normal = usual[len(usual) // 2 :][:1]
    return [_request(visit, case, is_normal=False), *(_request(one, case, is_normal=True) for one in normal)]


def _root(trace: Trace) -> Span:
    return next((span for span in trace.spans if not span.parent), trace.spans[0])


def _request(visit: Visit, case: Case, *, is_normal: bool) -> Request:
    trace, start = visit.trace, _root(visit.trace).start
    ordered = list(_in_order(trace))
    # A long trace keeps its longest spans, those that failed, and the one that it is shown for.
    kept = {
        span
        for span, _, _ in sorted(
            ordered, key=lambda one: (one[0] is not visit.span, not one[0].failed, -one[0].duration)
        )[:_BARS]
    }
    bars = [
        Bar(
            entity=span.entity,
            name=wording.clipped(span.name),
            depth=depth,
            offset=max(begins - start, 0),
            seconds=span.duration,
            failed=span.failed,
            marked=span is visit.span and not is_normal,
        )
        for span, depth, begins in ordered
        if span in kept
    ]
    lines = sorted(
        (line for line in case.seen.excerpts if trace.id.lstrip("0") in f"{line.trace_id} {line.message}"),
        key=lambda line: (-level_rank(line.level), line.entity != visit.entity, line.timestamp),
    )
    quoted = [
        f"{wording.clock(line.timestamp)} {line.entity}: {wording.quoted(without_preamble(quotation(line.message)))}"
        for line in sorted(lines[:_LINES], key=lambda line: line.timestamp)
    ]
    return Request(
        trace_id=trace.id,
        is_normal=is_normal,
        at=wording.moment(start),
        bars=bars,
        left_out=len(ordered) - len(bars),
        lines=quoted,
        link=trace.link,
    )


def _in_order(trace: Trace) -> Iterator[tuple[Span, int, float]]:
    """Each with its depth and its start. A child that another clock puts outside its parent is moved into it."""
    known, children = {span.id for span in trace.spans}, defaultdict(list)
    for span in trace.spans:
        children[span.parent if span.parent in known and span.parent != span.id else ""].append(span)
    waiting = [(span, 0, 0.0) for span in reversed(children.pop("", []))]
    while waiting:
        span, depth, skew = waiting.pop()
        yield span, depth, span.start + skew
        for child in reversed(children.pop(span.id, [])):
            room = span.duration - child.duration
            is_skewed = child.entity != span.entity and room >= 0 and not 0 <= child.start - span.start <= room
            waiting.append((child, depth + 1, span.start + skew + room / 2 - child.start if is_skewed else skew))

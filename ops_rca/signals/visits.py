"""Cut a trace into visits: one service's handling of one request, with the calls that it made."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ops_rca_connectors.traces.model import Span, Trace

_OUTGOING = ("client", "producer")
_OUTLIVES = 1.2  # times its parent's duration, from which a child cannot have been waited for


@dataclass(eq=False)
class Call:
    span: Span  # the caller's; the callee's, where the caller has none for it
    callee: "Visit | None"
    waited: float = 0  # of the caller's time, the part that is this call's: parallel calls share theirs

    @property
    def transit(self) -> float | None:
        """Durations alone are compared, so the two clocks may differ."""
        is_timed_twice = self.callee is not None and self.callee.span is not self.span
        return max(self.span.duration - self.callee.span.duration, 0) if is_timed_twice and self.callee else None


@dataclass(eq=False)
class Visit:
    span: Span
    trace: Trace
    is_whole: bool  # no span of the trace is known to be missing
    is_root: bool = False
    calls: list[Call] = field(default_factory=list)
    steps: set[str] = field(default_factory=set)  # the names of its inner spans
    own: float = 0  # its duration, less the time in which it waited for any call

    @property
    def entity(self) -> str:
        return self.span.entity

    @property
    def error(self) -> str:
        return self.span.error


def visits_in(trace: Trace) -> list[Visit]:
    """A span whose parent is missing begins a visit of its own."""
    by_id, children = {span.id: span for span in trace.spans}, defaultdict[str, list[Span]](list)
    for span in trace.spans:
        children[span.parent].append(span)
    tops = [span for span in trace.spans if span.parent not in by_id or span.parent == span.id]
    is_whole = len(tops) == 1 and not tops[0].parent
    visits = [Visit(top, trace, is_whole, is_root=not top.parent) for top in tops]
    seen = {top.id for top in tops}
    for visit in visits:  # it grows
        inner: list[tuple[Span, Span | None]] = [(visit.span, None)]
        for span, outgoing in inner:
            below = [child for child in children[span.id] if child.id not in seen]
            seen.update(child.id for child in below)
            outgoing = outgoing or (span if span.kind in _OUTGOING else None)
            for child in below:
                if child.entity == span.entity and child.kind not in ("server", "consumer"):
                    inner.append((child, outgoing))
                    visit.steps.add(child.name)
                    continue
                visits.append(callee := Visit(child, trace, is_whole))
                # Where spans have no kind, one that only wraps a remote span is the client's.
                wraps = span.kind == "client" or (span.kind is None and span is not visit.span and len(below) == 1)
                if child.kind != "consumer" and span.kind != "producer":
                    visit.calls.append(Call(span if wraps else child, callee))
        answered = {call.span.id for call in visit.calls}
        reached = {outgoing.id for span, outgoing in inner if outgoing and span.id in answered}
        unanswered = {outgoing.id: outgoing for span, given in inner if (outgoing := given or span).kind in _OUTGOING}
        visit.calls += [Call(span, None) for key, span in unanswered.items() if key not in reached | answered]
        _share_out(visit)
    return visits


def _share_out(visit: Visit) -> None:
    begin, length = visit.span.start, visit.span.duration
    spells = {}
    for call in visit.calls:
        start, duration = call.span.start - begin, call.span.duration
        if call.span.entity != visit.entity:  # by another clock: it is moved to where it fits
            if duration > length * _OUTLIVES:
                continue
            start = min(max(start, 0), max(length - duration, 0))
        # A call that goes on after the answer was sent held nobody up.
        if start + duration <= length * _OUTLIVES + 1e-3:
            spells[call] = (max(start, 0), min(start + duration, length))
    waiting, total = _covered(spells.values()), sum(max(end - start, 0) for start, end in spells.values())
    for call, (start, end) in spells.items():
        call.waited = max(end - start, 0) * waiting / total if total else 0
    visit.own = max(length - waiting, 0)


def _covered(spells: Iterable[tuple[float, float]]) -> float:
    covered = reached = 0.0
    for start, end in sorted(spells):
        covered += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return covered

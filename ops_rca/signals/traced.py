"""What sampled traces show of each service: its time, its failures, and the calls that it makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ops_rca.model.finding import Scope
from ops_rca.signals.contrast import LEAST, Contrast, Sample, calm_among, more, oftener, slower
from ops_rca.signals.visits import Call, Visit, visits_in
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import TimeSeries
from ops_rca_connectors.traces.model import Trace

Made = tuple[Visit, Call]
_ALWAYS = 8  # requests of a kind that must all have had a step, for it to be one that they always have
_FEW = 0.005  # of the requests
_NEARLY_ALL = 0.9
_HANDLES_ERROR = re.compile(r"(?i)(?:error|exception)_?(?:controller|handler)")
_HANDLES_FAILURE = re.compile(r"(?i)error|exception|retry|rollback|fallback|connect")


@dataclass
class Calls:
    """Those of one service to one callee."""

    made: list[Made] = field(default_factory=list)
    slow: Contrast[Made] | None = None  # as the caller sees it
    transit: Contrast[Made] | None = None
    unanswered: Contrast[Made] | None = None  # they failed, and the callee has no span that did
    multiplied: Contrast[Visit] | None = None


@dataclass
class Service:
    visits: list[Visit] = field(default_factory=list)
    slow: Contrast[Visit] | None = None
    own: Contrast[Visit] | None = None
    failing: Contrast[Visit] | None = None
    skipped: Contrast[Visit] | None = None  # its kind is the step
    calls: dict[str, Calls] = field(default_factory=dict)  # by the callee's name, or its address, or else ""


class Traces:
    """Cut into visits once; compared again for each scope."""

    def __init__(self, traces: Iterable[Trace]) -> None:
        self.traces = list({trace.id: trace for trace in traces}.values())
        self.visits = [visit for trace in self.traces for visit in visits_in(trace)]

    @cached_property
    def _homes(self) -> dict[str, str]:
        """Who answers at each address. One that several answer at, as behind a proxy, names nobody."""
        answering: dict[str, set[str]] = defaultdict(set)
        for call in (call for visit in self.visits for call in visit.calls if call.callee and call.span.peer):
            answering[call.span.peer].add(call.callee.entity if call.callee else "")
        return {peer: min(names) for peer, names in answering.items() if len(names) == 1}

    def callee_of(self, call: Call) -> str:
        return call.callee.entity if call.callee else self._homes.get(call.span.peer, call.span.peer)

    def services(self, scope: Scope, counts: Sequence[TimeSeries] = ()) -> dict[str, Service]:
        found: dict[str, Service] = defaultdict(Service)
        for visit in self.visits:
            found[visit.entity].visits.append(visit)
            for call in visit.calls:
                found[visit.entity].calls.setdefault(self.callee_of(call), Calls()).made.append((visit, call))
        exact = {(series.entity, series.metric): series for series in counts}
        for entity, service in found.items():
            _compare(service, scope)
            if (served := exact.get((entity, "spans"))) and (failed := exact.get((entity, "span_errors"))):
                service.failing = _as_counted(service, served, failed, scope)
        return dict(found)


def _compare(service: Service, scope: Scope) -> None:
    visits = [visit for visit in service.visits if not visit.trace.is_picked]
    # A span that went missing would make its time look like its parent's own.
    whole = [visit for visit in visits if visit.is_whole]
    timed = [visit for visit in visits if _is_timed(visit, scope)]
    service.slow = slower((_of(visit, kind_of(visit), visit.span.duration) for visit in timed), scope)
    service.own = slower((_of(visit, visit.span.name, visit.own) for visit in whole), scope)
    service.failing = oftener((_of(visit, "", visit.span.failed) for visit in visits), scope)
    service.skipped = max(_skipped(whole, scope), key=lambda one: len(one.odd), default=None)
    for calls in service.calls.values():
        _compare_calls(calls, visits, scope)


def _compare_calls(calls: Calls, visits: Sequence[Visit], scope: Scope) -> None:
    made = [(visit, call) for visit, call in calls.made if not visit.trace.is_picked]
    timed = (pair for pair in made if _is_timed(pair[1].callee or pair[0], scope))
    calls.slow = slower((_of_call(pair, _call_kind(pair[1]), pair[1].span.duration) for pair in timed), scope)
    calls.transit = slower((_of_call(pair, "", took) for pair in made if (took := pair[1].transit) is not None), scope)
    lost = {visit: call for visit, call in made if call.span.failed and not (call.callee and call.callee.span.failed)}
    if lost:  # by the request, so that an address that was never called before is compared too
        asked = (Sample(v.span.start, "", v in lost, (v, lost.get(v, made[0][1])), v.trace.id) for v in visits)
        calls.unanswered = oftener(asked, scope)
    counts = Counter(visit for visit, _ in made if visit.is_whole)
    if max(counts.values(), default=0) > 1:
        calls.multiplied = more((_of(visit, visit.span.name, count) for visit, count in counts.items()), scope)


def _as_counted(service: Service, served: TimeSeries, failed: TimeSeries, scope: Scope) -> Contrast[Visit] | None:
    """Failures by the exact counts, which see those too rare for a sample.

    Where all errors are kept and other traces only sampled, a lull makes their share rise, and not their number.
    """
    calm, is_since = calm_among(failed.times, scope), failed.times >= scope.began
    if len(served.times) != len(failed.times) or not len(calm) or not is_since.any():
        return service.failing
    step = float(np.median(np.diff(failed.times)))
    before, since = float(failed.values[calm].mean()), float(failed.values[is_since].mean())
    odd = [_of(v, "", 1) for v in service.visits if v.span.failed and v.span.start >= scope.began]
    share = since / max(float(served.values[is_since].mean()), since, 1e-9)
    if since < 2 * before:
        return None
    is_many = since * step * is_since.sum() >= 4 * LEAST and since > 3 * before
    if service.failing or not (odd and is_many and share >= _FEW):
        return service.failing
    first = min(float(failed.times[is_since & (failed.values > 2 * before)][0]), min(one.at for one in odd))
    odd.sort(key=lambda one: one.at)
    return Contrast(
        odd, round(len(odd) / share), {"": 0}, 0, 0, Window(start=first - step, end=first), None, is_exact=True
    )


def _is_timed(visit: Visit, scope: Scope) -> bool:
    """A request that failed is no baseline for time. Where spans have no status, an error handler's stands for it."""
    if visit.span.start >= scope.began:
        return True
    behind = [call.callee for call in visit.calls if call.callee and len(visit.calls) == 1]
    return not any(one.span.failed or any(map(_HANDLES_ERROR.search, one.steps)) for one in (visit, *behind))


def _of(visit: Visit, kind: str, value: float) -> Sample[Visit]:
    return Sample(visit.span.start, kind, value, visit, visit.trace.id)


def _of_call(made: Made, kind: str, value: float) -> Sample[Made]:
    return Sample(made[1].span.start, kind, value, made, made[0].trace.id)


def kind_of(visit: Visit) -> str:
    """A gateway has one name for all its routes; the call that it passes on tells them apart."""
    only = visit.calls[0].callee if len(visit.calls) == 1 else None
    return only.span.name if only and "*" in visit.span.name else visit.span.name


def _call_kind(call: Call) -> str:
    return call.callee.span.name if call.callee else call.span.name


def _skipped(visits: Sequence[Visit], scope: Scope) -> Iterator[Contrast[Visit]]:
    """Steps that every request of a kind had, and that next to none has now. A failure explains that by itself."""
    by_name: dict[str, list[Visit]] = defaultdict(list)
    for visit in visits:
        by_name[visit.span.name] += [] if visit.span.failed else [visit]
    for alike in by_name.values():
        alike.sort(key=lambda visit: visit.span.start)
        before = [alike[index].steps for index in calm_among(np.array([v.span.start for v in alike]), scope)]
        for step in sorted(set.intersection(*before)) if len(before) >= _ALWAYS else ():
            samples = (_of(visit, step, step not in visit.steps) for visit in alike)
            is_work = not _HANDLES_FAILURE.search(step) and step not in alike[-1].steps
            if is_work and (found := oftener(samples, scope)) and found.share >= _NEARLY_ALL and not found.ended:
                yield found

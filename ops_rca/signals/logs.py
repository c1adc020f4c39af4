"""Log templates that are new, surge or fall silent. Samples discover them; only counts prove anything."""

import math
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

import numpy as np

from ops_rca.knowledge.roles import Roles, level_rank
from ops_rca.model.figure import Figure, figure
from ops_rca.model.finding import Finding, Scope
from ops_rca.signals.lines import quotation
from ops_rca.signals.series import Array
from ops_rca.signals.sizes import FAULT, doublings
from ops_rca.signals.stretches import BREAK, Mask, best_stretch, extended_back, quiet, reference, searched_from
from ops_rca.signals.templates import Template
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import PatternCount

_SURGE = 3.0  # times the usual rate
_CHANCE = 10.0  # a surprise that some stretch of some template reaches by luck
_CHANCE_OF_ERRORS = 6.0  # there are few templates at that level, so luck has fewer tries, if they come each minute
_MATTERS = 1.3  # as a severity
_STEADY_LINES = 5
_MILD = 0.6  # of its size, for a warning that no rule knows


@dataclass(frozen=True, eq=False)
class Tally:
    """Lines for each bucket. `seen` is false where the logs may be missing."""

    count: PatternCount
    start: float
    step: float
    seen: Mask

    @cached_property
    def counts(self) -> Array:
        return np.where(self.seen, self.count.counts, 0.0)

    @property
    def times(self) -> Array:
        return self.start + self.step * np.arange(len(self.seen), dtype=np.float64)

    def time(self, bucket: int) -> float:
        return self.start + bucket * self.step

    def bucket(self, time: float) -> int:
        return int(min(max((time - self.start) // self.step, 0), len(self.seen)))

    def split(self, bucket: int, end: float) -> tuple[Figure, Figure]:
        """Every line before that bucket and from it on, whether or not the time was quiet or the logs complete."""
        before, since = self.count.counts[:bucket].sum(), self.count.counts[bucket:].sum()
        moment = self.time(bucket) if before or self.count.first is None else self.count.first
        return figure("before", before, "lines", self.start, moment), figure("since", since, "lines", moment, end)


def surge_in(template: Template, tally: Tally, scope: Scope, roles: Roles) -> Finding | None:
    counts, seen = tally.counts, tally.seen
    rare, is_quiet = bool(template.tags) and roles[template.tags[0]].rare, seen & quiet(tally.times, scope)
    usual_buckets = reference(is_quiet, scope)
    within, before, floor = map(tally.bucket, searched_from(scope))
    since = within if counts[within:].any() else before
    if len(usual_buckets) < 4 or not counts[since:].any():
        return None
    usual = max(counts[usual_buckets].sum(), 0.5) / len(usual_buckets)
    found = since + np.flatnonzero(counts[since:])
    first, last = int(found[0]), int(found[-1])
    factor = 2 * _SURGE
    for _ in range(2):  # the second pass tests for the rate that the first one found
        gains = counts * math.log(factor) - seen * usual * (factor - 1)
        if not rare or counts[usual_buckets].any():
            if not (stretch := best_stretch(gains, since)):
                return None
            first, last = stretch
        factor = max(counts[first : last + 1].sum() / max(last + 1 - first, 4) / usual, _SURGE)
    first = extended_back(counts * math.log(factor) - seen * usual * (factor - 1), first, max(floor, 4))
    earlier_buckets = np.flatnonzero(is_quiet[:first] | (seen & (tally.times >= scope.began))[:first])
    earlier, during = counts[earlier_buckets].sum(), counts[first : last + 1].sum()
    span = max(int(seen[first : last + 1].sum()), 1)
    per_bucket = span / max(len(earlier_buckets), 1)
    is_error = level_rank(template.pattern.level) == 2 and span * tally.step <= 60 * during
    if rare and not earlier:
        severity = FAULT
    elif during < max(3, _SURGE * earlier * per_bucket) or (
        _surprise(during, (earlier + 1 + math.sqrt(earlier)) * per_bucket)
        < (_CHANCE_OF_ERRORS if is_error else _CHANCE)
    ):
        return None
    else:
        severity = min(doublings(earlier * per_bucket, during, 1.0), FAULT + 1)
    spacing = span * tally.step / during
    pause = np.diff(np.flatnonzero(counts[first:])).max(initial=1)
    is_over = seen[last + 1 :].sum() > max(4, 3 * pause, 0 if rare else BREAK * spacing / tally.step)
    if earlier and _is_habit(counts[earlier_buckets], counts[first : last + 1], is_over):
        return None
    if not rare and len(earlier_buckets) * tally.step < 1.5 * scope.incident.length:
        # Against so short a baseline, every occasional line looks new, and every burst like a surge.
        severity /= 3 if earlier else 2
    exact = tally.count.first if not counts[:first].any() else None
    began = exact if exact is not None else tally.time(first)
    # A few lines may be of the usual kind; after eight, the surge has surely begun.
    sure = tally.time(first + 1 + int(np.argmax(np.cumsum(counts[first:]) >= min(8 if earlier else 1, during))))
    # Lines come at random, so the state behind them may be older than the first by a few of their gaps.
    onset = Window(start=began - (0 if rare else 3 * spacing), end=sure if exact is None else exact)
    finding = _lines(template, onset, float(counts[first:].sum()), severity, roles)
    return finding.but(
        kind="surge" if earlier else "new",
        baseline=float(earlier),
        ended=tally.time(last + 1) if is_over else None,
        rate=float(during / max(span * tally.step, scope.grace)),
        figures=tally.split(first, scope.window.end),
    )


def steady_in(template: Template, tally: Tally, everything: Tally, scope: Scope, roles: Roles) -> Finding | None:
    """An error that is logged from the first moment to the last. Its share is that of the entity's lines."""
    since = tally.bucket(scope.noticed)
    lines = float(tally.counts[since:].sum())
    if not template.tags or lines < _STEADY_LINES or roles[template.tags[0]].up not in ("trouble", "fault", "retry"):
        return None
    always = Window(start=tally.start, end=tally.start)
    finding = _lines(template, always, lines, min(doublings(0, lines, 1.0), FAULT), roles)
    share = lines / max(everything.counts[since:].sum(), lines)
    finding = finding.but(figures=tally.split(since, scope.window.end))
    return finding.but(kind="state", chronic=True, rate=lines / max(scope.incident.length, 1), share=share)


def _lines(template: Template, onset: Window, lines: float, severity: float, roles: Roles) -> Finding:
    name = template.tags[0] if template.tags else "unknown"
    role = roles[name]
    if name == "errors" and level_rank(template.pattern.level) == 1:
        severity *= _MILD
    return Finding(
        signal=template.key,
        entity=template.pattern.entity,
        observer=template.pattern.entity,
        source_kind="logs",
        kind="new",
        role=name,
        tags=template.tags,
        direction="up",
        flow=role.up or "other",
        nature=role.nature("up"),
        name=quotation(template.lines[0].message),
        port=template.port,
        onset=onset,
        baseline=0,
        level=lines,
        unit="lines",
        severity=severity,
        significant=severity >= _MATTERS,
        own=role.up == "fault" or "own" in role.traits,
        says=next((said for tag in template.tags if (said := roles[tag].says)), None),
    )


def _is_habit(earlier: Array, during: Array, is_over: bool) -> bool:
    """Whether quiet time has such bursts too. One that lasts, after a calm as long as itself, is new all the same."""
    width = max(1, min(len(during), len(earlier) // 2))
    before, now = (np.convolve(counts, np.ones(width), "valid") for counts in (earlier, during))
    is_fresh = not is_over and now.max() >= 20 and before[-1] <= now.max() / 10
    return bool(now.max() < 2 * before.max() + 2) and not is_fresh


def _surprise(lines: float, expected: float) -> float:
    """The Poisson log-likelihood ratio of so many lines."""
    return lines * math.log(lines / expected) - lines + expected if lines > expected else 0.0


def silence_in(template: Template, tally: Tally, everything: Tally, scope: Scope) -> Finding | None:
    """A statement that stops while its entity goes on logging."""
    counts, others = tally.counts, everything.counts - tally.counts
    found = np.flatnonzero(counts)
    if len(found) < 3 or template.tags or (template.status or 0) >= HTTPStatus.BAD_REQUEST:
        return None
    stop = int(found[-1]) + 1
    if stop < max(0.4 * tally.bucket(scope.began), tally.bucket(searched_from(scope)[2])):
        return None
    lines, others_before, others_after = counts.sum(), others[:stop].sum(), others[stop:].sum()
    # The clock and the entity's other lines must both say that it is overdue, or a lull would pass for a silence.
    by_clock = tally.seen[stop:].sum() / max(tally.seen[:stop].sum(), 1)
    overdue = min(by_clock, others_after / max(others_before, 1))
    longest_pause = max(np.diff(found).max(), found[0] - np.argmax(tally.seen))
    missing = min(lines, 2 * len(found)) * overdue
    if missing < 4 or others_after < 3 or tally.seen[stop:].sum() < 1.5 * longest_pause:
        return None
    last, sure = tally.time(stop - 1), tally.time(stop + int(longest_pause))
    return silent(template, tally, last, sure, doublings(0, missing, 6.0))


def silent(template: Template, tally: Tally, last: float, sure: float, severity: float) -> Finding:
    """`last` is the start of the last bucket with lines, or with more than a few."""
    until = tally.count.last or last + tally.step
    before, since = tally.split(tally.bucket(last + tally.step / 2) + 1, until)
    return Finding(
        signal=template.key,
        entity=template.pattern.entity,
        observer=template.pattern.entity,
        source_kind="logs",
        kind="silent",
        role="silence",
        direction="down",
        flow="trouble",
        nature="stall",
        name=quotation(template.lines[0].message),
        onset=Window(start=last, end=sure),
        baseline=float(tally.counts.sum()),
        level=0.0,
        figures=(before, since) if since.value else (figure("before", before.value, "lines", tally.start, until),),
        unit="lines",
        severity=severity,
        significant=severity >= _MATTERS,
    )

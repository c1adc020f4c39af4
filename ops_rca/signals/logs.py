"""Log templates that are new, surge or fall silent. Samples discover them; only counts prove anything."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from connectors.query import LogPattern, Window
from connectors.reading import LogLine, PatternCount
from connectors.templates import PORT_NAME, template_of, words_of
from ops_rca.knowledge.roles import Roles, level_rank
from ops_rca.model.finding import Finding, Scope
from ops_rca.signals.series import Array
from ops_rca.signals.shifts import SIGNIFICANT, best_episode, severity_of

MAX_TEMPLATES = 120  # for each entity
_STEM_WORDS = 6  # lines that begin alike come from one statement, whatever data follows
_SURGE = 3.0
_CHANCE = 10.0  # a surprise that some stretch of some template reaches by luck
_PORT = re.compile(PORT_NAME, re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Template:
    pattern: LogPattern
    tags: tuple[str, ...]
    samples: tuple[str, ...]
    port: str | None

    @property
    def key(self) -> str:
        return f"{self.pattern.entity}/log {self.pattern.level} {' '.join(self.pattern.words)}"


@dataclass(frozen=True, eq=False)
class Tally:
    """Lines for each bucket. `seen` is false where the logs may be missing."""

    count: PatternCount
    start: float
    step: float
    seen: NDArray[np.bool_]

    @property
    def counts(self) -> Array:
        return np.where(self.seen, self.count.counts, 0.0)

    def time(self, bucket: int) -> float:
        return self.start + bucket * self.step

    def bucket(self, time: float) -> int:
        return int(np.clip((time - self.start) // self.step, 0, len(self.seen)))


def templates_in(lines: Iterable[LogLine], roles: Roles) -> list[Template]:
    """The templates of one entity's lines, the gravest first."""
    ordered = sorted(lines, key=lambda line: (-line.timestamp, line.message))
    masked = pl.DataFrame({"message": [line.message for line in ordered]}, schema={"message": pl.String})
    distinct: dict[tuple[str | None, str], list[LogLine]] = {}
    for line, template in zip(ordered, masked.select(template_of(pl.col("message"))).to_series(), strict=True):
        distinct.setdefault((line.level, template), []).append(line)
    groups: dict[tuple[object, ...], tuple[tuple[str, ...], tuple[str, ...], list[LogLine]]] = {}
    for (level, template), alike in distinct.items():
        words, tags = words_of(template), roles.tags_of_log(alike[0].message, level, template)
        # Audit lines all begin alike, and each setting that they name has a moment of its own.
        settings = roles.of_setting(alike[0].message) if "reconfigured" in tags else ()
        key = (level, tags, settings, words[:_STEM_WORDS], tuple(word for word in words if re.search(r"[0-9]", word)))
        shared, _, members = groups.get(key, (words, tags, []))
        groups[key] = (tuple(word for word in shared if word in words), tags, members + alike)
    templates = {}
    for words, tags, members in groups.values():
        pattern = LogPattern(entity=members[0].entity, words=words, level=members[0].level)
        if words or pattern.level:
            port = next((word for word in words if _PORT.fullmatch(word)), None)
            templates[pattern] = Template(pattern, tags, tuple(line.message[:400] for line in members[:3]), port)
    ranked = sorted(templates.values(), key=lambda t: (-level_rank(t.pattern.level), not t.tags, t.key))
    return ranked[:MAX_TEMPLATES]


def surge_in(template: Template, tally: Tally, scope: Scope, roles: Roles) -> Finding | None:
    name = template.tags[0] if template.tags else "unknown"
    counts, seen, rare = tally.counts, tally.seen, roles[name].rare
    before = np.flatnonzero(seen[: tally.bucket(scope.noticed)])
    if len(before) < 4 or not counts.any():
        return None
    reference = int(before[int(len(before) * scope.calm_share)])
    earliest = int(before[int(len(before) * scope.calm_share * 2 / 3)])
    usual = max(counts[:reference].sum(), 0.5) / max(seen[:reference].sum(), 1)
    found = np.flatnonzero(counts)
    episode: tuple[int, int] | None = (int(found[0]), int(found[-1]))
    if found[0] < earliest or not rare:
        factor = 2 * _SURGE
        for _ in range(2):  # the second pass tests for the rate that the first one found
            episode = best_episode(counts * math.log(factor) - seen * usual * (factor - 1), earliest)
            if not episode:
                return None
            factor = max(counts[episode[0] : episode[1] + 1].mean() / usual, _SURGE)
    assert episode
    first, last = episode
    earlier, lines = counts[:first].sum(), counts[first:].sum()
    during = counts[first : last + 1].sum()
    span = max(int(seen[first : last + 1].sum()), 1)
    expected = max(earlier, 0.5) / max(seen[:first].sum(), 1) * span
    width = max(1, min(span, first // 2))
    totals = np.concatenate([[0.0], np.cumsum(counts)])
    sums = totals[width:] - totals[:-width]
    placebo = sums[: max(first - width + 1, 1)].max()
    if earlier and (
        during < _SURGE * expected
        or sums[first : max(last - width + 2, first + 1)].max(initial=during) < 2 * placebo + 2
    ):
        return None
    effect = min((during - expected) / math.sqrt(expected + 1), 10 * (during / expected - 1))
    if rare and not earlier:
        effect = max(effect, 10.0)
    elif (
        during < 3
        or _surprise(during, (earlier + 1 + math.sqrt(earlier)) / max(seen[:first].sum(), 1) * span) < _CHANCE
    ):
        return None
    severity = severity_of(effect)
    if not rare and seen[:first].sum() * tally.step < 1.5 * scope.incident.length:
        # Against so short a baseline, every occasional line looks new, and every burst like a surge.
        severity -= 1.7 if earlier else 1.0
    if severity <= 0:
        return None
    spacing = span * tally.step / during
    exact = tally.count.first if not earlier else None
    began = exact if exact is not None else tally.time(first)
    # A few lines may be of the usual kind; after eight, the surge has surely begun.
    sure = tally.time(first + 1 + int(np.argmax(np.cumsum(counts[first:]) >= min(8, lines))))
    longest_pause = np.diff(found[found >= first]).max(initial=1)
    return Finding(
        signal=template.key,
        entity=template.pattern.entity,
        observer=template.pattern.entity,
        source_kind="logs",
        kind="surge" if earlier else "new",
        role=name,
        tags=template.tags,
        direction="up",
        flow=roles[name].up or "other",
        name=template.samples[0],
        port=template.port,
        # Lines come at random, so the state behind them may be older than the first by a few of their gaps.
        onset=Window(start=began - (0 if rare else 3 * spacing), end=sure if exact is None else exact),
        ended=tally.time(last + 1) if seen[last + 1 :].sum() > max(4, 3 * longest_pause) else None,
        baseline=float(earlier),
        level=float(lines),
        unit="lines",
        severity=severity,
        significant=severity >= SIGNIFICANT,
    )


def _surprise(lines: float, expected: float) -> float:
    """The Poisson log-likelihood ratio of so many lines."""
    return lines * math.log(lines / expected) - lines + expected if lines > expected else 0.0


def silence_in(template: Template, tally: Tally, everything: Tally, scope: Scope) -> Finding | None:
    """A statement that stops while its entity goes on logging."""
    counts, others = tally.counts, everything.counts - tally.counts
    found = np.flatnonzero(counts)
    if len(found) < 3 or template.tags:
        return None
    stop = int(found[-1]) + 1
    if stop < 0.4 * tally.bucket(scope.noticed):
        return None
    lines, others_before, others_after = counts.sum(), others[:stop].sum(), others[stop:].sum()
    # The clock and the entity's other lines must both say that it is overdue, or a lull would pass for a silence.
    by_clock = tally.seen[stop:].sum() / max(tally.seen[:stop].sum(), 1)
    overdue = min(by_clock, others_after / max(others_before, 1))
    longest_pause = max(np.diff(found).max(), found[0] - np.argmax(tally.seen))
    bursts = min(lines, 2 * len(found))
    if bursts * overdue < 4 or others_after < 3 or tally.seen[stop:].sum() < 1.5 * longest_pause:
        return None
    severity = severity_of(bursts * overdue / 2)
    return Finding(
        signal=template.key,
        entity=template.pattern.entity,
        observer=template.pattern.entity,
        source_kind="logs",
        kind="silent",
        role="silence",
        direction="down",
        flow="trouble",
        name=template.samples[0],
        onset=Window(start=tally.time(stop - 1), end=tally.time(stop + int(longest_pause))),
        baseline=float(lines),
        level=0.0,
        unit="lines",
        severity=severity,
        significant=severity >= SIGNIFICANT,
    )

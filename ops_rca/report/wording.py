"""Put messages into words. Values from telemetry only ever fill blanks, so they stay text."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, Literal

from ops_rca.knowledge.catalogue import shipped_mechanisms
from ops_rca.knowledge.files import load_shipped
from ops_rca.knowledge.roles import Roles
from ops_rca.model.audience import Language, audience
from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Amount, Message
from ops_rca.report.local_times import clock as clock
from ops_rca.report.local_times import dated
from ops_rca.report.local_times import moment as moment
from ops_rca.report.phrases import MESSAGES, joined, parts
from ops_rca.report.phrases import phrase as phrase
from ops_rca.report.phrases import term as term
from ops_rca.signals.lines import without_preamble
from ops_rca_connectors.query import Frozen, Window
from ops_rca_connectors.reading import Change

_QUOTED = 320  # characters of a log line
_CLIPPED = 110
_DERIVED = re.compile(r"^(?:mean|all of|caller minus callee)(?= )")  # our words before a series' own name
_FULL = 0.999  # of a limit
_MOSTLY = 2 / 3  # of the samples; a level that fewer have is not the series' own, and the sentence says so
_JOB = re.compile(r",job=[^,}]*")


class _Catalogue(Frozen):
    version: Literal[1]
    messages: dict[str, str]


def catalogue() -> dict[str, str]:
    """In the language of the present audience."""
    return _messages(audience().language)


@cache
def _messages(language: Language) -> dict[str, str]:
    files = sorted((MESSAGES / language).glob("*.yaml"))
    return {code: text for path in files for code, text in load_shipped(path, _Catalogue).messages.items()}


def say(code: str, roles: Roles | None = None, /, **values: object) -> str:
    blanks = parts(catalogue()[code])
    return joined(p for text, name, form in blanks for p in (text, _filled(values[name], form, roles) if name else ""))


def _filled(value: Any, form: str, roles: Roles | None) -> str:
    if isinstance(value, Message):
        return say(value.code, roles, **value.values)
    if form in _FORMS_WITH_ROLES:
        assert roles, "this message names roles"
        return _FORMS_WITH_ROLES[form](value, roles)
    return _FORMS[form](value)


def worded(message: Message | str, roles: Roles) -> str:
    return message if isinstance(message, str) else say(message.code, roles, **message.values)


def interval(window: Window) -> str:
    start, end = clock(window.start), clock(window.end)
    return end if start == end else f"{start}–{end}"


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return say(unit, count=seconds / size)
    return say("seconds", count=round(seconds))


def amount(value: float, unit: str = "") -> str:
    if unit == "s" and 0 < abs(value) < 1:
        value, unit = value * 1000, "ms"
    scale = min(int(math.log10(abs(value)) // 3), 4) if abs(value) >= 1e5 else 0
    value /= 1000**scale
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" if abs(value) >= 1 else f"{round(value, 9):.2g}"
    prefix = " kMGT"[scale].strip()
    if unit in ("", "%", "/s"):
        return f"{number}{prefix}{unit}"
    return f"{number} {prefix}{term(unit)}"


def percent(share: float) -> str:
    """Only all is 100%, and only nothing is 0%."""
    if 0 < share < 0.001 or 0.999 < share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share <= 0.999 else f"{share:.0%}"


def clipped(text: str, length: int = _CLIPPED) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}…"


def quoted(text: str, length: int = _QUOTED) -> str:
    """An error's cause often stands at its end, so a long line loses its middle."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    head, tail = line[: length * 3 // 5], line[-length * 2 // 5 :]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"


def series(name: str) -> str:
    """The scrape job says no more than the entity does, so it is the first thing to go."""
    return clipped(whole_series(name if len(name) <= _CLIPPED else _JOB.sub("", name)))


def whole_series(name: str) -> str:
    return _DERIVED.sub(lambda how: term(how[0]), name)


def listed(names: Sequence[str], most: int = 3) -> str:
    shown = say("comma").join(names[:most])
    return say("more", names=shown, count=len(names) - most) if len(names) > most else shown


def either(names: Iterable[str]) -> str:
    return strung(dict.fromkeys(names), say("or"))


def strung(texts: Iterable[str], between: str) -> str:
    return joined([piece for text in texts for piece in (between, text)][1:])


def bare(sentence: str) -> str:
    """Without its full stop."""
    return sentence.rstrip(".。")


def titles(names: Sequence[str], roles: Roles) -> str:
    return either(term(roles[name].title) for name in names[:2])


def fault(mechanism: str) -> str:
    """A stored result has only the name of a mechanism, which reads well enough in English."""
    words = mechanism.replace("_", " ")
    if audience().language == "en":
        return words
    return term(next((one.title for one in shipped_mechanisms() if one.name == mechanism), words))


def gist(finding: Finding, roles: Roles) -> str:
    """A few words, for the two ends of a link."""
    if isinstance(finding, Stated):
        return worded(finding.gist, roles)
    is_unnamed = finding.role == "unknown"
    title = clipped(series(finding.name), 50) if is_unnamed else term(roles[finding.role].title)
    if finding.is_line:
        return say("gist.unusual_lines" if is_unnamed else "gist.lines", title=title)
    if finding.kind in ("silent", "vanished"):
        return title
    if (state := f"state.{finding.role}.{finding.direction}") in catalogue():
        return say(state)
    if finding.limit and finding.level < _FULL * finding.limit:
        return say("gist.near_limit" if finding.direction == "up" else "gist.nearly_used_up", title=title)
    if finding.limit:
        return say("gist.at_limit" if finding.direction == "up" else "gist.used_up", title=title)
    if finding.nature == "stall" and finding.is_testimony:
        return say("gist.stopped_calls")
    return say("gist.chronic" if finding.kind == "state" else f"gist.{finding.direction}", title=title)


def describe(finding: Finding, roles: Roles) -> str:
    if isinstance(finding, Stated):
        return worded(finding.message, roles)
    if finding.kind == "slower":
        times = {"before": Amount(finding.baseline, "s"), "level": Amount(finding.level, "s")}
        return say("shows.slower", route=finding.name or say("requests"), onset=finding.onset, **times)
    if finding.source_kind == "logs":
        return _describe_lines(finding)
    is_state = f"state.{finding.role}.{finding.direction}" in catalogue() and finding.role != "dark_port"
    kinds = {
        "vanished": finding.kind == "vanished",
        "limit": bool(finding.limit),
        "state": is_state,
        "chronic": finding.kind == "state",
        "unnamed": finding.role == "unknown",
        "shift": True,
    }
    figures = {"baseline": finding.baseline, "level": finding.level} | {one.name: one.value for one in finding.figures}
    return say(
        f"shows.{next(kind for kind, fits in kinds.items() if fits)}",
        gist=gist(finding, roles),
        title=term(roles[finding.role].title),
        name=finding.name,
        before=Amount(figures["baseline"], finding.unit),
        level=Amount(figures["level"], finding.unit),
        limit=Amount(finding.limit or 0, finding.unit),
        when=_when(finding, roles, is_state),
        share=say("share", share=figures["share"]) if "share" in figures else "",
        seen_by=say("seen_by", observer=finding.observer) if finding.is_testimony else "",
    )


def _when(finding: Finding, roles: Roles, is_state: bool) -> str:
    """Since when, and for how much of the time."""
    code = "when.always" if finding.chronic else "when.over" if finding.ended else "when"
    when, level = say(code, onset=finding.onset, ended=finding.ended), finding.figure("level")
    if level and finding.kind == "state" and not finding.limit and (level.value or not is_state):
        return say("when.averaged", when=when, level=Amount(level.value, finding.unit))
    if level and abs(level.highest) < _MOSTLY and not (is_state and roles[finding.role].rare):
        return say("when.partly", when=when, share=abs(level.highest))
    return when


def _describe_lines(finding: Finding) -> str:
    before, since = finding.figure("before"), finding.figure("since")
    assert before, "whatever finds lines counts them"
    if not since:
        return say("shows.silent", name=finding.name, last=before.window.end, lines=before.value)
    # Rounded up, the time would leave the first line out.
    start = since.window.start
    if finding.kind == "silent":
        return say("shows.dwindled", name=finding.name, since=start, lines=since.value, before=before.value)
    return say(
        "shows.steady_lines" if finding.chronic and before.value else "shows.lines",
        observer=f"{finding.observer} " if finding.is_testimony else "",
        name=finding.name,
        times=say("lines.once" if since.value == 1 else "lines.times", count=since.value),
        since=start,
        before=say("lines.before" if before.value else "lines.never", count=before.value),
    )


def name_change(change: Change) -> str:
    return say("change.name", kind=change.kind, summary=change.summary, at=change.timestamp)


def describe_change(change: Change) -> str:
    edits = [line for line in (change.diff or "").splitlines() if line[:1] in "+-" and line[:3] not in ("+++", "---")]
    shown = clipped(", ".join(line for line in edits[:4] if line), 100)
    return say("change.edits", name=name_change(change), edits=shown) if shown else name_change(change)


_FORMS: dict[str, Callable[[Any], str]] = {
    "": str,
    "amount": lambda value: amount(*value),
    "change": name_change,
    "clipped": clipped,
    "clock": clock,
    "count": lambda value: f"{value:.2g}" if 0 < value < 1 else f"{value:,.0f}",
    "dated": dated,
    "duration": duration,
    "edits": describe_change,
    "either": either,
    "interval": interval,
    "iso": lambda time: moment(time).isoformat(),
    "listed": listed,
    "percent": percent,
    "phrase": phrase,
    "phrases": lambda texts: listed([term(text) for text in texts]),
    "quoted": quoted,
    "series": series,
    "settings": lambda names: either(term(name.replace("_", " ")) for name in names),
    "short": lambda text: quoted(without_preamble(text.rpartition(" … ")[2]), 120),
    "summary": lambda text: clipped(text, 70),
}
_FORMS_WITH_ROLES: dict[str, Callable[[Any, Roles], str]] = {"describe": describe, "gist": gist, "titles": titles}

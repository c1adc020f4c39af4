"""A result's sentences are stored with times in UTC, and shown with times in the reader's zone.

A sentence may quote a log line that has times of its own, which must stay as they are. So while a result is worded,
each of our times is written with a private character for its colons. `noting_times` then takes those out, and keeps
in the result where they stood and which moment each meant.
"""

import math
import re
import zlib
from collections.abc import Callable, Container
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, TypeVar

from pydantic import BaseModel

from ops_rca.model.audience import Times, audience
from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Report

Result = TypeVar("Result", Report, Verification, Review)

_MARKS: ContextVar[dict[int, str] | None] = ContextVar("marks", default=None)
_FIRST_MARK = 0x100000
_MARKED = re.compile(r"\d\d([\U00100000-\U0010fffd])(\d\d\1\d\d)?")  # a sentence may have been cut within one
_TIME = re.compile(
    r"(?<![\d:])(?P<date>\d{4}-\d\d-\d\d[T ])?(?P<clock>(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?![\d:]\d)"
    r"(?P<zone>(?:\.\d+)?(?:Z|\+00:00| UTC)(?![+-]\d))?"
)
_QUOTED = re.compile(r'["“].*["”]| \([+-].*|\{.*\}', re.DOTALL)  # quotations, a diff's lines, labels
_VERBATIM = ("query", "samples", "check", "charts", "link", "command", "incident", "changes", "claim", "text", "bars")


def moment(time: float) -> datetime:
    """To the second, as a log shows it: 11:31.8 is in the 31st."""
    return datetime.fromtimestamp(_second(time), UTC)


def _second(time: float) -> int:
    return math.floor(round(time, 3))


def clock(time: float) -> str:
    """In the audience's zone; in UTC within a result."""
    if (marks := _MARKS.get()) is None:
        return f"{moment(time).astimezone(audience().zone):%H:%M:%S}"
    return f"{moment(time):%H:%M:%S}".replace(":", marks.setdefault(_second(time), chr(_FIRST_MARK + len(marks))))


def dated(time: float) -> str:
    """With its date and its zone."""
    local = moment(time).astimezone(audience().zone if _MARKS.get() is None else UTC)
    return f"{local:%Y-%m-%d} {clock(time)} {offset_name(local)}"


def offset_name(local: datetime) -> str:
    """Abbreviations are no help: CST is in China and in Chicago."""
    offset = f"{local:%z}"
    return f"UTC{offset[:3]}:{offset[3:5]}" if local.utcoffset() else "UTC"


def zone_name(zone: tzinfo, at: datetime) -> str:
    key, offset = getattr(zone, "key", None) or "", offset_name(at.astimezone(zone))
    return f"{key} {offset}" if "/" in key and not key.startswith("Etc/") else offset


def noting_times(word: Callable[[], Result], inherited: Times | None = None) -> Result:
    """The result that `word` makes, with its `language` and `times`. It may repeat sentences that are `inherited`."""
    marks: dict[int, str] = {}
    token = _MARKS.set(marks)
    try:
        result = word()
    finally:
        _MARKS.reset(token)
    moments, times = {mark: time for time, mark in marks.items()}, dict(inherited or {})

    def unmarked(text: str) -> str:
        ours = [found for found in _MARKED.finditer(text) if found[1] in moments]
        for found in ours:
            text = text.replace(found[1], ":")
        if places := {found.start(): moments[found[1]] for found in ours if found[2]}:
            times[_key(text)] = places
        return text

    settled: Result = _rewritten(result, unmarked)
    return settled.model_copy(update={"language": audience().language, "times": times})


def in_zone(result: Result, zone: tzinfo) -> Result:
    """A copy to show, and not to store."""
    times = result.times
    if times is None:  # it was stored before the places were kept
        incident = getattr(result, "incident", None)
        near = incident.start if incident else datetime.now(UTC)
        shown: Result = _rewritten(result, lambda text: shifted(text, zone, near), _VERBATIM)
    else:
        shown = _rewritten(result, lambda text: _moved(text, times.get(_key(text), {}), zone), _VERBATIM)
    return shown.model_copy(update={"times": {}})


def shifted(text: str, zone: tzinfo, near: datetime) -> str:
    """For a sentence whose places were not kept: a time outside quotations is ours, and on the day nearest `near`."""
    quoted = [range(*found.span()) for found in _QUOTED.finditer(text)]
    places, midnight = {}, near.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    for found in _TIME.finditer(text):
        if any(found.start() in span for span in quoted) or (found["date"] and found["zone"] != " UTC"):
            continue
        day = (found["date"] or f"{midnight:%Y-%m-%d}")[:10]
        try:
            at = datetime.fromisoformat(f"{day}T{found['clock']}Z")
        except ValueError:
            continue
        if not found["date"]:
            at += timedelta(days=round((near - at) / timedelta(days=1)))
        places[found.start("clock")] = round(at.timestamp())
        if not found.start():  # a time that opens the text introduces a log line
            break
    return _moved(text, places, zone)


def _moved(text: str, places: dict[int, int], zone: tzinfo) -> str:
    def local(found: re.Match[str]) -> str:
        if found.start("clock") not in places:
            return found[0]
        at = moment(places[found.start("clock")]).astimezone(zone)
        date, name = f"{at:%Y-%m-%d} " if found["date"] else "", f" {offset_name(at)}" if found["zone"] else ""
        return f"{date}{at:%H:%M:%S}{name}"

    return _TIME.sub(local, text) if places else text


def _key(sentence: str) -> str:
    return f"{zlib.crc32(sentence.encode(errors='replace')):08x}"


def _rewritten(value: Any, rewrite: Callable[[str], str], skipped: Container[str] = ()) -> Any:
    if isinstance(value, str):
        return rewrite(value)
    if type(value) in (list, tuple):
        return type(value)(_rewritten(item, rewrite, skipped) for item in value)
    if isinstance(value, BaseModel):
        fields = {name: _rewritten(item, rewrite, skipped) for name, item in value if name not in skipped}
        return value.model_copy(update=fields)
    return value

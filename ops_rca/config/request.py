"""Find the entity and the window in a request as people write it, in English or Chinese, with no model."""

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo

from ops_rca.config.times import parse_duration, parse_time
from ops_rca_connectors.errors import InputError

MAX_CHARS = 2_000

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WEEKDAY = r"(?:last )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_ISO_DATE = r"\d{4}[-/]\d\d?[-/]\d\d?"
_DAY = rf"yesterday|today|{_WEEKDAY}|{_ISO_DATE}|\d\d?/\d\d?(?:/\d{{4}})?|{_MONTH} \d\d?|\d\d? {_MONTH}"
_CLOCK = r"(?:\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?|\d\d? ?[ap]m|noon|midnight)"
# A bare offset counts only after a full date, since "14:00-15:00" is a range.
_ISO_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?(?: ?[+-]\d\d:?\d\d)?| ?\+\d\d:?\d\d)?"
_ZONE = (
    r"(?: ?(?:utc|gmt)(?:[+-]\d\d?(?::?\d\d)?)?|z| [ecmp][sd]t| [ce]es?t| [ibjk]st| sgt| hkt"
    r"| (?:africa|america|asia|australia|europe|pacific)/[a-z_/]+)"
)
_LENGTH = (
    r"(?:half an hour|an? (?:hour|day|week)|(?:\d+(?:\.\d+)? ?(?:[mhdw]|min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?))+)"
)
_NUMBER_ZH = r"(?:\d+|[零一二两三四五六七八九十]+)"
_LENGTH_ZH = rf"(?:半个?小时|{_NUMBER_ZH} ?(?:个半小时|个?小时|分钟|天))"
_DAY_ZH = r"(?:(?:今天|昨天|前天|昨晚|今晚|今早|(?:\d{4}年)?\d\d?月\d\d?[日号]) ?)"
_PART_ZH = r"(?:(?:凌晨|早上|上午|中午|下午|傍晚|晚上) ?)"
_CLOCK_ZH = rf"{_NUMBER_ZH} ?(?:点(?:半|钟|\d\d?分?|{_NUMBER_ZH}分)?|:\d\d(?::\d\d)?)"

_BEGIN, _END = r"(?<![a-z0-9_.])", r"(?![a-z0-9_]|:\d)"
_MOMENT = re.compile(
    rf"{_BEGIN}(?:{_ISO_DATE}[t ]{_ISO_CLOCK}{_ZONE}?{_END}(?! ?[ap]m)"
    rf"|(?:(?:{_DAY}),? (?:at )?)?{_CLOCK}{_ZONE}?(?: yesterday| today)?{_END}"
    rf"|{_LENGTH} ago{_END}|{_LENGTH_ZH}[之以]?前|(?:北京时间 ?)?{_DAY_ZH}?{_PART_ZH}?{_CLOCK_ZH})"
    rf"|(?:北京时间 ?|{_DAY_ZH}|{_PART_ZH})+{_CLOCK_ZH}"
)
_RECENT = re.compile(
    rf"\b(?:last|past|for) ({_LENGTH}){_END}|\b(?:last|past) (hour|day){_END}|(?:最近|过去|近|持续了?) ?({_LENGTH_ZH})"
)
_VAGUE = re.compile(
    rf"\b(?:yesterday|last night|last week|this (?:morning|afternoon|evening)|{_WEEKDAY}|(?:since|from) \d\d?(?= |$))\b"
    r"|昨天|昨晚|前天|今早|上周|早上|上午|下午|凌晨"
)
_UNTIL = re.compile(r"(?:until|till|到|至) ?$")
_RANGE = re.compile(r" ?(?:-|–|~|to|and|until|till|到|至) ?")
# "有一点慢" and "快一点" say "a little", not one o'clock.
_A_LITTLE = re.compile(r"一点(?!开始|以来|左右|起|到|至)")


@dataclass(frozen=True)
class Request:
    start: datetime | None = None
    end: datetime | None = None
    matches: tuple[str, ...] = ()  # the entities named, in the order of the text
    similar: tuple[str, ...] = ()  # when none is named: those that a word resembles or is a part of
    vague: str | None = None  # words such as "yesterday" that name a time too loosely to use

    @property
    def entity(self) -> str | None:
        return self.matches[0] if len(self.matches) == 1 else None


def parse_request(
    text: str,
    *,
    now: datetime,
    zone: tzinfo,
    entities: Collection[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> Request:
    """`aliases` maps a business word to its entity. A time that cannot be read raises `InputError`."""
    words = " ".join(text[:MAX_CHARS].lower().replace("：", ":").split())
    start, end = _window(words, now, zone)
    vague = None if start else _VAGUE.search(words)
    matches = named_entities(words, entities, aliases)
    similar = () if matches else similar_entities(words, entities)
    return Request(start, end, matches, similar, vague[0] if vague else None)


def named_entities(text: str, entities: Collection[str], aliases: Mapping[str, str] | None = None) -> tuple[str, ...]:
    words = text.lower()
    hits: list[tuple[int, int, str]] = []
    for name, entity in [*((entity, entity) for entity in entities), *(aliases or {}).items()]:
        parts = re.findall(r"[^-_ ]+", name.lower())
        if not parts or parts[0] not in words or name.isdigit():
            continue
        # Chinese has no spaces, so only Latin letters and digits need a boundary.
        before = r"(?<![a-z0-9])(?<![a-z0-9][-_.])" if parts[0][0].isascii() else ""
        after = r"(?![-_.]?[a-z0-9])" if parts[-1][-1].isascii() else ""
        pattern = before + "[-_ ]".join(map(re.escape, parts)) + after
        hits += [(hit.start(), hit.end(), entity) for hit in re.finditer(pattern, words)]
    longest = [
        (start, entity)
        for start, end, entity in hits
        if not any(left <= start and end <= right and right - left > end - start for left, right, _ in hits)
    ]
    return tuple(dict.fromkeys(entity for _, entity in sorted(longest)))


def similar_entities(text: str, entities: Collection[str]) -> tuple[str, ...]:
    words = re.findall(r"[a-z][a-z0-9_-]{2,}", text.lower())[:30]
    by_name = {entity.lower(): entity for entity in entities}
    close = [name for word in words for name in difflib.get_close_matches(word, by_name, cutoff=0.85)]
    stems = {word.removesuffix("s") for word in words}
    parts = [name for name in sorted(by_name) if stems & {part.removesuffix("s") for part in re.split("[-_./]", name)}]
    return tuple(dict.fromkeys(by_name[name] for name in close or parts))


def _window(words: str, now: datetime, zone: tzinfo) -> tuple[datetime | None, datetime | None]:
    moments = [hit for hit in _MOMENT.finditer(words) if not (hit[0] == "一点" and _A_LITTLE.match(words, hit.start()))]
    if not moments:
        if recent := _RECENT.search(words):
            return now - parse_duration(recent[1] or recent[3] or f"1 {recent[2]}"), None
        return None, None
    first = parse_time(_tidy(moments[0][0]), now, zone)
    if _UNTIL.search(words[: moments[0].start()]):
        return None, first
    if len(moments) == 1 or not _RANGE.fullmatch(words[moments[0].end() : moments[1].start()]):
        return first, None
    second = _tidy(moments[1][0])
    if (part := re.search(_PART_ZH, moments[0][0])) and re.fullmatch(_CLOCK_ZH, second):
        # In "下午3点到4点" the end is in the afternoon too; in "上午11点到1点" it is not in the morning.
        readings = [second, part[0].strip() + second, f"下午{second}"]
        return first, min(parse_time(reading, now, zone, after=first) for reading in readings)
    if named := re.search(rf"{_ZONE}$", second):
        first = first if re.search(rf"{_ZONE}$", moments[0][0]) else parse_time(moments[0][0] + named[0], now, zone)
    elif named := re.search(rf"{_ZONE}$", moments[0][0]):
        second += named[0]
    last = parse_time(second, now, zone, after=first)
    if last <= first:
        raise InputError(f'"{moments[1][0]}" is not after "{moments[0][0]}"')
    return first, last


def _tidy(phrase: str) -> str:
    return phrase if phrase.isascii() else phrase.replace(" ", "")

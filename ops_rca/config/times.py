"""Times as people type them. What could mean two moments is refused, with the way to settle it."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from dateutil import tz

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.times import NO_YEAR, OFFSET, ZONE_NAMES, parse_day
from ops_rca_connectors.times import parse_zone as parse_zone

EXAMPLES = 'write it like "40m ago", "yesterday 14:00" or "2026-03-01T14:00+01:00"'
MAX_CHARS = 100

_UNITS = {
    1: "s sec secs second seconds 秒 秒钟",
    60: "m min mins minute minutes 分 分钟",
    3600: "h hr hrs hour hours 小时 钟头",
    86400: "d day days 天",
    604800: "w week weeks 周 星期",
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}
_AMOUNT = re.compile(rf"(\d+(?:\.\d+)?) ?个?({'|'.join(sorted(_SECONDS, key=len, reverse=True))})(?:,? and |,? )?")
_AGO = re.compile(r"(?:now ?- ?|-)(.+)|(.+?) ?(?:ago|之前|以前|前)")

_ZONE_NAME = rf"[a-z]+(?:/[a-z0-9_+-]+)+|{'|'.join(ZONE_NAMES).lower()}"
_ZONE = re.compile(rf"(.*?(?:\d|[ap]m|noon|midnight|[点时分半])) ?\(?({OFFSET}|{_ZONE_NAME})\)?")

_CLOCK = re.compile(
    r"(?:^|(?<=\d)t|,? (?:at )?|(?<=[天日号]))(?P<part>凌晨|早上|上午|中午|下午|傍晚|晚上)? ?"
    r"(?:(?P<word>noon|midnight)|(?P<hour>\d{1,2})"
    r"(?:[:点时](?:(?P<minute>\d{1,2})分?|(?P<half>半)|钟)?(?::(?P<second>\d\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m))"
    r" ?(?P<meridiem>[ap])?(?(meridiem)\.?m\.?))$"
)
_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = "january february march april may june july august september october november december"
_SPELLINGS = {
    "：": ":",
    "昨晚": "昨天晚上",
    "今晚": "今天晚上",
    "今早": "今天早上",
    "half an hour": "30m",
    "个半小时": ".5小时",
    "半个小时": "30分钟",
    "半小时": "30分钟",
}


def parse_duration(text: str) -> timedelta:
    """ "90s", "1h30m", "2 days", "半小时"."""
    words = re.sub(r"^(?:an?|one) ", "1 ", _normalise(text))
    if not words or _AMOUNT.sub("", words):
        raise InputError(f'cannot read "{text}" as a duration: write it like "90s", "40m" or "1h30m"')
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in _AMOUNT.findall(words))
    if seconds > 50 * 365 * 86400:
        raise InputError(f'"{text}" is more than 50 years')
    return timedelta(seconds=seconds)


def parse_time(
    text: str,
    now: datetime | None = None,
    zone: tzinfo | None = None,
    *,
    day_first: bool | None = None,
    before: datetime | None = None,
    after: datetime | None = None,
) -> datetime:
    """Read `text` in the zone that it names, else in `zone`, else in this machine's.

    A time without a day, or a day without a year, is the latest one up to `before` (by default, now).
    With `after`, a time without a day is the first one past that.
    """
    now, zone = now or datetime.now(UTC), zone or parse_zone(None)
    words = _normalise(text)
    if words in ("now", "现在"):
        return now
    if match := re.fullmatch(r"(\d{10})(?:\.(\d+)|((?:\d{3}){1,3}))?", words):
        return datetime.fromtimestamp(float(f"{match[1]}.{match[2] or match[3] or 0}"), UTC)
    if match := _AGO.fullmatch(words):
        return now.astimezone(UTC) - parse_duration(match[1] or match[2])
    words = re.sub(
        r"^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)?", lambda m: "{}-{}-{}t{}:{}:{}".format(*m.groups("00")), words
    )
    words = re.sub(r"(.+) (today|yesterday)$", r"\2 \1", words)
    words = re.sub(r"^北京时间 ?(.+)", r"\1 北京时间", words)
    if (match := _ZONE.fullmatch(words)) and _CLOCK.search(match[1]):
        words, zone = match[1], _named_zone(match[2], zone)
    try:
        return _wall_time(words, now.astimezone(zone), zone, day_first, before or now, after)
    except InputError as error:
        raise InputError(f'"{text}" {error}') from None
    except (ValueError, OverflowError):
        raise InputError(f'cannot read "{text}" as a time: {EXAMPLES}') from None


def show_time(moment: datetime, zone: tzinfo) -> str:
    """A spelling that names its zone, and that `parse_time` reads back."""
    local = moment.astimezone(zone)
    offset = f"{local:%z}"
    return f"{local:%Y-%m-%d %H:%M:%S} " + (f"{offset[:3]}:{offset[3:5]}" if local.utcoffset() else "UTC")


def _normalise(text: str) -> str:
    if len(text) > MAX_CHARS:
        raise InputError(f'"{text[:30]}..." is too long for a time: {EXAMPLES}')
    words = re.sub(
        r"[零一二两三四五六七八九十]+(?=[个点时分秒小钟天周月日号])", _chinese_number, " ".join(text.lower().split())
    )
    for spelling, usual in _SPELLINGS.items():
        words = words.replace(spelling, usual)
    return words


def _chinese_number(match: re.Match[str]) -> str:
    digits = match[0].translate(str.maketrans("零一二两三四五六七八九", "01223456789"))
    tens, ten, ones = digits.partition("十")
    return f"{tens or 1}{ones or 0}" if ten else digits


def _named_zone(name: str, zone: tzinfo) -> tzinfo:
    """The user's own zone settles an abbreviation: in Shanghai, CST is China Standard Time."""
    for month in (1, 7):
        sample = datetime(datetime.now(UTC).year, month, 15, tzinfo=zone)
        if name.isalpha() and name == (sample.tzname() or "").lower():
            return timezone(sample.utcoffset() or timedelta())
    return parse_zone(name.upper(), in_a_time=True)


def _wall_time(
    words: str, now: datetime, zone: tzinfo, day_first: bool | None, before: datetime, after: datetime | None
) -> datetime:
    match = _CLOCK.search(words)
    clock = _clock(match) if match else time()
    day_words = words[: match.start()].strip() if match else words
    if day_words or not match:
        day = _day(day_words, now.date(), before.astimezone(zone).date(), day_first)
    else:
        anchor = (after or before).astimezone(zone)
        passed = clock <= anchor.time()
        day = anchor.date() + timedelta(days=int(passed) if after else -int(not passed))
    if match and match["part"] == "晚上" and clock.hour < 6:
        day += timedelta(days=1 if day_words else 0)  # "昨天晚上1点" is in the small hours of today
    if not 1970 <= day.year <= 2200:
        raise ValueError(day)
    moment = datetime.combine(day, clock, zone)
    if not tz.datetime_exists(moment):
        raise InputError(f"does not exist on {day}, when the clocks went forward: give the time with an offset")
    if (second := moment.replace(fold=1)).utcoffset() != moment.utcoffset():
        raise InputError(
            f"came twice on {day}, when the clocks went back: write {moment.isoformat()} or {second.isoformat()}"
        )
    # A fixed offset, since Python subtracts two times of one zone by their wall clocks.
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))


def _clock(match: re.Match[str]) -> time:
    if match["word"]:
        return time(12 if match["word"] == "noon" else 0)
    hour, part = int(match["hour"]), match["part"]
    if match["meridiem"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if match["meridiem"] == "p" else 0)
    elif part in ("凌晨", "晚上") and hour == 12:
        hour = 0
    elif hour < {"中午": 6, "下午": 12, "傍晚": 12}.get(part, 0) or (part == "晚上" and 6 <= hour < 12):
        hour += 12
    second, _, fraction = (match["second"] or "0").replace(",", ".").partition(".")
    return time(hour, 30 if match["half"] else int(match["minute"] or 0), int(second), int(fraction[:6].ljust(6, "0")))


def _day(words: str, today: date, latest: date, day_first: bool | None) -> date:
    if words in _DAYS_BACK:
        return today - timedelta(days=_DAYS_BACK[words])
    if weekday := _position(words.removeprefix("last "), _WEEKDAYS):
        back = (today.weekday() - weekday + 1) % 7
        return today - timedelta(days=back or (7 if words.startswith("last ") else 0))
    parts = [part for part in re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", words)) if part != "of"]
    parts = [part for part in parts if not _position(part, _WEEKDAYS)]
    rest = [part for part in parts if not re.fullmatch(r"\d{4}", part)]
    names = [part for part in rest if part.isalpha()]
    is_date = len(parts) == 3 or names or re.search(r"[/月]|^\d+\.\d+\.$|^\d\d-\d\d$", words)  # "14.05" may be a time
    if not is_date or len(rest) != 2 or len(parts) > 3 or re.search(r"[^0-9a-z ,./年月日号-]", words):
        raise ValueError(words)
    day, swapped = (parse_day(" ".join(parts), day_first=way and "月" not in words) for way in (False, True))
    if not day or not swapped or not all(_position(name, _MONTHS.split()) for name in names):
        raise ValueError(words)
    if day != swapped and day_first is None:
        raise InputError("could be day/month or month/day: give --date-order dmy or mdy, or write YYYY-MM-DD")
    day = swapped if day_first else day
    if len(parts) == 2 and day.year != NO_YEAR:
        raise ValueError(words)
    return day if len(parts) == 3 else day.replace(year=latest.year - (f"{day:%m%d}" > f"{latest:%m%d}"))


def _position(word: str, names: list[str]) -> int:
    """Counted from 1, of the name that `word` spells or shortens; 0 if there is none."""
    return next((index for index, name in enumerate(names, 1) if len(word) >= 3 and name.startswith(word)), 0)

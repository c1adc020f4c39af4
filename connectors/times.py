"""Dates and time zones, as files and people write them."""

import re
import zoneinfo
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from dateutil import parser, tz

from ops_rca_connectors.errors import InputError

NO_YEAR = 4  # a leap year, so that 29 February can be read before its year is known
OFFSET = r"(?:utc|gmt)? ?([+-])(\d{1,2})(?::?(\d\d))?"

# The tz database's abbreviations, and those that Java still prints. One that stands under two offsets is ambiguous.
# Georgia's GET is left out: after a time in a log, it is a request.
_NAMES_BY_HOURS = {
    -11: "SST", -10: "HST", -9: "AKST HDT", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT PET ECT",
    -4: "EDT AST BOT VET CLT PYT AMT", -3.5: "NST", -3: "ADT ART BRT UYT CLST PYST", -2.5: "NDT", -2: "BRST",
    0: "Z UTC GMT WET", 1: "CET MET MEZ WEST WAT BST IST", 2: "CEST MEST MESZ EET SAST CAT IST",
    3: "EEST MSK EAT IDT TRT AST", 3.5: "IRST", 4: "GST AZT AMT", 4.5: "AFT", 5: "PKT UZT YEKT", 5.5: "IST",
    5.75: "NPT", 6: "BST BDT", 6.5: "MMT", 7: "WIB ICT", 8: "CST HKT SGT MYT PHT AWST WITA SST 北京时间",
    9: "JST KST WIT", 9.5: "ACST", 10: "AEST ChST PGT", 10.5: "ACDT", 11: "AEDT", 12: "NZST FJT", 13: "NZDT",
}  # fmt: skip
ZONE_NAMES = list(dict.fromkeys(" ".join(_NAMES_BY_HOURS.values()).split()))


def offsets_of(abbreviation: str) -> list[timedelta]:
    """Everything that it can mean."""
    name = abbreviation.upper()
    return [timedelta(hours=hours) for hours, names in _NAMES_BY_HOURS.items() if name in names.upper().split()]


def parse_zone(name: str | None, *, in_a_time: bool = False) -> tzinfo:
    """An IANA name, an offset or an abbreviation with one meaning. Without a name, this machine's zone.

    CET is both: as a setting it has summer time, and after a time it is +01:00.
    """
    key = (name or "local").strip().lower()
    if key == "local":
        return tz.gettz() or tz.tzlocal()
    if len(offsets := offsets_of(key)) == 1 and (in_a_time or key not in ("cet", "met", "eet", "wet")):
        return timezone(offsets[0], key.upper()) if offsets[0] else UTC
    if (match := re.fullmatch(OFFSET, key)) and int(match[2]) <= 14 and int(match[3] or 0) < 60:
        return timezone(int(f"{match[1]}1") * timedelta(hours=int(match[2]), minutes=int(match[3] or 0)))
    try:
        return zoneinfo.ZoneInfo((name or "").strip())
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        for known in zoneinfo.available_timezones():
            if known.lower() == key:
                return zoneinfo.ZoneInfo(known)
    raise InputError(f'"{name}" does not name one time zone: use a name like Europe/Berlin or an offset like +08:00')


def parse_day(text: str, *, day_first: bool = False, year_first: bool = False) -> date | None:
    """A date in any spelling; its year is NO_YEAR if it has none. An order that gives no date is not held to."""
    parts = "/".join(re.findall(r"[0-9]+|(?<![0-9a-z])[a-z]{3}", text.lower()))
    day_first &= not year_first and not re.match(r"[0-9]{4}", parts)
    try:
        return parser.parse(parts, default=datetime(NO_YEAR, 1, 1), dayfirst=day_first, yearfirst=year_first).date()
    except (ValueError, OverflowError):
        return None

"""What a file may leave open, and the user can settle."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    timezone: str | None = None  # --timezone: an IANA name or an offset, for times that carry none
    day_first: bool | None = None  # --date-order dmy|mdy, for dates such as 03/04/2026
    year: int | None = None  # --year, for syslog's "Mar  4 10:00:00"


DEFAULTS = ReadOptions()

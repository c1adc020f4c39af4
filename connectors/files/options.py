"""What a file may leave open, and the user can settle."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ops_rca_connectors.identity import Identity


@dataclass(frozen=True)
class ReadOptions:
    timezone: str | None = None  # --timezone: an IANA name or an offset, for times that carry none
    day_first: bool | None = None  # --date-order dmy|mdy, for dates such as 03/04/2026
    year: int | None = None  # --year, for syslog's "Mar  4 10:00:00"
    identity: "Identity | None" = None  # which fields name an entity, and its aliases
    entities: frozenset[str] = frozenset()  # names known from elsewhere, which pick among the fields of a row
    near: datetime | None = None  # about when the incident was, which shows where `26/03/18` has its year


DEFAULTS = ReadOptions()

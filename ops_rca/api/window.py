"""Choose the incident's window from what the user typed and what the sources hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ops_rca.config import Settings
from ops_rca.config.request import parse_request
from ops_rca.config.times import parse_time, show_time
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Inventory, Query, States, TraceSample, Window
from ops_rca_connectors.registry import TELEMETRY
from ops_rca_connectors.router import is_local

Moment = str | datetime

LIVE_DEFAULT = timedelta(minutes=15)
STATE_DEFAULT = timedelta(hours=1)  # as long as a cluster keeps its Events
NOTICED_SHARE = 0.25  # of the files' span, at its end; the onset is searched for before that as well
ALL_TIME = Window(start=0, end=7_258_118_400)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    def widened(self, before: timedelta | None = None) -> Window:
        """By default as far back as a diagnosis first looks, so that a source discovers its entities only once."""
        before = before or max(timedelta(hours=3), 3 * (self.end - self.start))
        return Window(start=(self.start - before).timestamp(), end=self.end.timestamp())


def choose_period(
    text: str | None,
    start: Moment | None,
    end: Moment | None,
    connectors: Sequence[Connector],
    settings: Settings,
    recorded: Period | None = None,
) -> tuple[Period, list[str]]:
    """Flags come first, then a bundle's `recorded` window, then the text. The notes say what was assumed."""
    if recorded and start is None and end is None:
        return recorded, []
    now, zone = datetime.now(UTC).replace(microsecond=0), settings.zone
    live = is_live(connectors)
    held = None if live or recorded else _span_of_files(connectors)
    is_state_alone = not recorded and not any(each.kind in TELEMETRY for each in connectors)
    latest = recorded.end if recorded else held.end if held else now
    if is_state_alone and not live:
        latest = _last_time_in_state(connectors) or now
    typed = any(isinstance(moment, str) for moment in (start, end))
    notes = []
    first, last = _read_flags(start, end, now, latest, settings)
    if text and first is None and not recorded:
        request = parse_request(text, now=last or latest, zone=zone)
        first, last = request.start, last or request.end
        typed = typed or bool(request.start or request.end)
        if request.vague:
            notes.append(f'"{request.vague}" is too loose to set the window: give --start.')
    if is_state_alone and first and first >= latest:
        latest = now  # a state lasts beyond the last time that its file names
    last = min(last or latest, now) if live else last or latest
    assumed = ""
    if first is None and recorded:
        first = recorded.start
    elif first is None and held and held.start < last:
        first = (last - (last - held.start) * NOTICED_SHARE).replace(microsecond=0)
        assumed = " No --start was given, so this is the last quarter of the files; what comes before is the baseline."
    elif first is None and is_state_alone:
        first = last - STATE_DEFAULT
        assumed = " No --start was given, so this is the last hour of the state that was read."
    elif first is None:
        first = last - LIVE_DEFAULT
        assumed = " No --start was given, so this is the last 15 minutes."
    period = Period(first.astimezone(UTC), last.astimezone(UTC))
    _check(period, held, settings)
    if typed or assumed:
        notes.insert(0, f"Window: {show_time(first, UTC)} to {show_time(last, UTC)}.{assumed}")
    return period, notes


def is_live(connectors: Sequence[Connector]) -> bool:
    """Whether "now" is the clock's, and not the end of a recording. Telemetry decides that, or else state."""
    telemetry = [each for each in connectors if each.kind in TELEMETRY]
    return not all(map(is_local, telemetry or [each for each in connectors if each.kind == "state"]))


def _read_flags(
    start: Moment | None, end: Moment | None, now: datetime, latest: datetime, settings: Settings
) -> tuple[datetime | None, datetime | None]:
    def read(flag: str, moment: Moment | None, **anchor: datetime | None) -> datetime | None:
        if moment is None or (isinstance(moment, datetime) and moment.tzinfo):
            return moment
        try:
            return parse_time(str(moment), now, settings.zone, day_first=settings.day_first, **anchor)
        except InputError as error:
            raise InputError(f"{flag}: {error}") from None

    # A bare clock time takes its day from the other end: "yesterday 23:30" to "00:15".
    last = read("--end", end, before=latest, after=read("--start", start, before=latest))
    return read("--start", start, before=last or latest), last


def _span_of_files(connectors: Sequence[Connector]) -> Period | None:
    """That of the metrics, if there are any: one stray old line stretches a log's span."""
    queries: list[Query] = [
        Inventory(window=ALL_TIME, of="metrics"),
        Inventory(window=ALL_TIME, of="logs"),
        TraceSample(window=ALL_TIME, limit=0),
    ]
    for query in queries:
        if spans := [span for each in connectors if each.kind == query.source_kind and (span := each.read(query).span)]:
            first, last = min(span.start for span in spans), max(span.end for span in spans)
            return Period(datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC))
    return None


def _last_time_in_state(connectors: Sequence[Connector]) -> datetime | None:
    spans = [span for each in connectors if each.kind == "state" and (span := each.read(States(window=ALL_TIME)).span)]
    return datetime.fromtimestamp(max(span.end for span in spans), UTC) if spans else None


def _check(period: Period, held: Period | None, settings: Settings) -> None:
    start, end = (show_time(moment, settings.zone) for moment in (period.start, period.end))
    if held and (period.start > held.end or period.end < held.start):
        first, last = (show_time(moment, settings.zone) for moment in (held.start, held.end))
        asked = f"starts at {start}" if period.start > held.end else f"ends at {end}"
        raise InputError(f"the window {asked}, but the files hold {first} to {last}: check the times and --timezone")
    if period.start >= period.end:
        raise InputError(f"the window starts at {start}, which is not before its end, {end}")

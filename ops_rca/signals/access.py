"""Access logs: the status, the time and the path of a request, in whatever layout."""

import re
from collections.abc import Sequence
from statistics import median

from ops_rca.model.finding import Finding, Scope
from ops_rca.signals.sizes import doublings
from ops_rca_connectors.query import Window
from ops_rca_connectors.templates import STATUS_LEAD

Timings = Sequence[tuple[float, float]]  # when each sampled request was logged, and its seconds

_METHOD = r"\b(?:GET|POST|PUT|DELETE|PATCH|HEAD)\b"
_STATUS = re.compile(rf"{STATUS_LEAD}([1-5][0-9]{{2}})\b")
_IS_A_REQUEST = re.compile(rf'{_METHOD}|"status(?:_?[Cc]ode)?": ?"?\d', re.ASCII)
_PATH = re.compile(rf"""(?:{_METHOD} +"?|(?:[Pp]ath|uri|url)"?[:=] ?"?)(?:https?://[^/ ]+)?(/[^\s"?]*)""")
_ID = re.compile(r"(?<=/)[^/]*\d[^/]*")
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "millis": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_UNITS = "|".join(sorted(_SECONDS, key=len, reverse=True))
_NUMBER = r"(\d+(?:\.\d+)?(?:e-\d+)?)"
_NAME = r"(?:(?:request|response|resp|total)[_-]?)?(?:duration|latency|elapsed|took)|(?:request|response)[_-]?time|rt"
# Each has the number, and then a unit; if none is written, the one that the layout's makers use.
_TIMES = (
    (re.compile(rf'(?<![\w.])(?:{_NAME})[_-]?(?P<unit>{_UNITS})"?[:=] ?"?(?P<n>{_NUMBER})', re.IGNORECASE), "s"),
    (re.compile(rf'"responseTime": ?(?P<n>{_NUMBER})'), "ms"),  # pino
    (re.compile(rf'"Duration": ?(?P<n>{_NUMBER})'), "ns"),  # Traefik
    (re.compile(rf'(?<![\w.])(?:{_NAME})"?[:=] ?"?(?P<n>{_NUMBER}) ?(?P<unit>{_UNITS})?(?![\w.])', re.IGNORECASE), "s"),
    (re.compile(r" (?:-?\d+/){4}\+?(?P<n>\d+) \d{3} "), "ms"),  # HAProxy
    (re.compile(r'HTTP/\S+" \d{3} (?:-|[A-Z,]+) (?:\S+ \S+ "[^"]*" )?\d+ \d+ (?P<n>\d+) '), "ms"),  # Envoy
    (re.compile(rf"(?<![\w./=?&-])(?P<n>{_NUMBER}) ?(?P<unit>{_UNITS})(?![\w/])"), "s"),
    (re.compile(r'HTTP/\S+" \d{3} \S+(?: "[^"]*")*(?: \d+)? (?P<n>\d+\.\d+)(?: |$)'), "s"),  # after a combined line
)
_AMBIGUOUS = re.compile(r"(?i)(?:duration|latency|elapsed|took)= ?[\d.]+")  # seconds for some, milliseconds for others
_LONGEST_USUAL = 1.0  # seconds; more than that is likelier to be in some other unit
_ENOUGH = 3  # sampled requests
_FLOOR = 0.02  # seconds that are added to both times before they are compared
_SLOWER = 2.0  # doublings: a few samples show only a plain slowdown


def status_in(line: str) -> int | None:
    found = _STATUS.search(line) if _IS_A_REQUEST.search(line) else None
    return int(found[1]) if found else None


def seconds_in(line: str) -> float | None:
    """How long the request took. A bare whole number has no unit that could be trusted, and is not read."""
    for pattern, usual in _TIMES:
        if found := pattern.search(line):
            if _AMBIGUOUS.fullmatch(found[0].strip()):
                return None
            return float(found["n"]) * _SECONDS[(found.groupdict().get("unit") or usual).lower()]
    return None


def route_in(line: str) -> str | None:
    """The path, with `*` for each part that holds a number."""
    found = _PATH.search(line)
    return _ID.sub("*", found[1]) if found else None


def slowdown_in(timings: Timings, key: str, entity: str, route: str, scope: Scope) -> Finding | None:
    """Most sampled requests of one kind take far longer since the incident was noticed than they used to."""
    usual = [
        seconds
        for at, seconds in timings
        if at < scope.began and not any(past.start <= at <= past.end for past in scope.earlier)
    ]
    now = [seconds for at, seconds in timings if at >= scope.noticed]
    if min(len(usual), len(now)) < _ENOUGH or median(now) <= median(usual):
        return None
    before, level = median(usual), median(now)
    if (severity := doublings(before, level, _FLOOR)) < _SLOWER or before >= _LONGEST_USUAL:
        return None
    is_slow = [(at, seconds > (before + level) / 2) for at, seconds in sorted(timings)]
    fast = max((at for at, slow in is_slow if not slow and at < scope.noticed), default=scope.window.start)
    return Finding(
        signal=key,
        entity=entity,
        observer=entity,
        source_kind="logs",
        kind="slower",
        role="latency",
        direction="up",
        flow="trouble",
        nature="delay",
        name=route,
        onset=Window(start=fast, end=next(at for at, slow in is_slow if slow and at > fast)),
        baseline=before,
        level=level,
        unit="s",
        severity=severity,
        significant=True,
        seconds=level - before,
    )

"""The sentences of a report, each rendered from a record and never written freely."""

import math
from datetime import UTC, datetime

from connectors.query import Window
from connectors.reading import Change
from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import Finding
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.series import Signal

_STATES = {
    "link_state": ("the link went down", "the link came up"),
    "admin_state": ("a port was shut down", "a port was enabled"),
    "dark_port": ("the port went dark", "the port began to carry traffic"),
    "link_down": ("", "the link began to lose its carrier"),
    "restarts": ("", "the process restarted"),
    "bgp_state": ("a BGP session went down", ""),
    "ospf_state": ("an OSPF adjacency left Full", ""),
    "up": ("the scrape began to fail", ""),
    "certificate": ("the certificate expired", ""),
}


def moment(time: float) -> datetime:
    return datetime.fromtimestamp(round(time), UTC)


def clock(time: float) -> str:
    return moment(time).strftime("%H:%M:%S")


def interval(window: Window) -> str:
    start, end = clock(window.start), clock(window.end)
    return end if start == end else f"{start}–{end}"


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def amount(value: float, unit: str = "") -> str:
    if unit == "s" and 0 < abs(value) < 1:
        value, unit = value * 1000, "ms"
    scale = min(int(math.log10(abs(value)) // 3), 4) if abs(value) >= 1e5 else 0
    value /= 1000**scale
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" if abs(value) >= 1 else f"{round(value, 9):.2g}"
    prefix = " kMGT"[scale].strip()
    if unit in ("", "%", "/s"):
        return f"{number}{prefix}{unit}"
    return f"{number} {prefix}{unit}"


def clipped(text: str, length: int = 110) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}…"


def listed(names: list[str], most: int = 3) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def titles(names: tuple[str, ...], roles: Roles) -> str:
    return " or ".join(dict.fromkeys(roles[name].title for name in names[:2]))


def place_of(finding: Finding) -> str:
    return f"{finding.entity} {finding.port}" if finding.port else finding.entity


def dimension_of(signal: Signal | None) -> str:
    return ", ".join(f"{key} {signal.labels[key]}" for key in DIMENSIONS[:5] if key in signal.labels) if signal else ""


def gist(finding: Finding, roles: Roles) -> str:
    """A few words, for the two ends of a link."""
    title = (
        clipped(finding.name, 50)
        if finding.role == "unknown" and finding.kind == "shift"
        else roles[finding.role].title
    )
    if finding.kind in ("new", "surge"):
        return f"{'unusual lines' if finding.role == 'unknown' else title} in the logs"
    if finding.kind != "shift":
        return title
    if finding.role in _STATES:
        return _STATES[finding.role][finding.direction == "up"]
    return f"{title} {'rose' if finding.direction == 'up' else 'fell'}"


def describe(finding: Finding, roles: Roles) -> str:
    when = f"at {interval(finding.onset)}" + (f", until {clock(finding.ended)}" if finding.ended else "")
    seen_from = f", as {finding.observer} measures it" if finding.observer != finding.entity else ""
    quoted = f'"{clipped(finding.name)}"'
    if finding.kind == "silent":
        last = f"at {clock(finding.onset.start)} after {finding.baseline:,.0f} such lines"
        return f"stopped logging {quoted} {last}, while its other logs go on"
    if finding.kind == "vanished":
        return f"{clipped(finding.name)} vanished {when} while its other series go on"
    if finding.source_kind == "logs":
        lines = "once" if finding.level == 1 else f"{finding.level:,.0f} times"
        before = f"{finding.baseline:,.0f} before" if finding.baseline else "never before"
        return f"logged {quoted} {lines} from {clock(finding.onset.end)}, {before}{seen_from}"
    name = f" ({clipped(finding.name)}{seen_from})" if finding.role != "unknown" else ""
    if finding.role in _STATES and finding.role != "dark_port":
        return f"{gist(finding, roles)} {when}{name}"
    values = f"from {amount(finding.baseline, finding.unit)} to {amount(finding.level, finding.unit)}"
    return f"{gist(finding, roles)} {values} {when}{name}"


def name_change(change: Change) -> str:
    return f'{change.kind} "{clipped(change.summary, 70)}" at {clock(change.timestamp)}'


def describe_change(change: Change) -> str:
    edits = [line for line in (change.diff or "").splitlines() if line[:1] in "+-" and line[:3] not in ("+++", "---")]
    detail = f" ({clipped(', '.join(' '.join(line.split()) for line in edits[:4]), 100)})" if edits else ""
    return name_change(change) + detail

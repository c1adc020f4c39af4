"""Turn raw series into signals that can be compared with their own past."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from connectors.reading import TimeSeries
from connectors.templates import PORT_NAME
from ops_rca.knowledge.roles import Reader, Roles, SeriesRule, words_in

Array = NDArray[np.float64]
_PORT_LABELS = (
    "ifName",
    "interface",
    "device",
    "ifname",
    "if_name",
    "interface_name",
    "port",
    "ifDescr",
    "iface",
    "name",
)
_TIMED_ROLES = {"latency", "call_latency", "transit", "wait", "lag", "job_duration"}
OUTCOME_LABEL = re.compile(r"status|code|outcome|result|exception|error")
_TIME_SPENT = re.compile(r"(.+)_duration_[a-z]*seconds_total")
_PORT_PREFIX = re.compile(rf"({PORT_NAME})[:. ]", re.IGNORECASE)
_ALREADY_A_RATE = re.compile(r"(^|_)(rate|ratio|percent|pct|per_s\w*|bps|pps|qps|rps|tps|ops|average|avg|p\d\d)(_|$)")
_COUNTER_NAME = re.compile(r"_(total|count|sum|bucket)$|^node_netstat|^if_(hc_)?(in|out)_|counters_")


@dataclass(frozen=True, eq=False)
class Signal:
    """Finite values in ascending time. A counter is already a rate, stamped at the end of its interval."""

    entity: str
    observer: str
    metric: str
    labels: dict[str, str]
    role: str
    times: Array
    values: Array
    unit: str = ""
    port: str | None = None
    counts_events: bool = False  # whole events, so low rates have counting noise
    derived: str = ""
    native: str = ""
    link: str | None = None
    raw: Array = field(default_factory=lambda: np.empty(0))

    @cached_property
    def name(self) -> str:
        labels = ",".join(f"{key}={value}" for key, value in sorted(self.labels.items()))
        name = f"{self.metric}{{{labels}}}" if labels else self.metric
        return f"{self.derived} {name}" if self.derived else name

    @cached_property
    def key(self) -> str:
        return f"{self.observer}/{self.name}"

    @cached_property
    def step(self) -> float:
        gaps = np.sort(np.diff(self.times))
        return float(gaps[len(gaps) // 2]) if len(gaps) else 0.0


def signals_of(series: Iterable[TimeSeries], roles: Roles) -> list[Signal]:
    """The signals of one entity's series."""
    by_name: dict[tuple[str, tuple[tuple[str, str], ...]], TimeSeries] = {}
    for one in series:
        by_name[one.metric, tuple(sorted(one.labels.items()))] = one
    signals: list[Signal] = []
    buckets: dict[tuple[str, tuple[tuple[str, str], ...]], list[TimeSeries]] = defaultdict(list)
    for (metric, labels), one in sorted(by_name.items()):
        stem, _, suffix = metric.rpartition("_")
        if suffix == "bucket" and "le" in one.labels:
            buckets[stem, tuple(pair for pair in labels if pair[0] != "le")].append(one)
        elif suffix == "sum" and (count := by_name.get((f"{stem}_count", labels))):
            signals.extend(_from_pair(stem, one, count, roles))
        elif (spent := _TIME_SPENT.fullmatch(metric)) and (count := by_name.get((f"{spent[1]}_total", labels))):
            signals.extend(s for s in _from_pair(metric, one, count, roles) if s.derived)
        elif not (suffix == "count" and (f"{stem}_sum", labels) in by_name):
            signals.extend(_from_plain(one, roles.rule_for(metric, one.labels), roles))
    for (stem, labels), group in buckets.items():
        if (f"{stem}_sum", labels) not in by_name or (f"{stem}_count", labels) not in by_name:
            signals.extend(_from_buckets(stem, dict(labels), group, roles))
    signals = [_attributed(signal) for signal in signals if len(signal.times)]
    return [*signals, *_transit_times(signals), *_all_outcomes(signals, roles)]


def _finite(one: TimeSeries) -> tuple[Array, Array]:
    keep = np.isfinite(one.values)
    if len(one.times) > 1:
        keep[:-1] &= one.times[1:] > one.times[:-1]
    return (one.times, one.values) if keep.all() else (one.times[keep], one.values[keep])


def _rate(times: Array, values: Array) -> tuple[Array, Array]:
    rises = np.diff(values)
    # After a reset, or a wrap, part of the interval's count is lost, so the interval says nothing.
    keep = rises >= 0
    return times[1:][keep], (rises / np.diff(times))[keep]


def _is_counter(one: TimeSeries, values: Array, rule: SeriesRule, roles: Roles) -> bool:
    name = words_in(one.metric)
    if one.type == "rate" or rule.type == "gauge" or len(values) < 2:
        return False
    if one.type == "counter":
        return True
    rises = np.diff(values)
    falls = rises < 0
    resets = falls & (values[1:] <= values[:-1] / 2)
    grows = int((rises > 0).sum())
    if (falls & ~resets).sum() > grows / 50 or resets.sum() > max(1, grows / 5):
        return False
    if rule.type == "counter":
        return True
    if (role := roles[rule.role]).type == "gauge":  # unless it adds up waits, or the time that they took
        return name.endswith(("_seconds_sum", "_seconds_total")) or (role.harm == "delay" and name.endswith("_total"))
    if _COUNTER_NAME.search(name):
        return grows > 0 or not falls.any()
    if _ALREADY_A_RATE.search(name):
        return False
    whole = bool((values == np.round(values)).all())
    counts_harm = role.up in ("trouble", "fault", "retry")
    return grows >= 0.6 * len(rises) > 3 or (whole and (grows >= 4 or counts_harm) and not falls.any())


def _from_plain(one: TimeSeries, rule: SeriesRule, roles: Roles) -> Iterator[Signal]:
    if rule.role == "ignored":
        return
    times, raw = _finite(one)
    if not len(times):
        return
    values, unit, counts_events = raw, unit_of(one.metric, rule.role), False
    if rule.read:
        times, values = _read(rule.read, times, raw)
        unit = "s" if rule.read == "age" else ""
    elif _is_counter(one, raw, rule, roles):
        counts_events = bool((raw == np.round(raw)).all())
        times, values = _rate(times, raw)
        unit = "cores" if rule.role == "cpu" and "seconds" in one.metric else f"{unit}/s"
    elif one.type == "rate":
        unit = f"{unit}/s"
    elif rule.role in ("latency", "call_latency"):  # no call takes no time: zero stands for "no calls"
        times, values = times[raw > 0], raw[raw > 0]
    yield _signal(one, one.metric, rule.role, times, values, roles, unit=unit, counts_events=counts_events, raw=raw)


def _read(reader: Reader, times: Array, values: Array) -> tuple[Array, Array]:
    if reader == "age":
        return times, np.maximum(times - np.where(values > 1e11, values / 1000, values), 0)
    if reader == "not_expired":  # either the moment of expiry, or the time left
        if len(times) > 1 and 0 < values[-1] - times[-1] <= 2 * (times[-1] - times[-2]):
            # A probe stops reporting the date once its handshake fails.
            times, values = np.append(times, values[-1]), np.append(values, values[-1])
        return times, (values > np.where(values > 1e9, times, 0)).astype(float)
    if reader == "changes":
        return times[1:], (np.abs(np.diff(values)) > 2).astype(float)
    if reader == "negated":
        return times, -values
    return times, (values == {"is_one": 1, "is_six": 6, "is_eight": 8}[reader]).astype(float)


def _per_second(one: TimeSeries) -> tuple[Array, Array]:
    times, values = _finite(one)
    return (times, values) if one.type == "rate" else _rate(times, values)


def _from_pair(stem: str, total: TimeSeries, count: TimeSeries, roles: Roles) -> Iterator[Signal]:
    role = roles.rule_for(stem, total.labels).role
    if role == "ignored":
        return
    (sum_times, sums), (times, counts) = _per_second(total), _per_second(count)
    counted = roles.rule_for("client_requests_total" if role == "call_latency" else "requests_total", count.labels).role
    if role in ("latency", "call_latency", "traffic", "unknown") or counted.endswith("errors"):
        yield _signal(
            count, count.metric, counted, times, counts, roles, unit="/s", counts_events=True, raw=count.values
        )
    if role in ("traffic", "work", "unknown") and unit_of(stem, "latency") in ("s", "ms"):
        role = "latency"
    shared, in_sums, in_counts = np.intersect1d(sum_times, times, assume_unique=True, return_indices=True)
    busy = counts[in_counts] > 0
    means = sums[in_sums][busy] / counts[in_counts][busy]
    native = f"{total.native} / {count.native}" if total.native.startswith(("rate(", "sum")) else total.native
    signal = _signal(total, stem, role, shared[busy], means, roles, unit=unit_of(stem, role), raw=means)
    yield replace(signal, derived="mean", native=native)


def _from_buckets(stem: str, labels: dict[str, str], group: list[TimeSeries], roles: Roles) -> Iterator[Signal]:
    role = roles.rule_for(stem, labels).role
    try:
        group = sorted(group, key=lambda one: float(one.labels["le"]))
    except ValueError:
        return
    bounds = np.array([float(one.labels["le"]) for one in group])
    rates = [_per_second(one) for one in group]
    times = rates[-1][0]
    if role == "ignored" or len(group) < 2 or not all(len(at) for at, _ in rates):
        return
    below = np.array([np.interp(times, at, rate) for at, rate in rates])
    busy = below[-1] > 0
    edges = np.concatenate([[0], np.minimum(bounds, bounds[np.isfinite(bounds)].max(initial=0))])
    p95 = np.array([np.interp(0.95 * column[-1], [0, *column], edges) for column in below.T[busy]])
    role = "latency" if role in ("traffic", "unknown") else role
    signal = _signal(group[-1], stem, role, times[busy], p95, roles, unit=unit_of(stem, role), raw=p95)
    yield replace(signal, labels=labels, derived="p95")


def _signal(
    one: TimeSeries,
    metric: str,
    role: str,
    times: Array,
    values: Array,
    roles: Roles,
    *,
    unit: str,
    raw: Array,
    counts_events: bool = False,
) -> Signal:
    port = _port_of(metric, one.labels, role, roles)
    if role == "link_traffic" and not port:
        role = "bytes"
    return Signal(
        one.entity,
        one.entity,
        metric,
        one.labels,
        role,
        times,
        values,
        unit,
        port,
        counts_events,
        "",
        one.native,
        one.link,
        raw,
    )


def _port_of(metric: str, labels: dict[str, str], role: str, roles: Roles) -> str | None:
    has_port = "port" in roles[role].traits
    if has_port and (label := next((name for name in _PORT_LABELS if name in labels), None)):
        return labels[label]
    if has_port or role in ("errors", "unknown"):
        return next(
            (found[1] for text in (metric, *labels.values()) if (found := _PORT_PREFIX.match(f"{text} "))), None
        )
    return None


@lru_cache(maxsize=20_000)
def unit_of(metric: str, role: str) -> str:
    name = words_in(metric)
    if role in _TIMED_ROLES:
        if re.search(r"_(us|usec|micros|microseconds)(_|$)", name):
            return "µs"
        if re.search(r"_(ms|millis|milliseconds)(_|$)", name):
            return "ms"
        return "s" if re.search(r"_(s|sec|seconds)(_|$)", name) else ""
    for pattern, unit in (("percent|pct", "%"), ("dbm", "dBm"), ("bps", "bit/s"), ("bytes|octets", "B")):
        if role != "mtu" and re.search(f"(^|_)({pattern})(_|$)", name):
            return f"{unit}/s" if name.endswith("_per_s") else unit
    return "/s" if name.endswith("_per_s") else ""


def _attributed(signal: Signal) -> Signal:
    """A service graph's series are about the edge's server."""
    callee = signal.labels.get("server")
    if not callee or "client" not in signal.labels:
        return signal
    callers_side = "client" in words_in(signal.metric).split("_")
    role = signal.role if signal.role not in _TIMED_ROLES else "call_latency" if callers_side else "latency"
    return replace(signal, entity=callee, role=role)


def _all_outcomes(signals: list[Signal], roles: Roles) -> Iterator[Signal]:
    """Under overload the successes stay level, and only the sum with the failures shows how much is asked."""
    groups: dict[tuple[object, ...], list[Signal]] = defaultdict(list)
    for signal in signals:
        if signal.unit == "/s" and (roles[signal.role].up == "load" or signal.role in ("errors", "call_errors")):
            labels = sorted(pair for pair in signal.labels.items() if not OUTCOME_LABEL.search(pair[0]))
            groups[signal.metric, *labels].append(signal)
    for group in groups.values():
        served = [signal for signal in group if roles[signal.role].up == "load"]
        if served and any(signal not in served and signal.values.any() for signal in group):
            times, places = np.unique(np.concatenate([signal.times for signal in group]), return_inverse=True)
            values = np.bincount(places, np.concatenate([signal.values for signal in group])).astype(float)
            labels = [pair for pair in served[0].labels.items() if not OUTCOME_LABEL.search(pair[0])]
            native = "\n".join(signal.native for signal in group)
            yield replace(
                served[0],
                labels=dict(labels),
                times=times,
                values=values,
                derived="all of",
                native=native,
                raw=np.empty(0),
            )


def _transit_times(signals: list[Signal]) -> Iterator[Signal]:
    """What the caller waited beyond the callee's own time was spent between them."""
    served = {s.name: s for s in signals if s.role == "latency" and "client" in s.labels and "server" in s.labels}
    for waited in signals:
        name = waited.name.replace(waited.metric, waited.metric.replace("client", "server"), 1)
        if waited.role == "call_latency" and name in served:
            times, in_waited, in_served = np.intersect1d(waited.times, served[name].times, return_indices=True)
            if len(times):
                values = np.maximum(waited.values[in_waited] - served[name].values[in_served], 0)
                yield replace(waited, role="transit", times=times, values=values, derived="caller minus callee")

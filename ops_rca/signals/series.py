"""Turn raw series into signals that can be compared with their own past."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ops_rca.knowledge.outcomes import OUTCOME_LABEL
from ops_rca.knowledge.packs import GUESS, Meaning, Reader
from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.signals.units import SECONDS, TIMED_ROLES, time_unit, unit_of
from ops_rca_connectors.prometheus.formulas import Formula, as_read, between_samples, formula, kept_for, summed, union
from ops_rca_connectors.reading import TimeSeries
from ops_rca_connectors.templates import PORT_NAME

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
    "nic",
)
_ADDS_UP_TIME = re.compile(r"(seconds|_[mun]s|_[mu]secs?|_millis|_micros|_nanos)_(total|sum)$")
_TIME_SPENT = re.compile(r"(.+)_duration_[a-z]*seconds_total")
_EQUALS = {"is_one": 1, "is_six": 6, "is_eight": 8}
_DATE_KEPT = 3600  # seconds for which a query shows a certificate's date after the probe last gave it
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
    formula: Formula = field(default_factory=Formula)  # gives these values when pasted into the backend
    raw: Array = field(default_factory=lambda: np.empty(0))
    meaning: Meaning = field(default_factory=lambda: Meaning(role="unknown"))
    own: "Signal | None" = None  # the same without the history that it was lent

    @property
    def native(self) -> str:
        return self.formula.text

    @property
    def link(self) -> str | None:
        return self.formula.link

    @property
    def is_guessed(self) -> bool:
        return self.meaning.source == GUESS

    @property
    def peers(self) -> list[str]:
        """The values of the labels that name what it calls, best first. `host:port` joins two labels."""
        labels = {key.replace(".", "_"): value for key, value in self.labels.items()}
        found = []
        for host, _, port in (key.replace(".", "_").partition(":") for key in self.meaning.peer or ()):
            if value := labels.get(host):
                name = value.rpartition(".")[2] if host.endswith("rpc_service") else value  # less its package
                found.append(f"{name}:{labels[port]}" if port in labels else name)
        return found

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
    by_words = {(words_in(metric), labels): one for (metric, labels), one in by_name.items()}
    for (metric, labels), one in sorted(by_name.items()):
        stem, _, suffix = metric.rpartition("_")
        if suffix == "bucket" and "le" in one.labels:
            buckets[stem, tuple(pair for pair in labels if pair[0] != "le")].append(one)
        elif suffix == "sum" and (count := by_name.get((f"{stem}_count", labels))):
            signals.extend(_from_pair(stem, one, count, roles))
        elif not (suffix == "count" and (f"{stem}_sum", labels) in by_name):
            meaning = roles.rule_for(metric, one.labels, one.type)
            per = meaning.per or ([f"{spent[1]}_total"] if (spent := _TIME_SPENT.fullmatch(metric)) else [])
            if divisor := next(filter(None, (by_words.get((words_in(name), labels)) for name in per)), None):
                signals.extend(_from_quotient(metric, one, divisor, meaning, roles))
            elif not (meaning.per and meaning.role.endswith("_limit")):  # a quota says nothing without its period
                signals.extend(_from_plain(one, meaning, roles))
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


def _is_counter(one: TimeSeries, values: Array, rule: Meaning, roles: Roles) -> bool:
    """By a rule's own word, then by the server's, and last by the name and the shape."""
    name = words_in(one.metric)
    if one.type == "rate" or rule.type == "gauge" or len(values) < 2:
        return False
    if one.type == "counter":
        return True
    # Totals that are copied from elsewhere are often declared as gauges.
    if one.type == "gauge" and not rule.type and not _COUNTER_NAME.search(name):
        return False
    rises = np.diff(values)
    falls = rises < 0
    resets = falls & (values[1:] <= values[:-1] / 2)
    grows = int((rises > 0).sum())
    if (falls & ~resets).sum() > grows / 50 or resets.sum() > max(1, grows / 5):
        return False
    if rule.type == "counter":
        return True
    if (role := roles[rule.role]).type == "gauge":  # unless it adds up waits, or the time that they took
        return bool(_ADDS_UP_TIME.search(name)) or (role.harm == "delay" and name.endswith("_total"))
    if _COUNTER_NAME.search(name):
        return grows > 0 or not falls.any()
    if _ALREADY_A_RATE.search(name):
        return False
    whole = bool((values == np.round(values)).all())
    counts_harm = role.up in ("trouble", "fault", "retry")
    return grows >= 0.6 * len(rises) > 3 or (whole and (grows >= 4 or counts_harm) and not falls.any())


def _from_plain(one: TimeSeries, rule: Meaning, roles: Roles) -> Iterator[Signal]:
    if rule.role == "ignored":
        return
    times, raw = _finite(one)
    if not len(times):
        return
    values, unit, counts_events, query = raw, unit_of(one.metric, rule), False, as_read(one)
    if rule.read:
        query = _read_formula(rule.read, one, raw)
        times, values = _read(rule.read, times, raw)
        unit = "s" if rule.read == "age" else ""
    elif one.type == "rate" or _is_counter(one, raw, rule, roles):
        if one.type != "rate":
            counts_events = bool((raw == np.round(raw)).all())
            times, values = _rate(times, raw)
            query = _per_second_formula(one)
        if rule.role == "cpu" and (spent := rule.unit or time_unit(one.metric)):
            values, unit, counts_events = values * SECONDS.get(spent, 1e-9), "cores", False
            query = query if spent == "s" else formula(f"{{}} * {SECONDS.get(spent, 1e-9):g}", query)
        else:
            unit = f"{unit}/s"
    elif rule.role in ("latency", "call_latency"):  # no call takes no time: zero stands for "no calls"
        times, values = times[raw > 0], raw[raw > 0]
        query = query if len(values) == len(raw) else formula("{} > 0", query)
    yield _signal(one, one.metric, rule, times, values, roles, query, unit=unit, counts_events=counts_events, raw=raw)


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
    if reader == "is_some":
        return times, (values > 0).astype(float)
    if reader == "negated":
        return times, -values
    return times, (values == _EQUALS[reader]).astype(float)


def _read_formula(reader: Reader, one: TimeSeries, values: Array) -> Formula:
    """What `_read` does."""
    query = as_read(one)
    if reader == "age":
        return formula(f"clamp_min(timestamp({{}}) - {{}}{' / 1000' * bool(values.max() > 1e11)}, 0)", query, query)
    if reader == "not_expired" and values.max() > 1e9:
        return formula("{} > bool time()", kept_for(_DATE_KEPT, query))
    if reader == "changes":
        return formula("abs({}) > bool 2", between_samples("idelta", one))
    if reader in _EQUALS:
        return formula(f"{{}} == bool {_EQUALS[reader]}", query)
    return formula("-{}" if reader == "negated" else "{} > bool 0", query)


def _per_second(one: TimeSeries) -> tuple[Array, Array]:
    times, values = _finite(one)
    return (times, values) if one.type == "rate" else _rate(times, values)


def _per_second_formula(one: TimeSeries) -> Formula:
    return as_read(one) if one.type == "rate" else between_samples("irate", one)


def _from_pair(stem: str, total: TimeSeries, count: TimeSeries, roles: Roles) -> Iterator[Signal]:
    whole = roles.of_histogram(stem, total.labels)
    if whole.role == "ignored":  # the sum of a histogram of sizes may still be the throughput
        if (summed := roles.rule_for(total.metric, total.labels)).source == whole.source != GUESS:
            yield from _from_plain(total, summed, roles)
        return
    if (counted := roles.of_count(whole, stem, count.labels)).role != "ignored":
        (times, counts), query = _per_second(count), _per_second_formula(count)
        yield _signal(
            count, count.metric, counted, times, counts, roles, query, unit="/s", counts_events=True, raw=count.values
        )
    yield from _from_quotient(stem, total, count, whole, roles)


def _from_quotient(name: str, total: TimeSeries, count: TimeSeries, meaning: Meaning, roles: Roles) -> Iterator[Signal]:
    """The mean time of what two counters count, or a quota over its period."""
    if meaning.role == "ignored":
        return
    is_quota = meaning.role.endswith("_limit")
    (sum_times, sums), (times, counts) = map(_finite if is_quota else _per_second, (total, count))
    shared, in_sums, in_counts = np.intersect1d(sum_times, times, assume_unique=True, return_indices=True)
    busy = counts[in_counts] > 0
    means = sums[in_sums][busy] / counts[in_counts][busy]
    query = formula("{} / ({} > 0)", *map(as_read if is_quota else _per_second_formula, (total, count)))
    signal = _signal(total, name, meaning, shared[busy], means, roles, query, unit=unit_of(name, meaning), raw=means)
    yield replace(signal, derived="" if is_quota else "mean")


def _from_buckets(stem: str, labels: dict[str, str], group: list[TimeSeries], roles: Roles) -> Iterator[Signal]:
    meaning = roles.of_histogram(stem, labels)
    try:
        group = sorted(group, key=lambda one: float(one.labels["le"]))
    except ValueError:
        return
    bounds = np.array([float(one.labels["le"]) for one in group])
    rates = [_per_second(one) for one in group]
    times = rates[-1][0]
    if meaning.role == "ignored" or len(group) < 2 or not all(len(at) for at, _ in rates):
        return
    below = np.array([np.interp(times, at, rate) for at, rate in rates])
    busy = below[-1] > 0
    edges = np.concatenate([[0], np.minimum(bounds, bounds[np.isfinite(bounds)].max(initial=0))])
    p95 = np.array([np.interp(0.95 * column[-1], [0, *column], edges) for column in below.T[busy]])
    meaning = meaning.but(role="latency") if meaning.role in ("traffic", "unknown") else meaning
    query = formula("histogram_quantile(0.95, {})", union([_per_second_formula(one) for one in group]))
    signal = _signal(group[-1], stem, meaning, times[busy], p95, roles, query, unit=unit_of(stem, meaning), raw=p95)
    yield replace(signal, labels=labels, derived="p95")


def _signal(
    one: TimeSeries,
    metric: str,
    meaning: Meaning,
    times: Array,
    values: Array,
    roles: Roles,
    query: Formula,
    *,
    unit: str,
    raw: Array,
    counts_events: bool = False,
) -> Signal:
    role = meaning.role
    port = _port_of(metric, one.labels, role, roles)
    if unit.startswith("ns"):
        values, unit, query = values * 1e-9, unit.removeprefix("n"), formula("{} / 1e9", query)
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
        query,
        raw,
        meaning,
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


def _attributed(signal: Signal) -> Signal:
    """A service graph's series are about the edge's server."""
    callee = signal.labels.get("server")
    if not callee or "client" not in signal.labels:
        return signal
    callers_side = "client" in words_in(signal.metric).split("_")
    role = signal.role if signal.role not in TIMED_ROLES else "call_latency" if callers_side else "latency"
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
            yield replace(
                served[0],
                labels=dict(labels),
                times=times,
                values=values,
                derived="all of",
                formula=summed([signal.formula for signal in group]),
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
                query = formula("clamp_min({} - {}, 0)", waited.formula, served[name].formula)
                between = replace(waited, role="transit", derived="caller minus callee", formula=query)
                yield replace(between, times=times, values=values)

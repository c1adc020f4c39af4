"""The traffic that is asked about: from where to where, of what kind, and how it fares."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.paths.net import Address, Net, address_of
from ops_rca.signals.series import Signal
from ops_rca_connectors.prometheus.formulas import Formula, formula
from ops_rca_connectors.query import Window

_TARGET = re.compile(r"(?:(\w+)://(?:[^/@\s]*@)?)?(?:\[([\da-f:]+)\]|([\w.-]+))(?::(\d+))?", re.IGNORECASE)
_WORD = re.compile(r"[\w.:-]*\w")
_PROTOCOLS = {"icmp": "icmp|ping", "udp": "udp|dns", "tcp": "tcp|http|ssh|tls|grpc|smtp"}
_SERVICES = {"ssh": 22, "smtp": 25, "dns": 53, "https": 443, "http": 80, "diameter": 3868, "sip": 5060}
_SIZE = re.compile(r"(?i)size|mtu|large|big|jumbo|\bdf\b|[_=]\d{4}\b")
_DEAD = 0.8  # of the probes
_SLOW = 5  # times the usual duration
_MINUTES = 60
_LULL = 60.0  # seconds without a bad probe that part two episodes


@dataclass(frozen=True, eq=False)
class Flow:
    source: str
    target: str | None  # None if only its address is known
    address: Address | None = None
    health: Literal["dead", "ailing", "well"] = "dead"
    protocol: str | None = None
    port: int | None = None
    likely_port: int | None = None  # by the name of the probe
    onset: Window | None = None  # None if it was never seen to work
    recovered: float = 0  # from an earlier outage
    signal: Signal | None = None  # the probe's success
    bad: int = 0  # of its samples since the incident was noticed, those that failed or were slow
    samples: int = 0
    query: Formula = field(default_factory=Formula)  # 0 where a sample is bad, and else 1
    testimony: Finding | None = None  # where there is no probe
    origin: Address | None = None  # the sender's address, where the source is only the router in front of it

    @property
    def is_harmed(self) -> bool:
        return self.health != "well"

    @property
    def is_measured(self) -> bool:
        return self.signal is not None or self.testimony is not None

    @property
    def is_sized(self) -> bool:
        """Whether the probe's labels speak of a size, as those of a large ping do."""
        return self.signal is not None and bool(_SIZE.search(" ".join(map("=".join, self.signal.labels.items()))))

    @property
    def destination(self) -> str:
        return self.target or str(self.address)


def flows_of(net: Net) -> list[Flow]:
    """What probes measure; failing that, the calls that are said to fail; failing that, what the title names."""
    probed = _placed(list(_probed(net)), net)
    subject = net.case.subject
    if any(flow.is_harmed for flow in probed) or not net.devices or (subject and subject not in net.graph):
        return probed
    testified = _testified(subject, net) if subject else []
    return [*probed, *(testified or ([] if probed else _named(subject, net)))]


def _probed(net: Net) -> Iterator[Flow]:
    case = net.case
    for entity in net.graph:
        own = case.seen.signals.get(entity, ())
        timed = {tuple(s.labels.items()): s for s in own if s.metric == "probe_duration_seconds"}
        for signal in own:
            found = _TARGET.match(signal.labels.get("target") or signal.labels.get("instance", ""))
            if signal.role in case.roles.having("probe") and found and signal.times[-1] >= case.scope.noticed:
                scheme, host, port = found[1] or "", found[2] or found[3], found[4]
                kind = f"{scheme} {signal.labels.get('module', '')} {signal.labels.get('job', '')}".casefold()
                protocol = next((name for name, words in _PROTOCOLS.items() if re.search(words, kind)), None)
                named = host if host in net.graph else case.directory.at(host)
                flow = Flow(
                    entity,
                    named if named in net.graph else None,
                    address_of(host),
                    protocol=protocol,
                    port=int(port) if port else _SERVICES.get(scheme.casefold()),
                    likely_port=next((number for name, number in _SERVICES.items() if name in kind), None),
                    signal=signal,
                )
                yield _measured(flow, signal, timed.get(tuple(signal.labels.items())), net)


def _measured(flow: Flow, success: Signal, duration: Signal | None, net: Net) -> Flow:
    scope, times = net.case.scope, success.times
    failed = success.values < 0.5
    is_bad, is_now, query = failed, times >= scope.noticed, success.formula
    if not np.isin(success.values, (0, 1)).all():
        query = formula("{} >= bool 0.5", query)
    if duration and duration.times[0] < scope.noticed:
        limit = _slow_from(duration, scope.noticed)
        is_bad = failed | np.isin(times, duration.times[duration.values > limit])
        if (is_bad & ~failed).any():
            query = formula(f"{{}} * ({{}} <= bool {limit:.6g})", query, duration.formula)
    flow = replace(flow, query=query)
    bad, samples = int(is_bad[is_now].sum()), int(is_now.sum())
    if not bad:
        return replace(flow, health="well", samples=samples)
    moments = times[is_bad]
    spacing = success.step * samples / bad
    lulls = np.flatnonzero(
        (np.diff(moments) > max(_LULL, 6 * success.step, 2 * spacing)) & (moments[:-1] < scope.noticed)
    )
    first = float(moments[lulls[-1] + 1 if len(lulls) else 0])
    onset = Window(start=first - 2 * success.step, end=first) if first > times[0] else None
    health: Literal["dead", "ailing"] = "dead" if failed[is_now].mean() >= _DEAD else "ailing"
    outages = times[2:][failed[2:] & failed[1:-1] & failed[:-2] & (times[2:] < first)]
    flow = replace(flow, recovered=float(outages[-1]) + 2 * success.step if len(outages) else 0)
    return replace(flow, health=health, onset=onset, bad=bad, samples=samples)


def _slow_from(duration: Signal, noticed: float) -> float:
    usual = float(np.quantile(duration.values[duration.times < noticed], 0.25))
    return max(_SLOW * usual, usual + 2 * LIMITS.felt_delay)


def _placed(flows: list[Flow], net: Net) -> list[Flow]:
    """With the entity behind each address, and without the stray failure that any probe has now and then."""
    probers = {flow.source for flow in flows}
    asked: dict[Address | None, set[str]] = defaultdict(set)
    for flow in flows:
        asked[flow.address].add(flow.source)
    # Where all probe one another, an address belongs to the one that does not probe it.
    absent = {address: sorted(probers - sources) for address, sources in asked.items() if address}
    alone = [names[0] for names in absent.values() if len(names) == 1]

    def target_of(address: Address | None) -> str | None:
        names = absent.get(address, []) if address else []
        by_absence = names[0] if len(names) == 1 and alone.count(names[0]) == 1 and len(alone) > 1 else None
        owner = net.owner(address)
        return owner if owner in net.graph else by_absence

    flows = [replace(flow, target=flow.target or target_of(flow.address)) for flow in flows]
    flows = [flow for flow in flows if flow.target != flow.source and (flow.target or flow.address)]
    between: dict[frozenset[str], list[Flow]] = defaultdict(list)
    for flow in flows:
        between[frozenset((flow.source, flow.destination))].append(flow)
    harmed = {flow for pair in between.values() if _is_beyond_chance(pair) for flow in pair}
    return [flow if flow in harmed else replace(flow, health="well", onset=None) for flow in flows]


def _is_beyond_chance(pair: list[Flow]) -> bool:
    if any(flow.health == "dead" for flow in pair):
        return True
    began = min((flow.onset.end for flow in pair if flow.onset), default=0)
    times, values = (np.concatenate([getattr(flow.signal, part) for flow in pair]) for part in ("times", "values"))
    # The median minute, so that an earlier outage does not pass for the usual.
    minutes = (began - times[times < began]) // _LULL
    shares = [1 - values[times < began][minutes == minute].mean() for minute in np.unique(minutes)[:_MINUTES]]
    bad, samples = sum(flow.bad for flow in pair), sum(flow.samples for flow in pair)
    chance = 3 * float(np.quantile(shares, 0.4)) + 0.03 if shares else LIMITS.faint
    return bad >= 3 and bad > samples * chance


def _testified(subject: str, net: Net) -> list[Flow]:
    said = [f for f in net.case.symptoms if f.observer == subject and f.says in ("unreachable", "timeout")]
    flows = {}
    for finding in said:
        named = next(_ends_in(finding.other or finding.name, subject, net), None)
        if flow := Flow(subject, finding.entity) if finding.is_testimony and finding.entity in net.graph else named:
            flows[flow.destination] = replace(flow, onset=None if finding.chronic else finding.onset, testimony=finding)
    return list(flows.values())


def _named(subject: str | None, net: Net) -> list[Flow]:
    """The title's first end is the sender, unless the subject is a sender that it does not stand behind."""
    title = net.case.incident.title
    ends = list(_ends_in(title, "", net))
    first = ends[0] if len(ends) > 1 else None
    sender = first and (first.target or net.gateway(first.address))
    if first and sender and subject in (None, sender):
        flows = [replace(end, source=sender, origin=first.address) for end in ends[1:] if end.target != sender]
    else:
        flows = list(_ends_in(title, subject, net)) if subject else []
    protocol = next((name for name, words in _PROTOCOLS.items() if re.search(rf"(?i)\b({words})", title)), None)
    return [replace(flow, protocol=protocol or ("tcp" if flow.port else None)) for flow in flows[:3]]


def _ends_in(text: str, source: str, net: Net) -> Iterator[Flow]:
    for word in _WORD.findall(text):
        host, _, port = word.rpartition(":") if word.count(":") == 1 else (word, "", "")
        address = address_of(host)
        target = net.owner(address) if address else host
        if target != source and (address or target in net.graph):
            number = int(port) if port.isdecimal() else None
            yield Flow(source, target if target in net.graph else None, address, port=number)

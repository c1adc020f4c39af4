"""One incident's observations, placed on its topology."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from connectors.reading import Change, Edge
from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.model.checks import Place
from ops_rca.model.finding import Finding
from ops_rca.model.incident import Incident
from ops_rca.model.report import Result
from ops_rca.reasoning import context
from ops_rca.reasoning.topology import Topology, port_key
from ops_rca.signals.days import good_and_bad_days, without_daily_patterns
from ops_rca.signals.observations import Observations
from ops_rca.signals.series import Signal

FELT_FLOWS = ("trouble", "retry", "queue", "quiet")
_IDLE_BYTES = 1e3  # a second; keep-alives stay below it


class Case:
    def __init__(self, incident: Incident, seen: Observations, roles: Roles, earlier: "Case | None" = None) -> None:
        """The topology of an `earlier` round is taken over, with the routes found in it, if no edge has changed."""
        self.incident, self.seen, self.roles, self.scope = incident, seen, roles, seen.scope
        self.subject = incident.entity
        edges = [*seen.edges, *_edges_from_labels(seen)]
        self.topology: Topology = earlier.topology if earlier and earlier.topology.edges == edges else Topology(edges)
        self.topology.avoid(_idle_links(self.topology, seen))
        self.complaint = roles.of_complaint(incident.title)
        self._title_words = _stems(incident.title) - _stems(incident.entity or "")
        self._on_path: dict[tuple[str, str | None], tuple[Result, str]] = {}
        self._about: dict[str, list[Signal]] = defaultdict(list)
        for signals in seen.signals.values():
            for signal in signals:
                self._about[signal.entity].append(signal)
        self.measured_symptoms = [f for f in self._felt(seen.findings) if f.kind == "shift"]
        kept, self.routine = without_daily_patterns(
            seen.findings, self.measured_symptoms, seen.days, self.scope.window.end
        )
        self.bad_days = good_and_bad_days(self.measured_symptoms, seen.days, self.scope.window.end)[1]
        self.off_path = [f for f in kept if f.port and self.on_path(f.entity, f.port)[0] == "fails"]
        elsewhere = {finding.id for finding in self.off_path}
        kept = [finding for finding in kept if finding.id not in elsewhere]
        kept = [self._as_reported(finding) for finding in kept]
        kept = context.with_recoveries(kept, roles, self.topology, self.signals)
        kept = context.with_doubtful_clocks(kept, seen.signals)
        kept = context.without_starved_ports(kept, self.topology)
        kept = context.blaming_dark_peers(kept, self.topology, self.has_no_telemetry)
        kept = context.without_proportionate_errors(kept)
        kept = context.without_healthy_callees(kept, self.signals)
        kept = context.without_idle_waits(kept, self.signals)
        kept = context.without_clean_restarts(kept, self.signals, self.scope)
        kept = context.without_spare_capacity(kept, self.signals)
        kept = [*kept, *context.stopped_calls(kept, self.topology)]
        kept = list(context.timely(kept, self._felt(kept), self.scope))
        self.findings = sorted(kept, key=lambda f: (-f.severity, f.id))
        self.by_entity: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.findings:
            if finding.significant:
                self.by_entity[finding.entity].append(finding)
        self.symptoms = self._felt(self.findings)

    def is_reported(self, signal: Signal) -> bool:
        """Whether the title complains of this signal of the subject: by its role or, lacking one, by its name."""
        if signal.entity != self.subject:
            return False
        return (
            not self._title_words.isdisjoint(_stems(signal.metric))
            if signal.role == "unknown"
            else signal.role in self.complaint
        )

    def _as_reported(self, finding: Finding) -> Finding:
        """What was reported is trouble, even if it is a fall in traffic or a series that has no role."""
        signal = self.signal_by_key.get(finding.signal)
        is_trouble = finding.flow in ("quiet", "other") and signal and self.is_reported(signal)
        return (
            finding.model_copy(update={"flow": "trouble"})
            if is_trouble and (finding.direction == "down" or finding.role == "unknown")
            else finding
        )

    def _felt(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that measure what was reported."""
        recent = [f for f in findings if f.significant and self.is_current(f)]
        if not self.subject:
            return [f for f in recent if f.flow in ("trouble", "retry", "queue")] or [
                f for f in recent if f.flow != "other"
            ]
        own = [f for f in recent if self.subject in (f.entity, f.observer) and f.flow in FELT_FLOWS]
        loud = [f for f in own if f.flow != "quiet" and f.entity == self.subject]
        return [f for f in loud if f.has_role((*self.complaint, "unknown"))] or loud or own

    def is_current(self, finding: Finding) -> bool:
        """Whether it belongs to this incident: an alert may fire some time after what it is about has passed."""
        return finding.ended is None or finding.ended >= self.scope.noticed - self.scope.incident.length

    def signals(self, entity: str) -> list[Signal]:
        return self._about.get(entity, [])

    @cached_property
    def signal_by_key(self) -> dict[str, Signal]:
        return {signal.key: signal for signals in self._about.values() for signal in signals}

    @cached_property
    def is_mapped(self) -> bool:
        """Whether the topology can be trusted to say that something is unrelated."""
        calls = self.topology.calls
        if not self.seen.edges_complete:
            return False
        if not self.subject:
            return bool(calls)
        return self.subject in calls and self.topology.is_declared

    @cached_property
    def needed(self) -> dict[str, list[str]]:
        """What the subject depends on, nearest first, each with the route to it."""
        if not self.subject:
            return {entity: [entity] for entity in self.topology.calls}
        return self.topology.routes_from(self.subject)

    def entities_at(self, place: Place, origin: str, port: str | None = None) -> list[str]:
        topology = self.topology
        if place == "link_peer":
            far = topology.far_end(origin, port)
            return [far[0]] if far else topology.link_peers(origin)
        if place == "symptom":
            return [self.subject] if self.subject else sorted({finding.entity for finding in self.symptoms})
        if place == "origin":
            return [origin]
        return {"dependency": topology.dependencies, "dependent": topology.dependents, "sibling": topology.siblings}[
            place
        ](origin)

    def is_dark(self, entity: str) -> bool:
        """It was asked for, and neither source covers the incident."""
        return not self.seen.is_unread(entity) and not any(self.seen.sees(entity, kind) for kind in ("metrics", "logs"))

    def has_no_telemetry(self, entity: str) -> bool:
        return self.is_dark(entity) and not self.seen.signals.get(entity) and not self.seen.templates.get(entity)

    def change_roles(self, change: Change) -> tuple[str, ...]:
        return self.roles.of_change(change.summary, change.diff)

    def on_path(self, entity: str, port: str | None) -> tuple[Result, str]:
        key = (entity, port_key(port))
        if key not in self._on_path:
            self._on_path[key] = self._judge_port(entity, port)
        return self._on_path[key]

    def _judge_port(self, entity: str, port: str | None) -> tuple[Result, str]:
        far = self.topology.far_end(entity, port)
        carried = [rate for end in ((entity, port), far) if end and (rate := self.traffic_on(*end)) is not None]
        busy = bool(carried) and max(carried) > 0
        if entity not in self.topology.ports:
            return "unknown", "the topology names none of its ports"
        if not self.subject:
            return (
                ("holds", "it carries traffic")
                if busy and max(carried) > _IDLE_BYTES
                else ("unknown", "no traffic is seen on it")
            )
        if not port:
            far = (entity, None)
            rates = [
                self.traffic_on(entity, self.topology.port_towards(entity, peer))
                for peer in self.topology.link_peers(entity)
            ]
            carried = [rate for rate in rates if rate is not None]
            busy = bool(carried) and max(carried) > 0
        if not far:
            return "fails", "it is on no link of the topology"
        if self.subject in self.topology and not {entity, far[0]} <= self.needed.keys():
            return "fails", f"it is not on a route from {self.subject}"
        if not carried:
            return "unknown", "no counter shows whether it carries traffic"
        if not busy:
            return "fails", "it carried no traffic, before or since"
        return "holds", f"it is on the route from {self.subject} and carries traffic"

    def port_matters(self, entity: str, port: str) -> bool:
        return bool(self.topology.far_end(entity, port) or self.traffic_on(entity, port))

    def traffic_on(self, entity: str, port: str | None) -> float | None:
        """The port's busy level, before or during the incident."""
        rates = [
            float(np.quantile(signal.values, 0.95))
            for signal in self.signals(entity)
            if signal.role in ("link_traffic", "link_usage") and port_key(signal.port) == port_key(port)
        ]
        return max(rates, default=None)


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words_in(text).split("_") if len(word) > 4}


def _edges_from_labels(seen: Observations) -> list[Edge]:
    """A caller's series that name their callees show edges that the topology may lack."""
    pairs = {(s.observer, s.entity) for signals in seen.signals.values() for s in signals if s.observer != s.entity}
    return [Edge(source=caller, target=callee) for caller, callee in sorted(pairs - seen.declared)]


def _idle_links(topology: Topology, seen: Observations) -> set[frozenset[str]]:
    """Standby links: they are measured, and carried next to nothing before the incident."""
    usual: dict[frozenset[str], float] = defaultdict(float)
    for entity in topology.ports:
        for signal in seen.signals.get(entity, []):
            if signal.role == "link_traffic" and (far := topology.far_end(entity, signal.port)):
                link = frozenset((entity, far[0]))
                usual[link] = max(usual[link], float(np.median(signal.values[: len(signal.values) // 3 + 1])))
    busiest = max(usual.values(), default=0.0)
    return {link for link, level in usual.items() if level < busiest / 1000}

"""One incident's findings, each about the entity that it concerns, placed on the topology."""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import cached_property

from ops_rca.knowledge.outcomes import is_refusal
from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.checks import Place
from ops_rca.model.finding import HARMS, Finding
from ops_rca.model.incident import Incident
from ops_rca.reasoning import background, callees, echoes, sides, testimony, ways
from ops_rca.reasoning.account import Account
from ops_rca.reasoning.ports import Ports
from ops_rca.reasoning.topology import Topology
from ops_rca.reasoning.traces.findings import Traced
from ops_rca.reasoning.traces.statements import with_lost_statements
from ops_rca.signals.days import good_and_bad_days, without_daily_patterns
from ops_rca.signals.directory import Directory
from ops_rca.signals.episode import is_current
from ops_rca.signals.observations import Observations
from ops_rca.signals.series import Signal
from ops_rca.signals.sizes import requests_among
from ops_rca.signals.templates import Template
from ops_rca_connectors.reading import Change

_4XX = re.compile(r"(?i)\b4(?:xx|0[0-9]|1[0-5]|2[29])\b(?! ?(?:ms|s\b|%))")


class Case:
    def __init__(self, incident: Incident, seen: Observations, roles: Roles, given: Topology | None = None) -> None:
        """`given` is the topology of `seen.edges`, if an earlier round has built it."""
        self.incident, self.seen, self.roles, self.scope = incident, seen, roles, seen.scope
        self.subject = incident.entity
        self.complaint = roles.of_complaint(incident.title)
        self.given = self.declared = given or Topology(seen.edges)
        addresses = [one for reading in seen.inventories.values() for one in reading.addresses]
        self.directory = Directory(
            {*seen.listed, *self.declared.calls, *seen.services}, seen.signals, seen.templates, roles, addresses
        )
        self.traced = Traced(self)
        if edges := self.traced.edges():
            self.declared = Topology([*seen.edges, *edges])
        self.ports = Ports(self.declared, seen.signals, self.subject, roles)
        if link := self.ports.missing_link():
            self.declared = Topology([*self.declared.edges, link])
            self.ports = Ports(self.declared, seen.signals, self.subject, roles)
        self._templates = {template.key: template for found in seen.templates.values() for template in found}
        self.signal_by_key = {s.key: testimony.about_its_peer(s, self) for own in seen.signals.values() for s in own}
        self._about: dict[str, list[Signal]] = defaultdict(list)
        for signal in self.signal_by_key.values():
            self._about[signal.entity].append(signal)

        self.restarts = [finding for finding in seen.findings if finding.role in roles.having("restart")]
        found = [self._as_reported(one) for finding in seen.findings for one in testimony.attributed(finding, self)]
        found += self.traced.findings()
        self.subject = self._front_door(found) or self.subject
        self.measured_symptoms = [f for f in self._felt(found) if f.kind == "shift" and not f.chronic]
        end = self.scope.window.end
        found, self.routine = without_daily_patterns(found, self.measured_symptoms, seen.days, end)
        self.bad_days = good_and_bad_days(self.measured_symptoms, seen.days, end)[1]
        self.topology = self.declared.with_use(testimony.observed_edges(found, self), self.ports.idle_links())
        self.off_path = [f for f in found if f.port and self.ports.on_path(f.entity, f.port)[0] == "fails"]
        elsewhere = {finding.id for finding in self.off_path}
        self.findings = self._of_the_episode([finding for finding in found if finding.id not in elsewhere])
        self.topology = self.topology.with_use(testimony.edges_shown(self), self.ports.idle_links())
        self._index()
        self.symptoms = self._felt(self.findings)
        self.account = Account()

    def with_account(self, account: Account) -> "Case":
        """With what state shows among its findings, and without those that it shows to be harmless."""
        case, aside = copy(self), {finding.id for finding in account.set_aside}
        states = [*(defect.finding for defect in account.defects), *account.harms]
        case.account = account
        case.findings = [*states, *(finding for finding in self.findings if finding.id not in aside)]
        case.symptoms = [
            *account.symptoms,
            *(f for f in self.symptoms if f.id not in aside and f not in account.symptoms),
        ]
        case._index()
        return case

    def _index(self) -> None:
        self.by_entity: dict[str, list[Finding]] = defaultdict(list)
        self.by_observer: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.findings:
            if finding.significant:
                self.by_entity[finding.entity].append(finding)
                self.by_observer[finding.observer].append(finding)

    def _of_the_episode(self, found: list[Finding]) -> list[Finding]:
        found = background.with_recoveries(found, self)
        found = background.without_clean_restarts(found, self)
        found = background.with_wrong_clocks(found, self)
        found = list(background.in_episode(found, self))
        found = sides.with_dark_ports(found, self)
        found = sides.with_slow_ways(found, self)
        found = sides.with_health_checks(found, self)
        found = callees.with_unseen_callees(found, self)
        found = callees.with_unreadable_answers(found, self)
        found = callees.with_unmeasured_callees(found, self)
        found = ways.with_changed_ways(found, self)
        found = echoes.with_library_errors(found, self)
        found = echoes.with_relayed_errors(found, self)
        found = echoes.with_named_twins(found, self)
        found = sides.with_refusals(found, self)
        found = sides.with_failed_calls(found, self)
        found = sides.with_host_states(found, self)
        found = sides.about_consumers(found, self)
        found = background.without_proportionate_lines(found, self)
        found = background.without_idle_waits(found, self)
        found = background.without_drifting_limits(found, self)
        found = background.without_failed_work(found)
        found = background.with_stopped_calls(found, self)
        found = with_lost_statements(found, self)
        return sorted(found, key=lambda finding: (-finding.severity, finding.id))

    def _front_door(self, found: list[Finding]) -> str | None:
        """Where a harm shows that the subject cannot see: a probe tries few routes, and a proxy may time none."""
        harms = [f for f in found if self.is_harm(f) and not f.chronic and f.kind != "silent"]
        if not self.subject:
            return None
        is_prober = self.directory.is_prober(self.subject)
        watched = {s.entity for s in self.signal_by_key.values() if s.observer == self.subject} - {self.subject}
        is_placed = not is_prober or watched or self.declared.used_by(self.subject)
        if is_placed and any(self.is_at_subject(f) and f.severity >= LIMITS.harmed for f in harms):
            return None
        grave = [f for f in harms if f.severity >= LIMITS.grave and f.source_kind == "metrics"]
        if is_prober:
            called = {f.entity for f in found if f.is_testimony and f.observer != self.subject}
            doors = {f.observer for f in grave if f.observer in watched or not (watched or f.observer in called)}
        else:
            own = self.seen.signals.get(self.subject, ())
            is_timed = any(self.roles[s.role].harm == "delay" and not self.roles[s.role].says for s in own)
            behind = self.given.used_by(self.subject) if requests_among(own, self.roles) and not is_timed else []
            doors = {f.observer for f in grave if f.nature == "delay" and [f.observer] == behind}
        requests = {e: requests_among(self.seen.signals.get(e, ()), self.roles) for e in sorted(doors)}
        served = {e: sum(float(s.values.mean()) for s in counts) for e, counts in requests.items()}
        return max(served, key=served.__getitem__, default=None)

    def is_reported(self, signal: Signal) -> bool:
        """Whether the title complains of this signal of the subject: by its role or, lacking one, by its name."""
        if signal.entity != self.subject:
            return False
        if self.roles[signal.role].up == self.roles[signal.role].down == "other":
            return not (_stems(self.incident.title) - _stems(self.subject)).isdisjoint(_stems(signal.metric))
        return signal.role in self.complaint

    def _as_reported(self, finding: Finding) -> Finding:
        """What was reported is harm, even if it is a fall in traffic or a series that has no role."""
        signal = self.signal_by_key.get(finding.signal)
        if self._is_the_refusal_reported(finding, signal):
            return finding.but(role="server_errors", flow="trouble", nature="failure")
        is_harm = finding.flow in ("quiet", "other") and signal and self.is_reported(signal)
        if finding.role in self.roles.having("work") and finding.level > finding.baseline * LIMITS.faint:
            is_harm = False  # there may simply be less to do
        return finding.but(flow="trouble", nature="stall") if is_harm else finding

    def _is_the_refusal_reported(self, finding: Finding, signal: Signal | None) -> bool:
        """A 4xx is the client's mistake, unless it is what the title complains of."""
        if finding.observer != self.subject or finding.direction != "up" or not _4XX.search(self.incident.title):
            return False
        if signal:
            return finding.nature == "load" and is_refusal(signal.labels)
        return finding.is_line and bool(_4XX.fullmatch(str(self.template_of(finding).status)))

    def is_at_subject(self, finding: Finding) -> bool:
        return self.subject is None or self.subject in (finding.entity, finding.observer)

    def is_harm(self, finding: Finding) -> bool:
        """Whether somebody is worse off for it, now. A few milliseconds harm nobody."""
        is_felt = finding.seconds is None or finding.seconds >= LIMITS.felt_delay
        return finding.significant and finding.nature in HARMS and is_felt and is_current(finding, self.scope)

    def _felt(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that measure what was reported; with no entity, the gravest in the fleet."""
        own = [f for f in findings if self.is_at_subject(f) and self.is_harm(f)]
        if self.subject:
            own = own or self._diluted(findings)
            own = [f for f in own if f.nature != "stall" or not f.is_testimony]
            loud = [f for f in own if f.kind != "silent"]
            return [f for f in loud if f.has_role(tuple(self.complaint)) or f.nature == "stall"] or loud or own
        moved = [f for f in findings if f.significant and is_current(f, self.scope)]
        moved = [f for f in moved if f.nature not in ("other", "resource") and f.severity >= LIMITS.harmed]
        # Among a whole fleet's series, a single one that moves without harm is chance.
        return own or (moved if moved[1:] or any(f.nature == "fault" for f in moved) else [])

    def _diluted(self, findings: Sequence[Finding]) -> list[Finding]:
        """A mean over all calls hides a slow route. It shows harm all the same, if the callee's own time does."""
        slow = {f.entity for f in findings if f.nature == "delay" and self.is_harm(f) and f.severity >= LIMITS.grave}
        calls = (f for f in findings if f.observer == self.subject and f.entity in slow and f.nature == "delay")
        return [f for f in calls if f.significant and is_current(f, self.scope)]

    def signals(self, entity: str) -> list[Signal]:
        return self._about.get(entity, [])

    def template_of(self, finding: Finding) -> Template:
        return self._templates[finding.signal]

    def publishes(self, entity: str) -> bool:
        return any(signal.role in self.roles.having("publishes") for signal in self.signals(entity))

    @cached_property
    def is_mapped(self) -> bool:
        """Whether the topology can be trusted to say that something is unrelated."""
        if not self.seen.edges_complete:
            return False
        if not self.subject:
            return bool(self.topology.calls)
        return self.subject in self.given and self.given.is_declared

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
        """It was asked for, and no source covers the incident."""
        if entity in self.seen.stated:
            return False
        return not self.seen.is_unread(entity) and not any(self.seen.sees(entity, kind) for kind in ("metrics", "logs"))

    def has_no_telemetry(self, entity: str) -> bool:
        return self.is_dark(entity) and not self.seen.signals.get(entity) and not self.seen.templates.get(entity)

    def change_roles(self, change: Change) -> tuple[str, ...]:
        return self.roles.of_change(change.summary, change.diff)


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words_in(text).split("_") if len(word) > 4}

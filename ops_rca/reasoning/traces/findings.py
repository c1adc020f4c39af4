"""What traces show of each service, as findings."""

import re
from collections.abc import Iterator
from statistics import median
from typing import TYPE_CHECKING, Any

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Amount, Message, said
from ops_rca.signals.contrast import Contrast
from ops_rca.signals.directory import is_numeric
from ops_rca.signals.sizes import doublings, severity_of_share
from ops_rca.signals.traced import Calls, Made, Service, kind_of
from ops_rca.signals.visits import Visit
from ops_rca_connectors.reading import Edge

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case

_ADDRESS = re.compile(r"(?:\w+://(?:[^/@\s]*@)?)?([\w.-]+)(?::(\d+))?")
_FELT_SECONDS = 0.01


class Traced:
    def __init__(self, case: "Case") -> None:
        self._case, self.services = case, case.seen.services
        self.examples: dict[str, Visit] = {}  # a typical request for each finding, by its signal
        self._entities = {name: self._entity(name) for one in self.services.values() for name in one.calls}

    def entity_of(self, callee: str) -> str | None:
        return self._entities[callee]

    def _entity(self, callee: str) -> str | None:
        """A service, or whoever lives at that address, or the one server of that product, or a third party."""
        case, found = self._case, _ADDRESS.fullmatch(callee)
        if callee in self.services or not found:
            return callee if callee in self.services else None
        if known := case.directory.at(found[1], found[2] or ""):
            return known
        servers = case.directory.serving(case.roles.products_serving(found[1]), sorted(case.seen.listed))
        if len(servers) == 1:
            return servers[0]
        return None if is_numeric(found[1]) or found[1] == "localhost" or servers else found[1]

    def times_calls(self, caller: str, callee: str) -> bool:
        """Whether the caller's spans show how its calls to the callee have gone since the incident was noticed."""
        calls = self.services[caller].calls.items() if caller in self.services else ()
        made = (call for name, one in calls if self.entity_of(name) == callee for _, call in one.made)
        return any(call.span.start >= self._case.scope.noticed for call in made)

    def edges(self) -> list[Edge]:
        pairs = {(entity, self.entity_of(name)) for entity, one in self.services.items() for name in one.calls}
        return [
            Edge(source=caller, target=callee)
            for caller, callee in sorted(pairs, key=str)
            if callee and callee != caller
        ]

    def findings(self) -> Iterator[Finding]:
        for entity, service in self.services.items():
            found = list(self._of_service(entity, service))
            found += [one for name, calls in service.calls.items() for one in self._of_calls(entity, name, calls)]
            # What says why a service is slow weighs as much as that it is.
            slow = max((finding.severity for finding in found if finding.role == "latency"), default=0)
            for finding in found:
                is_why = finding.role == "own_time" and finding.significant
                yield finding.but(severity=max(finding.severity, slow)) if is_why else finding

    def _of_service(self, entity: str, service: Service) -> Iterator[Finding]:
        if slow := service.slow:
            visit = slow.typical.item
            message = said("traces.slow", name=kind_of(visit), **_times(slow), **self._scope(slow, service))
            yield self._delay("latency", entity, entity, said("traces.slow.gist"), message, slow, visit)
        if own := service.own:
            visit = own.typical.item
            message = said(
                "traces.own",
                entity=entity,
                name=visit.span.name,
                part=self._part(own),
                **_times(own),
                **self._scope(own, service),
            )
            yield self._delay(
                "own_time", entity, entity, said("traces.own.gist", name=visit.span.name), message, own, visit
            )
        if failing := service.failing:
            yield self._failure(entity, failing, service)
        if skipped := service.skipped:
            visit, step = skipped.typical.item, skipped.kind
            name = visit.span.name
            message = said(
                "traces.skipped", name=name, step=step, before=skipped.before, **self._scope(skipped, service)
            )
            size = doublings(0, len(skipped.odd), 6.0)
            # A sample does not prove that a thing did not happen, so this is on no chain.
            yield self._finding(
                "skipped", entity, entity, said("traces.skipped.gist", step=step), message, skipped, visit, size
            ).but(kind="silent", direction="down", flow="trouble", nature="stall")

    def _failure(self, entity: str, failing: Contrast[Visit], service: Service) -> Finding:
        here = [one.item for one in failing.odd if not any(call.span.failed for call in one.item.calls)]
        begins_here = len(here) > LIMITS.most * len(failing.odd)
        visit = max(here, key=lambda one: bool(one.error)) if begins_here else failing.typical.item
        tags = self._tags(visit.error) if begins_here else ()
        error = said("traces.error", error=visit.error) if visit.error else ""
        values = {"name": visit.span.name, "error": error, "before": failing.odd_before / max(failing.before, 1)}
        scope = self._scope(failing, service)
        message = (
            said("traces.begins", here=len(here), **values, **scope)
            if begins_here
            else said("traces.fails", **values, **scope)
        )
        if failing.is_exact:
            message = said(
                "traces.counted", share=failing.share, onset=failing.onset, name=visit.span.name, error=error
            )
        gist = (
            said("traces.begins.gist", name=visit.span.name, error=error) if begins_here else said("traces.fails.gist")
        )
        role = next(
            (tag for tag in tags if "local" in self._case.roles[tag].traits),
            "errors" if begins_here else "server_errors",
        )
        finding = self._finding(role, entity, entity, gist, message, failing, visit, severity_of_share(failing.share))
        return finding.but(share=failing.share, tags=(*tags, "errors"))

    def _of_calls(self, entity: str, name: str, calls: Calls) -> Iterator[Finding]:
        callee, service = self.entity_of(name), self.services[entity]
        about, shown = callee or entity, callee or name or said("traces.unnamed")
        answered = sum(call.callee is not None for _, call in calls.made) > LIMITS.most * len(calls.made)
        if transit := calls.transit:
            message = said("traces.transit", caller=entity, callee=shown, **_times(transit), **self._scope(transit))
            yield self._delay(
                "transit", about, entity, said("traces.transit.gist"), message, transit, transit.typical.item[0]
            )
        if (slow := calls.slow) and not (answered and (calls.transit or self.services.get(name, Service()).slow)):
            visit, call = slow.typical.item
            message = said(
                "traces.waits", caller=entity, callee=shown, name=call.span.name, **_times(slow), **self._scope(slow)
            )
            yield self._delay(
                "call_latency", about, entity, said("traces.waits.gist", name=call.span.name), message, slow, visit
            )
        if lost := calls.unanswered:
            yield self._unanswered(entity, name, calls, lost)
        if many := calls.multiplied:
            visit, usual, now = many.typical.item, many.usual[many.kind], many.typical.value
            counts = {"name": visit.span.name, "callee": shown, "before": usual, "now": now}
            message = said("traces.multiplied", **counts, **self._scope(many, service))
            gist = said("traces.multiplied.gist", callee=shown)
            role = "retries" if any(call.span.failed for one, call in calls.made if one is visit) else "work"
            load = self._finding(role, entity, entity, gist, message, many, visit, doublings(usual, now), name)
            yield load.but(baseline=usual, level=now)
            if service.slow and not (service.own or calls.slow or calls.unanswered):
                yield self._delay("own_time", entity, entity, gist, message, service.slow, visit)

    def _unanswered(self, entity: str, name: str, calls: Calls, lost: Contrast[Made]) -> Finding:
        """A client's span that failed with no server's behind it is testimony about its peer."""
        (visit, call), roles, callee = lost.typical.item, self._case.roles, self.entity_of(name)
        tags = self._tags(call.span.error)
        role = next((tag for tag in tags if roles[tag].says or roles[tag].traits), "call_errors")
        error = said("traces.error", error=call.span.error) if call.span.error else ""
        is_new = bool(name) and all(one.span.start >= lost.onset.start for one, _ in calls.made)
        values: dict[str, Any] = {
            "caller": entity,
            "callee": callee or name or said("traces.unnamed"),
            "error": error,
            **self._scope(lost),
        }
        message = said("traces.stray", **values) if is_new else said("traces.unanswered", **values)
        gist = said("traces.unanswered.gist", caller=entity, error=error)
        # An address that nobody used before points back at the caller, and so does its own mistake.
        is_callers = not callee or is_new or "local" in roles[role].traits
        about = entity if is_callers or not callee else callee
        finding = self._finding(role, about, entity, gist, message, lost, visit, severity_of_share(lost.share), name)
        says = next((says for tag in tags if (says := roles[tag].says)), "failed")
        return finding.but(
            share=lost.share,
            tags=tags,
            says=says,
            own=finding.own or is_new,
            other=name if is_callers and name else None,
        )

    def _tags(self, error: str) -> tuple[str, ...]:
        roles = self._case.roles
        return (
            tuple(tag for tag in roles.tags_of_log(error, "ERROR", error) if roles[tag].up == "trouble")
            if error
            else ()
        )

    def _part(self, own: Contrast[Visit]) -> Message | str:
        """How much of what whole requests gained is spent here."""
        ours = {one.item.trace: 0.0 for one in own.odd}
        for one in own.odd:
            ours[one.item.trace] += one.value - own.usual[one.kind]
        slow = (
            one for service in self.services.values() if service.slow for one in service.slow.odd if one.item.is_root
        )
        usual = {
            kind: took
            for service in self.services.values()
            if service.slow
            for kind, took in service.slow.usual.items()
        }
        pairs = [(ours[one.item.trace], one.value - usual[one.kind]) for one in slow if one.item.trace in ours]
        if not pairs:
            return ""
        whole = median(added for _, added in pairs)
        return said(
            "traces.part", here=Amount(min(median(here for here, _ in pairs), whole), "s"), whole=Amount(whole, "s")
        )

    def _scope(self, found: Contrast[Any], service: Service | None = None) -> dict[str, Any]:
        sick = {one.item.span.replica for one in found.odd} if service else set()
        serving = {v.span.replica for v in service.visits if v.span.start >= found.onset.end} if service else set()
        only = (
            said("traces.only", replicas=sorted(sick))
            if sick and "" not in sick and sick < serving and len(found.odd) > 5
            else ""
        )
        return {"count": len(found.odd), "among": found.among, "onset": found.onset, "only": only}

    def _delay(
        self, role: str, entity: str, observer: str, gist: Message, message: Message, found: Contrast[Any], visit: Visit
    ) -> Finding:
        before, level = found.usual[found.kind], found.typical.value
        # What is added to the mean: a stall in one request of ten weighs a tenth.
        added = (level - before) * min(found.weight / LIMITS.most, 1)
        size = doublings(before, before + added, _FELT_SECONDS)
        finding = self._finding(role, entity, observer, gist, message, found, visit, size, entity)
        return finding.but(seconds=added, baseline=before, level=level, unit="s", tags=(role, "latency"))

    def _finding(
        self,
        role: str,
        entity: str,
        observer: str,
        gist: Message,
        message: Message,
        found: Contrast[Any],
        visit: Visit,
        severity: float,
        key: str = "",
    ) -> Stated:
        known, signal = self._case.roles[role], f"{observer}/traces {role} {key}"
        self.examples[signal] = visit
        return Stated(
            signal=signal,
            entity=entity,
            observer=observer,
            source_kind="traces",
            kind="state",
            role=role,
            direction="up",
            flow=known.up or "other",
            nature=known.nature("up"),
            name=self._case.seen.traces_query or visit.trace.id,
            onset=found.onset,
            ended=found.ended,
            baseline=0,
            level=1,
            severity=severity,
            significant=severity >= LIMITS.harmed,
            own="own" in known.traits,
            says=known.says,
            gist=gist,
            message=said("traces.such_as", what=message, trace=visit.trace.id),
            read_from="traces",
            link=visit.trace.link,
        )


def _times(found: Contrast[Any]) -> dict[str, Any]:
    return {"before": Amount(found.usual[found.kind], "s"), "now": Amount(found.typical.value, "s")}

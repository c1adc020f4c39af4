"""What a person could do about a cause, and the network path that it breaks. Nothing here is carried out."""

import shlex

from ops_rca.model.hypothesis import Remedy
from ops_rca.model.report import Action, Hop
from ops_rca.reasoning.account import Repair
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.ranking import Origin
from ops_rca.report.chain import Step, place_of
from ops_rca.report.wording import say, term, worded

_IRREVERSIBLE = ("maintenance", "restart", "event", "annotation", "job")


def actions_for(origin: Origin, chain: list[Step], case: Case) -> list[Action]:
    entity, remedy = origin.entity, origin.named.mechanism.remedy if origin.named else None
    recovers = say("action.recovers", entity=case.subject or entity)
    verify = term(remedy.verify).replace("{entity}", entity) if remedy else recovers
    own = [
        Action(entity=entity, kind="rollback", verify=verify, operation=say("action.rollback", **dict(change)))
        for change in origin.changes
        if change.kind not in _IRREVERSIBLE
    ]
    if origin.defect and origin.defect.repairs:
        # The exact repair is safer than undoing a whole change.
        return [*(_action(entity, repair, case) for repair in origin.defect.repairs), *own]
    # Only a tie picks the change to undo.
    if remedy and remedy.kind != "rollback":
        port = f" {origin.site.port}" if origin.site.port else ""
        operation = term(remedy.operation).replace(" {port}", port).replace("{entity}", entity)
        operation = operation.replace("{place}", place_of(origin, case))
        # On a device the exact operation is safer than undoing a whole change.
        look = _command(remedy, entity, case)
        place = 0 if entity in case.topology.links else len(own)
        own.insert(place, Action(entity=entity, kind=remedy.kind, operation=operation, verify=verify, command=look))
    own = own or [Action(entity=entity, operation=_where_to_look(origin, case), verify=recovers)]
    calming = [
        Action(
            entity=step.cause_entity,
            kind="limit_retries",
            operation=say("action.loop", entity=step.cause_entity, loaded=step.effect_entity),
            verify=say("action.loop.verify"),
        )
        for step in chain
        if step.part == "loop"
    ]
    return [*calming, *own] if origin.findings[0].ended else [*own, *calming]


def _action(entity: str, repair: Repair, case: Case) -> Action:
    operation, verify = (worded(message, case.roles) for message in (repair.operation, repair.verify))
    return Action(entity=entity, kind=repair.kind, operation=operation, verify=verify, command=repair.look)


def _command(remedy: Remedy, entity: str, case: Case) -> str | None:
    """A device has no shell, and nobody can log in to a third party."""
    if entity in case.topology.links or case.has_no_telemetry(entity):
        return None
    kind = next((kind for kind in (*case.directory.products_of(entity), "any") if kind in remedy.look), None)
    return remedy.look[kind].replace("{entity}", shlex.quote(entity)) if kind else None


def _where_to_look(origin: Origin, case: Case) -> str:
    lead, at = origin.findings[0], origin.site.onset.end
    if lead.role in case.roles.having("liveness"):
        return say("action.revive", place=place_of(origin, case))
    if line := next((finding for finding in origin.findings if finding.is_line and finding.own), None):
        return say("action.inspect_line", entity=origin.entity, at=at, line=line.name)
    return say("action.inspect", case.roles, entity=origin.entity, roles=(lead.role,), at=at)


def hops_through(origin: Origin, case: Case) -> list[Hop]:
    """The path from the symptom's end, through the origin, to the far end."""
    topology, entity = case.topology, origin.entity
    if origin.defect:
        return origin.defect.hops
    if entity not in topology.links or not case.subject or entity not in case.needed:
        return []
    devices = topology.link_route(case.subject, entity)
    far = topology.far_end(entity, origin.site.port)
    if far and far[0] not in devices:
        devices.append(far[0])
    targets = [signal.labels.get("target", "") for signal in case.signals(case.subject) if signal.role == "probe"]
    # With no probe to name the far end, it is the busiest device that leads nowhere further.
    ends = [end for end in case.needed if end != case.subject and len(topology.link_peers(end)) == 1][:50]
    ends.sort(
        key=lambda end: -(case.ports.traffic_on(end, topology.port_towards(end, topology.link_peers(end)[0])) or 0)
    )
    onward = [route for end in (*targets, *ends) if (route := topology.link_route(devices[-1], end))[1:]]
    devices += next((route[1:] for route in onward if set(devices).isdisjoint(route[1:])), [])
    return [
        Hop(
            entity=device,
            in_port=topology.port_towards(device, devices[index - 1]) if index else None,
            out_port=topology.port_towards(device, devices[index + 1]) if index + 1 < len(devices) else None,
            faulty=device == entity,
        )
        for index, device in enumerate(devices)
    ]

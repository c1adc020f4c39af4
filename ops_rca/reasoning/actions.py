"""What a person could do about a cause, and the network path that it breaks. Nothing here is carried out."""

from ops_rca.model.report import Action, Hop
from ops_rca.reasoning import wording
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.chain import Step
from ops_rca.reasoning.origins import Origin

_IRREVERSIBLE = ("maintenance", "restart", "event", "annotation", "job")


def actions_for(origin: Origin, chain: list[Step], case: Case) -> list[Action]:
    entity, actions = origin.entity, []
    remedy = origin.named.mechanism.remedy if origin.named else None
    recovers = f"{case.subject or entity} returns to its baseline"
    loop = next((step for step in chain if step.part == "loop"), None)
    trigger_gone = bool(origin.path) and origin.path[0].ended is not None
    if loop:
        operation = f"Cap or pause the retries of {loop.cause_entity}, which keep the load on {loop.effect_entity} up"
        actions.append(
            Action(
                entity=loop.cause_entity,
                kind="limit_retries",
                operation=operation,
                verify="its retries fall and stay low",
            )
        )
    own = []
    for change in origin.changes:
        if change.kind not in _IRREVERSIBLE:
            operation = f'Roll back the {change.kind} "{wording.clipped(change.summary, 60)}" on {entity}'
            own.append(
                Action(
                    entity=entity, kind="rollback", operation=operation, verify=remedy.verify if remedy else recovers
                )
            )
    if remedy and not (own and remedy.kind == "rollback"):
        operation = remedy.operation.replace(" {port}", f" {origin.site.port}" if origin.site.port else "").replace(
            "{entity}", entity
        )
        mend = Action(
            entity=entity, kind=remedy.kind, operation=operation, verify=remedy.verify.replace("{entity}", entity)
        )
        # On a device the exact operation is safer than undoing a whole change.
        own.insert(0 if entity in case.topology.links else len(own), mend)
    if not own:
        what = case.roles[origin.own[0].role].title if origin.own else "its findings"
        own.append(
            Action(
                entity=entity,
                operation=f"Inspect {entity}, starting from {what} at {wording.clock(origin.site.onset.end)} UTC",
                verify=recovers,
            )
        )
    return [*actions, *own] if trigger_gone else [*own, *actions]


def hops_through(origin: Origin, case: Case) -> list[Hop]:
    """The path from the symptom's end, through the origin, to the far end."""
    topology, entity = case.topology, origin.entity
    if entity not in topology.links or not case.subject or entity not in case.needed:
        return []
    devices = topology.link_route(case.subject, entity)
    far = topology.far_end(entity, origin.site.port)
    if far and far[0] not in devices:
        devices.append(far[0])
    targets = [signal.labels.get("target", "") for signal in case.signals(case.subject) if signal.role == "probe"]
    # With no probe to name the far end, it is the busiest device that leads nowhere further.
    ends = [end for end in case.needed if end != case.subject and len(topology.link_peers(end)) == 1][:50]
    ends.sort(key=lambda end: -(case.traffic_on(end, topology.port_towards(end, topology.link_peers(end)[0])) or 0))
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

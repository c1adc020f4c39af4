"""NetworkPolicies that cut a call which a workload is configured to make."""

from collections import defaultdict
from collections.abc import Iterator

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.probes import number_of
from ops_rca.reasoning.cluster.selectors import matches
from ops_rca.reasoning.cluster.services import SIDE_CHANNEL
from ops_rca.reasoning.cluster.trouble import Cause, Certainty, Trouble
from ops_rca.reasoning.cluster.view import View
from ops_rca_connectors.cluster.model import Labels, Peer, Policy, Workload
from ops_rca_connectors.cluster.wiring import Call


def policy_troubles(view: View) -> Iterator[Trouble]:
    if not view.cluster.policies:
        return
    cuts: dict[tuple[int, str], list[tuple[Workload, Workload, Policy]]] = defaultdict(list)
    for call in view.wiring.calls:
        caller, backends = call.caller, [one for one in view.wiring.backends(call.service) if one.wanted != 0]
        if call.is_loose or caller.kind == "Ingress" or caller.wanted == 0 or SIDE_CHANNEL.search(call.target.place):
            continue
        for direction in ("ingress", "egress"):
            found = [
                (one, _barring(direction, call, one, view)) for one in backends if not one.template.on_host_network
            ]
            if found and all(policy for _, policy in found) and (policy := found[0][1]):
                isolated, other = (found[0][0], caller) if direction == "ingress" else (caller, found[0][0])
                cuts[id(isolated), direction].append((isolated, other, policy))
    for (_, direction), cut in cuts.items():
        workload, others, policy = cut[0][0], list(dict.fromkeys(one.entity for _, one, _ in cut)), cut[0][2]
        gist = said(
            "cluster.policy.in" if direction == "ingress" else "cluster.policy.out", name=policy.name, others=others
        )
        yield _trouble(workload, policy, gist, frozenset(others if direction == "ingress" else ()), "sure", view)
    for workload in view.workloads.values():
        own = _selecting("ingress", workload, view)
        is_sealed = own and not any(one.ingress for one in own) and (id(workload), "ingress") not in cuts
        if is_sealed and (services := view.services_of(workload)):
            is_wanted = any(map(view.is_used, services)) or not view.knows_callers(workload.namespace)
            gist = said("cluster.policy.all", name=own[0].name)
            yield _trouble(workload, own[0], gist, frozenset(), "unsure" if is_wanted else "hint", view)


def _labels(workload: Workload) -> Labels:
    return workload.pods[-1].labels if workload.pods else workload.template.labels


def _selecting(direction: str, workload: Workload, view: View) -> list[Policy]:
    near = [one for one in view.cluster.policies if one.namespace == workload.namespace]
    return [one for one in near if getattr(one, direction) is not None and matches(one.pods, _labels(workload))]


def _barring(direction: str, call: Call, backend: Workload, view: View) -> Policy | None:
    """Policies add up, so a call is barred only if none of them allows it. The latest is the one to name."""
    isolated, other = (backend, call.caller) if direction == "ingress" else (call.caller, backend)
    policies = _selecting(direction, isolated, view)
    offered = [one for one in call.service.ports if str(one.number) == call.target.port] or call.service.ports
    containers = backend.template.containers
    numbers = {number_of(port.target, one) for port in offered for one in containers}
    ports = numbers | {port.name for one in containers for port in one.ports if str(port.number) in numbers}

    def opens(port: str, end: int) -> bool:
        in_range = port.isdecimal() and any(one.isdecimal() and int(port) <= int(one) <= end for one in numbers)
        return not port or not ports or port in ports or in_range

    for policy in policies:
        for rule in getattr(policy, direction):
            is_peer = not rule.peers or any(_may_be(peer, other, policy, view) for peer in rule.peers)
            if is_peer and (not rule.ports or any(opens(*port) for port in rule.ports)):
                return None
    return max(policies, key=lambda one: max(one.edited, one.created), default=None)


def _may_be(peer: Peer, workload: Workload, policy: Policy, view: View) -> bool:
    """What cannot be worked out counts as allowed."""
    if peer.pods is None and peer.namespaces is None:
        return not peer.is_outside
    if peer.namespaces is None:
        is_there = workload.namespace == policy.namespace
    else:
        namespace, name = view.present.get(("Namespace", "", workload.namespace)), "kubernetes.io/metadata.name"
        terms = peer.namespaces if namespace else tuple(one for one in peer.namespaces if one.key == name)
        is_there = matches(terms, {name: workload.namespace, **(namespace.labels if namespace else {})})
    return is_there and matches(peer.pods or (), _labels(workload))


def _trouble(
    workload: Workload, policy: Policy, gist: Message, callers: frozenset[str], certainty: Certainty, view: View
) -> Trouble:
    look = view.kubectl(policy.namespace, "describe", "networkpolicy", policy.name)
    mend = said("cluster.policy.mend", command=view.kubectl(policy.namespace, "edit", "networkpolicy", policy.name))
    doubt = Question(workload.entity, said("cluster.doubt.policy", name=policy.name), said("cluster.doubt.policy.next"))
    cause = Cause("network_policy", gist, mend, words=(policy.name,), doubt=doubt)
    since = max(policy.edited, workload.rolled_out) if policy.edited else None
    verify = said("cluster.verify.calls", entity=min(callers, default=workload.entity))
    return Trouble(
        workload.entity,
        workload.namespace,
        cause,
        gist,
        look,
        verify,
        "outage",
        since,
        certainty,
        workload,
        only_for=callers,
        is_latent=True,
    )

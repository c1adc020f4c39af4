"""From API objects to the model."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from ops_rca_connectors.cluster import model
from ops_rca_connectors.cluster.fields import (
    Item,
    at,
    condition,
    conditions_in,
    edited,
    key_of,
    last_applied,
    message_of,
    moment,
    named,
    selector,
    texts,
    version_of,
)
from ops_rca_connectors.cluster.objects import Objects
from ops_rca_connectors.cluster.pods import Templates
from ops_rca_connectors.cluster.workloads import Workloads

# Nearly all Events of a healthy cluster have one of these reasons.
_ROUTINE = {"Scheduled", "Pulled", "Pulling", "Created", "Started", "SuccessfulCreate", "Completed", "LeaderElection"}
_PRESSURES = (
    "MemoryPressure",
    "DiskPressure",
    "PIDPressure",
    "NetworkUnavailable",
    "KernelDeadlock",
    "ReadonlyFilesystem",
)
_PRESENT = ("Secret", "ConfigMap", "ServiceAccount", "StorageClass", "Namespace")


def condensed(objects: Objects, context: str = "") -> model.Cluster:
    """Its entities are still to be named."""
    services = list(objects.each("Service", partial(_service, _endpoints(objects))))
    config_maps: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for (namespace, name), data in objects.each("ConfigMap", lambda item: (key_of(item), texts(item.get("data")))):
        config_maps[namespace][name] = data
    names = {
        key_of(one)[1] for kind in ("Service", "Deployment", "StatefulSet") for one in objects.by_kind.get(kind, ())
    }
    inhabited = {item["metadata"]["namespace"] for items in objects.by_kind.values() for item in items}
    families = Workloads(objects)
    workloads = families.read({namespace: Templates(config_maps[namespace], names) for namespace in inhabited})
    events = sorted(objects.each("Event", partial(_event, families)), key=lambda event: event.last)
    addresses = cache(lambda: list(objects.each("Pod", _address)))
    policies = list(objects.each("NetworkPolicy", partial(_policy, addresses)))
    return model.Cluster(
        context=context,
        workloads=tuple(workloads),
        services=tuple(services),
        nodes=tuple(objects.each("Node", _node)),
        claims=tuple(objects.each("PersistentVolumeClaim", _claim)),
        volumes=tuple(objects.each("PersistentVolume", _volume)),
        quotas=tuple(objects.each("ResourceQuota", _quota)),
        autoscalers=tuple(objects.each("HorizontalPodAutoscaler", _autoscaler)),
        policies=tuple(policies),
        present=tuple(one for kind in _PRESENT for one in objects.each(kind, partial(_present, kind))),
        events=tuple(events),
        taken=objects.taken or max([_latest(objects, workloads, services), *(one.edited for one in policies)]),
        listed={kind: tuple(sorted(where)) for kind, where in objects.listed.items() if not objects.malformed[kind]},
    )


def _latest(objects: Objects, workloads: list[model.Workload], services: list[model.Service]) -> float:
    def heartbeat(node: Item) -> float:
        return max((moment(one.get("lastHeartbeatTime")) for one in at(node, "status", "conditions") or ()), default=0)

    pods = [pod for workload in workloads for pod in workload.pods]
    states = [state for pod in pods for state in pod.containers]
    times = [
        *objects.each("Event", _last_seen),
        *objects.each("Node", heartbeat),
        *(max(one.created, one.edited) for group in (workloads, services) for one in group),
        *(one.since for workload in workloads for one in workload.conditions),
        *(max(pod.created, pod.since) for pod in pods),
        *(max(state.running_since or 0, state.exit.finished if state.exit else 0) for state in states),
    ]
    return max(times, default=0)


def _last_seen(item: Item) -> float:
    last = at(item, "series", "lastObservedTime") or item.get("lastTimestamp") or item.get("deprecatedLastTimestamp")
    return moment(last or item.get("eventTime") or item["metadata"].get("creationTimestamp"))


def _event(families: Workloads, item: Item) -> model.Event | None:
    reason, about = item.get("reason") or "", item.get("involvedObject") or item.get("regarding")
    if reason in _ROUTINE or not about or not about.get("name"):
        return None
    kind, name = about.get("kind") or "", about["name"]
    namespace = "" if kind == "Node" else about.get("namespace") or item["metadata"]["namespace"]
    uid = families.uids.get((namespace, name)) if kind == "Pod" else None
    if uid and about.get("uid") not in (uid, None):
        kind = "FormerPod"  # a StatefulSet's pod has the name of the one before it
    container = re.search(r"\{(.+)\}", about.get("fieldPath") or "")
    first = moment(item.get("firstTimestamp") or item.get("deprecatedFirstTimestamp") or item.get("eventTime"))
    return model.Event(
        kind=kind,
        namespace=namespace,
        name=name,
        owner=families.owner_name(namespace, about.get("kind") or "", name),
        container=container[1] if container else "",
        reason=reason,
        message=message_of(item.get("message") or item.get("note")),
        count=at(item, "series", "count") or item.get("count") or item.get("deprecatedCount") or 1,
        first=first or _last_seen(item),
        last=_last_seen(item),
    )


def _endpoints(objects: Objects) -> dict[tuple[str, str], int]:
    def of_slice(item: Item) -> tuple[tuple[str, str], int]:
        key = key_of(item)[0], at(item, "metadata", "labels", "kubernetes.io/service-name")
        return key, sum(at(one, "conditions", "ready") is not False for one in item.get("endpoints") or ())

    def of_endpoints(item: Item) -> tuple[tuple[str, str], int]:
        return key_of(item), sum(len(subset.get("addresses") or ()) for subset in item.get("subsets") or ())

    sliced: Counter[tuple[str, str]] = Counter()
    for key, count in objects.each("EndpointSlice", of_slice):
        sliced[key] += count
    return dict(objects.each("Endpoints", of_endpoints)) | dict(sliced)


def _ports(spec: Item) -> tuple[model.Port, ...]:
    return tuple(
        model.Port(
            number=one["port"],
            name=one.get("name") or "",
            protocol=one.get("protocol") or "TCP",
            target=str(one.get("targetPort") or one["port"]),
        )
        for one in spec.get("ports") or ()
    )


def _service(endpoints: dict[tuple[str, str], int], item: Item) -> model.Service:
    spec, applied = item.get("spec") or {}, last_applied(item)
    drifted: list[Any] = [
        part
        for part, read in (("selector", lambda one: texts(one.get("selector"))), ("ports", _ports))
        if applied and read(applied) != read(spec)
    ]
    return model.Service(
        **named(item),
        type=spec.get("type") or "ClusterIP",
        selector=texts(spec.get("selector")),
        ports=_ports(spec),
        address=spec.get("clusterIP") or "",
        external_name=spec.get("externalName") or "",
        endpoints=endpoints.get(key_of(item)),
        edited=edited(item),
        drifted=tuple(drifted),
        version=version_of(item),
    )


def _node(item: Item) -> model.Node:
    troubles = {("Ready", "False"), ("Ready", "Unknown"), *((kind, "True") for kind in _PRESSURES)}
    taints = [one for one in at(item, "spec", "taints") or () if one.get("effect") != "PreferNoSchedule"]
    return model.Node(
        **named(item),
        labels=texts(item["metadata"].get("labels")),
        taints=tuple(f"{one['key']}={one.get('value') or ''}".rstrip("=") + f":{one['effect']}" for one in taints),
        is_cordoned=bool(at(item, "spec", "unschedulable")),
        allocatable=texts(at(item, "status", "allocatable")),
        conditions=tuple(sorted(conditions_in(item, troubles), key=lambda one: one.type != "Ready")),
    )


def _claim(item: Item) -> model.Claim:
    spec = item.get("spec") or {}
    return model.Claim(
        **named(item),
        phase=at(item, "status", "phase") or "",
        storage_class=spec.get("storageClassName"),
        size=str(at(spec, "resources", "requests", "storage") or ""),
        modes=tuple(spec.get("accessModes") or ()),
        volume=spec.get("volumeName") or "",
        selector=selector(spec.get("selector")),
    )


def _volume(item: Item) -> model.Volume:
    spec = item.get("spec") or {}
    return model.Volume(
        **named(item),
        phase=at(item, "status", "phase") or "",
        storage_class=spec.get("storageClassName") or "",
        size=str(at(spec, "capacity", "storage") or ""),
        modes=tuple(spec.get("accessModes") or ()),
        labels=texts(item["metadata"].get("labels")),
        claim=at(spec, "claimRef", "name") or "",
    )


def _quota(item: Item) -> model.Quota:
    hard = at(item, "status", "hard") or at(item, "spec", "hard")
    return model.Quota(**named(item), hard=texts(hard), used=texts(at(item, "status", "used")))


def _autoscaler(item: Item) -> model.Autoscaler:
    limits = [one for one in at(item, "status", "conditions") or () if one.get("reason") == "TooManyReplicas"]
    return model.Autoscaler(
        **named(item),
        target=item["spec"]["scaleTargetRef"]["name"],
        most=item["spec"]["maxReplicas"],
        current=at(item, "status", "currentReplicas") or 0,
        limited=next((condition(one) for one in limits if str(one.get("status")) == "True"), None),
    )


def _address(pod: Item) -> IPv4Address | IPv6Address | None:
    address = at(pod, "status", "podIP")
    return ip_address(address) if address and not at(pod, "spec", "hostNetwork") else None


def _is_outside(block: Item | None, addresses: Sequence[IPv4Address | IPv6Address]) -> bool:
    if not block or not addresses:
        return False
    whole, *holes = (ip_network(one, strict=False) for one in (block["cidr"], *(block.get("except") or ())))
    return not any(one in whole and not any(one in hole for hole in holes) for one in addresses)


def _policy(addresses: Callable[[], Sequence[IPv4Address | IPv6Address]], item: Item) -> model.Policy:
    def peer(raw: Item) -> model.Peer:
        pods, namespaces = (
            None if raw.get(key) is None else selector(raw[key]) for key in ("podSelector", "namespaceSelector")
        )
        return model.Peer(pods=pods, namespaces=namespaces, is_outside=_is_outside(raw.get("ipBlock"), addresses()))

    def rules(direction: str, peers: str) -> tuple[model.PolicyRule, ...] | None:
        if direction.title() not in types:
            return None
        return tuple(
            model.PolicyRule(
                peers=tuple(map(peer, rule.get(peers) or ())),
                ports=tuple((str(one.get("port") or ""), one.get("endPort") or 0) for one in rule.get("ports") or ()),
            )
            for rule in spec.get(direction) or ()
        )

    spec, identity = item.get("spec") or {}, named(item)
    types = spec.get("policyTypes") or ["Ingress", *(["Egress"] if spec.get("egress") else [])]
    return model.Policy(
        **identity,
        pods=selector(spec.get("podSelector")),
        ingress=rules("ingress", "from"),
        egress=rules("egress", "to"),
        edited=identity["created"] if item["metadata"].get("generation", 1) == 1 else edited(item),
    )


def _present(kind: str, item: Item) -> model.Present:
    """Of a Secret that a file holds whole, the names of its keys are kept and nothing else."""
    keys = tuple(key for part in ("data", "binaryData", "stringData") for key in item.get(part) or ())
    labels = texts(item["metadata"].get("labels")) if kind == "Namespace" else {}
    return model.Present(**named(item), kind=kind, keys=keys or None, labels=labels)

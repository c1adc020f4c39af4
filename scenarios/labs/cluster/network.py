"""Whether a pod can reach an address: cluster DNS, kube-proxy and NetworkPolicies, over the real EndpointSlices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.objects import name_of, namespace_of, selects
from ops_rca_scenarios.labs.cluster.programs import Need, World
from ops_rca_scenarios.labs.cluster.view import View


@dataclass(frozen=True)
class Call:
    host: str
    port: int
    failure: Literal["", "unknown", "refused", "timeout"] = ""
    ip: str = ""
    servers: tuple[str, ...] = ()  # the pods that answer, by uid


def address(need: Need, settings: Mapping[str, str], words: Sequence[str]) -> tuple[str, int]:
    if need.source == "nc":
        text = ":".join(re.findall(r"nc -z (\S+) (\d+)", " ".join(words))[0])
    elif need.source.startswith("--"):
        text = next((word.partition("=")[2] for word in words if word.startswith(f"{need.source}=")), "")
    else:
        text = re.sub(r"\$\(([\w.]+)\)", lambda found: settings.get(found[1], ""), need.source)
    host, _, port = text.rpartition("://")[2].lstrip("/").rpartition("@")[2].partition("/")[0].partition(":")
    return host or "localhost", int(port or (443 if text.startswith("https") else 80))


def call(pod: Object, host: str, port: int, view: View, world: World) -> Call:
    if host in world.hosts:
        return Call(host, port, "" if _permits("Egress", pod, None, port, view) else "timeout", "203.0.113.17")
    service, member = _resolve(host, namespace_of(pod), view)
    if not service:
        return Call(host, port, "unknown")
    if outside := service["spec"].get("externalName"):
        return call(pod, outside, port, view, world)

    ip = service["spec"]["clusterIP"]
    if ip == "None":  # DNS gives the ready pods themselves, and no port is translated
        servers = [(server, port) for server, _ in _endpoints(service, view) if member in ("", name_of(server))]
        if not servers:
            return Call(host, port, "unknown")
        ip = servers[0][0]["status"]["podIP"]
    else:
        names = [p.get("name", "") for p in service["spec"]["ports"] if (p["port"], p["protocol"]) == (port, "TCP")]
        if not names:  # kube-proxy has no rule for it, so the packets go nowhere
            return Call(host, port, "timeout", ip)
        servers = [(server, ports[names[0]]) for server, ports in _endpoints(service, view) if names[0] in ports]

    allowed = [
        (server, target)
        for server, target in servers
        if _permits("Egress", pod, server, target, view) and _permits("Ingress", server, pod, target, view)
    ]
    if servers and not allowed:
        return Call(host, port, "timeout", ip)
    listening = tuple(server["metadata"]["uid"] for server, target in allowed if _listens(server, target, world))
    return Call(host, port, "" if listening else "refused", ip, listening)


def _resolve(host: str, namespace: str, view: View) -> tuple[Object, str]:
    """The Service that a name means from this namespace, and the StatefulSet's member if it names one."""
    labels = re.sub(r"\.svc(\.cluster\.local)?$", "", host).split(".")
    for *member, name, home in ([*labels, namespace], ["", *labels]):
        if (service := view.get("Service", home, name)) and len(member := [m for m in member if m]) <= 1:
            return service, "".join(member)
    return {}, ""


def _endpoints(service: Object, view: View) -> list[tuple[Object, dict[str, int]]]:
    return [
        (pod, {port["name"]: port["port"] for port in part.get("ports") or ()})
        for part in view.all("EndpointSlice", namespace_of(service))
        if part["metadata"]["labels"]["kubernetes.io/service-name"] == name_of(service)
        for endpoint in part.get("endpoints") or ()
        if endpoint["conditions"]["ready"]
        and (pod := view.get("Pod", namespace_of(service), endpoint["targetRef"]["name"]))
        and "podIP" in pod["status"]
    ]


def _listens(pod: Object, port: int, world: World) -> bool:
    programs = (world.images.get(container["image"]) for container in pod["spec"]["containers"])
    return any(program and port in program.ports for program in programs)


def _permits(direction: str, pod: Object, other: Object | None, port: int, view: View) -> bool:
    """Policies add up: a pod that any of them selects takes only what one of them allows."""
    policies = [
        policy["spec"]
        for policy in view.all("NetworkPolicy", namespace_of(pod))
        if direction in policy["spec"]["policyTypes"] and selects(policy["spec"]["podSelector"], pod)
    ]

    def matches(peer: Object) -> bool:
        if other is None or "ipBlock" in peer:
            return other is None and "ipBlock" in peer
        if "namespaceSelector" in peer:
            near = selects(peer["namespaceSelector"], view.get("Namespace", "", namespace_of(other)))
        else:
            near = namespace_of(other) == namespace_of(pod)
        return near and selects(peer.get("podSelector", {}), other)

    side = "from" if direction == "Ingress" else "to"
    return not policies or any(
        (not rule.get(side) or any(map(matches, rule[side])))
        and (not rule.get("ports") or any(allowed["port"] == port for allowed in rule["ports"]))
        for policy in policies
        for rule in policy.get(direction.lower(), ())
    )

"""Pods that run, and calls that do not reach them."""

import re
from collections.abc import Callable

from ops_rca_scenarios.labs.cluster import manifests
from ops_rca_scenarios.labs.cluster.applications import Link
from ops_rca_scenarios.labs.cluster.faults.base import Fault, delivery, misspelt, pick, restarted, rollout
from ops_rca_scenarios.labs.cluster.objects import name_of, path, template_of
from ops_rca_scenarios.labs.cluster.site import Site, Unit
from ops_rca_scenarios.labs.cluster.stage import Stage

_WIRING = ("ConfigMap", "Endpoints", "EndpointSlice")


def _edges(site: Site) -> list[tuple[Unit, Link, Unit]]:
    """Calls that users depend on, through a Service's own address, which a snapshot shows outside any Secret."""
    return [
        (caller, link, unit)
        for unit in site.units.values()
        for caller, link in site.callers(unit)
        if site.fronts(caller) and link.via in ("env", "config") and unit.part.runtime not in ("mongo", "rabbitmq")
    ]


def _called(site: Site, suits: Callable[[Unit], object] = bool) -> Unit:
    return pick(site, lambda unit: suits(unit) and any(unit is target for _, _, target in _edges(site)))


def scaled_to_zero(site: Site, variant: str) -> Fault:
    unit = _called(site, lambda u: u.part.kind.lower() == variant)

    def strike(stage: Stage) -> None:
        stage.plane.request("PATCH", path(unit.workload), {"spec": {"replicas": 0}})

    return Fault(unit, strike, kinds=_WIRING)


def service_mismatch(site: Site, variant: str) -> Fault:
    unit = _called(site, lambda u: variant != "pod_labels" or u.part.kind == "Deployment")
    culprits = [name_of(unit.service)]
    if variant == "pod_labels":  # the Service is as it was, and the new pods no longer match it
        unit.service["spec"]["selector"]["track"] = template_of(unit.workload)["metadata"]["labels"]["track"] = "blue"
        draft = unit.draft()
        template_of(draft.workload)["metadata"]["labels"]["track"] = "green"
        return Fault(unit, rollout(draft), culprits=culprits, kinds=_WIRING)
    service = unit.draft().service
    selector, port = service["spec"]["selector"], service["spec"]["ports"][0]
    if variant == "selector":
        key = next(key for key, value in selector.items() if value == unit.part.key)
        selector[key] = misspelt(site, selector[key])
    elif variant == "target_port":
        port["targetPort"] = site.rng.choice([p for p in (80, 8080, 8888) if p != manifests.port_of(unit.part)])
    elif variant == "port_name":
        port["targetPort"] = "web"
    else:
        port["protocol"] = "UDP"
    return Fault(unit, lambda stage: stage.put(service), culprits=culprits, kinds=_WIRING)


def wrong_address(site: Site, variant: str) -> Fault:
    def place(link: Link) -> str:
        return "argument" if link.setting.startswith("--") else link.via

    wanted = variant if variant in ("argument", "config") else "env"
    unit, link, target = site.rng.choice([edge for edge in _edges(site) if place(edge[1]) == wanted])
    harm = delivery(site, unit, stalls=False) if link.reaction != "errors" else "outage"
    service, port = name_of(target.service), target.service["spec"]["ports"][0]["port"]
    host = site.application.host.format(service=service, namespace=target.namespace)
    mistake = variant if wanted == "env" else site.rng.choice(("name", "port"))
    wrong = {
        "name": host.replace(service, misspelt(site, service), 1),
        "namespace": f"{service}.staging.svc.cluster.local",
        "port": host,
    }[mistake]
    wrong_port = (8080 if port == 80 else port + 1) if mistake == "port" else port

    def rewritten(text: str) -> str:
        if text in (host, str(port)):
            return wrong if text == host else str(wrong_port)
        return re.sub(rf"(^|[/@=]){re.escape(host)}(:{port})?(?=/|$)", rf"\g<1>{wrong}:{wrong_port}", text)

    draft, names, first = restarted(site, unit) if wanted == "config" else unit.draft(), link.setting.split(), []
    if wanted == "config":
        config = draft.add_config({})
        config["data"] |= {name: rewritten(config["data"][name]) for name in names}
        first = [config]
    elif wanted == "argument":
        draft.container["args"] = [
            rewritten(a) if a.startswith(f"{link.setting}=") else a for a in draft.container["args"]
        ]
    else:
        for variable in draft.container["env"]:
            if variable["name"] in names:
                variable["value"] = rewritten(variable["value"])
    return Fault(unit, rollout(draft, first), harm=harm, kinds=_WIRING)


def network_policy(site: Site, variant: str) -> Fault:
    caller, _, unit = site.rng.choice(_edges(site))
    if variant == "egress":  # its list of destinations leaves one out
        others = [site.units[link.target] for link in caller.part.links if link.target in site.units]
        outside = {"ipBlock": {"cidr": "0.0.0.0/0", "except": ["10.0.0.0/8"]}}
        rules = [
            {"ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}]},
            {"to": [*(manifests.peer(other, caller) for other in others if other is not unit), outside]},
        ]
        spec = {"podSelector": {"matchLabels": caller.selector}, "policyTypes": ["Egress"], "egress": rules}
        unit, policy = caller, caller.draft().extra("NetworkPolicy", "egress", spec=spec)
    else:
        policy = manifests.ingress_policy(site, unit.draft())
        rule = policy["spec"]["ingress"][0]
        if variant == "deny_all":
            del policy["spec"]["ingress"]
        elif variant == "port":
            rule["ports"] = [{"port": 9102}]
        else:
            rule["from"].remove(manifests.peer(caller, unit))
            rule["from"].append({"podSelector": {"matchLabels": {"role": "client"}}})
    culprits = [unit.name, name_of(policy)]
    return Fault(unit, lambda stage: stage.put(policy), culprits=culprits, kinds=(*_WIRING, "NetworkPolicy"))

"""Services that lead nowhere though their pods run: a selector, a target port or a protocol is wrong."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.probes import listens_on, number_of
from ops_rca.reasoning.cluster.selectors import spelt
from ops_rca.reasoning.cluster.trouble import Cause, Certainty, Trouble
from ops_rca.reasoning.cluster.view import View, is_live, ready_pods
from ops_rca_connectors.cluster.model import Port, Service, Workload

SIDE_CHANNEL = re.compile(
    r"(?i)otel(?<!hotel)|otlp|jaeger|zipkin|statsd|trac(?:e|ing)|metric|collector|telemetry|sentry|profil(?:er|ing)"
    r"|prom(?!o|pt)|debug|jmx"
)
_ROLES = re.compile(r"(?i)role|pod-name|leader|primary|master|active")  # labels that come and go as pods take turns
_AFTERWARDS = 30  # seconds from its creation, after which a write is an edit


def service_troubles(view: View) -> Iterator[Trouble]:
    for service in view.cluster.services:
        if not service.selector or service.type == "ExternalName":
            continue
        backends = view.wiring.backends(service)
        trouble = _wrong_port(service, backends, view) if backends else _selects_nothing(service, view)
        if trouble:
            yield trouble


def was_edited(service: Service, workloads: list[Workload]) -> bool:
    """A Service is made before its pods are ready, and nothing but a person or a load balancer writes to it later."""
    if service.edited > service.created + _AFTERWARDS or service.drifted:
        return True
    versions = [
        pod.version for workload in workloads for pod in workload.pods if pod.is_ready and pod.since >= service.created
    ]
    return bool(versions) and 0 < min(versions) < service.version and service.type != "LoadBalancer"


def service_trouble(
    service: Service, gist: Message, mend: Message, workloads: list[Workload], certainty: Certainty, view: View
) -> Trouble:
    look = view.kubectl(service.namespace, "describe", "service", service.name)
    since: float | None = None
    if service.edited or not was_edited(service, workloads):
        is_dated = service.edited or (service.version and workloads) or not (workloads or view.is_used(service))
        since = max([service.edited, service.created, *(one.rolled_out for one in workloads)]) if is_dated else None
    step = said("cluster.doubt.service.next", name=service.name, command=look)
    doubt = (
        None
        if certainty == "sure"
        else Question(service.entity, said("cluster.doubt.service", name=service.name), step)
    )
    cause = Cause(
        "service_mismatch",
        gist,
        mend,
        words=("selector", "targetPort", "containerPort", "labels"),
        doubt=doubt,
    )
    state = said("cluster.service.state", name=service.name, what=gist)
    verify = said("cluster.verify.service", name=service.name)
    return Trouble(
        service.entity,
        service.namespace,
        cause,
        state,
        look,
        verify,
        "outage",
        since or None,
        certainty,
        service=service,
        is_latent=True,
    )


def _selects_nothing(service: Service, view: View) -> Trouble | None:
    if service.endpoints or (service.endpoints is None and not view.workloads_in(service.namespace)):
        return None
    running = [
        one for one in view.workloads_in(service.namespace) if one.kind not in ("Job", "CronJob") and one.wanted != 0
    ]
    likeness = {one.name: _likeness(service, one, view) for one in running}
    meant = max((one for one in running if likeness[one.name] >= 1), key=lambda one: likeness[one.name], default=None)
    is_used, selector = view.is_used(service), spelt(service.selector)
    edit = view.kubectl(service.namespace, "edit", "service", service.name)
    if meant is None:
        is_whole = any(view.cluster.lists(kind, service.namespace) for kind in ("Pod", "Deployment"))
        is_called = any(not SIDE_CHANNEL.search(call.target.place) for call in view.calls_to(service))
        is_new = was_edited(service, []) and not view.knows_callers(service.namespace)
        gist, mend = said("cluster.selects_none", selector=selector), said("cluster.selects_none.mend", command=edit)
        return service_trouble(
            service, gist, mend, [], "unsure" if is_whole and (is_called or is_new) else "hint", view
        )
    labels = next((pod.labels for pod in meant.pods if is_live(pod)), meant.template.labels)
    differing = [key for key, value in service.selector.items() if labels.get(key) != value]
    right = {key: labels.get(key) for key in differing}
    if not any(labels.get(key) for key in service.selector):
        right |= meant.template.labels
    patch = view.kubectl(
        service.namespace, "patch", "service", service.name, "-p", json.dumps({"spec": {"selector": right}})
    )
    has = spelt({key: labels[key] for key in service.selector if key in labels} or meant.template.labels)
    gist = said("cluster.selects_other", selector=selector, workload=meant.name, labels=has)
    is_edited, is_fronted = was_edited(service, [meant]), bool(view.services_of(meant))
    certainty: Certainty = (
        "sure" if is_used or is_edited or (not is_fronted and meant.name == service.name) else "unsure"
    )
    if (all(map(_ROLES.search, differing)) and not is_used) or (is_fronted and not is_used and not service.drifted):
        certainty = "hint"
    return service_trouble(service, gist, said("cluster.selects_other.mend", command=patch), [meant], certainty, view)


def _likeness(service: Service, workload: Workload, view: View) -> float:
    """From 1 up, it is the workload that the Service was meant for."""
    labels = workload.template.labels
    stem = re.sub(r"-(?:svc|service|srv|headless|hl|external|lb)$", "", service.name)
    alike = [SequenceMatcher(None, value, labels.get(key, "")).ratio() for key, value in service.selector.items()]
    is_bare = not view.services_of(workload)
    ports = {port for container in workload.template.containers for port in listens_on(container)}
    fits = any(port.target in ports for port in service.ports)
    is_named = workload.name in (service.name, stem) or (is_bare and workload.name.startswith(f"{stem}-"))
    return is_named + is_bare * (0.8 * sum(alike) / len(alike) + 0.4 * fits) + 0.01 * (workload.name == service.name)


def _wrong_port(service: Service, backends: list[Workload], view: View) -> Trouble | None:
    serving = [one for one in backends if ready_pods(one)]
    if not serving or service.address == "None":
        return None
    containers = [c for one in serving for c in one.template.containers if not c.is_init]
    declared = [port for container in containers for port in container.ports]
    probed = {number_of(probe.port, c) for c in containers for probe in c.probes if probe.port}
    known = probed.union(*map(listens_on, containers))
    is_edited, called = was_edited(service, serving), {call.target.port for call in view.calls_to(service)}
    was = {p for one in serving if one.earlier for c in one.earlier.containers for p in listens_on(c)}
    for index, port in enumerate(service.ports):
        is_main = len(service.ports) == 1 or str(port.number) in called or bool(port.name and port.name in called)
        spoken = {one.protocol for one in declared if port.target in (str(one.number), one.name)}
        spoken = spoken or ({"TCP"} if port.target in probed else set())
        twins = {one.protocol for one in service.ports if one.number == port.number}
        if spoken and spoken.isdisjoint(twins):
            right = min(spoken)
            gist = said("cluster.protocol", port=port.number, protocol=port.protocol, right=right)
            # A port that is declared with no protocol reads as TCP, whatever the program does with it.
            is_sure = port.target in probed or is_edited or right != "TCP" or (is_main and view.is_used(service))
            mend = _patch(service, index, "protocol", right, view)
            return service_trouble(
                service, gist, mend, serving, "sure" if is_sure else "unsure" if is_main else "hint", view
            )
        is_by_name = not port.target.isdecimal()
        if port.target in known or not (declared or probed or is_by_name or "ports" in service.drifted):
            continue
        free = [one for one in declared if not any(p.target in (str(one.number), one.name) for p in service.ports)]
        options = [str(one.number) for one in free or declared] or sorted(probed) or [str(port.number)]
        best = _likeliest(port, options, probed)
        gist = said("cluster.target_port", port=port.number, target=port.target, ports=options)
        is_lone = not any(other.target in known for other in service.ports)
        is_aside = bool(SIDE_CHANNEL.search(port.name)) or (
            bool(free) and all(SIDE_CHANNEL.search(one.name) for one in free)
        )
        certainty: Certainty = "hint"
        if (is_edited or port.target in was) and (is_main or is_lone or free):
            certainty = "sure" if declared or "ports" in service.drifted else "unsure"
        elif (is_main or is_lone) and not is_aside and (declared or is_by_name):
            is_proven = is_by_name or not probed.isdisjoint(options)
            is_wanted = view.is_used(service) or not view.knows_callers(service.namespace)
            certainty = (
                "sure" if is_proven and view.is_used(service) else "unsure" if is_wanted or is_proven else "hint"
            )
        mend = _patch(service, index, "targetPort", int(best) if best.isdecimal() else best, view)
        if certainty != "hint" or port is service.ports[-1]:
            return service_trouble(service, gist, mend, serving, certainty, view)
    return None


def _likeliest(port: Port, options: list[str], probed: set[str]) -> str:
    return max(options, key=lambda option: (option == str(port.number), option in probed))


def _patch(service: Service, index: int, field: str, value: object, view: View) -> Message:
    patch = json.dumps(
        [{"op": "replace", "path": f"/spec/ports/{index}/{field}", "value": value}], separators=(",", ":")
    )
    command = view.kubectl(service.namespace, "patch", "service", service.name, "--type=json", "-p", patch)
    return said("cluster.port.mend", field=field, value=value, command=command)

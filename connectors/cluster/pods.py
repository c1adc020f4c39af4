"""Read a pod's template and its status."""

from collections.abc import Collection, Iterator
from typing import Any

from ops_rca_connectors.cluster import targets
from ops_rca_connectors.cluster.fields import (
    NOTHING,
    Item,
    at,
    condition,
    message_of,
    moment,
    selector,
    texts,
    version_of,
)
from ops_rca_connectors.cluster.model import (
    Container,
    ContainerState,
    Exit,
    Pod,
    Port,
    Probe,
    Reference,
    Target,
    Template,
)

_PROBES: tuple[Any, ...] = ("startup", "liveness", "readiness")
_ACTIONS = {"httpGet": "HTTP", "tcpSocket": "TCP", "grpc": "gRPC"}
_REFERENCES: dict[str, Any] = {
    "secret": "Secret",
    "secretRef": "Secret",
    "secretKeyRef": "Secret",
    "configMap": "ConfigMap",
    "configMapRef": "ConfigMap",
    "configMapKeyRef": "ConfigMap",
    "persistentVolumeClaim": "PersistentVolumeClaim",
}


class Templates:
    """Reads the templates of one namespace."""

    def __init__(self, config_maps: targets.ConfigMaps, services: Collection[str]) -> None:
        self._config_maps, self._services = config_maps, services
        self._in_files: dict[str, list[Target]] = {}

    def read(self, raw: Item) -> Template:
        spec = raw.get("spec") or NOTHING
        containers, found, sources = [], list[Target](), []
        for group in ("initContainers", "containers"):
            for one in spec.get(group) or ():
                variables = targets.environment(one, self._config_maps)
                command = targets.command_of(one, variables)
                found += targets.in_environment(variables, self._services)
                found += targets.in_command(command, self._services) if command else ()
                containers.append(_container(one, group == "initContainers", targets.told_ports(variables, command)))
                sources += [*(one.get("envFrom") or ()), *(v.get("valueFrom") for v in one.get("env") or ())]
        volumes = [part for one in spec.get("volumes") or () for part in at(one, "projected", "sources") or (one,)]
        for name in filter(None, (at(volume, "configMap", "name") for volume in volumes)):
            if name not in self._in_files:
                self._in_files[name] = list(targets.in_files(name, self._config_maps.get(name, {}), self._services))
            found += self._in_files[name]
        references = [one for source in (*sources, *volumes) if source for one in _references(source)]
        if (account := spec.get("serviceAccountName") or "default") != "default":
            references.append(Reference(kind="ServiceAccount", name=account))
        required = at(spec, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
        return Template(
            labels=texts(at(raw, "metadata", "labels")),
            containers=tuple(containers),
            targets=tuple({(one.host, one.port, one.place): one for one in found}.values()),
            references=tuple(references),
            pull_secrets=tuple(one["name"] for one in spec.get("imagePullSecrets") or () if one.get("name")),
            node_selector=texts(spec.get("nodeSelector")),
            node_affinity=tuple(map(selector, at(required, "nodeSelectorTerms") or ())),
            node_name=spec.get("nodeName") or "",
            scheduler=spec.get("schedulerName") or "",
            on_host_network=bool(spec.get("hostNetwork")),
        )


def _references(source: Item) -> Iterator[Reference]:
    for field, ref in source.items():
        if field in _REFERENCES and ref and not ref.get("optional"):
            name = ref.get("name") or ref.get("secretName") or ref.get("claimName")
            keys = [one["key"] for one in ref.get("items") or ()] or [ref.get("key") or ""]
            yield from (Reference(kind=_REFERENCES[field], name=name, key=key) for key in keys if name)


def _container(raw: Item, is_init: bool, told_ports: tuple[int, ...]) -> Container:
    return Container(
        name=raw.get("name") or "",
        image=raw.get("image") or "",
        is_init=is_init and raw.get("restartPolicy") != "Always",
        ports=tuple(
            Port(number=one["containerPort"], name=one.get("name") or "", protocol=one.get("protocol") or "TCP")
            for one in raw.get("ports") or ()
        ),
        told_ports=told_ports,
        probes=tuple(_probe(kind, probe) for kind in _PROBES if (probe := raw.get(f"{kind}Probe"))),
        requests=texts(at(raw, "resources", "requests")),
        limits=texts(at(raw, "resources", "limits")),
    )


def _probe(kind: Any, raw: Item) -> Probe:
    field = next((field for field in _ACTIONS if raw.get(field)), "")
    how = raw.get(field, NOTHING)
    return Probe(
        kind=kind,
        action=how.get("scheme") or _ACTIONS.get(field, "exec"),
        port=str(how.get("port") or ""),
        path=(how.get("path") or "").partition("?")[0],
        delay=raw.get("initialDelaySeconds") or 0,
        period=raw.get("periodSeconds") or 10,
        timeout=raw.get("timeoutSeconds") or 1,
        failures=raw.get("failureThreshold") or 3,
    )


def pod_of(item: Item, is_outdated: bool) -> Pod:
    """A cluster has thousands, so only what differs from the defaults is passed on."""
    metadata, status = item["metadata"], item.get("status") or NOTHING
    fields: Item = {}
    for raw in status.get("conditions") or ():
        if raw["type"] == "Ready":
            fields["is_ready"], fields["since"] = str(raw["status"]) == "True", moment(raw.get("lastTransitionTime"))
        elif raw["type"] == "PodScheduled" and str(raw["status"]) == "False":
            fields["unscheduled"] = condition(raw)
    main = status.get("containerStatuses") or ()
    states = [_state(one, False) for one in main if not one.get("ready") or one.get("restartCount")]
    if "is_ready" not in fields:
        fields["is_ready"] = status.get("phase") == "Running" and all(one.get("ready") for one in main)
    if not fields["is_ready"]:
        first = status.get("initContainerStatuses") or ()
        states[:0] = [
            _state(one, True)
            for one in first
            if at(one, "state", "terminated", "exitCode") != 0 and not one.get("ready")
        ]
        fields |= {"reason": status.get("reason") or "", "message": message_of(status.get("message"))}
    return Pod(
        name=metadata["name"],
        namespace=metadata.get("namespace") or "",
        created=moment(metadata.get("creationTimestamp")),
        labels=metadata.get("labels") or {},
        node=at(item, "spec", "nodeName") or "",
        phase=status.get("phase") or "",
        is_leaving=bool(metadata.get("deletionTimestamp")),
        is_outdated=is_outdated,
        containers=tuple(states),
        version=version_of(item),
        **fields,
    )


def _state(raw: Item, is_init: bool) -> ContainerState:
    state = raw.get("state") or NOTHING
    ended = state.get("terminated") or at(raw, "lastState", "terminated")
    return ContainerState(
        name=raw.get("name") or "",
        is_init=is_init,
        is_ready=bool(raw.get("ready")),
        restarts=raw.get("restartCount") or 0,
        running_since=moment(at(state, "running", "startedAt")) if state.get("running") is not None else None,
        waiting=at(state, "waiting", "reason") or "",
        message=message_of(at(state, "waiting", "message")),
        exit=_exit(ended) if ended else None,
    )


def _exit(raw: Item) -> Exit:
    return Exit(
        code=raw.get("exitCode") or 0,
        reason=raw.get("reason") or "",
        message=message_of(raw.get("message")),
        started=moment(raw.get("startedAt")),
        finished=moment(raw.get("finishedAt")),
    )

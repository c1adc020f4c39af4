"""Which Service an address names, and which workloads a Service selects."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ops_rca_connectors.cluster.model import Cluster, Labels, Service, Target, Workload
from ops_rca_connectors.reading import Edge

_FEW = 2  # a file that more workloads share lists everyone's addresses, and not those that each of them calls


class Call(NamedTuple):
    caller: Workload
    target: Target
    service: Service
    is_loose: bool  # the caller is given the address, and may have no use for it


def selects(selector: Labels, labels: Labels) -> bool:
    return bool(selector) and selector.items() <= labels.items()


class Wiring:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.services = {(one.namespace, one.name): one for one in cluster.services}
        self._by_address = {one.address: one for one in cluster.services if one.address not in ("", "None")}
        self._labelled: dict[tuple[str, str, str], list[Workload]] = defaultdict(list)
        for workload in cluster.workloads:
            labels = set(workload.template.labels.items()).union(*(pod.labels.items() for pod in workload.pods))
            for key, value in labels:
                self._labelled[workload.namespace, key, value].append(workload)
        self._backends = {key: self._selected(service) for key, service in self.services.items()}
        self.calls = list(self._calls())

    def _selected(self, service: Service) -> list[Workload]:
        having = [self._labelled.get((service.namespace, *pair), []) for pair in service.selector.items()]
        return [
            workload
            for workload in min(having, key=len, default=[])
            if selects(service.selector, workload.template.labels)
            or any(selects(service.selector, pod.labels) for pod in workload.pods)
        ]

    def backends(self, service: Service) -> list[Workload]:
        return self._backends[service.namespace, service.name]

    def place_of(self, host: str, namespace: str) -> tuple[str, str] | None:
        """The namespace and name of the Service that a host stands for, existing or not. None if it is outside."""
        parts = host.split(".")
        if "svc" in parts[2:4]:
            end = parts.index("svc", 2)
            return parts[end - 1], parts[end - 2]
        if len(parts) == 1:
            is_a_pseudonym = host.startswith("[")
            return None if is_a_pseudonym or host == "localhost" else (namespace, host)
        if len(parts) == 2 and (namespace, parts[1]) in self.services and (parts[1], parts[0]) not in self.services:
            return namespace, parts[1]  # one pod of a headless Service
        if len(parts) <= 3 and parts[-1] in self.cluster.namespaces:
            return parts[-1], parts[-2]
        return None

    def resolve(self, host: str, namespace: str) -> Service | None:
        place = self.place_of(host, namespace)
        return self.services.get(place) if place else self._by_address.get(host)

    def _calls(self) -> Iterator[Call]:
        sharing: dict[tuple[str, str], set[str]] = defaultdict(set)
        for workload in self.cluster.workloads:
            for target in workload.template.targets:
                sharing[workload.namespace, target.config_map].add(workload.name)
        for workload in self.cluster.workloads:
            for target in workload.template.targets:
                service = self.resolve(target.host, workload.namespace)
                if service and not any(one is workload for one in self.backends(service)):
                    is_shared = bool(target.config_map) and len(sharing[workload.namespace, target.config_map]) > _FEW
                    yield Call(workload, target, service, is_shared)

    def edges(self) -> list[Edge]:
        uses = {(call.caller.entity, call.service.entity): True for call in self.calls if call.is_loose}
        uses |= {(call.caller.entity, call.service.entity): False for call in self.calls if not call.is_loose}
        uses |= {(one.entity, backend.entity): False for one in self.cluster.services for backend in self.backends(one)}
        nodes = {node.name: node.entity for node in self.cluster.nodes}
        hosts = {
            (workload.entity, nodes[pod.node]): None
            for workload in self.cluster.workloads
            for pod in workload.pods
            if pod.node in nodes and pod.phase in ("Running", "Pending") and workload.kind != "DaemonSet"
        }
        return [
            *(
                Edge(source=user, target=used, inferred=is_loose)
                for (user, used), is_loose in uses.items()
                if user != used
            ),
            *(Edge(source=guest, target=host, relation="runs_on") for guest, host in hosts),
        ]

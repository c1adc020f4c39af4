"""A cluster, indexed for the questions that are asked of it."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from statistics import median

from ops_rca_connectors.cluster.model import Cluster, Event, Pod, Service, Workload
from ops_rca_connectors.cluster.wiring import Call, Wiring

_QUANTITY = re.compile(r"([0-9]*\.?[0-9]+(?:e[0-9]{1,2})?)([a-zA-Z]*)")
_UNITS = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "k": 1e3}
_UNITS |= {unit: 1000.0**power for power, unit in enumerate("MGTPE", 2)}
_UNITS |= {f"{unit}i": 1024.0**power for power, unit in enumerate("KMGTPE", 1)}
AT_ONCE = 120  # seconds within which what follows an installation or a rollout is part of it
_SAME_TIME = 3600  # seconds by which an incident may outlast the latest time in a file that shows it
_WELL_MAPPED = 0.6  # of a namespace's Services, the share whose callers are known


def quantity(text: str) -> float:
    found = _QUANTITY.fullmatch(text)
    return float(found[1]) * _UNITS.get(found[2], 1) if found else 0


def is_live(pod: Pod) -> bool:
    return not pod.is_leaving and pod.phase not in ("Succeeded", "Failed")


def ready_pods(workload: Workload) -> int:
    return sum(pod.is_ready and is_live(pod) for pod in workload.pods) if workload.pods else workload.ready or 0


def path_of(workload: Workload) -> str:
    return f"{workload.kind.lower()}/{workload.name}"


def matching(events: Iterable[Event], pattern: str | re.Pattern[str]) -> tuple[Event, ...]:
    """Those whose `Reason: message` holds the pattern."""
    return tuple(event for event in events if re.search(pattern, f"{event.reason}: {event.message}"))


class View:
    def __init__(self, cluster: Cluster, asked_until: float = 0) -> None:
        self.cluster, self.now, self.wiring = cluster, cluster.taken, Wiring(cluster)
        # A pod that waits writes nothing but Events. A file without them seems to end when the waiting began.
        is_undated = not cluster.context and not cluster.events and asked_until < self.now + _SAME_TIME
        self.waited_until = max(self.now, asked_until) if is_undated else self.now
        self.nodes = {node.name: node for node in cluster.nodes}
        self.claims = {(claim.namespace, claim.name): claim for claim in cluster.claims}
        self.present = {(one.kind, one.namespace, one.name): one for one in cluster.present}
        self.workloads = {(one.namespace, one.name): one for one in cluster.workloads if one.kind != "Ingress"}
        self._about: dict[tuple[str, str, str], list[Event]] = defaultdict(list)
        self._under: dict[tuple[str, str], list[Event]] = defaultdict(list)
        for event in reversed(cluster.events):
            self._about[event.kind, event.namespace, event.name].append(event)
            self._under[event.namespace, event.owner].append(event)
        self._calls: dict[tuple[str, str], list[Call]] = defaultdict(list)
        for call in self.wiring.calls:
            self._calls[call.service.namespace, call.service.name].append(call)
        self._fronts: dict[int, list[Service]] = defaultdict(list)
        self._mapped: dict[str, bool] = {}
        self._installed: dict[str, float] = {}
        self._neighbours: dict[str, list[Workload]] = defaultdict(list)
        for service in cluster.services:
            for backend in self.wiring.backends(service):
                self._fronts[id(backend)].append(service)
        for workload in self.workloads.values():
            self._neighbours[workload.namespace].append(workload)

    def events_about(self, kind: str, namespace: str, name: str) -> list[Event]:
        """The latest first."""
        return self._about.get((kind, namespace, name), [])

    def events_under(self, workload: Workload) -> list[Event]:
        """About it and all that it owns or owned, the latest first."""
        return self._under.get((workload.namespace, workload.name), [])

    def workloads_in(self, namespace: str) -> list[Workload]:
        return self._neighbours.get(namespace, [])

    def installed(self, namespace: str) -> float:
        """When most of its workloads were made, or 0."""
        if namespace not in self._installed:
            self._installed[namespace] = median([w.created for w in self.workloads_in(namespace) if w.created] or [0])
        return self._installed[namespace]

    def services_of(self, workload: Workload) -> list[Service]:
        return self._fronts.get(id(workload), [])

    def calls_to(self, service: Service) -> list[Call]:
        """By callers that are meant to run."""
        return [call for call in self._calls.get((service.namespace, service.name), ()) if call.caller.wanted != 0]

    def callers_of(self, workload: Workload) -> list[Workload]:
        known = [call.caller for service in self.services_of(workload) for call in self.calls_to(service)]
        named = self.named_in_vain.get((workload.namespace, workload.name), ())
        return list({caller.entity: caller for caller in (*known, *named) if caller is not workload}.values())

    @cached_property
    def named_in_vain(self) -> dict[tuple[str, str], list[Workload]]:
        """For each place where no Service was read, who holds its address."""
        holders: dict[tuple[str, str], list[Workload]] = defaultdict(list)
        for workload in self.cluster.workloads:
            for target in workload.template.targets if workload.wanted != 0 else ():
                place = self.wiring.place_of(target.host, workload.namespace)
                if place and place not in self.wiring.services:
                    holders[place].append(workload)
        return dict(holders)

    def is_used(self, service: Service) -> bool:
        return (
            service.type in ("LoadBalancer", "NodePort") or service.name == "kube-dns" or bool(self.calls_to(service))
        )

    def is_served(self, service: Service) -> bool:
        return any(map(ready_pods, self.wiring.backends(service)))

    def knows_callers(self, namespace: str) -> bool:
        """Whether addresses are configured where they can be read, so that a Service which none names is unused."""
        if namespace not in self._mapped:
            served = [one for one in self.cluster.services if one.namespace == namespace and self.is_served(one)]
            self._mapped[namespace] = bool(served) and sum(map(self.is_used, served)) >= _WELL_MAPPED * len(served)
        return self._mapped[namespace]

    def lacks(self, kind: str, namespace: str, name: str) -> bool:
        return self.cluster.lists(kind, namespace) and (kind, namespace, name) not in self.present

    def kubectl(self, namespace: str, *words: str) -> str:
        context = ["--context", self.cluster.context] if self.cluster.context else []
        return shlex.join(["kubectl", *context, *(["-n", namespace] if namespace else []), *words])

    def edit(self, workload: Workload) -> str:
        return self.kubectl(workload.namespace, "edit", path_of(workload))

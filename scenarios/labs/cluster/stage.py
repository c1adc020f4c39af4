"""A running cluster with its stand-ins: change it, and let it come to rest."""

import json
import time
from collections.abc import Callable, Iterable

from ops_rca_scenarios.labs.cluster import addons
from ops_rca_scenarios.labs.cluster.clock import EVENT_LIFE, Clock
from ops_rca_scenarios.labs.cluster.control_plane import ControlPlane, Object
from ops_rca_scenarios.labs.cluster.kubelet import Kubelet
from ops_rca_scenarios.labs.cluster.objects import (
    collection,
    condition,
    is_finished,
    is_ready,
    moment,
    namespace_of,
    path,
    stamp,
    version,
)
from ops_rca_scenarios.labs.cluster.programs import World
from ops_rca_scenarios.labs.cluster.view import View
from ops_rca_scenarios.labs.processes import LabError

_SET_BY_THE_LAB = ("Namespace", "Node", "ConfigMap", "Secret", "Service", "NetworkPolicy")
_MOVING = (
    *("ResourceQuota", "PersistentVolume", "PersistentVolumeClaim", "HorizontalPodAutoscaler", "CronJob", "Job"),
    *("Deployment", "StatefulSet", "DaemonSet", "EndpointSlice", "Pod"),
)
_QUIET_SECONDS, _PATIENCE_SECONDS = 0.3, 240


class Stage:
    def __init__(self, plane: ControlPlane, clock: Clock, world: World, *, by_kubectl: bool) -> None:
        self.plane, self.clock, self.world, self._by_kubectl = plane, clock, world, by_kubectl
        self.kubelet = Kubelet(plane, clock, world)
        self.events: dict[str, Object] = {}  # from the other stand-ins
        self.view = View(())

    def put(self, *items: Object) -> None:
        """Create or replace, and leave the annotation that `kubectl apply` would, with every value in it."""
        for item in items:
            notes = dict(item["metadata"].get("annotations", {}))
            if self._by_kubectl:
                notes["kubectl.kubernetes.io/last-applied-configuration"] = json.dumps(item, separators=(",", ":"))
            new = item | {"metadata": item["metadata"] | {"annotations": notes}}
            done = self.plane.request("POST", collection(item["kind"], namespace_of(item)), new, allow=[409])
            while not done:
                old = self.plane.request("GET", path(item))["metadata"]
                metadata = old | {"annotations": old.get("annotations", {}) | notes}
                done = self.plane.request("PUT", path(item), item | {"metadata": metadata}, allow=[409])

    def delete(self, *items: Object) -> None:
        for item in items:
            self.plane.request("DELETE", path(item), allow=[404])

    def settle(self, unmet: Callable[[], str] = str) -> None:
        """Run the stand-ins until nothing changes any more, and `unmet` has no complaint."""
        deadline, quiet_since, seen = time.monotonic() + _PATIENCE_SECONDS, time.monotonic(), None
        fixed, query = self._read(_SET_BY_THE_LAB), ""
        while True:
            self.view = view = View(fixed + self._read(_MOVING, query))
            query = "?resourceVersion=0"  # after one exact reading, the API server's cache is fresh enough and cheaper
            addons.provision(self.plane, view, self.clock, self.events)
            addons.autoscale(self.plane, view, self.clock, self.world, self.events)
            addons.note_successes(self.plane, view)
            if self.kubelet.sync(view) or view.versions() != seen:
                quiet_since, seen = time.monotonic(), view.versions()
            complaint = _lagging(view) or unmet()
            if not complaint and time.monotonic() - quiet_since > _QUIET_SECONDS:
                return
            if time.monotonic() > deadline:
                raise LabError(complaint or "the cluster did not come to rest")
            time.sleep(0.15)

    def rolling(self) -> list[Object]:
        under_way = ("ReplicaSetUpdated", "NewReplicaSetCreated", "FoundNewReplicaSet")
        return [d for d in self.view.all("Deployment") if condition(d, "Progressing").get("reason") in under_way]

    def pass_deadlines(self) -> None:
        """Show the real controller how long ago each rollout last moved, and it declares them stuck."""
        for deployment in self.rolling():
            moved = self.clock.story(moment(condition(deployment, "Progressing")["lastUpdateTime"]))
            change = {"conditions": [{"type": "Progressing", "lastUpdateTime": stamp(moved)}]}
            self.plane.request("PATCH", f"{path(deployment)}/status", {"status": change})
        self.settle(lambda: "a rollout is not yet declared stuck" if self.rolling() else "")

    def send_events(self) -> None:
        for event in (*self.kubelet.events(), *self.events.values()):
            if moment(event["lastTimestamp"]) > self.clock.end - EVENT_LIFE:
                self.plane.request("POST", collection("Event", namespace_of(event)), event, allow=[409])

    def _read(self, kinds: Iterable[str], query: str = "") -> list[Object]:
        return [
            {"apiVersion": version(kind), "kind": kind, **item}
            for kind in kinds
            for item in self.plane.request("GET", collection(kind) + query)["items"] or ()
        ]


def _lagging(view: View) -> str:
    """What a controller has still to do. On a busy machine, silence alone does not show that they are done."""
    for kind in ("Deployment", "StatefulSet", "DaemonSet"):
        for workload in view.all(kind):
            status = workload["status"]
            ready = sum(is_ready(p) and "deletionTimestamp" not in p["metadata"] for p in view.pods(workload))
            counted = status.get("readyReplicas", status.get("numberReady", 0))
            if status.get("observedGeneration") != workload["metadata"]["generation"] or counted != ready:
                return f"the status of {path(workload)} is out of date"
    for pod in view.all("Pod"):
        if not condition(pod, "PodScheduled") and not is_finished(pod):
            return f"the scheduler has not seen {path(pod)}"
    for job in view.all("Job"):
        if not condition(job, "Complete") and not condition(job, "Failed"):
            return f"{path(job)} has not ended"
    return next((f"{path(quota)} has no status" for quota in view.all("ResourceQuota") if not quota["status"]), "")

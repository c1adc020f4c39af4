"""Nodes, and what their kubelets and the node lifecycle controller would write when they fail."""

from dataclasses import dataclass

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.events import Note, event, repeated
from ops_rca_scenarios.labs.cluster.objects import is_finished, make, name_of, path, stamp
from ops_rca_scenarios.labs.cluster.stage import Stage

TOLERATION_SECONDS = 300  # how long admission lets a pod stay on a lost node


@dataclass(frozen=True)
class Node:
    name: str
    ip: str
    cpu: int
    labels: dict[str, str]
    taints: tuple[dict[str, str], ...] = ()


def join(stage: Stage, node: Node) -> None:
    stage.plane.add_node(node.name, node.cpu, f"{node.cpu * 4}Gi", node.labels, node.taints)
    beat = stamp(stage.clock.end - 100)  # an unchanged status is reported every five minutes
    kinds = ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")
    status = {
        "addresses": [{"type": "InternalIP", "address": node.ip}, {"type": "Hostname", "address": node.name}],
        "conditions": [{"type": kind, "lastHeartbeatTime": beat} for kind in kinds],
        "nodeInfo": {"kubeletVersion": "v1.34.3", "containerRuntimeVersion": "containerd://2.1.4"},
    }
    stage.plane.request("PATCH", f"{path(make('Node', node.name))}/status", {"status": status})


def lose(stage: Stage, node: Object, complaint: str = "") -> None:
    """The kubelet reports `complaint`, or falls silent. Either way its containers' statuses stay as they were."""
    now = stage.clock.now()
    if complaint:
        _report(stage, node, [{"type": "Ready", "status": "False", "reason": "KubeletNotReady", "message": complaint}])
    else:
        unknown = {"status": "Unknown", "reason": "NodeStatusUnknown", "lastHeartbeatTime": stamp(now - 50)}
        unknown["message"] = "Kubelet stopped posting node status."
        _report(stage, node, [unknown | {"type": old["type"]} for old in node["status"]["conditions"]])
    taint(stage, node, f"node.kubernetes.io/{'not-ready' if complaint else 'unreachable'}", "NoSchedule", "NoExecute")
    _tell(stage, node, Note("Normal", "NodeNotReady", f"Node {name_of(node)} status is now: NodeNotReady", now))
    for pod in residents(stage, node):
        unready = {"type": "Ready", "status": "False", "lastTransitionTime": stamp(now)}
        stage.plane.request("PATCH", f"{path(pod)}/status", {"status": {"conditions": [unready]}})
        stage.kubelet.lives[pod["metadata"]["uid"]].ended = now
        _tell(stage, pod, Note("Warning", "NodeNotReady", "Node is not ready", now))


def clear(stage: Stage, node: Object) -> None:
    """Delete the pods whose toleration has run out. They stay Terminating, since no kubelet confirms it."""
    for pod in residents(stage, node):
        if pod["metadata"]["ownerReferences"][0]["kind"] != "DaemonSet":
            mark = _disruption(stage, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint")
            stage.plane.request("PATCH", f"{path(pod)}/status", {"status": {"conditions": [mark]}})
            stage.delete(pod)


def squeeze(stage: Stage, node: Object, resource: str, victims: list[Object]) -> None:
    """The node runs short of `memory` or `ephemeral-storage`, and its kubelet evicts pods."""
    now, (kind, word, threshold) = stage.clock.now(), _PRESSURES[resource]
    reason = "HasInsufficientMemory" if resource == "memory" else "HasDiskPressure"
    _report(
        stage, node, [{"type": kind, "status": "True", "reason": f"Kubelet{reason}", "message": f"kubelet has {word}"}]
    )
    taint(stage, node, f"node.kubernetes.io/{kind.removesuffix('Pressure').lower()}-pressure", "NoSchedule")
    _tell(
        stage,
        node,
        Note("Normal", f"Node{reason}", f"Node {name_of(node)} status is now: Node{reason}", now),
        "kubelet",
    )
    reclaiming = repeated(
        "Warning", "EvictionThresholdMet", f"Attempting to reclaim {resource}", now, stage.clock.end, 10
    )
    _tell(stage, node, reclaiming, "kubelet")
    message = f"The node was low on resource: {resource}. Threshold quantity: {threshold}, available: 61244Ki. "
    for pod in victims:
        failed = {"status": "False", "reason": "PodFailed", "message": None, "lastTransitionTime": stamp(now)}
        conditions = [failed | {"type": "Ready"}, failed | {"type": "ContainersReady"}]
        killed = {"exitCode": 137, "reason": "Error", "startedAt": pod["status"]["startTime"], "finishedAt": stamp(now)}
        stopped = {"ready": False, "started": False, "state": {"terminated": killed}}
        status = {
            "phase": "Failed",
            "reason": "Evicted",
            "message": message,
            "conditions": [_disruption(stage, "TerminationByKubelet", message), *conditions],
            "containerStatuses": [container | stopped for container in pod["status"]["containerStatuses"]],
        }
        stage.plane.request("PATCH", f"{path(pod)}/status", {"status": status})
        stage.kubelet.lives[pod["metadata"]["uid"]].ended = now
        _tell(stage, pod, Note("Warning", "Evicted", message, now), "kubelet")


_PRESSURES = {
    "memory": ("MemoryPressure", "insufficient memory available", "100Mi"),
    "ephemeral-storage": ("DiskPressure", "disk pressure", "8589934720"),
}


def residents(stage: Stage, node: Object) -> list[Object]:
    return [
        pod for pod in stage.view.all("Pod") if pod["spec"].get("nodeName") == name_of(node) and not is_finished(pod)
    ]


def taint(stage: Stage, node: Object, key: str, *effects: str, value: str = "") -> None:
    added = [{"key": key, "value": value, "effect": e, "timeAdded": stamp(stage.clock.now())} for e in effects]
    stage.plane.request("PATCH", path(node), {"spec": {"taints": [*node["spec"].get("taints", ()), *added]}})


def _report(stage: Stage, node: Object, conditions: list[dict[str, str]]) -> None:
    changed = [condition | {"lastTransitionTime": stamp(stage.clock.now())} for condition in conditions]
    stage.plane.request("PATCH", f"{path(node)}/status", {"status": {"conditions": changed}})


def _disruption(stage: Stage, reason: str, message: str) -> Object:
    since = stamp(stage.clock.now())
    return {
        "type": "DisruptionTarget",
        "status": "True",
        "reason": reason,
        "message": message,
        "lastTransitionTime": since,
    }


def _tell(stage: Stage, about: Object, note: Note, component: str = "node-controller") -> None:
    host = about["spec"].get("nodeName", name_of(about)) if component == "kubelet" else ""
    stage.events[f"{path(about)}/{note.reason}"] = event(about, note, component, host)

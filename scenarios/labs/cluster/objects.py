"""Small facts about API objects."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from ops_rca_scenarios.labs.cluster.control_plane import Object

_GROUPS = {
    "apps/v1": ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ControllerRevision"),
    "batch/v1": ("Job", "CronJob"),
    "networking.k8s.io/v1": ("Ingress", "NetworkPolicy"),
    "discovery.k8s.io/v1": ("EndpointSlice",),
    "storage.k8s.io/v1": ("StorageClass",),
    "autoscaling/v2": ("HorizontalPodAutoscaler",),
}
_UNITS = {"": 1, "m": 0.001, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}


def version(kind: str) -> str:
    return next((group for group, kinds in _GROUPS.items() if kind in kinds), "v1")


def plural(kind: str) -> str:
    irregular = {"Endpoints": "endpoints", "NetworkPolicy": "networkpolicies"}
    return irregular.get(kind, kind.lower() + ("es" if kind.endswith("s") else "s"))


def collection(kind: str, namespace: str = "") -> str:
    root = "/api/v1" if version(kind) == "v1" else f"/apis/{version(kind)}"
    return f"{root}/namespaces/{namespace}/{plural(kind)}" if namespace else f"{root}/{plural(kind)}"


def path(item: Object) -> str:
    return f"{collection(item['kind'], namespace_of(item))}/{name_of(item)}"


def make(kind: str, name: str, namespace: str = "", labels: Mapping[str, str] | None = None, **body: object) -> Object:
    metadata = {"name": name, "namespace": namespace, "labels": dict(labels or {})}
    return {"apiVersion": version(kind), "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **body}


def name_of(item: Object) -> str:
    return str(item["metadata"]["name"])


def namespace_of(item: Object) -> str:
    return str(item["metadata"].get("namespace", ""))


def template_of(workload: Object) -> Object:
    spec = workload["spec"]
    template: Object = (spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec)["template"]
    return template


def condition(item: Object, kind: str) -> Object:
    return next((found for found in item.get("status", {}).get("conditions", ()) if found["type"] == kind), {})


def is_ready(item: Object) -> bool:
    return condition(item, "Ready").get("status") == "True"


def is_finished(pod: Object) -> bool:
    return pod.get("status", {}).get("phase") in ("Succeeded", "Failed")


def selects(selector: Object, item: Object) -> bool:
    """The lab writes `matchLabels` only."""
    return bool(selector.get("matchLabels", {}).items() <= item["metadata"].get("labels", {}).items())


def amount(quantity: str) -> float:
    """In cores or bytes."""
    number = re.split("[a-zA-Z]", quantity)[0]
    return float(number) * _UNITS[quantity.removeprefix(number)]


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def moment(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()

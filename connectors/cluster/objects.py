"""API objects by kind, and which kinds were read whole."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ops_rca_connectors.cluster.fields import Item

Value = TypeVar("Value")

# For each kind that is read: its API, its name there, and whether it lives in a namespace.
KINDS = {
    "Pod": ("/api/v1", "pods", True),
    "Event": ("/api/v1", "events", True),
    "Service": ("/api/v1", "services", True),
    "ConfigMap": ("/api/v1", "configmaps", True),
    "Secret": ("/api/v1", "secrets", True),
    "ServiceAccount": ("/api/v1", "serviceaccounts", True),
    "PersistentVolumeClaim": ("/api/v1", "persistentvolumeclaims", True),
    "ResourceQuota": ("/api/v1", "resourcequotas", True),
    "Deployment": ("/apis/apps/v1", "deployments", True),
    "ReplicaSet": ("/apis/apps/v1", "replicasets", True),
    "StatefulSet": ("/apis/apps/v1", "statefulsets", True),
    "DaemonSet": ("/apis/apps/v1", "daemonsets", True),
    "ControllerRevision": ("/apis/apps/v1", "controllerrevisions", True),
    "Job": ("/apis/batch/v1", "jobs", True),
    "CronJob": ("/apis/batch/v1", "cronjobs", True),
    "HorizontalPodAutoscaler": ("/apis/autoscaling/v2", "horizontalpodautoscalers", True),
    "EndpointSlice": ("/apis/discovery.k8s.io/v1", "endpointslices", True),
    "Ingress": ("/apis/networking.k8s.io/v1", "ingresses", True),
    "NetworkPolicy": ("/apis/networking.k8s.io/v1", "networkpolicies", True),
    "Node": ("/api/v1", "nodes", False),
    "Namespace": ("/api/v1", "namespaces", False),
    "PersistentVolume": ("/api/v1", "persistentvolumes", False),
    "StorageClass": ("/apis/storage.k8s.io/v1", "storageclasses", False),
}
MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


@dataclass
class Objects:
    by_kind: dict[str, list[Item]] = field(default_factory=lambda: defaultdict(list))
    listed: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    unread: dict[str, str] = field(default_factory=dict)  # for a kind, why
    malformed: Counter[str] = field(default_factory=Counter)
    taken: float = 0

    def add(self, kind: str, item: Any) -> str | None:
        """Returns its namespace, unless it is no object."""
        metadata = item.get("metadata") if isinstance(item, dict) else None
        if kind == "Event" and isinstance(item, dict) and not metadata:
            metadata = item["metadata"] = {}
        if not isinstance(metadata, dict) or not isinstance(metadata.get("name", "" if kind == "Event" else None), str):
            self.malformed[kind] += 1
            return None
        if not isinstance(metadata.get("namespace"), str) or not metadata["namespace"]:
            metadata["namespace"] = "default" if kind not in KINDS or KINDS[kind][2] else ""
        self.by_kind[kind].append(item)
        return str(metadata["namespace"])

    def each(self, kind: str, read: Callable[[Item], Value | None]) -> Iterator[Value]:
        """An object that is not in the API's form is counted and left out."""
        for item in self.by_kind.get(kind, ()):
            try:
                value = read(item)
            except MALFORMED:
                self.malformed[kind] += 1
                continue
            if value is not None:
                yield value

"""Empty a control plane for the next case, which costs far less than starting another."""

import time

from ops_rca_scenarios.labs.cluster.control_plane import ControlPlane, Object
from ops_rca_scenarios.labs.cluster.objects import collection, name_of, namespace_of, path
from ops_rca_scenarios.labs.processes import LabError

# Owners come before what they would create again.
_KINDS = (
    *("ResourceQuota", "LimitRange", "HorizontalPodAutoscaler", "CronJob", "Job", "Deployment", "StatefulSet"),
    *("DaemonSet", "ReplicaSet", "ControllerRevision", "Service", "Endpoints", "EndpointSlice", "Pod", "Ingress"),
    *("NetworkPolicy", "PersistentVolumeClaim", "PersistentVolume", "StorageClass", "ConfigMap", "Secret"),
    *("ServiceAccount", "Node", "Event"),
)
_BUILT_IN = ("default", "kube-system", "kube-public", "kube-node-lease")
_ITS_OWN = {
    ("Service", "kubernetes"),
    ("ServiceAccount", "default"),
    ("ConfigMap", "kube-root-ca.crt"),
    ("ConfigMap", "extension-apiserver-authentication"),
    ("ConfigMap", "kube-apiserver-legacy-service-account-token-tracking"),
}


def wipe(plane: ControlPlane) -> None:
    def listed(kind: str) -> list[Object]:
        return [item | {"kind": kind} for item in plane.request("GET", collection(kind))["items"] or ()]

    def is_leftover(item: Object) -> bool:
        return namespace_of(item) not in _BUILT_IN or (item["kind"], name_of(item)) not in _ITS_OWN

    namespaces = [namespace for namespace in listed("Namespace") if name_of(namespace) not in _BUILT_IN]
    for namespace in namespaces:  # from now on nothing can be created in it
        plane.request("DELETE", path(namespace), allow=[404, 409])
    deadline, found = time.monotonic() + 240, True
    while found:
        if time.monotonic() > deadline:
            raise LabError("the control plane could not be emptied")
        found = False
        for kind in _KINDS:
            items = list(filter(is_leftover, listed(kind)))
            found |= bool(items)
            whole = {collection(kind, namespace_of(item)) for item in items}
            for target in map(path, items) if kind in dict(_ITS_OWN) else whole:
                plane.request("DELETE", f"{target}?gracePeriodSeconds=0&propagationPolicy=Background", allow=[404, 409])
    for namespace in namespaces:  # its controller would wait five seconds before it found it empty
        released = {"metadata": {"name": name_of(namespace)}, "spec": {"finalizers": []}}
        plane.request("PUT", f"{path(namespace)}/finalize", released, allow=[404])
        plane.request("DELETE", path(namespace), allow=[404, 409])
    if left := [name_of(namespace) for namespace in listed("Namespace") if name_of(namespace) not in _BUILT_IN]:
        raise LabError(f"the namespace {left[0]} could not be deleted")

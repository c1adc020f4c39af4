"""Pods that are never created, or find no node or volume."""

from ops_rca_scenarios.labs.cluster import nodes
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.design import ZONE
from ops_rca_scenarios.labs.cluster.faults.base import Fault, delivery, is_stateless, pick, restarted, rollout
from ops_rca_scenarios.labs.cluster.manifests import claim_spec
from ops_rca_scenarios.labs.cluster.objects import amount, is_finished, make, name_of, namespace_of, path, template_of
from ops_rca_scenarios.labs.cluster.site import Site, Unit
from ops_rca_scenarios.labs.cluster.stage import Stage

_REQUIRED, _HOST = "requiredDuringSchedulingIgnoredDuringExecution", "kubernetes.io/hostname"


def unschedulable(site: Site, variant: str) -> Fault:
    if variant in ("taint", "cordon"):
        return _closed_pool(site, variant)
    unit = pick(site, (lambda u: is_stateless(u) and not u.part.scales) if variant == "anti_affinity" else _unscaled)
    if variant == "anti_affinity":  # one on each node leaves no node for the surge
        unit.workload["spec"]["replicas"] = sum(not node.taints for node in site.nodes)
        unit.workload["spec"]["strategy"] = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
        unit.spec["affinity"] = {"podAntiAffinity": {_REQUIRED: [_beside(unit.selector)]}}
        return Fault(
            unit, rollout(site.next_release(unit)), "didn't match pod anti-affinity", "anti-affinity", "rollout"
        )
    harm, draft, cores = delivery(site, unit), unit.draft(), site.nodes[0].cpu
    sign = "didn't match Pod's node affinity/selector"
    if variant == "cpu":
        draft.container["resources"]["requests"]["cpu"], sign = str(site.rng.choice((cores, 25))), "Insufficient cpu"
    elif variant == "memory":
        for side in draft.container["resources"].values():
            side["memory"], sign = f"{cores * 4}Gi", "Insufficient memory"
    elif variant == "selector":
        draft.spec["nodeSelector"] = site.rng.choice(({"disktype": "nvme"}, {"kubernetes.io/arch": "arm64"}))
    elif variant == "node_affinity":
        term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["eu-west-2a"]}]}
        draft.spec["affinity"] = {"nodeAffinity": {_REQUIRED: {"nodeSelectorTerms": [term]}}}
    else:
        draft.spec["affinity"] = {"podAffinity": {_REQUIRED: [_beside({"app": "local-cache"})]}}
        sign = "didn't match pod affinity rules"
    return Fault(unit, rollout(draft), sign, sign if variant in ("cpu", "memory") else "", harm)


def _unscaled(unit: Unit) -> bool:
    return not unit.part.scales


def _beside(labels: dict[str, str]) -> Object:
    return {"labelSelector": {"matchLabels": dict(labels)}, "topologyKey": _HOST}


def _closed_pool(site: Site, variant: str) -> Fault:
    unit, home = pick(site), site.rng.choice([node for node in site.nodes if not node.taints])
    home.labels["node-pool"] = "highmem"
    unit.spec["nodeSelector"] = {"node-pool": "highmem"}

    def strike(stage: Stage) -> None:
        node = stage.view.get("Node", "", home.name)
        if variant == "cordon":
            stage.plane.request("PATCH", path(node), {"spec": {"unschedulable": True}})
            nodes.taint(stage, node, "node.kubernetes.io/unschedulable", "NoSchedule")
        else:
            nodes.taint(stage, node, "dedicated", "NoSchedule", value="analytics")
        stage.settle()
        stage.delete(*stage.view.pods(unit.workload))

    return Fault(unit, strike, "were unschedulable" if variant == "cordon" else "untolerated taint", kinds=("Node",))


def volume_unbound(site: Site, variant: str) -> Fault:
    kinds = ("PersistentVolume", "StorageClass")
    if variant == "set_class":
        unit = pick(site, lambda u: u.part.kind == "StatefulSet")
        return Fault(
            unit,
            lambda stage: _reinstall(stage, unit, claim_spec("gp3-encrypted")),
            '"gp3-encrypted" not found',
            "gp3-encrypted",
            kinds=kinds,
        )
    unit = pick(site, lambda u: u.part.kind == "Deployment" and u.part.disk and u.is_own)
    if variant in ("attached_elsewhere", "single_pod"):  # a rolling update wants the volume twice
        del unit.workload["spec"]["strategy"]
        if variant == "single_pod":
            unit.extra("PersistentVolumeClaim", "data")["spec"]["accessModes"] = ["ReadWriteOncePod"]
            return Fault(unit, rollout(site.next_release(unit)), "ReadWriteOncePod access mode", harm="rollout")
        apart = [{"weight": 100, "podAffinityTerm": _beside(unit.selector)}]
        unit.spec["affinity"] = {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": apart}}
        return Fault(unit, rollout(site.next_release(unit)), "Multi-Attach error", "Multi-Attach", "rollout")

    if variant == "size":
        site.old.append(make("StorageClass", "manual", provisioner="kubernetes.io/no-provisioner"))
        volume = {"storageClassName": "manual", "capacity": {"storage": "20Gi"}, "accessModes": ["ReadWriteOnce"]}
        site.old.append(make("PersistentVolume", "nas-01", spec=volume | {"nfs": {"server": "10.0.9.4", "path": "/a"}}))
    spec, sign = {
        "class": (claim_spec("fast-ssd"), '"fast-ssd" not found'),
        "size": (claim_spec("manual", "50Gi"), "unbound immediate PersistentVolumeClaims"),
        "access_mode": (claim_spec("gp3", mode="ReadWriteMany"), "MULTI_NODE_MULTI_WRITER"),
    }[variant]
    draft = unit.draft()
    claim = draft.extra("PersistentVolumeClaim", "storage", spec=spec)
    next(v for v in draft.spec["volumes"] if v["name"] == "data")["persistentVolumeClaim"]["claimName"] = name_of(claim)
    return Fault(unit, rollout(draft, [claim]), sign, name_of(claim), kinds=kinds)


def _reinstall(stage: Stage, unit: Unit, claim: Object) -> None:
    """Claim templates cannot be edited, so people delete the StatefulSet and create it anew."""
    draft = unit.draft()
    draft.workload["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "storage"}, "spec": claim}]
    draft.container["volumeMounts"][-1]["name"] = "storage"
    stage.delete(unit.workload)
    stage.settle(lambda: "the old pod is still there" if stage.view.pods(unit.workload) else "")
    stage.put(draft.workload)


def quota_exceeded(site: Site, variant: str) -> Fault:
    unit = pick(
        site,
        (lambda u: u.part.kind == "StatefulSet")
        if variant == "storage"
        else lambda u: is_stateless(u) and _unscaled(u),
    )
    harm, namespace, name = delivery(site, unit), unit.namespace, site.rng.choice(("compute", "team-budget"))
    draft, sign = site.next_release(unit) if unit.is_own else unit.draft(), f"exceeded quota: {name}"

    def quota(hard: dict[str, str]) -> Object:
        return make("ResourceQuota", name, namespace, spec={"hard": hard})

    if variant in ("cpu", "memory"):  # the quota is old, and a release asks for more than it leaves
        scale, unit_name, slack, asked = (1000, "m", 600, "3") if variant == "cpu" else (2**-20, "Mi", 2048, "8Gi")
        site.shared.append(
            quota({f"requests.{variant}": f"{round(_requested(site, namespace, variant) * scale) + slack}{unit_name}"})
        )
        draft.container["resources"]["requests"][variant] = asked
        if variant == "memory":
            draft.container["resources"]["limits"][variant] = asked
    elif variant == "unstated_limit":
        sign = "must specify limits.cpu"
    elif variant == "limit_range":
        sign = "maximum memory usage per Container"

    def strike(stage: Stage) -> None:
        if variant == "pods":
            running = [pod for pod in stage.view.all("Pod", namespace) if not is_finished(pod)]
            stage.put(quota({"pods": str(len(running) - (unit.part.replicas if harm == "outage" else 0))}))
        elif variant == "unstated_limit":
            stage.put(quota({"limits.cpu": "40", "limits.memory": "96Gi"}))
        elif variant == "limit_range":
            limits = [{"type": "Container", "max": {"memory": "100Mi"}}]
            stage.put(make("LimitRange", name, namespace, spec={"limits": limits}))
        elif variant == "storage":
            stage.put(quota({"requests.storage": "100Gi"}))
        stage.settle()
        if variant == "storage":
            _reinstall(stage, unit, claim_spec("gp3", "200Gi"))
        else:
            stage.put((restarted(site, unit) if variant == "pods" else draft).workload)

    return Fault(unit, strike, sign, sign, harm, [namespace])


def _requested(site: Site, namespace: str, resource: str) -> float:
    return sum(
        item["spec"].get("replicas", 1) * amount(container["resources"]["requests"][resource])
        for item in (*site.old, *site.objects())
        if namespace_of(item) == namespace and item["kind"] in ("Deployment", "StatefulSet", "Job", "CronJob")
        for container in template_of(item)["spec"]["containers"]
    )

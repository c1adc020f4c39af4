"""Play one case on a fresh control plane, act by act."""

import json

from ops_rca_scenarios.labs.cluster import addons, checks, nodes
from ops_rca_scenarios.labs.cluster.clock import age
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.faults.base import Fault
from ops_rca_scenarios.labs.cluster.objects import plural
from ops_rca_scenarios.labs.cluster.plan import Case
from ops_rca_scenarios.labs.cluster.site import Site
from ops_rca_scenarios.labs.cluster.stage import Stage

_KINDS = (
    *("Namespace", "Node", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "CronJob", "Job", "Pod", "Service"),
    *("Endpoints", "EndpointSlice", "Ingress", "NetworkPolicy", "ConfigMap", "Secret", "ServiceAccount"),
    *("PersistentVolumeClaim", "PersistentVolume", "StorageClass", "HorizontalPodAutoscaler", "ResourceQuota"),
    *("LimitRange", "Event"),
)
_PROGRESS_DEADLINE = 600


def play(case: Case, stage: Stage) -> list[Object]:
    """The aged snapshot. No act ends before the cluster bears it out."""
    site, times, clock = case.site, case.site.times, stage.clock
    clock.begin(times.founded)
    for node in site.nodes:
        nodes.join(stage, node)
    stage.put(*site.old)
    stage.settle()
    if stage.rolling():
        stage.pass_deadlines()

    clock.begin(times.installed)
    stage.put(*site.objects())
    stage.settle(lambda: checks.unhealthy(site, stage))

    clock.begin(times.cron)
    for unit in site.units.values():
        if unit.part.kind == "CronJob":
            addons.fire(stage.plane, unit.workload, times.cron)
    stage.settle()

    if case.release:
        clock.begin(times.end - 25 if case.is_mid_rollout else times.release)
        stage.put(case.release.workload)
        stage.settle(lambda: checks.unhealthy(site, stage, case.release if case.is_mid_rollout else None))
    if case.fault:
        _break(site, case.fault, stage)

    stage.send_events()

    def snapshot() -> list[Object]:
        listed = stage.plane.kubectl("get", ",".join(map(plural, _KINDS)), "--all-namespaces", "--output=json")
        return age(json.loads(listed)["items"], clock)

    items = snapshot()
    if (fault := case.fault) and checks.unshown(fault, items):  # the controllers send their Events at leisure
        stage.settle(lambda: checks.unshown(fault, snapshot()))
        items = snapshot()
    return items


def _break(site: Site, fault: Fault, stage: Stage) -> None:
    def settle() -> None:
        stage.settle(lambda: checks.harmless(site, fault, stage))

    times = site.times
    stage.clock.begin(times.fault)
    fault.strike(stage)
    settle()
    if fault.after_toleration:
        stage.clock.begin(times.fault + nodes.TOLERATION_SECONDS)
        fault.after_toleration(stage)
        settle()
    elif stage.rolling() and times.fault + _PROGRESS_DEADLINE + 30 < times.end:
        stage.clock.begin(times.fault + _PROGRESS_DEADLINE)
        stage.pass_deadlines()
        settle()

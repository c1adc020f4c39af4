"""Trouble with nodes, rollouts, Jobs and autoscalers."""

from ops_rca_scenarios.labs.cluster import addons, manifests, nodes, wording
from ops_rca_scenarios.labs.cluster.applications import Part
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.faults.base import Fault, is_stateless, pick, rollout
from ops_rca_scenarios.labs.cluster.objects import is_ready
from ops_rca_scenarios.labs.cluster.site import Site
from ops_rca_scenarios.labs.cluster.stage import Stage


def node_failure(site: Site, variant: str) -> Fault:
    """The node is the one that the scheduler gave to a database, which cannot simply move."""
    unit, is_pressure = pick(site, lambda u: u.part.kind == "StatefulSet"), variant in ("memory", "ephemeral-storage")
    if is_pressure:
        unit.workload["spec"]["volumeClaimTemplates"][0]["spec"]["storageClassName"] = "local-path"
    culprits: list[str] = []

    def node(stage: Stage) -> Object:
        return stage.view.get("Node", "", culprits[0])

    def strike(stage: Stage) -> None:
        (database,) = stage.view.pods(unit.workload)
        culprits.append(database["spec"]["nodeName"])
        if is_pressure:
            pods = filter(is_ready, nodes.residents(stage, node(stage)))
            others = [pod for pod in pods if pod["metadata"]["ownerReferences"][0]["kind"] == "ReplicaSet"]
            nodes.squeeze(stage, node(stage), variant, [*others[:3], database])
        else:
            complaint = "[container runtime is down, PLEG is not healthy: pleg has yet to be successful]"
            nodes.lose(stage, node(stage), complaint if variant == "runtime" else "")

    sign = {"silent": "Kubelet stopped posting", "runtime": "container runtime is down"}.get(
        variant, "was low on resource"
    )
    later = None if is_pressure else lambda stage: nodes.clear(stage, node(stage))
    return Fault(unit, strike, sign, culprits=culprits, kinds=("Node", "PersistentVolume"), after_toleration=later)


def stuck_rollout(site: Site, variant: str) -> Fault:
    """Those with no other mechanism beneath them."""
    unit = pick(site, is_stateless)
    draft = site.next_release(unit)
    if variant == "paused":
        draft.workload["spec"]["paused"] = True
        return Fault(unit, rollout(draft), "DeploymentPaused", harm="rollout", kinds=("ReplicaSet",))
    draft.spec["readinessGates"] = [{"conditionType": "target-health.elbv2.k8s.aws/public"}]
    return Fault(unit, rollout(draft), "ReadinessGatesNotReady", harm="rollout")


def job_failed(site: Site, variant: str) -> Fault:
    sign, times = "BackoffLimitExceeded", site.times
    if variant == "one_off":
        part = Part("db-migrate", "python", kind="Job", public="the upgrade")
        unit, words = (
            manifests.build(site, manifests.declare(site, part)),
            "ERROR: canceling statement due to lock timeout",
        )
        site.remodel(unit, bug=words)
        return Fault(unit, rollout(unit, unit.extras), sign, words, "job")
    unit = next(unit for unit in site.units.values() if unit.part.kind == "CronJob")
    unit.workload["spec"]["schedule"] = manifests.schedule(times.cron, times.fault)
    words = wording.BUGS[unit.part.runtime] if variant == "cron" else "OOMKilled"
    draft = site.next_release(unit, bug=words) if variant == "cron" else unit

    def strike(stage: Stage) -> None:
        if variant == "cron_memory":
            site.remodel(unit, memory=4000, start_seconds=1)
        stage.put(draft.workload)
        addons.fire(stage.plane, draft.workload, times.fault)

    culprits = [unit.name, addons.job_name(unit.workload, times.fault)]
    return Fault(unit, strike, sign, words, "job", culprits, also=("out_of_memory",) * (variant == "cron_memory"))


def autoscaler_at_maximum(site: Site, variant: str) -> Fault:
    unit = pick(site, lambda u: u.part.scales)
    scaler = unit.extra("HorizontalPodAutoscaler", "")["spec"]
    if variant == "low_ceiling":
        scaler["maxReplicas"] = scaler["minReplicas"] + 1
    load = 0.1 * scaler["maxReplicas"] * site.rng.uniform(2.2, 3.5)
    return Fault(unit, lambda _: site.remodel(unit, cpu=load), "TooManyReplicas")

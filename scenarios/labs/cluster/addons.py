"""Stand-ins for what needs a cloud, a metrics server or the passing of hours: provisioner, autoscaler, cron."""

import math

from ops_rca_scenarios.labs.cluster.clock import Clock
from ops_rca_scenarios.labs.cluster.control_plane import ControlPlane, Object
from ops_rca_scenarios.labs.cluster.events import Note, event, repeated
from ops_rca_scenarios.labs.cluster.kubelet import GONE_OR_CHANGED
from ops_rca_scenarios.labs.cluster.objects import (
    amount,
    collection,
    condition,
    make,
    moment,
    name_of,
    namespace_of,
    path,
    stamp,
    template_of,
)
from ops_rca_scenarios.labs.cluster.programs import World
from ops_rca_scenarios.labs.cluster.view import View

REPLACED_CONTROLLERS = ("horizontal-pod-autoscaler-controller", "cronjob-controller")
DISKS, LOCAL_PATHS = "ebs.csi.aws.com", "rancher.io/local-path"


def provision(plane: ControlPlane, view: View, clock: Clock, events: dict[str, Object]) -> None:
    """Make a volume for each claim that the real controller has handed to a provisioner. It does the binding."""
    for claim in view.all("PersistentVolumeClaim"):
        notes, spec = claim["metadata"].get("annotations", {}), claim["spec"]
        driver, name = notes.get("volume.kubernetes.io/storage-provisioner"), f"pvc-{claim['metadata']['uid']}"
        if driver not in (DISKS, LOCAL_PATHS) or view.get("PersistentVolume", "", name):
            continue
        if "ReadWriteMany" in spec["accessModes"]:
            message = (
                f'failed to provision volume with StorageClass "{spec["storageClassName"]}": rpc error: '
                "code = InvalidArgument desc = Volume capabilities MULTI_NODE_MULTI_WRITER not supported"
            )
            note = repeated("Warning", "ProvisioningFailed", message, clock.now(), clock.end, 128)
            events.setdefault(name, event(claim, note, driver))
            continue
        source: Object = {"csi": {"driver": driver, "volumeHandle": f"vol-0{name[-12:]}", "fsType": "ext4"}}
        if driver == LOCAL_PATHS:
            here = {"key": "kubernetes.io/hostname", "operator": "In"}
            here_only = [{"matchExpressions": [here | {"values": [notes["volume.kubernetes.io/selected-node"]]}]}]
            source = {
                "hostPath": {"path": f"/opt/local-path-provisioner/{name}"},
                "nodeAffinity": {"required": {"nodeSelectorTerms": here_only}},
            }
        volume = source | {
            "capacity": spec["resources"]["requests"],
            "accessModes": spec["accessModes"],
            "storageClassName": spec["storageClassName"],
            "claimRef": {"namespace": namespace_of(claim), "name": name_of(claim), "uid": claim["metadata"]["uid"]},
        }
        plane.request("POST", collection("PersistentVolume"), make("PersistentVolume", name, spec=volume), allow=[409])


def autoscale(plane: ControlPlane, view: View, clock: Clock, world: World, events: dict[str, Object]) -> None:
    """The autoscaler's own rule, fed with the modelled load."""
    for scaler in view.all("HorizontalPodAutoscaler"):
        spec = scaler["spec"]
        workload = view.get(spec["scaleTargetRef"]["kind"], namespace_of(scaler), spec["scaleTargetRef"]["name"])
        if not workload:
            continue
        container, replicas = template_of(workload)["spec"]["containers"][0], workload["spec"]["replicas"]
        program, request = world.images.get(container["image"]), amount(container["resources"]["requests"]["cpu"])
        status: Object = {"currentReplicas": replicas, "desiredReplicas": replicas, "currentMetrics": None}
        able = (
            "AbleToScale",
            "True",
            "SucceededGetScale",
            "the HPA controller was able to get the target's current scale",
        )
        if not replicas:
            why = "scaling is disabled since the replica count of the target is zero"
            conditions = [able, ("ScalingActive", "False", "ScalingDisabled", why)]
        elif not program or not workload["status"].get("readyReplicas"):
            why = "the HPA was unable to compute the replica count: failed to get cpu utilization: "
            why += "did not receive metrics for targeted pods (pods might be unready)"
            conditions = [able, ("ScalingActive", "False", "FailedGetResourceMetric", why)]
        else:
            wanted = math.ceil(
                100 * program.cpu / request / spec["metrics"][0]["resource"]["target"]["averageUtilization"]
            )
            status["desiredReplicas"] = desired = min(max(wanted, spec["minReplicas"]), spec["maxReplicas"])
            each = program.cpu / replicas
            current = {"averageUtilization": round(100 * each / request), "averageValue": f"{round(each * 1000)}m"}
            status["currentMetrics"] = [{"type": "Resource", "resource": {"name": "cpu", "current": current}}]
            conditions = _scaling(wanted, desired)
            if desired != replicas:
                plane.request("PATCH", path(workload), {"spec": {"replicas": desired}})
                status["lastScaleTime"] = stamp(clock.now())
                why = "cpu resource utilization (percentage of request) above target"
                why = why if desired > replicas else "Current number of replicas above Spec.MaxReplicas"
                note = Note("Normal", "SuccessfulRescale", f"New size: {desired}; reason: {why}", clock.now())
                events[f"{path(scaler)}/{desired}"] = event(scaler, note, "horizontal-pod-autoscaler")
        status["conditions"] = []
        for kind, holds, reason, message in conditions:
            old = condition(scaler, kind)
            since = old["lastTransitionTime"] if old.get("reason") == reason else stamp(clock.now())
            status["conditions"].append(
                {"type": kind, "status": holds, "reason": reason, "message": message, "lastTransitionTime": since}
            )
        # The API server writes nothing when this changes nothing.
        plane.request(
            "PUT", f"{path(scaler)}/status", scaler | {"status": scaler["status"] | status}, allow=GONE_OR_CHANGED
        )


def _scaling(wanted: int, desired: int) -> list[tuple[str, str, str, str]]:
    limited = ("False", "DesiredWithinRange", "the desired count is within the acceptable range")
    if wanted > desired:
        limited = ("True", "TooManyReplicas", "the desired replica count is more than the maximum replica count")
    elif wanted < desired:
        limited = ("True", "TooFewReplicas", "the desired replica count is less than the minimum replica count")
    valid = "the HPA was able to successfully calculate a replica count from cpu resource utilization"
    return [
        ("AbleToScale", "True", "ReadyForNewScale", "recommended size matches current size"),
        ("ScalingActive", "True", "ValidMetricFound", f"{valid} (percentage of request)"),
        ("ScalingLimited", *limited),
    ]


def job_name(cron: Object, at: float) -> str:
    return f"{name_of(cron)}-{int(at) // 60}"


def fire(plane: ControlPlane, cron: Object, at: float) -> None:
    """Create the Job that a CronJob is due to run."""
    live = plane.request("PATCH", f"{path(cron)}/status", {"status": {"lastScheduleTime": stamp(at)}})
    labels = template_of(cron)["metadata"]["labels"]
    job = make("Job", job_name(cron, at), namespace_of(cron), labels, spec=live["spec"]["jobTemplate"]["spec"])
    owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": name_of(cron), "uid": live["metadata"]["uid"]}
    job["metadata"]["ownerReferences"] = [owner | {"controller": True, "blockOwnerDeletion": True}]
    job["metadata"]["annotations"] = {"batch.kubernetes.io/cronjob-scheduled-timestamp": stamp(at)}
    plane.request("POST", collection("Job", namespace_of(cron)), job)


def note_successes(plane: ControlPlane, view: View) -> None:
    for job in view.all("Job"):
        for owner in job["metadata"].get("ownerReferences", ()):
            cron, done = view.get("CronJob", namespace_of(job), owner["name"]), job["status"].get("completionTime")
            if done and moment(done) > moment(cron["status"].get("lastSuccessfulTime", stamp(0))):
                plane.request("PATCH", f"{path(cron)}/status", {"status": {"lastSuccessfulTime": done}})

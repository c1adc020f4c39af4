"""Whether a cluster bears its label out. Each check gives its complaint, or nothing."""

from collections.abc import Iterable, Iterator

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.faults.base import Fault
from ops_rca_scenarios.labs.cluster.objects import condition, is_ready, name_of, template_of
from ops_rca_scenarios.labs.cluster.site import Site, Unit
from ops_rca_scenarios.labs.cluster.stage import Stage


def unhealthy(site: Site, stage: Stage, rolling: Unit | None = None) -> str:
    """Every workload has all its replicas and fails no call. Only `rolling` is, and must be, in mid-rollout."""
    for unit in site.units.values():
        live = stage.view.live(unit.workload)
        if unit.part.kind == "CronJob":
            continue
        if live["status"].get("availableReplicas", 0) < live["spec"]["replicas"] or suffers(unit, stage):
            return f"{unit.name} is not available"
        if _is_rolling(unit, stage) != (rolling is not None and unit.name == rolling.name):
            return f"the rollout of {unit.name} is not where it should be"
    return ""


def suffers(unit: Unit, stage: Stage) -> bool:
    ready = {pod["metadata"]["uid"] for pod in stage.view.pods(unit.workload) if is_ready(pod)}
    return not ready - stage.kubelet.failing()


def harmless(site: Site, fault: Fault, stage: Stage) -> str:
    unit = fault.unit
    if fault.harm == "job":
        jobs = [job for job in stage.view.all("Job", unit.namespace) if name_of(job) in (unit.name, *fault.culprits)]
        return "" if any(condition(job, "Failed") for job in jobs) else f"{unit.name} has not failed"
    if fault.harm == "rollout":
        stalled = _is_rolling(unit, stage) and not suffers(unit, stage)
        return "" if stalled else f"the rollout of {unit.name} has not stalled"
    return "" if any(suffers(front, stage) for front in site.fronts(unit)) else "no user suffers"


def _is_rolling(unit: Unit, stage: Stage) -> bool:
    live = stage.view.live(unit.workload)
    wanted, status = live["spec"]["replicas"], live["status"]
    images = {pod["spec"]["containers"][0]["image"] for pod in stage.view.pods(live)}
    behind = images != {template_of(live)["spec"]["containers"][0]["image"]}
    return behind or status.get("updatedReplicas", 0) != wanted or status.get("replicas", 0) != wanted


def mentions(items: Iterable[Object], text: str) -> bool:
    return any(text in found for item in items for found in _texts(item))


def unshown(fault: Fault, items: list[Object]) -> str:
    """The sign must be on the harmed workload, on what is named after it, or on the culprit: not on a decoy."""
    names = (fault.unit.name, *fault.culprits)
    own = [item for item in items if any(n in (item.get("involvedObject") or item["metadata"])["name"] for n in names)]
    return "" if mentions(own, fault.sign) else f"the snapshot does not say {fault.sign!r}"


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)

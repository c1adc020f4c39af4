"""Edges from a workload to the objects that its pods need.

A claim, a Secret or a quota has no metrics and no logs, and most workloads have several. One is on the map only while
it holds a workload up.
"""

from collections.abc import Iterator

from ops_rca_connectors.cluster.model import Cluster, Workload
from ops_rca_connectors.reading import Edge


def unmet_needs(cluster: Cluster) -> list[Edge]:
    short = [one for one in cluster.workloads if one.conditions or any(pod.phase == "Pending" for pod in one.pods)]
    present = {(one.kind, one.namespace, one.name) for one in cluster.present}
    pairs = dict.fromkeys(pair for one in short for pair in _unmet(one, present, cluster))
    return [Edge(source=user, target=used) for user, used in pairs]


def _unmet(workload: Workload, present: set[tuple[str, str, str]], cluster: Cluster) -> Iterator[tuple[str, str]]:
    namespace = workload.namespace
    said = " ".join(
        [
            *(one.message for one in workload.conditions),
            *(state.message for pod in workload.pods for state in pod.containers),
            *(pod.unscheduled.message for pod in workload.pods if pod.unscheduled),
        ]
    ).lower()

    def entity(kind: str, name: str) -> str:
        """As kubectl names it, and with its namespace where the workload has that."""
        return "/".join([*workload.entity.split("/")[:-1], kind.lower(), name])

    claims = {one.name: one for one in cluster.claims if one.namespace == namespace}
    for ref in workload.template.references:
        is_claim = ref.kind == "PersistentVolumeClaim"
        if is_claim and (claim := claims.get(ref.name)):
            if claim.phase != "Bound":
                yield workload.entity, entity(ref.kind, ref.name)
                yield from [(entity(ref.kind, ref.name), f"persistentvolume/{claim.volume}")] if claim.volume else []
        elif f'{ref.kind.lower()} "{ref.name}" not found' in said or (
            cluster.lists(ref.kind, namespace) and (ref.kind, namespace, ref.name) not in present
        ):
            yield workload.entity, entity(ref.kind, ref.name)
    for quota in cluster.quotas:
        if quota.namespace == namespace and any(f"quota: {quota.name}{end}" in said for end in ",:"):
            yield workload.entity, entity("ResourceQuota", quota.name)

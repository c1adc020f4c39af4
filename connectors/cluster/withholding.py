"""Take out of a cluster what may not be read."""

from collections.abc import Sequence, Set

from ops_rca_connectors.cluster.model import Cluster, Node, Service, Template, Workload


def without_entities(cluster: Cluster, entities: Set[str]) -> Cluster:
    """Their names and labels stay, or whatever refers to them would seem to refer to nothing."""
    spaces = {name for name, entity in cluster.namespaces.items() if entity in entities}
    groups = (cluster.workloads, cluster.services, cluster.nodes)
    places = {(one.namespace, one.name) for group in groups for one in group if one.entity in entities}
    if not places and not spaces:
        return cluster
    workloads = [
        Workload(
            kind=one.kind,
            name=one.name,
            namespace=one.namespace,
            entity=one.entity,
            template=Template(labels=one.template.labels),
        )
        if one.entity in entities
        else one
        for one in cluster.workloads
    ]
    services = [
        Service(name=one.name, namespace=one.namespace, entity=one.entity) if one.entity in entities else one
        for one in cluster.services
    ]
    nodes = [Node(name=one.name, entity=one.entity) if one.entity in entities else one for one in cluster.nodes]
    kept: dict[str, Sequence[object]] = {
        "workloads": workloads,
        "services": services,
        "nodes": nodes,
        "events": [one for one in cluster.events if (one.namespace, one.owner or one.name) not in places],
        "autoscalers": [one for one in cluster.autoscalers if (one.namespace, one.target) not in places],
        "quotas": [one for one in cluster.quotas if one.namespace not in spaces],
        "withheld": sorted({one.entity for group in groups for one in group if one.entity in entities}),
    }
    return cluster.model_copy(update={name: tuple(part) for name, part in kept.items()})

"""Give workloads, Services, nodes and namespaces the entity names by which metrics and logs know them."""

from collections import Counter, defaultdict

from ops_rca_connectors.cluster.model import Cluster
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.identity import Identity, Matcher, Scope


def with_entities(cluster: Cluster, options: ReadOptions) -> Cluster:
    identity, known = options.identity or Identity(), options.entities
    placed = {(one.namespace, one.name) for one in (*cluster.workloads, *cluster.services)}
    sizes = Counter(workload.namespace for workload in cluster.workloads)
    homes: dict[str, list[str]] = defaultdict(list)
    for namespace, name in sorted(placed):
        homes[name].append(namespace)
    # A name that telemetry spells exactly is taken, and no other object may claim it by likeness.
    matcher = Matcher(identity, [name for name in known if name not in homes])

    def standing(namespace: str) -> tuple[bool, bool, bool, int]:
        scope = Scope(namespace=namespace)
        return namespace == identity.namespace, scope.is_production, not scope.is_rehearsal, sizes[namespace]

    def plain(name: str) -> str:
        return name if name in known else matcher.match(name) or identity.canonical(name)

    def entity(namespace: str, name: str) -> str:
        """Of namesakes, the one in the home namespace keeps the plain name."""
        qualified = f"{namespace}/{name}"
        is_home = all(standing(namespace) > standing(other) for other in homes[name] if other != namespace)
        is_stand_in = Scope(namespace=namespace).is_rehearsal and any(Scope(namespace=n).is_production for n in sizes)
        return plain(name) if is_home and qualified not in known and not (is_stand_in and name in known) else qualified

    entities = {place: entity(*place) for place in placed}
    spaces = {namespace for namespace, _ in placed} | {one.name for one in cluster.present if one.kind == "Namespace"}
    return cluster.model_copy(
        update={
            "workloads": tuple(
                w.model_copy(update={"entity": entities[w.namespace, w.name]}) for w in cluster.workloads
            ),
            "services": tuple(s.model_copy(update={"entity": entities[s.namespace, s.name]}) for s in cluster.services),
            "nodes": tuple(node.model_copy(update={"entity": plain(node.name)}) for node in cluster.nodes),
            "namespaces": {namespace: namespace for namespace in sorted(spaces)},
        }
    )


def entities_of(cluster: Cluster) -> list[str]:
    named = [one.entity for group in (cluster.workloads, cluster.services, cluster.nodes) for one in group]
    return list(dict.fromkeys([*named, *cluster.namespaces.values()]))

"""Find the entities that words such as "the database" or "the consumer" stand for."""

from ops_rca.claims.reading import Place
from ops_rca.claims.vocabulary import kinds, pattern
from ops_rca.knowledge.roles import words_in
from ops_rca.reasoning.case import Case

_STORES = ("database", "cache", "queue", "resolver")


def known_entities(case: Case) -> list[str]:
    changed = (change.entity for change in case.seen.changes)
    return sorted({*case.seen.listed, *case.seen.stated, *case.topology.calls, *changed})


def related(case: Case) -> list[str]:
    """What the symptom's entity depends on, then whatever shares something with those, and so on."""
    if not case.is_mapped or not case.subject:
        return known_entities(case)
    near = dict.fromkeys(case.needed)
    for _ in range(3):
        for entity in list(near):
            near |= dict.fromkeys([*case.topology.dependents(entity), *case.topology.dependencies(entity)])
    return list(near)


def entities_at(place: Place, case: Case) -> list[str]:
    if not place.kind:
        return list(place.entities)
    kind = place.kind
    return [e for e in related(case) if is_a(kind, e, case)] or [e for e in known_entities(case) if is_a(kind, e, case)]


def is_a(kind: str, entity: str, case: Case) -> bool:
    topology, names = case.topology, pattern(kinds()[kind].names)
    if any(names.fullmatch(word.rstrip("0123456789")) for word in words_in(entity).split("_")):
        return True
    if kind in ("consumer", "producer"):
        uses_a_queue = any(is_a("queue", other, case) for other in topology.dependencies(entity))
        return uses_a_queue and _publishes(entity, case) == (kind == "producer")
    if kind == "dependency":
        return bool(topology.dependents(entity)) and not any(
            is_a(other, entity, case) for other in (*_STORES, "router")
        )
    if kind == "router":
        return entity in topology.links and entity != case.subject
    # A client has a few metrics of its store, such as kafka_consumer_*; the store has no dependency of that kind.
    exporters = {signal.metric.partition("_")[0] for signal in case.signals(entity) if signal.observer == entity}
    is_named_for_it = any(names.fullmatch(exporter) for exporter in exporters - {"db", "cache", "queue", "job"})
    return is_named_for_it and not any(_exports_too(other, exporters, case) for other in topology.dependencies(entity))


def _exports_too(entity: str, exporters: set[str], case: Case) -> bool:
    own = {signal.metric.partition("_")[0] for signal in case.signals(entity)}
    return bool((own & exporters) - {"up", "process", "node", "container", "go", "kube"})


def _publishes(entity: str, case: Case) -> bool:
    roles = {signal.role for signal in case.signals(entity)}
    if roles & {"published", "work", "retries"}:
        return "published" in roles and "retries" not in roles
    return len(case.topology.dependencies(entity)) == 1

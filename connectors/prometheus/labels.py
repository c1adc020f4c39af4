"""Learn the entity label from a name that a person gave."""

from ops_rca_connectors.live import NothingThere
from ops_rca_connectors.prometheus.api import Api
from ops_rca_connectors.prometheus.catalog import Found
from ops_rca_connectors.prometheus.connector import PrometheusConnector
from ops_rca_connectors.prometheus.naming import HOST_LABELS, MESH_LABELS, WORKLOAD_LABELS
from ops_rca_connectors.prometheus.promql import by, matcher, selector, whole
from ops_rca_connectors.query import Window

MAX_LABELS = 200
# Their values name the other end of a call, or a part of an entity.
_NEVER = {"__name__", "le", "quantile", "client", "server", "peer", "target", "upstream", "queue", "topic", "namespace"}


def labels_for(source: PrometheusConnector, name: str, window: Window) -> tuple[str, ...]:
    """The entity labels in a better order than the usual one, or nothing if that one serves.

    The usual order fails where the name is under an unusual label, or where a label that usually names the entity
    means something else here, as `job` does when one job scrapes everything.
    """
    if source.identity.labels:
        return ()
    api = Api(source.http)
    try:
        catalog = source.discovery.catalog(window)
    except NothingThere:
        return _first(_holding(api, name, sorted(set(api.labels(window)) - _NEVER), window), ())
    own = [label for label in catalog.labels if any(f.label == label and f.value == name for f in catalog.owners)]
    if not own and source.identity.match(name.rpartition("/")[2], {base for base, _ in catalog.places}):
        return ()
    if own and own[0] in (*MESH_LABELS, "exported_job", "groupname"):
        return ()  # these name an entity only where no usual label does
    candidates = own or [*catalog.labels, *sorted(catalog.all_labels - _NEVER - set(catalog.identifying))]
    label = candidates[0] if own else _holding(api, name, candidates, window)
    if not label or label == catalog.labels[0]:
        return ()
    chosen = selector([matcher(label, "=", name), *catalog.base])
    rows = api.instant(f"count {by(catalog.identifying)} (last_over_time({chosen}{whole(window)}))", window.end)
    takers = {
        found
        for row in rows
        if (found := catalog.locate(row["metric"]))
        and not source.identity.match(name, [catalog.owners.get(found, "").rpartition("/")[2]])
    }
    if not own:
        return (
            _first(label, catalog.labels)
            if all(_pervades(api, label, found, window) for found in list(takers)[:3])
            else ()
        )
    # Workloads that run on a host of that name are not mislabelled.
    if label in HOST_LABELS and {found.label for found in takers} & set(WORKLOAD_LABELS) - {"job"}:
        return ()
    # A scrape gives every series both labels, so here `job` is some metric's own.
    has_stray_job = label == "instance" and "job" in catalog.labels and any("job" not in row["metric"] for row in rows)
    return _first(label, catalog.labels) if takers or has_stray_job else ()


def _pervades(api: Api, label: str, found: Found, window: Window) -> bool:
    """Whether nearly all metrics of a supposed entity have the label, unlike a dimension such as `datname`."""
    own = [matcher(found.label, "=", found.value), matcher("__name__", "!~", "up|scrape_.*")]
    every, labelled = (api.values("__name__", window, [selector(m)]) for m in (own, [*own, matcher(label, "!=", "")]))
    return len(labelled) >= 0.8 * len(every)


def _first(label: str | None, others: tuple[str, ...]) -> tuple[str, ...]:
    return (label, *(other for other in others if other != label)) if label else ()


def _holding(api: Api, name: str, labels: list[str], window: Window) -> str | None:
    """The first of the labels that has this value."""
    tests = [selector([matcher(label, "=", name)]) for label in labels[:MAX_LABELS]]
    beside = set(api.labels(window, tests)) if tests else set()
    for label, test in zip(labels, tests, strict=False):
        if label in beside and name in api.values(label, window, [test]):
            return label
    return None

"""Spans as one frame, whichever source they came from, and the traces in it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import polars as pl
from pydantic import TypeAdapter

from ops_rca_connectors.files.formats import fields
from ops_rca_connectors.traces.conventions import Attributes, Row
from ops_rca_connectors.traces.model import Span, Trace

SCHEMA = pl.Schema(
    {
        "trace": pl.String,
        "id": pl.String,
        "parent": pl.String,
        "name": pl.String,
        "start": pl.Float64,
        "duration": pl.Float64,
        "kind": pl.String,
        "failed": pl.Boolean,
        "peer": pl.String,
        "replica": pl.String,
        "error": pl.String,
        "entity": pl.String,
        "picked": pl.Boolean,
    }
)
_SPANS = TypeAdapter(list[Span])
ERROR_CHARACTERS = 1_000
_NO_PARENT = ("-", "0", "0" * 16, "null", "NULL", "None", "NaN", "nan", "N/A", "NA")
_SERVER_HALF = "-server"
# A resource's attributes that can name its entity, and the fields of other exports that they stand for.
_NAMING = {
    "service.name": "service_name",
    "k8s.deployment.name": "k8s_deployment_name",
    "k8s.statefulset.name": "k8s_statefulset_name",
    "k8s.daemonset.name": "k8s_daemonset_name",
    "k8s.pod.name": "k8s_pod_name",
    "k8s.namespace.name": "k8s_namespace_name",
    "k8s.cluster.name": "k8s_cluster_name",
    "deployment.environment": "deployment_environment",
    "deployment.environment.name": "environment",
}


def naming_fields(resource: Attributes, labels: Sequence[str] = ()) -> dict[str, str]:
    """What `Naming` chooses from. `labels` are the fields that the user has said name an entity."""
    found = {field: str(value) for key, field in _NAMING.items() if (value := resource.get(key))}
    if labels:
        wanted = set(map(fields.plain, labels))
        found |= {fields.plain(key): str(value) for key, value in resource.items() if fields.plain(key) in wanted}
    # Only then, since a host is often a known entity of its own, and would take its services' place.
    if found.get("service_name", "unknown_service").startswith("unknown_service") and resource.get("host.name"):
        found["host_name"] = str(resource["host.name"])
    return found


def frame_of(rows: Sequence[Row], entities: Iterable[str | None]) -> pl.DataFrame:
    columns = [*zip(*rows, strict=True)][:-1] or [()] * (len(Row._fields) - 1)
    data = [*columns, list(entities), [False] * len(rows)]
    try:
        return pl.DataFrame(dict(zip(SCHEMA, data, strict=True)), SCHEMA)
    except UnicodeError:  # JSON can spell half of a character, as when a message was cut short
        whole = [[c.encode(errors="replace").decode() if isinstance(c, str) else c for c in cells] for cells in data]
        return pl.DataFrame(dict(zip(SCHEMA, whole, strict=True)), SCHEMA)


def key_of(column: str) -> pl.Expr:
    """Of the span that the column names, within its trace."""
    return pl.col("key") ^ pl.col(column).hash(2)


def each_once(spans: pl.DataFrame) -> pl.DataFrame:
    """Without the copies that retries and overlapping exports leave, and with one id for each span.

    It adds `key`, a number for the trace: numbers are grouped and joined many times faster than texts.
    """
    spans = spans.with_columns(key=pl.col("trace").hash(1))
    keys = spans.select(key_of("id")).to_series()
    if np.diff(np.sort(keys.to_numpy())).all():  # several times faster than counting them
        return spans
    shares = keys.is_duplicated()
    twins = spans.filter(shares).sort("duration", "failed", "start", "entity", descending=True)
    # Zipkin gives both ends of a call one id. The server's becomes a child of the client's, and keeps its children.
    is_half = ((pl.col("kind") == "server") & (pl.col("kind") == "client").any().over("trace", "id")).fill_null(False)
    halves = twins.filter(is_half).select("trace", "entity", parent="id", moved=pl.lit(True)).unique()
    rest = spans.filter(~shares).with_columns(half=False)
    twins = twins.with_columns(half=is_half).unique(["trace", "id", "half"], keep="first")
    spans = pl.concat([rest, twins]).join(halves, on=["trace", "entity", "parent"], how="left")
    parent = pl.when("half").then("id").when("moved").then(pl.col("parent") + _SERVER_HALF).otherwise("parent")
    own = pl.when("half").then(pl.col("id") + _SERVER_HALF).otherwise("id")
    return spans.with_columns(parent=parent, id=own).drop("half", "moved")


def traces_of(
    spans: pl.DataFrame, picked: Mapping[str, bool], link: Callable[[str], str | None] = lambda _: None
) -> list[Trace]:
    """The traces that `picked` names, in the order of their beginnings."""
    chosen = spans.filter(pl.col("key").is_in(pl.Series(list(picked), dtype=pl.String).hash(1).implode()))
    # Tidied here, where they are few.
    chosen = chosen.with_columns(
        pl.col("name", "peer", "replica").str.strip_chars(),
        pl.col("error").str.strip_chars().str.slice(0, ERROR_CHARACTERS),
        pl.col("parent").replace(dict.fromkeys(_NO_PARENT, "")),
    )
    chosen = chosen.sort("start", "duration", "trace", "id", descending=[False, True, False, False])
    found: dict[str, list[Span]] = {}
    built = _SPANS.validate_json(chosen.select(list(Span.model_fields)).write_json())
    for trace, span in zip(chosen["trace"].to_list(), built, strict=True):
        found.setdefault(trace, []).append(span)
    return [Trace(id=key, spans=tuple(its), is_picked=picked[key], link=link(key)) for key, its in found.items()]

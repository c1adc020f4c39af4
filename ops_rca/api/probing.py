"""Ask each source on its own what it holds, for `init` and `doctor`."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

from ops_rca.agent.redaction import Redactor
from ops_rca.api.checkup import SourceView
from ops_rca.api.sources import read_guarded
from ops_rca.config import Settings
from ops_rca_connectors.base import Connector
from ops_rca_connectors.elastic.connector import ElasticConnector
from ops_rca_connectors.facts import Described, Name
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.live import MALFORMED, LiveConnector
from ops_rca_connectors.prometheus.connector import PrometheusConnector
from ops_rca_connectors.query import Changes, Inventory, Neighbours, Query, SourceKind, States, TraceSample, Window
from ops_rca_connectors.reading import Reading

CHANGE_DAYS = 7
TRACES = 20


@dataclass(frozen=True)
class Probe:
    view: SourceView
    reading: Reading
    connector: Connector
    log_lag: float | None = None
    names: Sequence[Name] = ()


def probe_all(connectors: Sequence[Connector], settings: Settings, window: Window) -> list[Probe]:
    sources = [each for each in connectors if each.name not in settings.guard.tools and each.kind != "trace"]
    sources.sort(key=lambda connector: get_args(SourceKind).index(connector.kind))
    with ThreadPoolExecutor(max(len(sources), 1)) as pool:
        return list(pool.map(lambda connector: _probe(connector, settings, window), sources))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def next_step_for(probe: Probe) -> str:
    """For a source that failed."""
    name, reason = probe.view.name, probe.view.summary
    variable = f"OPS_RCA_{name.upper()}__"
    if probe.view.kind == "state":
        return "Check the files, or that `kubectl --context NAME get pods` works from here."
    if "refused the login" in reason:
        return (
            f"Export {variable}TOKEN, or __API_KEY, or __USERNAME and __PASSWORD; a server with tenants needs __TENANT."
        )
    if "TLS" in reason:
        return f"Export {variable}CA_FILE for a private CA; __CERT_FILE and __KEY_FILE for a client certificate."
    if "did not answer within" in reason:
        return f"Try again, or raise {name}.timeout and budget.source_seconds."
    if "HTTP 404" in reason and probe.view.kind == "metrics":
        return (
            "Give the URL in front of /api/v1: Mimir's ends in /prometheus, VictoriaMetrics' in /select/0/prometheus."
        )
    if "HTTP 404" in reason and "loki" in name:
        return "Give the URL in front of /loki/api/v1, such as http://loki:3100."
    if probe.view.kind == "traces" and ("HTTP 404" in reason or "JSON" in reason):
        return "Give the URL in front of /api, such as http://jaeger:16686 or http://tempo:3200."
    return "Check the address, its scheme and port, and that this machine can reach it."


def _probe(connector: Connector, settings: Settings, window: Window) -> Probe:
    queries: dict[str, Query] = {
        "metrics": Inventory(window=window, of="metrics"),
        "logs": Inventory(window=window, of="logs"),
        "changes": Changes(window=Window(start=window.end - CHANGE_DAYS * 86400, end=window.end)),
        "topology": Neighbours(window=window),
        "state": States(window=window),
        "traces": TraceSample(window=window, limit=TRACES),
    }
    [reading] = read_guarded([connector], settings, [queries[connector.kind]])
    facts: dict[str, str] = {}
    lag = None
    names: Sequence[Name] = ()
    if reading.status != "failed":
        with suppress(SourceError, *MALFORMED):
            facts, lag, names = _facts(connector, window)
    facts = Redactor.of(settings).data({key: value for key, value in facts.items() if value})
    view = SourceView(
        name=connector.name, kind=connector.kind, status=reading.status, summary=_summary(reading), facts=facts
    )
    return Probe(view, reading, connector, lag, names)


def _summary(reading: Reading) -> str:
    if reading.status in ("failed", "blind"):
        return reading.gaps[0].reason if reading.gaps else reading.status
    if isinstance(reading.query, Changes):
        return f"{counted(len(reading.changes), 'change')} in {CHANGE_DAYS} days"
    if isinstance(reading.query, Neighbours):
        inferred = sum(edge.inferred for edge in reading.edges)
        return counted(len(reading.edges), "edge") + (f", {inferred:,} inferred" if inferred else "")
    if reading.traces:
        return f"{counted(len(reading.entities), 'entity', 'entities')}, {counted(len(reading.traces), 'trace')} read"
    if reading.devices:
        return counted(len(reading.devices), "device")
    return counted(len(reading.entities), "entity", "entities")


def _facts(connector: Connector, window: Window) -> tuple[dict[str, str], float | None, Sequence[Name]]:
    if isinstance(connector, LiveConnector) and isinstance(connector, Described):
        return connector.facts(window)
    if isinstance(connector, PrometheusConnector):
        metrics = connector.describe(window)
        return (
            {
                "server": f"{metrics.flavour} {metrics.version}".strip() + f" at {connector.http.endpoint.url}",
                "entity labels": ", ".join(metrics.entity_labels),
                "scope labels": ", ".join(filter(None, metrics.scope_labels)),
            },
            None,
            metrics.names,
        )
    if isinstance(connector, ElasticConnector):
        logs = connector.describe(window)
        fields = {
            f"{role} fields": ", ".join(dict.fromkeys(f.name for layout in logs.layouts for f in getattr(layout, role)))
            for role in ("level", "message", "errors", "status")
        }
        return (
            {
                "server": f"{logs.flavour} {logs.version}".strip() + f" at {connector.http.endpoint.url}",
                "indices": ", ".join(layout.index for layout in logs.layouts)[:300],
                "entity fields": ", ".join(dict.fromkeys(field for _, field, _ in logs.names)),
                **fields,
                "indices without logs": ", ".join(logs.skipped_indices[:10]),
                "lag": "" if logs.lag_seconds is None else f"{logs.lag_seconds:,.0f} s",
            },
            logs.lag_seconds,
            logs.names,
        )
    return {}, None, ()

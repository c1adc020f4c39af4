"""Every built-in source. Flags, keywords, the opening of settings and a bundle's files all follow from `SOURCES`.

To add one:
1. Write its opener in `openers.py`.
2. Add a `Source` here, with a `Flag` and an `InBundle` if it has them.
3. Add its typed field to `Settings`, and its flag to the keywords of `diagnose`. A test fails until both are there.

`init`, `doctor`, `capture`, `serve` and the journal then know it. A live connector with a `facts` method describes
itself in `doctor`.

`--help` imports this, so it must import nothing heavy: an opener imports its connector when it is called.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ops_rca_connectors import openers
from ops_rca_connectors.errors import InputError

if TYPE_CHECKING:
    from ops_rca_connectors.base import Connector
    from ops_rca_connectors.query import SourceKind
    from ops_rca_connectors.reading import Reading

Opener = Callable[[Any, openers.Opening], Sequence["Connector"]]

TELEMETRY: "tuple[SourceKind, ...]" = ("metrics", "logs", "traces")
SUFFICIENT: "tuple[SourceKind, ...]" = (*TELEMETRY, "state")  # one source of such a kind is enough for a diagnosis


@dataclass(frozen=True)
class Flag:
    """Also a keyword of `diagnose`."""

    name: str
    metavar: str
    help: str
    # Makes the setting of what was typed, where the two differ. None: it is meant for the setting of the flag's name.
    to_setting: Callable[[Any], dict[str, Any] | None] | None = None


@dataclass(frozen=True)
class InBundle:
    names: tuple[str, ...]  # any one shows that a bundle has this source; a folder's ends in /
    open: Opener | None = None  # takes the bundle's folder. Without it, the file is opened as the flag would.
    write: "Callable[[Sequence[Reading], Path], None] | None" = None  # for what is not samples, lines, changes or edges


@dataclass(frozen=True)
class Source:
    name: str  # of its field in the settings
    kind: "SourceKind"
    form: Literal["files", "folder", "server", "table"]  # a server's table has a URL and a login
    open: Opener  # takes the setting's value
    flag: Flag | None = None
    in_bundle: InBundle | None = None
    needs: str = "url"  # the key without which a server's table is no source

    @property
    def is_telemetry_server(self) -> bool:
        return self.form == "server" and self.kind in TELEMETRY


# In the order in which they are opened: each is read knowing the entities of those before it.
SOURCES = (
    Source(
        "topology",
        "topology",
        "files",
        openers.topology_files,
        Flag("topology", "FILE", "What depends on what. Repeatable."),
        InBundle(("topology.json",)),
    ),
    Source(
        "metrics",
        "metrics",
        "files",
        openers.metric_files,
        Flag("metrics", "FILE", "Exported metrics. Repeatable."),
        InBundle(("metrics.csv",)),
    ),
    Source(
        "logs",
        "logs",
        "files",
        openers.log_files,
        Flag("logs", "FILE", "Exported logs. Repeatable."),
        InBundle(("logs.jsonl",)),
    ),
    Source(
        "traces",
        "traces",
        "files",
        openers.trace_files,
        Flag("traces", "FILE", "Exported spans: spans.csv, OTLP, Jaeger or Zipkin JSON. Repeatable."),
        InBundle(("spans.csv",), write=openers.store_traces),
    ),
    Source(
        "changes",
        "changes",
        "files",
        openers.change_files,
        Flag("changes", "FILE", "Change records, or a git repository. Repeatable."),
        InBundle(("changes.jsonl",)),
    ),
    Source(
        "prometheus",
        "metrics",
        "server",
        openers.prometheus,
        Flag("prometheus", "URL", "Prometheus, Thanos, Mimir or VictoriaMetrics."),
    ),
    Source(
        "elasticsearch",
        "logs",
        "server",
        openers.elasticsearch,
        Flag("elasticsearch", "URL", "Elasticsearch or OpenSearch: logs, and any spans."),
    ),
    Source("loki", "logs", "server", openers.loki, Flag("loki", "URL", "Grafana Loki.")),
    Source("jaeger", "traces", "server", openers.jaeger, Flag("jaeger", "URL", "Jaeger's query service.")),
    Source("tempo", "traces", "server", openers.tempo, Flag("tempo", "URL", "Grafana Tempo.")),
    Source(
        "cluster",
        "state",
        "table",
        openers.cluster,
        Flag(
            "kubernetes",
            "FILE|CONTEXT",
            "A cluster's objects: a file from `kubectl get -o json`, or a kubeconfig context.",
            openers.cluster_table,
        ),
        InBundle(("kubernetes.json",), write=openers.store_clusters),
    ),
    Source(
        "devices",
        "state",
        "folder",
        openers.devices,
        Flag("devices", "DIR", "Routers' configurations and routing tables, in configs/ and routes/."),
        InBundle(("configs/", "routes/", "devices.json"), openers.devices, openers.store_devices),
    ),
    Source("git", "changes", "table", openers.git),
    Source("github", "changes", "server", openers.github, needs="repositories"),
    Source("kubernetes", "changes", "server", openers.kubernetes_changes),
    Source("grafana", "changes", "server", openers.grafana),
)

FLAGS = {source.flag.name: source for source in SOURCES if source.flag}
SERVERS = tuple(source for source in SOURCES if source.form == "server")


def configured(settings: object) -> list[Source]:
    return [source for source in SOURCES if getattr(settings, source.name)]


def has_telemetry_server(settings: object) -> bool:
    return any(source.is_telemetry_server for source in configured(settings))


def as_setting(keyword: str, value: Any) -> tuple[str, Any]:
    """The setting that a flag or keyword stands for, and its value."""
    source = FLAGS.get(keyword)
    if source and source.flag and source.flag.to_setting and (table := source.flag.to_setting(value)):
        return source.name, table
    return keyword, value


def rivals_of(name: str) -> set[str]:
    """The settings that a flag takes the place of: the other sources of the same telemetry."""
    kinds = {source.kind for source in SOURCES if source.name == name and source.kind in TELEMETRY}
    return {source.name for source in SOURCES if source.kind in kinds} - {name}


def ways_to_give(*kinds: "SourceKind") -> str:
    """For a message: `--prometheus URL or --metrics FILE`."""
    sources = sorted(SOURCES, key=lambda source: source.form != "server")
    *rest, last = [f"--{one.flag.name} {one.flag.metavar}" for one in sources if one.flag and one.kind in kinds]
    return f"{', '.join(rest)} or {last}" if rest else last


def refuse_beside_bundle(flags: Mapping[str, Any]) -> None:
    if other := next((name for name in FLAGS if flags.get(name)), None):
        raise InputError(f"a bundle holds all of its sources: leave out either --bundle or --{other}")

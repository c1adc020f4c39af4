"""What `ops-rca doctor` finds: a stored format, so fields are only ever added."""

from pydantic import AwareDatetime, BaseModel

from ops_rca.api.roles import SeriesRole
from ops_rca_connectors.query import SourceKind
from ops_rca_connectors.reading import Completeness


class SourceView(BaseModel):
    name: str
    kind: SourceKind
    status: Completeness
    summary: str
    facts: dict[str, str] = {}


class EntityView(BaseModel):
    """The counts and roles are filled in only for an entity that was `examined`."""

    name: str
    has_metrics: bool
    has_logs: bool
    has_state: bool = False  # it is a device or a cluster's object that was read
    has_traces: bool = False
    changes: int
    depends_on: list[str]
    names: list[str] = []  # each label or field that was joined to it, as `job=redis-exporter`
    addresses: list[str] = []
    examined: bool = False
    series: int = 0
    log_lines: int = 0
    metric_roles: list[str] = []
    log_roles: list[str] = []
    metrics_without_role: list[str] = []
    metrics: list[SeriesRole] = []  # one series for each metric and role, as `ops-rca roles` shows it


class BlindSpot(BaseModel):
    summary: str
    next_step: str
    entities: list[str] = []


class Checkup(BaseModel):
    schema_version: int = 1
    ready: bool  # every source answered, and there are metrics, logs, traces or state to diagnose from
    headline: str
    config: str | None
    start: AwareDatetime
    end: AwareDatetime
    sources: list[SourceView]
    entities: list[EntityView]
    blind_spots: list[BlindSpot]  # most important first
    notes: list[str] = []

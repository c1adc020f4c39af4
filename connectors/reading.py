"""What a source answers: data, and how complete it is."""

import re
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, PlainSerializer, PlainValidator, field_validator

from ops_rca_connectors.cluster.model import Cluster
from ops_rca_connectors.devices.model import Device
from ops_rca_connectors.query import Frozen, LogPattern, Query, Window
from ops_rca_connectors.traces.model import Trace

# `empty`: the source is shown to be alive and has nothing. `blind`: nothing shows that it would have had anything.
Completeness = Literal["complete", "partial", "truncated", "empty", "blind", "failed"]

Floats = Annotated[
    NDArray[np.float64],
    PlainValidator(lambda values: np.asarray(values, dtype=np.float64)),
    PlainSerializer(lambda values: values.tolist(), return_type=list[float]),
]


class Record(Frozen):
    model_config = ConfigDict(ser_json_inf_nan="strings")


class TimeSeries(Record):
    """Samples in ascending time. `type` is None unless the source knows it; `rate` is a counter already per second."""

    entity: str
    metric: str
    labels: dict[str, str] = {}
    times: Floats
    values: Floats
    type: Literal["counter", "gauge", "rate"] | None = None
    native: str = ""  # selects this series when pasted into the backend
    link: str | None = None


class LogLine(Record):
    timestamp: float
    entity: str
    level: str | None = None  # as the source spells it
    message: str
    trace_id: str | None = None  # where the source has a field for it

    @field_validator("trace_id")
    @classmethod
    def _is_an_id(cls, text: str | None) -> str | None:
        """Only the message is redacted, so no other text may ride along here."""
        return text if text and re.fullmatch(r"[0-9A-Fa-f]{1,32}", text) else None


class PatternCount(Record):
    """`counts[i]` covers `step` seconds from `window.start + i * step`; there are ceil(length / step) of them."""

    pattern: LogPattern
    counts: Floats
    first: float | None = None
    last: float | None = None
    native: str = ""
    link: str | None = None


class Change(Record):
    timestamp: float
    entity: str
    kind: str
    summary: str
    diff: str | None = None
    native: str = ""
    link: str | None = None


class Edge(Record):
    """`source` depends on `target`. With ports, it is a network link. `runs_on` joins a workload to its node."""

    source: str
    target: str
    source_port: str | None = None
    target_port: str | None = None
    relation: Literal["depends_on", "runs_on"] = "depends_on"
    inferred: bool = False


class Address(Record):
    """Where an entity listens. The port is empty if the whole host is the entity's."""

    entity: str
    host: str
    port: str = ""


class Gap(Record):
    """What a reading lacks. No entity means every entity; no window means the whole of the query's."""

    status: Literal["partial", "truncated", "blind", "failed"]
    reason: str
    source: str
    entity: str | None = None
    window: Window | None = None


class Reading(Record):
    """`status` sums the reading up; `gaps` say exactly where it falls short, and name the source."""

    query: Query
    source: str
    status: Completeness
    gaps: tuple[Gap, ...] = ()
    native: str = ""
    span: Window | None = None  # first to last sample that a finite source, such as a file, holds
    entities: tuple[str, ...] = ()
    addresses: tuple[Address, ...] = ()  # with an inventory, where the source knows them
    series: tuple[TimeSeries, ...] = ()
    lines: tuple[LogLine, ...] = ()
    counts: tuple[PatternCount, ...] = ()
    changes: tuple[Change, ...] = ()
    edges: tuple[Edge, ...] = ()
    devices: tuple[Device, ...] = ()
    clusters: tuple[Cluster, ...] = ()
    traces: tuple[Trace, ...] = ()

    @classmethod
    def lacking(cls, query: Query, source: str, status: Literal["blind", "failed"], reason: str) -> "Reading":
        return cls(query=query, source=source, status=status, gaps=(Gap(status=status, reason=reason, source=source),))

    def gaps_for(self, entity: str, window: Window | None = None) -> list[Gap]:
        return [
            gap
            for gap in self.gaps
            if gap.entity in (None, entity)
            and (not window or not gap.window or (gap.window.start < window.end and window.start < gap.window.end))
        ]

    def is_complete(self, entity: str, window: Window | None = None) -> bool:
        """Whether this reading can support "it did not happen" for the entity."""
        if self.status in ("blind", "failed") or (self.status in ("partial", "truncated") and not self.gaps):
            return False
        return not self.gaps_for(entity, window)

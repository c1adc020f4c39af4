"""What can be asked of a source. Every query is frozen, windowed and limited."""

import hashlib
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

# `trace` is the run of an agent, and `traces` are those of requests.
SourceKind = Literal["metrics", "logs", "changes", "topology", "trace", "state", "traces"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Window(Frozen):
    """A closed interval in seconds since the epoch (in steps, for an agent run)."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


class BaseQuery(Frozen):
    SOURCE_KIND: ClassVar[SourceKind]
    window: Window

    @property
    def source_kind(self) -> SourceKind:
        return self.SOURCE_KIND

    @property
    def key(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


class Inventory(BaseQuery):
    """Which entities have telemetry of this kind in the window. Fills `entities`, and `span` where it is known."""

    kind: Literal["inventory"] = "inventory"
    of: Literal["metrics", "logs"]
    limit: int = 20_000

    @property
    def source_kind(self) -> SourceKind:
        return self.of


class Movers(BaseQuery):
    """The entities whose metrics differ most before and after `split`. Fills `entities`, most shifted first."""

    SOURCE_KIND = "metrics"
    kind: Literal["movers"] = "movers"
    split: float
    limit: int = 30


class Series(BaseQuery):
    """Samples of the named metrics (all, if none is named) of these entities. Fills `series`.

    `step` is the finest spacing that is needed; without it the source picks one. `limit` counts series per entity.
    """

    SOURCE_KIND = "metrics"
    kind: Literal["series"] = "series"
    entities: tuple[str, ...]
    metrics: tuple[str, ...] = ()
    step: float | None = None
    limit: int = 2_000


class LogSample(BaseQuery):
    """Lines that are as varied as the source can make them, over levels, wording and time. Fills `lines`.

    `limit` counts lines per entity. Leaving lines out is what a sample is for, and does not make it `truncated`.
    """

    SOURCE_KIND = "logs"
    kind: Literal["log_sample"] = "log_sample"
    entities: tuple[str, ...]
    limit: int = 300


class LogPattern(Frozen):
    """The entity's lines that hold all of `words`, at `level` if one is given. With neither, all of its lines."""

    entity: str
    words: tuple[str, ...] = ()
    level: str | None = None


class LogCount(BaseQuery):
    """An exact count of each pattern per `step` seconds. Fills `counts`, in the order of `patterns`."""

    SOURCE_KIND = "logs"
    kind: Literal["log_count"] = "log_count"
    patterns: tuple[LogPattern, ...]
    step: float

    @property
    def entities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(pattern.entity for pattern in self.patterns))


class Changes(BaseQuery):
    """Change records of these entities (all, if none is named); over the limit, the newest. Fills `changes`."""

    SOURCE_KIND = "changes"
    kind: Literal["changes"] = "changes"
    entities: tuple[str, ...] = ()
    limit: int = 2_000


class Neighbours(BaseQuery):
    """Edges that touch these entities (all edges, if none is named). Fills `edges`."""

    SOURCE_KIND = "topology"
    kind: Literal["neighbours"] = "neighbours"
    entities: tuple[str, ...] = ()
    limit: int = 50_000


class States(BaseQuery):
    """How devices or a cluster stand at the window's end. Fills `devices` or `clusters`, and `entities`.

    `around` names the symptom's entity, from which a source that holds much may tell what is concerned.
    """

    SOURCE_KIND = "state"
    kind: Literal["states"] = "states"
    around: str | None = None
    limit: int = 200_000


class TraceSample(BaseQuery):
    """Whole traces that begin in the window. Fills `traces`, `entities`, and `span` where it is known.

    Up to `limit` are spread over the window whatever became of them; a few more that failed or were slow may be added.
    Leaving traces out is what a sample is for, and does not make it `truncated`.
    With a `limit` of 0, only `entities` and `span` are filled.
    """

    SOURCE_KIND = "traces"
    kind: Literal["trace_sample"] = "trace_sample"
    around: str | None = None  # the symptom's entity, whose traces come first
    limit: int = 1_000


class SpanCount(BaseQuery):
    """Exact figures of all the spans that the source holds, for each entity and `step` seconds. Fills `series`.

    They are of the spans in which an entity serves a request: `spans` and `span_errors` a second, and the mean
    `span_seconds`. A source that cannot count gives none.
    """

    SOURCE_KIND = "traces"
    kind: Literal["span_count"] = "span_count"
    step: float
    limit: int = 2_000


class ToolCall(BaseQuery):
    """A call of a named tool, such as an active probe or a plug-in. Only the connector of that name answers it."""

    kind: Literal["tool"] = "tool"
    tool: str
    of: SourceKind = "metrics"
    entities: tuple[str, ...] = ()
    arguments: tuple[tuple[str, str], ...] = ()

    @property
    def source_kind(self) -> SourceKind:
        return self.of


Query = Annotated[
    Inventory
    | Movers
    | Series
    | LogSample
    | LogCount
    | Changes
    | Neighbours
    | States
    | TraceSample
    | SpanCount
    | ToolCall,
    Field(discriminator="kind"),
]

"""The report: a stored format, so fields are only ever added."""

from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from ops_rca.model.audience import Language, Times
from ops_rca.model.figure import Figure
from ops_rca.model.incident import Incident
from ops_rca_connectors.query import SourceKind, Window

Verdict = Literal["confirmed", "suspected", "unknown", "no_incident"]
Result = Literal["holds", "fails", "unknown"]
Status = Literal["confirmed", "open", "symptom", "refuted"]


class Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Chart(Part):
    """The values behind a piece of evidence, thinned for drawing. Times are seconds since the epoch."""

    label: str
    entity: str | None = None  # whom it is about, which can be another than the evidence's
    observer: str | None = None
    unit: str = ""
    times: list[float]
    values: list[float | None]
    baseline: float | None = None
    limit: float | None = None
    limits: list[float | None] = []  # at each of the times, if it changed
    onset: Window | None = None
    gaps: list[Window] = []


class Evidence(Part):
    """The record of one check. `check` is its specification, from which it can be run again."""

    id: str
    source_kind: SourceKind
    entity: str  # whom it is about
    observer: str | None = None  # who reported it, where that is somebody else
    query: str
    result: Result
    summary: str
    check: dict[str, Any] = {}
    window: Window | None = None
    onset: Window | None = None
    values: dict[str, float] = {}
    figures: list[Figure] = []  # how to read each number of the summary off the result of the query
    charts: list[Chart] = []
    samples: list[str] = []  # quoted log lines, diffs or messages
    sample_times: list[AwareDatetime] = []  # of each log line
    link: str | None = None


class Fact(Part):
    """Something that is so whatever the verdict."""

    entity: str
    kind: Literal["harm", "error", "state", "change"]
    summary: str


class Link(Part):
    cause: str
    effect: str
    evidence: list[str]
    cause_entity: str = ""
    effect_entity: str = ""
    part: Literal["trigger", "loop", "propagation", "symptom"] = "propagation"


class Hop(Part):
    entity: str
    in_port: str | None = None
    out_port: str | None = None
    faulty: bool = False
    ending: Literal["no_route", "discarded", "loop", "astray"] | None = None  # why the packet gets no further


class Action(Part):
    """Something for a person to do. The product never carries it out."""

    entity: str
    operation: str
    verify: str
    kind: str = "inspect"  # the operation as one word that a program can compare, such as `rollback`
    command: str | None = None  # a shell command to look with, which changes nothing


class RootCause(Part):
    entity: str
    mechanism: str | None
    chain: list[Link]
    summary: str = ""
    since: AwareDatetime | None = None
    route: list[str] = []  # entities from the cause to the symptom
    path: list[Hop] = []  # for a network fault, the affected path from the symptom's end
    actions: list[Action] = []


class Candidate(Part):
    entity: str
    mechanism: str | None
    status: Status
    evidence: list[str]
    summary: str = ""
    next_step: str = ""  # for an open lead, what would settle it
    step: int | None = None  # agent runs only
    chain: list[Link] = []
    route: list[str] = []
    path: list[Hop] = []
    terms: dict[str, float] = {}  # what its rank is the sum of
    proposer: str = "graph"
    proposer_words: str | None = None  # a model's own reason; never evidence


class RuledOut(Part):
    entity: str
    mechanism: str | None
    reason: str
    evidence: list[str]
    against: list[str] = []  # of that evidence, what holds and speaks against it


class Conflict(Part):
    entity: str
    summary: str
    evidence: list[str] = []


class Unknown(Part):
    entity: str | None
    summary: str
    next_step: str


class Dependency(Part):
    source: str
    target: str
    inferred: bool = False


class ChangeMark(Part):
    at: AwareDatetime
    entity: str
    summary: str
    tied: bool = False  # whether its content or effect ties it to the chain


class Onset(Part):
    """When a harm, a state or a kind of error began."""

    at: AwareDatetime
    until: AwareDatetime | None = None
    entity: str
    kind: Literal["harm", "state", "error"]
    summary: str


class Bar(Part):
    """A span. `offset` counts seconds from the start of its request."""

    entity: str
    name: str
    depth: int
    offset: float
    seconds: float
    failed: bool = False
    marked: bool = False  # where the fault shows

    @property
    def ends(self) -> float:
        return self.offset + self.seconds


class Request(Part):
    trace_id: str
    is_normal: bool
    at: AwareDatetime
    bars: list[Bar]
    left_out: int = 0  # spans that are too short to draw
    lines: list[str] = []  # log lines that hold its trace id
    link: str | None = None


class Spent(Part):
    rounds: int = 0
    queries: int = 0
    series: int = 0
    seconds: float = 0
    model_calls: int = 0
    model_tokens: int = 0
    model_cost: float = 0


class Report(Part):
    schema_version: int = 1
    run_id: str | None = None
    language: Language = "en"  # of its sentences
    verdict: Verdict
    headline: str = ""  # one sentence that names the cause, or what is missing
    incident: Incident | None = None  # None for an agent run
    since: AwareDatetime | None = None
    symptom: list[str] = []  # ids of the evidence that measures the symptom
    facts: list[Fact] = []
    root_causes: list[RootCause] = []
    candidates: list[Candidate] = []
    evidence: list[Evidence] = []
    unknowns: list[Unknown] = []
    unmet_rules: list[str] = []
    ruled_out: list[RuledOut] = []
    conflicts: list[Conflict] = []
    actions: list[Action] = []  # what to do next, best first
    topology: list[Dependency] = []  # the part around the chain
    changes: list[ChangeMark] = []
    timeline: list[Onset] = []
    requests: list[Request] = []  # from traces: a typical one that went wrong, and a normal one
    notes: list[str] = []
    spent: Spent = Spent()
    times: Times | None = None  # for showing its sentences in another zone

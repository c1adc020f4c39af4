"""What the loop carries from node to node: ids and conclusions, never frames or clients."""

from typing import Literal

from pydantic import BaseModel

from ops_rca.model.report import Report, Spent, Unknown
from ops_rca_connectors.query import Frozen, Query
from ops_rca_connectors.reading import Gap


class PlannedQuery(Frozen):
    query: Query
    purpose: str
    expected: str
    reason: str


class Decision(Frozen):
    node: str
    decision: str
    reason: str
    entity: str | None = None


class Ruling(Frozen):
    """What the guard decided about one planned query."""

    key: str
    outcome: Literal["allowed", "narrowed", "refused", "over_budget", "needs_approval"]
    reason: str = ""
    narrowed: Query | None = None  # what is asked instead
    gaps: tuple[Gap, ...] = ()  # what narrowing left out


class LoopState(BaseModel):
    """A domain extends this with its subject, findings and hypotheses."""

    run_id: str
    planned: list[PlannedQuery] = []
    rulings: list[Ruling] = []  # one for each planned query
    idle_rounds: int = 0  # rounds in a row that planned nothing new
    decisions: list[Decision] = []  # those of the latest node; the journal keeps them all
    spent: Spent = Spent()
    go_on: bool = True  # `challenge` clears it when no new query could change the answer
    stopped: str | None = None  # set by the loop when a budget ran out
    refused: list[Unknown] = []  # calls that the guard did not allow
    notes: list[str] = []
    report: Report | None = None

"""A small domain and scripted sources, for testing the loop apart from the incident engine."""

import math
import time
from datetime import UTC, datetime

import numpy as np
from pydantic import Field

from connectors.query import Inventory, LogCount, LogSample, Series, Window
from connectors.reading import LogLine, PatternCount, Reading, TimeSeries
from ops_rca.agent.recorded import recorded_call
from ops_rca.agent.state import Decision, LoopState, PlannedQuery
from ops_rca.model.incident import Incident
from ops_rca.model.report import Candidate, Evidence, Report, Unknown

WINDOW = Window(start=1_700_000_000, end=1_700_000_600)
INCIDENT = Incident(
    title="web is slow",
    entity="web",
    start=datetime.fromtimestamp(WINDOW.start, UTC),
    end=datetime.fromtimestamp(WINDOW.end, UTC),
)


class Source:
    """Answers from a table of levels. `before` runs ahead of each answer, to stall or to raise."""

    def __init__(self, name="metrics", kind="metrics", levels=None, message="ok", before=None, local=False):
        self.name, self.kind, self.local = name, kind, local
        self.levels = levels or {"web": 2, "db": 9, "cache": 1}
        self.message, self.before, self.asked = message, before, []

    def read(self, query):
        self.asked.append(query)
        if self.before:
            self.before(query)
        data = {}
        if isinstance(query, Inventory):
            data["entities"] = tuple(self.levels)
        elif isinstance(query, Series):
            data["series"] = tuple(
                TimeSeries(entity=name, metric="load", times=[WINDOW.start, WINDOW.end], values=[np.nan, level])
                for name, level in self.levels.items()
                if name in query.entities
            )
        elif isinstance(query, LogCount):
            ones = np.ones(math.ceil(query.window.length / query.step))
            data["counts"] = tuple(PatternCount(pattern=pattern, counts=ones) for pattern in query.patterns)
        else:
            data["lines"] = tuple(LogLine(timestamp=WINDOW.end, entity=e, message=self.message) for e in query.entities)
        return Reading(query=query, source=self.name, status="complete", **data)


def pause(seconds):
    return lambda query: time.sleep(seconds)


class ToyState(LoopState):
    incident: Incident
    levels: dict[str, float] = Field(default_factory=dict)
    leader: str | None = None
    hint: str | None = None


class ToyDomain:
    """Lists the entities, reads each one's load, then samples the logs of the busiest."""

    state_type = ToyState

    def __init__(self, model=None):
        self.model = model

    def scope(self, state, readings):
        return {}

    def plan(self, state, readings):
        queries = [Inventory(window=WINDOW, of="metrics")]
        if inventory := readings.get(queries[0].key):
            queries += [Series(window=WINDOW, entities=(name,)) for name in inventory.entities]
        if state.leader:
            queries.append(LogSample(window=WINDOW, entities=(state.leader,)))
        return [PlannedQuery(query=q, purpose=f"read {q.kind}", expected="load", reason="it is next") for q in queries]

    def judge(self, state, readings):
        return {"levels": {s.entity: float(s.values[-1]) for reading in readings.values() for s in reading.series}}

    def hypothesize(self, state, readings):
        if not state.levels or state.leader:
            return {}
        leader = max(state.levels, key=state.levels.get)
        hint = recorded_call("model", {"prompt": state.incident.title}, self.model) if self.model else None
        lead = Decision(node="hypothesize", decision="lead", reason="it is the busiest", entity=leader)
        return {"leader": leader, "hint": hint, "decisions": [lead]}

    def challenge(self, state, readings):
        return {"go_on": any(planned.query.key not in readings for planned in self.plan(state, readings))}

    def report(self, state, readings):
        lines = [line.message for reading in readings.values() for line in reading.lines]
        ranked = sorted(state.levels, key=state.levels.get, reverse=True)
        return Report(
            verdict="suspected" if state.leader else "unknown",
            headline=f"{state.leader} is the busiest",
            incident=state.incident,
            candidates=[Candidate(entity=name, mechanism=None, status="open", evidence=[name]) for name in ranked],
            evidence=[
                Evidence(
                    id=name,
                    source_kind="metrics",
                    entity=name,
                    query="load",
                    result="holds",
                    summary=f"load is {level}",
                    samples=lines,
                )
                for name, level in state.levels.items()
            ],
            unknowns=[
                Unknown(entity=gap.entity, summary=f"{gap.source}: {gap.reason}", next_step="look")
                for reading in readings.values()
                for gap in reading.gaps
            ],
            notes=[state.hint] if state.hint else [],
        )

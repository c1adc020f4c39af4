"""The steps of the loop. Each takes the state and the run, and returns the fields that it changes."""

from ops_rca.agent import tools
from ops_rca.agent.domain import Update
from ops_rca.agent.run import Clock, Run
from ops_rca.agent.state import Decision, LoopState, PlannedQuery, Ruling
from ops_rca.model.report import Report, Unknown
from ops_rca.report.local_times import noting_times
from ops_rca.report.wording import phrase, say
from ops_rca_connectors.query import ToolCall

# A domain may move on a stage without asking anything, but one that keeps doing so is going in circles.
MAX_IDLE_ROUNDS = 3
MAX_LEADS_SHOWN = 2


def scope(state: LoopState, run: Run) -> Update:
    return run.domain.scope(state, run.store)


def plan(state: LoopState, run: Run) -> Update:
    run.recorder.begin_round(state.spent.rounds + 1)
    new: dict[str, PlannedQuery] = {}
    for planned in run.domain.plan(state, run.store) if _searching(state) else tools.calls_due(state, run):
        if (key := planned.query.key) not in run.store:
            new.setdefault(key, planned)
    for key, planned in new.items():
        run.recorder.event("query", key=key, **planned.model_dump())
    return {
        "planned": list(new.values()),
        "idle_rounds": 0 if new else state.idle_rounds + 1,
        "spent": state.spent.model_copy(update={"rounds": state.spent.rounds + 1}),
    }


def guard(state: LoopState, run: Run) -> Update:
    # Resuming after an approval runs this node again from here, so nothing is recorded until `rule` returns.
    rulings = run.world.rule(state)
    refused = list(state.refused)
    for planned, ruling in zip(state.planned, rulings, strict=True):
        run.recorder.event("ruling", **ruling.model_dump())
        if ruling.outcome == "refused" and (unknown := _refusal(planned, ruling)) not in refused:
            refused.append(unknown)
    stopped = next((ruling.reason for ruling in rulings if ruling.outcome == "over_budget"), state.stopped)
    return {"rulings": rulings, "refused": refused, "stopped": stopped}


def probe(state: LoopState, run: Run) -> Update:
    asked = [p for p, r in zip(state.planned, state.rulings, strict=True) if r.outcome in ("allowed", "narrowed")]
    if asked:
        purposes = list(dict.fromkeys(planned.purpose for planned in asked))
        more = say("loop.more", count=len(purposes) - 1) if len(purposes) > 1 else ""
        run.show(say("loop.round", number=state.spent.rounds, purpose=purposes[0], more=more))
    readings = run.world.read(state)
    run.store.update((ruling.key, reading) for ruling, reading in zip(state.rulings, readings, strict=True))
    run.recorder.readings(readings)
    for reading in readings:
        for gap in reading.gaps:
            if gap.status == "failed" and gap.entity is None:
                run.show(say("loop.gap", source=gap.source, reason=gap.reason))
    clock = _read_clock(run)
    spent = {
        "queries": state.spent.queries + len(asked),
        "series": state.spent.series + sum(len(reading.series) for reading in readings),
        "seconds": clock.seconds,
    }
    return {"spent": state.spent.model_copy(update=spent), "stopped": state.stopped or clock.spent_budget}


def judge(state: LoopState, run: Run) -> Update:
    return run.domain.judge(state, run.store)


def hypothesize(state: LoopState, run: Run) -> Update:
    return _show_leads(run.domain.hypothesize(state, run.store), run)


def challenge(state: LoopState, run: Run) -> Update:
    return _show_leads(run.domain.challenge(state, run.store), run)


def after_challenge(state: LoopState, run: Run) -> str:
    if state.stopped:
        return "report"
    return "plan" if _searching(state) or tools.calls_due(state, run) else "report"


def report(state: LoopState, run: Run) -> Update:
    reason = state.stopped or ("no new query was planned" if state.go_on else "no new query could change the answer")
    timed = state.model_copy(update={"spent": state.spent.model_copy(update={"seconds": _read_clock(run).seconds})})
    return {"report": report_so_far(timed, run), "decisions": [Decision(node="report", decision="stop", reason=reason)]}


def report_so_far(state: LoopState, run: Run) -> Report:
    """The domain's report, with what only the loop knows: what was spent, refused and cut short."""
    return noting_times(lambda: _completed(run.domain.report(state, run.store), state, run))


def _completed(found: Report, state: LoopState, run: Run) -> Report:
    unknowns = [*found.unknowns, *(unknown for unknown in state.refused if unknown not in found.unknowns)]
    notes = [phrase(note) if note in state.notes else note for note in (*found.notes, *state.notes)]
    notes += map(phrase, tools.results(run.store))
    if state.stopped:
        summary = say("loop.cut_short", why=state.stopped)
        unknowns.insert(
            min(1, len(unknowns)), Unknown(entity=None, summary=summary, next_step=say("loop.cut_short.next"))
        )
        notes.append(summary)
    incident = found.incident
    # Words of the title steer the search, so one that we made up is English until here.
    if incident and incident.title in ("Incident", f"Incident on {incident.entity}"):
        found = found.model_copy(update={"incident": incident.model_copy(update={"title": phrase(incident.title)})})
    return found.model_copy(
        update={"run_id": state.run_id, "spent": state.spent, "unknowns": unknowns, "notes": list(dict.fromkeys(notes))}
    )


def describe(update: Update) -> dict[str, object]:
    """A transition in brief. The state itself is not stored, since a replay rebuilds it."""
    brief: dict[str, object] = {}
    for name, value in update.items():
        if isinstance(value, list | tuple | dict | set | frozenset):
            brief[name] = len(value)
        else:
            brief[name] = value if value is None or isinstance(value, bool | int | str) else type(value).__name__
    return brief


def _searching(state: LoopState) -> bool:
    return state.go_on and state.idle_rounds < MAX_IDLE_ROUNDS


def _read_clock(run: Run) -> Clock:
    clock = run.world.clock()
    run.recorder.event("clock", **clock.model_dump())
    return clock


def _show_leads(update: Update, run: Run) -> Update:
    leads = [decision for decision in update.get("decisions", []) if decision.decision == "lead"]
    for lead in leads[:MAX_LEADS_SHOWN]:
        run.show(say("loop.lead", entity=lead.entity, reason=lead.reason))
    return update


def _refusal(planned: PlannedQuery, ruling: Ruling) -> Unknown:
    query = planned.query
    if isinstance(query, ToolCall):
        return Unknown(
            entity=next(iter(query.entities), None),
            summary=say("loop.not_run", call=tools.label(query), why=ruling.reason),
            next_step=say("loop.not_run.next", call=tools.label(query)),
        )
    return Unknown(
        entity=None,
        summary=say("loop.refused", kind=query.source_kind, why=ruling.reason),
        next_step=say("loop.refused.next"),
    )

"""Incidents as a domain of the loop."""

from collections.abc import Iterable
from pathlib import Path

from ops_rca.agent.domain import Readings, Update
from ops_rca.agent.incident import planning, scoping
from ops_rca.agent.incident.state import IncidentState
from ops_rca.agent.state import Decision, PlannedQuery
from ops_rca.knowledge.catalogue import load_mechanisms
from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import Stated
from ops_rca.model.hypothesis import Hypothesis
from ops_rca.model.report import Report
from ops_rca.reasoning.assessment import Assessment, assess
from ops_rca.reasoning.case import Case
from ops_rca.report import wording
from ops_rca.report.assembly import report_of
from ops_rca.report.requests import example_of
from ops_rca.report.standing import standing_of
from ops_rca.signals.observations import Observer


class IncidentDomain:
    """`challenge` and `catalogue` can be turned off to measure what each is worth."""

    state_type = IncidentState

    def __init__(
        self,
        roles_files: Iterable[str | Path] = (),
        mechanism_dirs: Iterable[str | Path] = (),
        challenge: bool = True,
        catalogue: bool = True,
    ) -> None:
        self.roles = Roles.load(roles_files)
        self.mechanisms = load_mechanisms(self.roles, mechanism_dirs) if catalogue else []
        self._challenges = challenge
        self._observer = Observer(self.roles)
        # Both are functions of the state and the readings, kept only so as not to be worked out at every node.
        self._case: tuple[object, Case] | None = None
        self._assessment: tuple[Case, bool, Assessment] | None = None

    def case(self, state: IncidentState, readings: Readings) -> Case:
        scope = state.scope or scoping.first_scope(state.incident)
        key = (state.run_id, state.incident, scope, tuple(readings))
        if not self._case or self._case[0] != key:
            seen = self._observer.observe(readings.values(), scope, state.incident.entity)
            given = self._case[1].given if self._case and self._case[1].seen.edges == seen.edges else None
            self._case = (key, Case(state.incident, seen, self.roles, given))
        return self._case[1]

    def assess(self, state: IncidentState, readings: Readings) -> Assessment:
        case, is_cut_short = self.case(state, readings), bool(state.stopped)
        if not self._assessment or self._assessment[:2] != (case, is_cut_short):
            self._assessment = (case, is_cut_short, assess(case, self.mechanisms, is_cut_short))
        return self._assessment[2]

    def scope(self, state: IncidentState, readings: Readings) -> Update:
        return {}

    def plan(self, state: IncidentState, readings: Readings) -> list[PlannedQuery]:
        incident = state.incident
        if not state.scope:
            return [*scoping.orientation(incident), *([scoping.state_query(incident)] if state.has_state else [])]
        if not state.scoped and incident.entity:
            query = scoping.symptom_query(incident.entity, state.scope)
            reason = "the onset must be found and kept out of the baseline"
            return [
                PlannedQuery(
                    query=query, purpose="measure the symptom", expected="a shift before the alert", reason=reason
                )
            ]
        case = self.case(state, readings)
        planned = [
            *planning.reading_of(
                planning.within_limit(planning.survey(case), case, state.max_entities) | state.wanted, case
            ),
            *planning.counts_of_new_templates(case),
            *(planning.traces(case) if state.has_traces and not case.seen.traces else ()),
        ]
        if planning.awaits_movers(case, readings):
            return [planning.movers_query(case)]  # its answer decides which of many entities are worth reading
        planned = [one for one in planned if one.query.key not in readings]
        if not planned and self._challenges:
            span = scoping.recorded_span(readings)
            planned = list(planning.earlier_days(case, span.start if span else None))
        if state.has_traces and all(one.query.key in readings for one in planned) and not case.seen.excerpts:
            assessment = self.assess(state, readings)
            if assessment.judgement.verdict != "no_incident" and (visit := example_of(assessment)):
                planned = list(planning.lines_of(visit, case))
        return [one for one in planned if one.query.key not in readings]

    def judge(self, state: IncidentState, readings: Readings) -> Update:
        if state.scoped:
            findings = self.case(state, readings).findings
            return {"findings": [f for f in findings if f.significant and not isinstance(f, Stated)][:200]}
        scope = state.scope or scoping.fitted_scope(state.incident, readings)
        scope, scoped = scoping.settle(state.incident, scope, readings, self._observer)
        reason = "it holds the onset and a baseline" if scoped else "the symptom's onset is not yet found"
        decision = f"read from {wording.moment(scope.window.start):%Y-%m-%d %H:%M:%S} UTC"
        return {
            "scope": scope,
            "scoped": scoped,
            "decisions": [Decision(node="judge", decision=decision, reason=reason)],
        }

    def hypothesize(self, state: IncidentState, readings: Readings) -> Update:
        if not state.scoped:
            return {}
        assessment = self.assess(state, readings)
        leads = [origin for origin in assessment.origins if origin.findings[0].significant][:10]
        decisions = [
            Decision(
                node="hypothesize",
                decision="effect" if origin.is_effect else "lead",
                reason=standing_of(origin, assessment),
                entity=origin.entity,
            )
            for origin in leads
        ]
        hypotheses = [Hypothesis(origin=o.entity) for o in leads] + [
            t.hypothesis for o in leads for t in o.trials if t.outcome != "refuted"
        ]
        return {"hypotheses": hypotheses, "decisions": decisions}

    def challenge(self, state: IncidentState, readings: Readings) -> Update:
        if not state.scoped:
            return {"go_on": True}
        assessment = self.assess(state, readings)
        wanted = planning.follow_ups(assessment) if self._challenges else {}
        wanted = planning.within_limit(wanted, assessment.case, state.max_entities)
        if wanted or self.plan(state.model_copy(update={"wanted": wanted}), readings):
            decisions = [
                Decision(node="challenge", decision="read", reason=why, entity=entity) for entity, why in wanted.items()
            ]
            return {"wanted": wanted, "go_on": True, "decisions": decisions}
        stop = Decision(
            node="challenge", decision="stop", reason="no unread entity could explain a finding or hold a rival"
        )
        return {"wanted": {}, "go_on": False, "decisions": [stop]}

    def report(self, state: IncidentState, readings: Readings) -> Report:
        assessment = self.assess(state, readings)
        is_full = len(assessment.case.seen.asked["metrics"]) >= state.max_entities
        is_limited = is_full and bool(planning.follow_ups(assessment))
        report = report_of(assessment, state.max_entities if is_limited else None)
        report.notes += [note for note in state.notes if note not in report.notes]
        return report

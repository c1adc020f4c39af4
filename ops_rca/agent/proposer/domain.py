"""The incident domain with a model in the search: it is asked when the rules have nothing more to read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ops_rca.agent.domain import Readings, Update
from ops_rca.agent.incident.domain import IncidentDomain
from ops_rca.agent.incident.state import IncidentState
from ops_rca.agent.llm import Model
from ops_rca.agent.proposer import briefing, proposals
from ops_rca.agent.proposer.vetting import Standing, standing_of
from ops_rca.agent.state import Decision
from ops_rca.model.audience import addressing
from ops_rca.model.hypothesis import Hypothesis
from ops_rca.model.report import Report
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.checks import Site, needs
from ops_rca.report import wording

_LAST_ROUND = 16  # of the loop: after it, the model's leads could spend the rounds that reading them takes
_READ_A_ROUND = 12
_NOTES = 5


class ProposingState(IncidentState):
    offered: tuple[Hypothesis, ...] = ()  # by the model; they are vetted afresh whenever the readings grow
    unusable: tuple[str, ...] = ()  # why each of its other proposals was dropped
    shown: tuple[str, ...] = ()  # the findings that it has seen
    model_rounds: int = 0
    model_done: bool = False


class ProposingDomain(IncidentDomain):
    """Without a model, it is the plain incident domain."""

    state_type = ProposingState

    def __init__(
        self, model: Model | None, roles_files: Iterable[str | Path] = (), mechanism_dirs: Iterable[str | Path] = ()
    ) -> None:
        super().__init__(roles_files, mechanism_dirs)
        self.model = model
        self._vetted: tuple[Assessment | None, dict[Hypothesis, Standing]] = (None, {})

    def assess(self, state: IncidentState, readings: Readings) -> Assessment:
        admitted = [standing.assessment for _, standing in self._standings(state, readings) if standing.assessment]
        # All are at the leading origin, and only one can name its fault.
        surest = min(admitted, key=lambda one: one.judgement.verdict != "confirmed", default=None)
        return surest or super().assess(state, readings)

    def challenge(self, state: IncidentState, readings: Readings) -> Update:
        update = super().challenge(state, readings)
        if update["go_on"] or not self.model or not isinstance(state, ProposingState) or state.stopped:
            return update
        asked: Update = {}
        decisions: list[Decision] = []
        while not state.model_done and state.spent.rounds <= _LAST_ROUND:
            asked |= self._ask(self.model, state, readings, decisions)
            state = state.model_copy(update=asked)
            if unread := self._unread(state, readings):
                wanted = dict.fromkeys(unread, "the model's hypothesis needs it")
                return asked | {"wanted": wanted, "go_on": True, "decisions": decisions}
        return asked | update | {"decisions": [*decisions, *update.get("decisions", [])]}

    def report(self, state: IncidentState, readings: Readings) -> Report:
        report = super().report(state, readings)
        if isinstance(state, ProposingState):
            objections = [(one, s.objection) for one, s in self._standings(state, readings) if s.objection]
            notes = [wording.say("model.not_accepted", entity=one.origin, why=why) for one, why in objections]
            notes += [wording.say("model.dropped", why=why) for why in state.unusable]
            report.notes += list(dict.fromkeys(notes))[:_NOTES]
        return report

    def _standings(self, state: IncidentState, readings: Readings) -> list[tuple[Hypothesis, Standing]]:
        base = super().assess(state, readings)
        if self._vetted[0] is not base:
            self._vetted = (base, {})
        offered, vetted = state.offered if isinstance(state, ProposingState) else (), self._vetted[1]
        for one in offered:
            if one.mechanism and one not in vetted:
                with addressing("en"):  # an objection goes back to the model
                    vetted[one] = standing_of(one, one.mechanism, base)
        return [(one, vetted[one]) for one in offered if one.mechanism]

    def _ask(self, model: Model, state: ProposingState, readings: Readings, decisions: list[Decision]) -> Update:
        """One round. It is the last if it brings neither a new hypothesis to test nor a new entity to read."""
        assessment = self.assess(state, readings)
        if assessment.judgement.verdict == "no_incident":
            return {"model_done": True}
        findings = briefing.unexamined(assessment, set(state.shown))
        with addressing("en"):  # the report's language must not change what the model is asked
            earlier = self._earlier(state, readings)
            summary = briefing.summary(assessment, findings, earlier, is_first=not state.model_rounds)
        answer = model.ask(briefing.instructions(self.mechanisms), summary, proposals.Proposals, state.spent)
        offered, unusable = list(state.offered), list(state.unusable)
        for raw in answer.value.hypotheses[: proposals.MAX_PROPOSALS] if answer.value else []:
            try:
                offered += self._new(raw, offered, assessment, decisions)
            except proposals.UnusableError as error:
                unusable.append(str(error))
        is_done = len(offered) == len(state.offered)
        if is_done:
            reason = "its last round added nothing" if answer.value else answer.note or ""
            decisions.append(Decision(node="challenge", decision="stop asking the model", reason=reason))
        return {
            "offered": tuple(offered),
            "unusable": tuple(unusable),
            "shown": (*state.shown, *(finding.id for finding in findings)),
            "model_rounds": state.model_rounds + 1,
            "model_done": is_done,
            "spent": answer.spent,
            "notes": [*state.notes, *filter(None, [answer.note])],
        }

    def _new(
        self, raw: Any, offered: list[Hypothesis], assessment: Assessment, decisions: list[Decision]
    ) -> list[Hypothesis]:
        case = assessment.case
        proposal = proposals.parsed(raw)
        entities = {*case.seen.listed, *case.topology.calls}
        hypothesis = proposals.hypothesis_of(proposal, entities, self.roles, self.mechanisms)
        is_known = any(_content(hypothesis) == _content(one) for one in offered)
        if is_known or not (hypothesis.mechanism or case.seen.is_unread(hypothesis.origin)):
            return []
        reason = f'in its own words, "{hypothesis.proposer_words}"'
        decisions.append(Decision(node="challenge", decision="model's lead", reason=reason, entity=hypothesis.origin))
        for one in (*proposal.requires, *proposal.refuted_by) if hypothesis.mechanism else ():
            words = f'in its own words, "{wording.clipped(one.purpose)}", expecting "{wording.clipped(one.expected)}"'
            decision = f"model's check: {one.check.check}"
            decisions.append(Decision(node="challenge", decision=decision, reason=words, entity=hypothesis.origin))
        return [hypothesis]

    def _earlier(self, state: ProposingState, readings: Readings) -> list[str]:
        outcomes = [
            f"{one.mechanism and one.mechanism.name} at {one.origin}: {standing.objection or 'its checks hold'}"
            for one, standing in self._standings(state, readings)
        ]
        return [*outcomes[-8:], *(f"dropped: {why}" for why in dict.fromkeys(state.unusable))]

    def _unread(self, state: ProposingState, readings: Readings) -> list[str]:
        case = self.case(state, readings)
        wanted = []
        for one in state.offered[-proposals.MAX_PROPOSALS :]:
            checks = (*one.mechanism.requires, *one.mechanism.refuted_by) if one.mechanism else ()
            site = Site(one.origin, None, case.scope.incident)
            wanted += [one.origin, *(entity for check in checks for entity in needs(check, site, case))]
        return list(filter(case.seen.is_unread, dict.fromkeys(wanted)))[:_READ_A_ROUND]


def _content(hypothesis: Hypothesis) -> object:
    """The same checks under another name are nothing new."""
    mechanism = hypothesis.mechanism
    return hypothesis.origin, mechanism and (set(mechanism.requires), set(mechanism.refuted_by))

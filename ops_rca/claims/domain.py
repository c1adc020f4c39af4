"""The diagnosis that a claim or a fix is held against. It also reads whatever the claim is about."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ops_rca.agent.domain import Readings, Update
from ops_rca.agent.incident import planning
from ops_rca.agent.incident.state import IncidentState
from ops_rca.agent.llm import Model
from ops_rca.agent.proposer import ProposingDomain
from ops_rca.agent.state import Decision
from ops_rca.claims import places
from ops_rca.claims.facts import site_at
from ops_rca.claims.model_reading import read_with_model
from ops_rca.claims.reading import Claim, read_claim
from ops_rca.claims.vocabulary import topics_for
from ops_rca.claims.weighing import ClaimChecker
from ops_rca.model.report import Report
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.checks import needs

_MAX_READ = 24  # further entities, for a claim that could be about many


class ClaimDomain(ProposingDomain):
    """Good for one run, after which `claim` and `assessment` hold what it came to. A claim never moves the verdict."""

    assessment: Assessment

    def __init__(
        self,
        text: str = "",
        aliases: Mapping[str, str] | None = None,
        model: Model | None = None,
        roles_files: Iterable[Path] = (),
        mechanism_dirs: Iterable[Path] = (),
    ) -> None:
        super().__init__(model, roles_files, mechanism_dirs)
        self.topics = topics_for(self.mechanisms)
        self.claim: Claim | None = None
        self._text, self._aliases = text, aliases
        self._added: set[str] = set()

    def challenge(self, state: IncidentState, readings: Readings) -> Update:
        if not state.scoped or not self._text:
            return super().challenge(state, readings)
        assessment = self.assess(state, readings)
        update = {} if self.claim else self._read(state, assessment)
        # The round that asks who moved most reads nothing else, and each entity is wanted only once.
        if not planning.awaits_movers(assessment.case, readings) and (unread := self._needed(assessment)):
            self._added.update(unread)
            reason = "the claim's checks need it"
            decisions = [Decision(node="challenge", decision="read", reason=reason, entity=entity) for entity in unread]
            return update | {"wanted": dict.fromkeys(unread, reason), "go_on": True, "decisions": decisions}
        return update | super().challenge(state.model_copy(update=update), readings)

    def report(self, state: IncidentState, readings: Readings) -> Report:
        self.assessment = self.assess(state, readings)
        if not (
            self.claim and self.claim.by_model
        ):  # errors may since have named a third party that the claim is about
            self.claim = self._by_rules(self.assessment)
        return super().report(state, readings)

    def checker(self, assessment: Assessment) -> ClaimChecker:
        return ClaimChecker(assessment, self.mechanisms, self.topics)

    def _by_rules(self, assessment: Assessment) -> Claim:
        return read_claim(self._text, self.topics, places.known_entities(assessment.case), self._aliases)

    def _read(self, state: IncidentState, assessment: Assessment) -> Update:
        self.claim = self._by_rules(assessment)
        if self.claim.assertions or not self.model:
            return {}
        self.claim, answer = read_with_model(self._text, self.topics, assessment.case, self.model, state.spent)
        return {"spent": answer.spent, "notes": [*state.notes, *filter(None, [answer.note])]}

    def _needed(self, assessment: Assessment) -> list[str]:
        case, checker, wanted = assessment.case, self.checker(assessment), []
        for assertion in (*self.claim.assertions, *self.claim.effects) if self.claim else []:
            entities = checker.entities_for(assertion)
            name = assertion.topic and assertion.topic.mechanism
            checks = [check for m in self.mechanisms if m.name == name for check in (*m.requires, *m.refuted_by)]
            sites = [site_at(entity, None, assessment) for entity in entities[:3]]
            wanted += [
                *entities,
                *(entity for site in sites for check in checks for entity in needs(check, site, case)),
            ]
        unread = [e for e in dict.fromkeys(wanted) if case.seen.is_unread(e) and e not in self._added]
        return unread[: _MAX_READ - len(self._added)]

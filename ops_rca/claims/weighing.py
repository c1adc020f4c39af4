"""Weigh one assertion against the diagnosis. Only a cause that is settled can support a claim."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ops_rca.claims import places
from ops_rca.claims.facts import Fact, fact_at, signs_of, site_at
from ops_rca.claims.reading import Assertion, Place
from ops_rca.claims.vocabulary import Topic
from ops_rca.model.audience import audience
from ops_rca.model.checks import Changed, Shifted
from ops_rca.model.hypothesis import Mechanism
from ops_rca.model.report import Result
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import change_proof, evaluate
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.reasoning.ranking import Origin
from ops_rca.reasoning.topology import port_key
from ops_rca.report.standing import standing_of
from ops_rca.report.wording import phrase, say, worded

ClaimResult = Literal["supported", "symptom", "refuted", "unknown"]
_SHOWN = 3  # entities whose evidence is cited, when a claim could be about many
_HEALTH = ("latency", "errors", "availability", "probe", "connections", "backlog", "drops", "link_state", "up")


@dataclass(frozen=True)
class Outcome:
    result: ClaimResult
    reason: str
    fact: Result = "unknown"  # whether it is so, cause or not
    proofs: list[Proof] = field(default_factory=list)
    cause: Origin | None = None
    unmeasured: str | None = None  # the entity whose data could not decide it
    is_the_cause: bool = False  # what is named, or denied, is `cause` itself and not its effect
    denied: bool = False


def fault_of(origin: Origin) -> str:
    place = f"{origin.entity} {origin.site.port}" if origin.site.port else origin.entity
    if not origin.named:
        return say("naming.fault", place=place)
    return say("naming", what=phrase(origin.named.mechanism.title), place=place)


def opening(sentence: str, case: Case) -> str:
    """With a capital, unless it opens with an entity's name, as a Chinese sentence in Latin letters always does."""
    is_name = audience().language == "zh" or sentence.split()[0].rstrip(":") in places.known_entities(case)
    return sentence if is_name else sentence[0].upper() + sentence[1:]


class ClaimChecker:
    def __init__(self, assessment: Assessment, mechanisms: Sequence[Mechanism], topics: Sequence[Topic]) -> None:
        self._assessment, self._trail, self._case = assessment, assessment.trail, assessment.case
        self._mechanisms = {mechanism.name: mechanism for mechanism in mechanisms}
        self._on_links = {topic.mechanism for topic in topics if topic.either_end}
        self._origins = {origin.entity: origin for origin in assessment.origins}
        verdict = assessment.judgement.verdict
        self._causes = assessment.judgement.causes if verdict == "confirmed" else []
        self._supporting = self._causes or [
            c for c in assessment.judgement.causes if _lacks_only_a_witness(c, assessment)
        ]
        self._is_settled = verdict in ("confirmed", "no_incident")
        self.refuters: list[Proof] = []  # of all that it has weighed; see `Fact`

    def weigh(self, assertion: Assertion) -> Outcome:
        place, topic = assertion.place, assertion.topic
        if not place.is_anywhere and not places.entities_at(place, self._case):
            code = "claim.stranger" if place.stranger else "claim.no_such_kind"
            return Outcome("unknown", say(code, name=place.stranger, kind=place.kind))
        if not topic or topic.name == "network":
            outcome = self._blame(place, topic)
        elif topic.name in ("deploy", "change"):
            outcome = self._change(place, topic)
        else:
            outcome = self._statement(place, topic)
        return _denial_of(outcome, assertion.about_cause) if assertion.denied else outcome

    def entities_for(self, assertion: Assertion) -> list[str]:
        """Where the assertion may be true, the most likely first."""
        place, topic, case = assertion.place, assertion.topic, self._case
        if not place.is_anywhere:
            named = places.entities_at(place, case)
            callers = [c for e in named for c in case.topology.dependents(e)] if topic and topic.callers else []
            return list(dict.fromkeys([*named, *(callers if place.kind else [])]))
        signs = signs_of(topic, self._mechanisms.get(topic.mechanism or "")) if topic else ()
        showing = [f.entity for f in (*case.findings, *case.off_path) if f.significant and f.has_role(signs)]
        near = places.related(case)
        measuring = [e for e in near if any(signal.role in signs for signal in case.signals(e))]
        leading = [origin.entity for origin in self._assessment.judgement.causes]
        found = [e for e in showing if e in near or not any(one in near for one in showing)]
        return list(dict.fromkeys([*found, *measuring])) or leading or near[:1]

    def _is_meant(self, cause: Origin, place: Place, entities: Sequence[str], topic: Topic | None) -> bool:
        far = self._case.topology.far_end(cause.entity, cause.site.port)
        ends = {cause.entity: cause.site.port}
        if topic:  # a full disk is the host's, and also that of the process which fails to write
            hosted = (f.observer for f in cause.findings if f.own and self._case.topology.is_host(f.observer, f.entity))
            ends |= dict.fromkeys(hosted)
        is_on_link = (topic and topic.either_end) or (cause.named and cause.named.mechanism.name in self._on_links)
        if far and (is_on_link or len(place.entities) == 2):
            ends[far[0]] = far[1]
        if len(place.entities) == 2 and far and set(place.entities) != set(ends):
            neighbours = self._case.topology.links.has_edge(*place.entities)
            if neighbours or cause.entity not in self._case.topology.link_route(*place.entities):
                return False
            entities = [cause.entity]
        if topic and topic.aimed and place.is_target:
            hit = self._trail.effects_of(cause.entity).intersection(entities)
            entities = [*entities, *(e for target in hit for e in self._case.topology.dependents(target))]
        return any(
            (place.is_anywhere or entity in entities) and (not place.port or not port or _same(place.port, port))
            for entity, port in ends.items()
        )

    def _statement(self, place: Place, topic: Topic) -> Outcome:
        mechanism = self._mechanisms.get(topic.mechanism or "")
        entities = self.entities_for(Assertion(topic, place))

        def fact(entity: str, port: str | None) -> Fact:
            site = site_at(entity, port, self._assessment)
            found = fact_at(site, topic, mechanism, self._case, port_is_named=bool(port))
            self.refuters += found.refuters
            return found

        meant = entities if place.is_anywhere else places.entities_at(place, self._case)
        for cause in self._supporting:
            if not self._is_meant(cause, place, entities, topic):
                continue
            if cause.named and cause.named.mechanism.name in topic.also:
                return self._supported(cause, [proof for proofs in cause.named.required for proof in proofs])
            found = fact(cause.entity, None)
            if self._is_the_fault(cause, topic) and found.result == "holds" and not found.off_path:
                return self._supported(cause, found.proofs)
        facts = [fact(entity, place.port) for entity in entities]
        if true := [one for one in facts if one.result == "holds"]:
            outcome = self._true_but(true, place)
            # That the database itself was not at its limit matters, even if a caller's pool was.
            not_so = [one for one in facts if one.result == "fails" and one.entity in meant]
            if not not_so or any(one.entity in meant for one in true):
                return outcome
            reason = say("claim.two", one=self._telling(not_so[0]), other=opening(outcome.reason, self._case))
            return replace(outcome, reason=reason, fact="fails", proofs=[*_proofs(not_so), *outcome.proofs])
        failed = [one for one in facts if one.result == "fails"]
        undecided = [one for one in facts if one.result == "unknown"]
        # Callers that do not measure a pool of their own leave no doubt about the database's.
        doubts = [one for one in undecided if one.entity in meant and (not self._is_settled or not failed)]
        if failed and not doubts and (self._is_settled or not place.is_anywhere):
            return Outcome("refuted", self._telling(failed[0]), "fails", _proofs(failed))
        if not doubts:
            return Outcome("unknown", say("claim.not_all_seen"), proofs=_proofs(failed))
        return Outcome("unknown", self._telling(doubts[0]), proofs=_proofs(doubts), unmeasured=doubts[0].entity)

    def _supported(self, cause: Origin, proofs: list[Proof]) -> Outcome:
        reason = say("claim.confirmed" if self._causes else "claim.one_source", fault=fault_of(cause))
        return Outcome("supported", reason, "holds", proofs, cause, is_the_cause=True)

    def _telling(self, fact: Fact) -> str:
        proofs = [proof for proof in fact.proofs if proof.source_kind != "topology"] or fact.proofs
        if not proofs:
            return say("claim.unmeasured", entity=fact.entity)
        return say("claim.at", entity=proofs[0].entity, what=worded(proofs[0].message, self._case.roles))

    def _is_the_fault(self, cause: Origin, topic: Topic) -> bool:
        """Whether the topic is what is wrong at the cause, and not just one more thing that follows there."""
        if cause.named and cause.named.mechanism.name == topic.mechanism:
            return True
        if cause.named and cause.named.hypothesis.proposer == "catalogue":
            return topic.plain and bool(set(topic.roles) & set(cause.named.mechanism.signs))
        return any(f.has_role(topic.roles) for f in cause.findings if f.own == cause.findings[0].own)

    def _true_but(self, facts: list[Fact], place: Place) -> Outcome:
        for fact in facts:
            if not fact.off_path and (cause := self._cause_behind(fact.entity)):
                reason = say("claim.effect", what=self._telling(fact), fault=fault_of(cause))
                return Outcome("symptom", reason, "holds", fact.proofs, cause)
        fact = min(facts, key=lambda fact: fact.off_path)
        if fact.off_path:
            # While the cause is open, the same fault may yet be on an unobserved part of the path.
            result: ClaimResult = "unknown" if place.is_anywhere and not self._is_settled else "refuted"
            return Outcome(
                result,
                say("claim.off_path", entity=fact.entity, why=worded(fact.proofs[0].message, self._case.roles)),
                "holds",
                fact.proofs,
            )
        if self._is_settled:
            return Outcome("refuted", say("claim.leads_nowhere", what=self._telling(fact)), "holds", fact.proofs)
        return Outcome("unknown", say("claim.not_shown", what=self._telling(fact)), "holds", fact.proofs)

    def _cause_behind(self, entity: str) -> Origin | None:
        return next((cause for cause in self._causes if entity in self._trail.affected_by(cause.entity)), None)

    def _blame(self, place: Place, network: Topic | None) -> Outcome:
        """An entity is blamed, or the network as a whole."""
        case = self._case
        entities = places.entities_at(place, case)
        if network:
            entities = [e for e in places.related(case) if e in case.topology.links and e != case.subject]
        for cause in self._supporting:
            is_network = cause.entity in case.topology.links and (cause.site.port or cause.entity not in _ends(case))
            if is_network if network else self._is_meant(cause, place, entities, None):
                return self._supported(cause, [])
        origins = [
            origin
            for origin in self._assessment.origins
            if origin.entity in entities and origin.findings[0].significant
        ]
        for origin in origins:
            if behind := self._cause_behind(origin.entity):
                proofs = [proof_of(finding, case) for finding in origin.findings[:2]]
                reason = say("claim.affected", entity=origin.entity, fault=fault_of(behind))
                return Outcome("symptom", reason, "holds", proofs, behind)
        unseen = [entity for entity in entities if not case.seen.sees(entity, "metrics")]
        if unseen and not (self._causes and (network or place.kind)):
            return Outcome("unknown", say("claim.partly_seen", entity=unseen[0]), unmeasured=unseen[0])
        if origins:
            reason = say("step", place=origins[0].entity, what=standing_of(origins[0], self._assessment))
            return Outcome(
                "refuted" if self._is_settled else "unknown", reason, "holds", own_proofs(origins[0], case)[:2]
            )
        if not entities:
            return Outcome("refuted" if self._causes else "unknown", say("claim.no_device"))
        steady = [
            proof
            for entity in entities[:_SHOWN]
            for role in [role for role in _HEALTH if any(s.role == role for s in case.signals(entity))][:2]
            for proof in evaluate(Shifted(role=(role,)), site_at(entity, None, self._assessment), case)
        ]
        seen = [entity for entity in entities if entity not in unseen]
        reason = say("claim.steady", entities=seen) if seen else say("claim.unseen", entity=unseen[0])
        return Outcome("refuted" if self._is_settled else "unknown", reason, "fails", steady)

    def _change(self, place: Place, topic: Topic) -> Outcome:
        case, entities = self._case, places.entities_at(place, self._case)
        changes = [c for c in reversed(case.seen.changes) if place.is_anywhere or c.entity in entities]
        # "The deploy" is not a configuration edit if there was a deploy, too.
        if topic.name == "deploy" and any(change.kind == "deploy" for change in changes):
            changes = [change for change in changes if change.kind != "config"]
        for cause in self._causes:
            if tied := [change for change in cause.changes if change in changes]:
                reason = say("claim.set_off", change=tied[0], fault=fault_of(cause))
                return Outcome(
                    "supported", reason, "holds", [change_proof(tied[0], cause.site)], cause, is_the_cause=True
                )
        where = entities or [origin.entity for origin in self._assessment.origins[:1]] or places.related(case)[:1]
        checked = [p for e in where[:_SHOWN] for p in evaluate(Changed(), site_at(e, None, self._assessment), case)]
        is_elsewhere = bool(self._causes and entities) and not any(cause.entity in entities for cause in self._causes)
        if not checked or (any(proof.result == "unknown" for proof in checked) and not is_elsewhere):
            reason = say("claim.no_records")
            return Outcome("unknown", reason, proofs=checked, unmeasured=next(iter(where), None))
        if not changes:
            reason = say("claim.no_change_at" if entities else "claim.no_change", entities=entities)
            return Outcome("refuted" if self._is_settled else "unknown", reason, "fails", checked)
        latest = say("claim.change", change=changes[0], entity=changes[0].entity)
        proofs = [change_proof(changes[0], site_at(changes[0].entity, None, self._assessment))]
        if self._is_settled:
            return Outcome("refuted", say("claim.untied", change=latest), "holds", proofs)
        return Outcome("unknown", say("claim.change_not_shown", change=latest), "holds", proofs)


def _ends(case: Case) -> set[str]:
    """The hosts at the edge of the network, whose own faults are not the network's."""
    return {entity for entity in case.topology.links if len(case.topology.link_peers(entity)) == 1}


def _lacks_only_a_witness(suspect: Origin, assessment: Assessment) -> bool:
    """A state such as an expired certificate, or a third party that errors name, may never show in a second source."""
    case, lead = assessment.case, suspect.findings[0]
    only_named = case.has_no_telemetry(suspect.entity) and any(f.is_line for f in suspect.findings)
    is_a_state = lead.source_kind == "metrics" and lead.own and bool(suspect.named)
    unmet, doubts = {rule.code for rule in assessment.judgement.unmet}, assessment.judgement.doubts
    is_alone = all(doubt.kind == "itself_unobserved" for doubt in doubts)
    return (only_named or is_a_state) and is_alone and unmet <= {"rule.one_source", "rule.itself_unobserved"}


def _denial_of(outcome: Outcome, about_cause: bool) -> Outcome:
    result: ClaimResult
    if outcome.result == "supported" or (outcome.fact == "holds" and not about_cause):
        result = "refuted"
    else:
        result = "supported" if outcome.result in ("refuted", "symptom") else "unknown"
    return replace(outcome, result=result, denied=True)


def _same(port: str, other: str) -> bool:
    return port_key(port) == port_key(other)


def _proofs(facts: Sequence[Fact]) -> list[Proof]:
    return [proof for fact in facts[:_SHOWN] for proof in fact.proofs[:4]]

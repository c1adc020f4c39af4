"""The verdict on an agent run, and its report."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ops_rca.model.report import (
    Action,
    Candidate,
    Conflict,
    Evidence,
    Link,
    Report,
    Result,
    RootCause,
    RuledOut,
    Unknown,
    Verdict,
)
from ops_rca.report.wording import phrase, say
from ops_rca.runs.counterfactual import Trial, Trials
from ops_rca.runs.features import Analysis
from ops_rca.runs.ranker import MAX_CANDIDATES
from ops_rca.runs.signs import HARD, Quote, Sign, excerpt
from ops_rca_connectors.query import Frozen

_CLEAR_LEAD = 0.6  # the share of the suspicion that `suspected` needs
_SIGNS_SHOWN = 3
_HOPS_SHOWN = 8
_DISAGREEMENTS = ("contradiction", "conflict")


class Proposal(Frozen):
    """A model's answer, whose quotation was found in the step."""

    step: int
    quote: str
    reason: str


class _Writer:
    def __init__(self, analysis: Analysis, trials: Trials) -> None:
        self.found, self.run, self.trials = analysis.dependencies, analysis.dependencies.run, trials
        self.evidence: list[Evidence] = []
        self.signs: dict[int, list[Sign]] = {}
        for sign in analysis.signs:
            self.signs.setdefault(sign.step, []).append(sign)

    def name(self, step: int) -> str:
        owner, speaker = self.run.owner(step), self.run.steps[step].agent
        return say("agent.step" if owner == speaker else "agent.result", step=step, owner=owner, tool=speaker)

    def quote(self, step: int, around: str = "") -> Quote:
        content = self.run.steps[step].content
        return step, excerpt(content, max(content.replace(",", "").find(around), 0))

    def record(self, kind: str, step: int, summary: str, quotes: Sequence[Quote] = (), result: Result = "holds") -> str:
        if known := next((one for one in self.evidence if one.summary == summary), None):
            return known.id
        self.evidence.append(
            Evidence(
                id=f"e{len(self.evidence) + 1}",
                source_kind="trace",
                entity=self.run.owner(step),
                query=say("agent.steps", steps=_numbers(dict.fromkeys(index for index, _ in quotes)))
                if quotes
                else kind,
                result=result,
                summary=summary,
                check={"kind": kind, "step": step},
                samples=[say("agent.quote", step=index, text=text) for index, text in quotes],
            )
        )
        return self.evidence[-1].id

    def sign(self, sign: Sign) -> str:
        return self.record(sign.kind, sign.step, say("agent.sign", step=sign.step, what=sign.summary), sign.quotes)

    def trial(self, trial: Trial) -> str:
        step, mode = trial
        got = self.trials.outcomes[trial]
        code = "agent.corrected" if mode == "corrected" else "agent.again"
        summary = say(code, step=step, good=got.count(True), bad=got.count(False))
        settled = self.trials.always(trial, True) or self.trials.always(trial, False)
        return self.record("rerun", step, summary, result="holds" if settled else "unknown")

    def hop(self, source: int, target: int) -> Link:
        piece = self.found.pieces[target]
        taken = [value for value, origin in piece.sources.items() if origin == source]
        value = min(taken, key=lambda value: value not in piece.live, default="")
        via = self.found.graph.edges[source, target]["via"]
        quotes = [self.quote(target, value.rpartition(" ")[2])]
        return Link(
            cause=self.name(source),
            effect=self.name(target),
            evidence=[
                self.record(via, target, say(f"agent.via.{via}", target=target, source=source, value=value), quotes)
            ],
            cause_entity=self.run.owner(source),
            effect_entity=self.run.owner(target),
        )

    def candidate(self, step: int, traced: bool, proposal: Proposal | None) -> Candidate:
        signs = self.signs.get(step, [])[:_SIGNS_SHOWN]
        evidence = [self.sign(sign) for sign in signs]
        evidence += [self.trial(trial) for trial in self.trials.outcomes if trial[0] == step]
        words = None
        if proposal and proposal.step == step:
            words = proposal.reason
            evidence.append(self.record("quotation", step, say("agent.quotation", step=step), [(step, proposal.quote)]))
        if not signs:
            evidence.append(self.record("rank", step, say("agent.no_sign", step=step), [self.quote(step)], "unknown"))
        path = self.found.path(step)
        shown = path if len(path) <= _HOPS_SHOWN + 1 else [*path[:_HOPS_SHOWN], path[-1]]
        chain = [self.hop(*pair) for pair in pairwise(path if shown == path else shown[:-1])] if traced else []
        if traced and shown != path:
            rest = say("agent.onward", steps=_numbers(path[_HOPS_SHOWN:][:200]))
            onward = self.record("path", path[-1], rest, [self.quote(path[-1])])
            chain.append(Link(cause=self.name(shown[-2]), effect=self.name(path[-1]), evidence=[onward]))
        if chain:
            chain[0].part = "trigger"
            chain[0].evidence[:0] = evidence
        return Candidate(
            entity=self.run.owner(step),
            mechanism=signs[0].kind if signs else None,
            status="refuted" if step < self.trials.cleared else "open",
            evidence=evidence,
            summary=phrase(signs[0].summary) if signs else say("agent.by_place"),
            step=step,
            chain=chain,
            route=[self.name(index) for index in shown],
            proposer="model" if words is not None else "graph",
            proposer_words=words,
        )


def _numbers(steps: Iterable[int]) -> str:
    return say("comma").join(map(str, steps))


def _proven(analysis: Analysis, trials: Trials) -> int | None:
    """The step that re-runs single out, or else the only hard sign that reaches the answer, if it is a proof."""
    if trials.decisive:
        return trials.decisive[0][0]
    reaching = [sign for sign in analysis.signs if sign.kind in HARD and sign.reaches]
    if not reaching or not (first := reaching[0]).proof or first.step < trials.cleared:
        return None
    path = analysis.dependencies.path(first.step)
    rivals = [sign for sign in reaching if sign.step not in path]
    return None if rivals or False in trials.outcomes.get((first.step, "corrected"), []) else first.step


def _unknowns(writer: _Writer, best: Candidate) -> list[Unknown]:
    trials = writer.trials
    if not trials.outcomes:
        summary = say("agent.untested", step=best.step)
        next_step = say("agent.untested.next", step=best.step)
    elif trials.trouble:
        summary = say("agent.no_result", why=trials.trouble[0])
        next_step = say("agent.no_result.next")
    elif trials.cleared < 0 and not any(True in got for got in trials.outcomes.values()):
        summary = say("agent.recurs")
        next_step = say("agent.recurs.next", step=best.step)
    else:
        summary = say("agent.disagree")
        next_step = say("agent.disagree.next")
    unknowns = [Unknown(entity=best.entity, summary=summary, next_step=next_step)]
    if not best.route:
        summary = say("agent.unlinked", step=best.step, answer=writer.found.answer)
        unknowns.append(Unknown(entity=best.entity, summary=summary, next_step=say("agent.unlinked.next")))
    return unknowns


def build_report(
    analysis: Analysis, suspects: Sequence[tuple[int, float]], proposal: Proposal | None, trials: Trials
) -> Report:
    writer = _Writer(analysis, trials)
    answer = writer.found.answer
    symptom = writer.record("answer", answer, say("agent.answer", step=answer), [writer.quote(answer)])
    proven = _proven(analysis, trials)
    leads = [proven, proposal and proposal.step, *(step for step, _ in suspects)]
    leads += [trials.cleared] if trials.cleared >= 0 else []
    order = [step for step in dict.fromkeys(leads) if isinstance(step, int)]
    order.sort(key=lambda step: (step != proven, step < trials.cleared, 0 <= trials.cleared < trials.doomed <= step))
    if proven is not None:
        order = [step for step in order if step == proven or step in writer.signs]
    candidates = [writer.candidate(step, step == order[0], proposal) for step in order[:MAX_CANDIDATES]]
    best, step = candidates[0], order[0]
    sign = next(iter(writer.signs.get(step, [])), None)
    hard = sign if sign and sign.kind in HARD else None

    verdict: Verdict = "unknown"
    headline = say("agent.no_source", step=writer.name(step))
    if proven is not None or (hard and hard.reaches and dict(suspects).get(step, 0) >= _CLEAR_LEAD):
        verdict = "suspected" if proven is None else "confirmed"
        what = phrase(hard.summary) if hard else say("agent.by_rerun")
        headline = say("agent.headline", step=writer.name(step), what=what)
        headline = headline[0].upper() + headline[1:]
    report = Report(verdict=verdict, headline=headline, symptom=[symptom], candidates=candidates)
    if proven is None:
        report.unmet_rules = [say("agent.unproven")]
        report.unknowns = _unknowns(writer, best)
    else:
        best.status, best.summary = "confirmed", headline
        best.evidence += [e for t in trials.decisive or () if t and (e := writer.trial(t)) not in best.evidence]
        best.chain = best.chain or [
            Link(cause=writer.name(step), effect=say("agent.failure"), evidence=[], part="trigger")
        ]
        best.chain[0].evidence = list(dict.fromkeys([*best.evidence, *best.chain[0].evidence]))
        downstream = writer.found.path(step)
        for other in candidates[1:]:
            other.status = "symptom" if other.step in downstream else other.status
    if verdict != "unknown":
        fix = say(f"agent.fix.{hard.kind}") if hard else say("agent.compare", step=step)
        report.actions = [Action(entity=best.entity, operation=fix, verify=say("agent.verify", step=step))]
    if proven is not None:
        cause = best.model_dump(include={"entity", "mechanism", "chain", "summary", "route"})
        report.root_causes = [RootCause(**cause, actions=report.actions)]
    for other in candidates:
        if other.status == "refuted":
            reason, shown = say("agent.cleared", step=other.step), writer.trial((trials.cleared, "again"))
            report.ruled_out.append(
                RuledOut(
                    entity=other.entity, mechanism=other.mechanism, reason=reason, evidence=[shown], against=[shown]
                )
            )
    disputed = sorted(
        (s for s in analysis.signs if s.kind in _DISAGREEMENTS and s.step != step), key=lambda s: not s.reaches
    )
    report.conflicts = [
        Conflict(
            entity=writer.run.owner(s.step),
            summary=say("agent.sign", step=s.step, what=s.summary),
            evidence=[writer.sign(s)],
        )
        for s in disputed[:_SIGNS_SHOWN]
    ]
    for one in candidates:
        one.next_step = say("agent.settle", step=one.step) if one.status == "open" else ""
    report.evidence = writer.evidence
    return report

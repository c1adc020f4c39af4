"""What could not be seen, and what to measure next; ordered by the effect on the verdict."""

from collections.abc import Iterator
from difflib import get_close_matches

from ops_rca.model.report import Unknown
from ops_rca.reasoning import wording
from ops_rca.reasoning.blind import could_explain, unlisted_port, unseen
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import CausalGraph
from ops_rca.reasoning.chain import own_proofs
from ops_rca.reasoning.verdict import Judgement, measuring
from ops_rca.signals.shifts import MIN_BASELINE

_MOST = 25
_SET_UP = {
    "metrics": "Connect metrics with --prometheus or --metrics",
    "logs": "Connect logs with --elasticsearch or --logs",
    "changes": "Give the deploy and configuration records with --changes",
    "topology": "Say who depends on whom with --topology",
}


def unknowns_of(judgement: Judgement, graph: CausalGraph) -> list[Unknown]:
    case = graph.case
    heads = [head for origin in judgement.origins[:3] for head in graph.heads.get(origin.entity, [])[:2]]
    suspects = [entity for node in (*heads, *graph.symptoms[:2]) for entity in could_explain(node, case)]
    decisive = list(
        dict.fromkeys(
            [*judgement.blind, *(unseen(suspects, case, strictly=False) if judgement.verdict != "confirmed" else [])]
        )
    )
    with_holes = [hole.entity for hole in case.seen.holes]
    dark = [entity for entity in (*case.needed, *sorted(case.topology.calls)) if case.is_dark(entity)]
    found = [
        *_failed_sources(case),
        *_unmeasured_symptom(case),
        *(_blind_spot(entity, case, "and may be the cause") for entity in decisive),
        *_to_confirm(judgement, case),
        *(
            _blind_spot(e, case, "so nothing is known of it")
            for e in dict.fromkeys([*with_holes, *dark])
            if e not in decisive
        ),
        *_shortfalls(case),
    ]
    if not found and judgement.verdict in ("unknown", "suspected"):
        entity = judgement.origins[0].entity if judgement.origins else case.subject
        found.append(
            Unknown(
                entity=entity,
                summary="The data does not single out a cause.",
                next_step=f"Trace one failing request through {entity or 'the system'} to see where it goes wrong.",
            )
        )
    unique = list({(one.entity, one.summary): one for one in found}.values())
    if len(unique) > _MOST:
        rest = wording.listed([one.entity or "a source" for one in unique[_MOST:]], 5)
        unique[_MOST:] = [
            Unknown(
                entity=None,
                summary=f"There are further blind spots: {rest}.",
                next_step="Run `ops-rca doctor` to list them all.",
            )
        ]
    return unique


def _failed_sources(case: Case) -> Iterator[Unknown]:
    failed = {
        gap.source: (kind, gap)
        for kind, gap in reversed(case.seen.gaps)
        if gap.status == "failed" and gap.source != "guard"
    }
    for source, (kind, gap) in failed.items():
        summary = f"{source} failed, so {kind} are missing: {gap.reason.rstrip('.')}."
        yield Unknown(entity=source, summary=summary, next_step=f"Restore {source} or its login.")


def _unmeasured_symptom(case: Case) -> Iterator[Unknown]:
    subject = case.subject
    if case.symptoms or measuring(case):
        return
    noticed = case.scope.noticed
    signals = case.signals(subject) if subject else list(case.signal_by_key.values())
    if subject and subject not in case.seen.listed and subject not in case.topology:
        close = get_close_matches(subject, case.seen.listed, 3)
        step = (
            f"Did you mean {' or '.join(close)}?"
            if close
            else "Check the name and the time; `ops-rca doctor` lists what is seen."
        )
        yield Unknown(entity=subject, summary=f"No source knows {subject} in this window.", next_step=step)
    elif signals and all((signal.times < noticed).sum() < MIN_BASELINE for signal in signals):
        yield Unknown(
            entity=subject,
            summary="There is no baseline to compare with.",
            next_step="Include at least two healthy minutes before the incident.",
        )
    else:
        what = wording.titles(
            tuple(sorted(case.complaint & {"latency", "errors", "lag"})) or ("latency", "errors"), case.roles
        )
        summary = f"No live signal measures the symptom{f' at {subject}' if subject else ''}."
        yield Unknown(
            entity=subject,
            summary=summary,
            next_step=f"Export the {what} of {subject or 'the services'}, or name an entity that has them.",
        )


def _blind_spot(entity: str, case: Case, consequence: str) -> Unknown:
    seen = case.seen
    if seen.is_unread(entity):
        return Unknown(
            entity=entity,
            summary=f"{entity} was not read within the budget, {consequence}.",
            next_step=f"Diagnose {entity} itself.",
        )
    lacks = []
    for kind, has in (("metrics", seen.signals.get(entity)), ("logs", seen.templates.get(entity))):
        hole = next((hole for hole in seen.holes if (hole.entity, hole.source_kind) == (entity, kind)), None)
        gap = next(
            (gap for of, gap in seen.gaps if of == kind and gap.entity in (entity, None) and gap.source != "none"), None
        )
        if hole and hole.window:
            until = "" if hole.window.end >= case.scope.window.end - 1 else f" until {wording.clock(hole.window.end)}"
            lacks.append(f"{hole.reason} from {wording.clock(hole.window.start)}{until}")
        elif has and gap and entity in seen.incomplete[kind]:
            lacks.append(f"its {kind} are incomplete ({gap.reason})")
        elif not has and (seen.has_source(kind) or kind == "metrics"):
            lacks.append(f"no {kind}")
    if entity in case.topology.links:
        step = f"Read the interface counters, MTU, filters and last change on {entity}, and restore its telemetry."
    else:
        step = f"Look at {entity} directly (errors, retries, latency, last change), and restore its telemetry."
    return Unknown(
        entity=entity,
        summary=f"{entity} is not fully observed ({'; '.join(lacks) or 'gaps'}), {consequence}.",
        next_step=step,
    )


def _to_confirm(judgement: Judgement, case: Case) -> Iterator[Unknown]:
    if judgement.verdict in ("confirmed", "no_incident") or not judgement.origins or not judgement.origins[0].own:
        return
    leader = judgement.origins[0]
    entity, when = leader.entity, wording.clock(leader.site.onset.end)
    for conflict in judgement.conflicts[:2]:
        yield Unknown(
            entity=conflict.entity,
            summary=f"Sources disagree at {conflict.entity}: {conflict.summary}.",
            next_step=f"Check {conflict.entity} directly to see which source is right.",
        )
    if left := unlisted_port(leader.path, case):
        yield Unknown(
            entity=left.entity,
            summary=f"Traffic left {left.entity} {left.port}, which the topology lacks; the cause may lie behind it.",
            next_step=f"Check what {left.port} of {left.entity} leads to, and add that link to the topology.",
        )
    if entity in judgement.blind:
        return
    kinds = {proof.source_kind for proof in own_proofs(leader, case) if proof.entity == entity}
    if missing := [kind for kind in ("logs", "changes", "metrics") if kind not in kinds][
        : 3 if len(kinds - {"topology"}) < 2 else 0
    ]:
        yield Unknown(
            entity=entity,
            summary=f"No second kind of source shows the fault at {entity}.",
            next_step=f"Read the {' and '.join(missing)} of {entity} around {when} UTC.",
        )
    for trial in leader.trials:
        if trial.outcome == "open" and leader.is_about(trial) and not leader.named:
            summary = f"Whether this is {trial.mechanism.title} at {entity} is undecided: {trial.undecided[0].summary}."
            yield Unknown(
                entity=entity,
                summary=summary,
                next_step=f"Check that on {trial.undecided[0].entity} directly, and record it for next time.",
            )
            break
    close = [other.entity for other in judgement.origins[1:3] if other.own and other.score > 0.4 * leader.score]
    for rival in [*close, *judgement.rivals][:1]:
        yield Unknown(
            entity=rival,
            summary=f"The data does not separate {entity} from {rival}.",
            next_step=f"Trace one failing request through {entity} and {rival}, from {when} UTC.",
        )


def _shortfalls(case: Case) -> Iterator[Unknown]:
    by_reason: dict[tuple[str, str, str], list[str]] = {}
    for kind, gap in case.seen.gaps:
        if gap.status in ("partial", "truncated") or (gap.status == "blind" and not gap.entity):
            entities = by_reason.setdefault(
                (kind, gap.source if gap.status != "blind" else "", gap.reason if gap.status != "blind" else ""), []
            )
            entities.extend([gap.entity] if gap.entity and gap.entity not in entities else [])
    for (kind, source, reason), entities in by_reason.items():
        if source:
            whose = f" of {wording.listed(entities)}" if entities else ""
            step = _SET_UP[kind] if kind == "topology" else f"Mend that in {source}, or narrow the window"
            yield Unknown(
                entity=entities[0] if entities else source,
                summary=f"{source} gave incomplete {kind}{whose}: {reason.rstrip('.')}.",
                next_step=f"{step}.",
            )
        elif not case.seen.has_source(kind) and kind in _SET_UP:
            yield Unknown(
                entity=None,
                summary=f"There {'is no topology' if kind == 'topology' else f'are no {kind}'} for this window.",
                next_step=f"{_SET_UP[kind]}.",
            )

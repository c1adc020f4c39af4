"""The map and the clocks may be wrong, and some entities go unseen. Could any of that give another origin?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import HARMS, Finding
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import Strength, ties
from ops_rca.reasoning.demand import is_flooded, jobs_of, refusals
from ops_rca.reasoning.harm import hurts, is_down, is_shown_to_use, looks_outward, onset_of, own_causes
from ops_rca.reasoning.ranking import Origin
from ops_rca.reasoning.sources import Source, is_device, link_from
from ops_rca.reasoning.trail import Trail


@dataclass(frozen=True)
class Doubt:
    kind: Literal[
        "unobserved",
        "itself_unobserved",
        "edge",
        "unlisted_port",
        "clock",
        "either_side",
        "other_change",
        "changed_sibling",
        "outward",
        "whose_certificate",
        "unknown_sender",
        "unknown_holder",
        "no_baseline",
        "cut_short",
    ]
    entity: str
    port: str | None = None


def doubts_about(origin: Origin, origins: list[Origin], trail: Trail, is_cut_short: bool) -> list[Doubt]:
    case = trail.case
    found = [Doubt("cut_short", origin.entity)] if is_cut_short else []
    if origin.defect:
        return found  # it has its own questions, which no edge or clock bears on
    if case.has_no_telemetry(origin.entity):
        found.append(Doubt("itself_unobserved", origin.entity))
    found += [Doubt("unobserved", entity) for entity in could_explain(origin, trail) if is_unseen(entity, origin, case)]
    links = [*(origin.path or ()), *trail.makes_demand(origin.entity)]
    found += [Doubt("clock", link.effect) for link in links if link.rests_on_order][:1]
    found += [*_either_side(origin), *_later_changes(origin, case), *_changed_siblings(origin, origins, trail)]
    found += [*_wrong_edges(origin, origins, trail), *_unlisted_ports(origin, case)]
    return [*found, *_guessed_effects(origin, trail), *_retries_first(origin, case), *_outward(origin, trail)]


def _guessed_effects(origin: Origin, trail: Trail) -> Iterator[Doubt]:
    """A rival that only a guessed edge makes an effect is not shown to be one."""
    on_path = {link.effect for link in origin.path or ()}
    for entity in sorted(trail.effects_of(origin.entity) - on_path - {origin.entity}):
        if trail.path(entity) and sum(link.share for link in trail.links(entity) if link.is_guess) >= LIMITS.most:
            yield Doubt("edge", entity)


def is_settled(origin: Origin, case: Case) -> bool:
    """Whether it shows a cause that could not have come from anywhere else."""
    is_tied = origin.tie is not None and origin.tie.strength > Strength.TIMING and origin.tie.is_timely
    own = [f for f in own_causes(origin.entity, case) if f.role not in case.roles.having("either_end")]
    refuses = any(f.says == "unreachable" and f.is_testimony for f in origin.findings)
    return is_tied or bool(own) or bool(jobs_of(origin.entity, case)) or (is_down(origin.entity, case) and refuses)


def could_explain(origin: Origin, trail: Trail) -> list[str]:
    """The entities where a fault would look like what the origin shows, nearest first."""
    case, entity, lead = trail.case, origin.entity, origin.findings[0]
    if origin.defect:
        return []
    topology, traits = case.topology, case.roles[lead.role].traits
    if entity in topology.links and (lead.port or is_device(entity, case)):
        is_set_here = "setting" in traits or (origin.tie is not None and origin.tie.strength > Strength.TIMING)
        return [] if is_set_here else case.entities_at("link_peer", entity, lead.port)
    if is_settled(origin, case) or (lead.nature == "spill" and "arrivals" not in traits):
        return []
    natures = {finding.nature for finding in origin.findings}
    is_loaded = bool(natures & {"load", "demand", "spill", "backlog"}) or any(f.own for f in origin.findings)
    near = [other for user in (entity, *topology.users_of(entity)) for other in topology.used_by(user)]
    queues = [other for other in near if any(f.nature == "spill" for f in case.by_entity.get(other, ()))]
    senders = [user for other in (entity, *queues) for user in topology.users_of(other) if user != entity]
    behind = _behind(entity, case) if natures & {*HARMS, "retry", "resource"} else []
    return list(dict.fromkeys([*behind, *(senders if is_loaded else [])]))


def _behind(entity: str, case: Case) -> list[str]:
    """What it depends on directly, or through network devices alone."""
    if not case.topology.links:
        return case.topology.dependencies(entity)
    routes = case.topology.routes_from(entity).items()
    return [other for other, route in routes if other != entity and all(is_device(hop, case) for hop in route[1:-1])]


def is_unseen(entity: str, origin: Origin, case: Case) -> bool:
    """Unread or dark, and not cleared by the origin's own measure of its calls there."""
    seen = case.seen
    is_measured = any(s.observer == origin.entity and s.times[-1] >= case.scope.noticed for s in case.signals(entity))
    is_measured |= case.traced.times_calls(origin.entity, entity)
    lacks_metrics = seen.has_source("metrics") and not seen.sees(entity, "metrics") and bool(seen.signals.get(entity))
    has_failed = any(kind == "metrics" and gap.status == "failed" for kind, gap in seen.gaps)
    is_dark = case.is_dark(entity) or lacks_metrics or (has_failed and not seen.sees(entity, "metrics"))
    return seen.is_unread(entity) or (is_dark and not (is_measured and not case.by_entity.get(entity)))


def _either_side(origin: Origin) -> Iterator[Doubt]:
    """An error between two parties stays between them, until the content of a change picks one."""
    disputed = [f for f in origin.findings if f.other and f.ended is None]
    has_a_cause = any(f.own and not f.other and f.says != "denied" for f in origin.findings)
    if disputed and not has_a_cause and not (origin.tie and origin.tie.strength > Strength.TIMING):
        yield Doubt("either_side", disputed[0].other or origin.entity)


def _later_changes(origin: Origin, case: Case) -> Iterator[Doubt]:
    """Timing alone ties a change no better than one that came later still, at something that the origin uses."""
    tie = origin.tie
    if not tie or tie.strength > Strength.TIMING or any(f.limit or f.nature == "fault" for f in origin.findings):
        return
    for other in case.topology.dependencies(origin.entity):
        theirs = ties(other, origin.findings, case)
        if any(one.is_timely and one.change.timestamp > tie.change.timestamp for one in theirs):
            yield Doubt("other_change", other)


def _changed_siblings(origin: Origin, origins: list[Origin], trail: Trail) -> Iterator[Doubt]:
    """An entity that shows no reason to fail now may depend on what another puts in their store, or no longer does."""
    case = trail.case
    if origin.tie or is_settled(origin, case) or any(f.own or f.nature == "resource" for f in origin.findings):
        return
    sharing = {user for store in case.topology.used_by(origin.entity) for user in case.topology.users_of(store)}
    for other in (one for one in origins if one.entity in sharing - trail.effects_of(origin.entity)):
        moved = [f for f in other.findings if f.severity >= LIMITS.grave and f.role not in case.roles.having("restart")]
        if other.tie and other.tie.is_timely and any(_begins_with(finding, origin) for finding in moved):
            yield Doubt("changed_sibling", other.entity)


def _wrong_edges(origin: Origin, origins: list[Origin], trail: Trail) -> Iterator[Doubt]:
    """Would one edge, added or turned round, make another entity's unexplained harm the origin's cause?"""
    case, entity = trail.case, origin.entity
    if is_settled(origin, case):
        return
    felt, effects = hurts(entity, case), trail.effects_of(entity)
    is_loaded = any(f.nature in ("load", "spill") or f.limit for f in origin.findings if not f.port)
    for rival in origins:
        grave = [
            f
            for f in rival.findings
            if f.severity >= LIMITS.grave / (1 + (f.nature == "load")) and _begins_with(f, origin)
        ]
        if rival is origin or not grave or is_shown_to_use(rival.entity, entity, case):
            continue
        # An effect may be a cause if its edge is the wrong way round, and it shows more than a victim would.
        has_a_cause = own_causes(rival.entity, case, strained=True) or is_down(rival.entity, case)
        is_tied = any(t.is_timely and t.strength > Strength.TIMING for t in ties(rival.entity, grave, case))
        shows_more = has_a_cause or is_tied or _came_first(grave, origin.findings)
        is_guessed = any(link.is_guess for link in trail.links(rival.entity))
        could_turn = is_guessed or rival.entity in case.topology.users_of(entity)
        if rival.entity in effects and not (shows_more and could_turn):
            continue
        if rival.is_effect and rival.entity not in effects:
            continue
        is_joined = rival.entity in case.topology.used_by(entity)
        link = link_from(Source(rival.entity, "calls", (entity, rival.entity)), entity, felt, case) if felt else None
        as_used = link and link.share >= LIMITS.most and link.shown in grave and not is_joined
        as_user = is_loaded and any(f.nature in ("retry", "load", "spill") and not f.port for f in grave)
        if as_used or (as_user and rival.entity not in effects and rival.entity not in case.topology.used_by(entity)):
            yield Doubt("edge", rival.entity)


def _begins_with(finding: Finding, origin: Origin) -> bool:
    onset = origin.site.onset
    return finding.significant and finding.onset.start <= onset.end + LIMITS.skew and finding.ended is None


def _came_first(findings: list[Finding], others: list[Finding]) -> bool:
    measured = [finding for finding in findings if finding.source_kind == "metrics"]
    return bool(measured) and onset_of(measured)[1] + LIMITS.slack < onset_of(others)[0]


def _outward(origin: Origin, trail: Trail) -> Iterator[Doubt]:
    """An entity that was never seen well, only waits, or is loaded by nobody known, is not shown to be the origin."""
    case, entity = trail.case, origin.entity
    users = [user for user in case.topology.users_of(entity) if not case.directory.is_prober(user)]
    causes = own_causes(entity, case)
    of_a_peer = [f for f in causes if f.role in case.roles.having("about_callee") and f.is_line and not f.is_testimony]
    if causes and of_a_peer == causes and not (origin.tie and origin.tie.strength > Strength.TIMING):
        yield Doubt("whose_certificate", entity)
    if is_settled(origin, case):
        return
    # A server that is too full to give its own numbers does not show who filled it.
    is_full = is_down(entity, case) and any(f.own and f.role in refusals(case) for f in origin.findings)
    # What is held there is held by a user, and the entity itself shows no harm of it.
    itself = [f for f in origin.findings if not f.is_testimony]
    is_held = origin.findings[0].nature == "demand" or {f.nature for f in itself if f.significant} == {"demand"}
    is_only_held = is_held and not any(f.limit or f.nature in HARMS for f in itself)
    if users and (is_full or is_only_held or is_flooded(entity, case)):
        yield Doubt("unknown_sender" if is_full or is_flooded(entity, case) else "unknown_holder", entity)
        return
    if trail.makes_demand(entity):
        return
    # What fails is asked again.
    fails = any(f.nature == "failure" and f.source_kind == "metrics" and not f.own for f in origin.findings)
    is_sent_more = fails or any(f.nature in ("load", "retry") for user in users for f in case.by_entity.get(user, ()))
    is_asked_more = any(f.nature == "load" and f.role in case.roles.having("requests") for f in origin.findings)
    if origin.findings[0].chronic:
        yield Doubt("no_baseline", entity)
    elif users and is_asked_more and not is_sent_more:
        yield Doubt("unknown_sender", entity)
    elif (
        looks_outward(entity, case)
        and not (origin.tie and origin.tie.strength > Strength.TIMING)
        and not any(f.own or f.other or f.nature == "resource" for f in origin.findings)
        # It waits for its own pool. If what it uses were slow or unseen, it would be an effect or in doubt already.
        and not (any(f.limit for f in origin.findings) and case.topology.used_by(entity))
    ):
        yield Doubt("outward", entity)


def _retries_first(origin: Origin, case: Case) -> Iterator[Doubt]:
    """Trouble under more load may be the work of a user's retries, if they were seen first or a limit was reached."""
    if is_settled(origin, case) or any(f.own and not case.roles[f.role].settings for f in origin.findings):
        return
    is_full = any(f.limit or (f.own and f.role in case.roles.having("strain")) for f in origin.findings[:1])
    for user in case.topology.users_of(origin.entity):
        retries = [f for f in case.by_entity.get(user, ()) if f.nature == "retry"]
        if retries and any(f.nature == "load" for f in origin.findings) and not _came_first(origin.findings, retries):
            measured = [finding for finding in retries if finding.source_kind == "metrics"]
            if is_full or (measured and onset_of(measured)[1] < onset_of(origin.findings)[1]):
                yield Doubt("clock", user)


def _unlisted_ports(origin: Origin, case: Case) -> Iterator[Doubt]:
    """Traffic left a port on the route as the harm began, and the topology does not say what lies behind it."""
    if origin.findings[0].nature == "fault":
        return
    onset = origin.site.onset
    for f in case.off_path:
        carries = f.source_kind == "metrics" and case.signal_by_key[f.signal].role in case.roles.having("carries")
        coincides = f.onset.start <= onset.end + LIMITS.skew and f.onset.end >= onset.start - LIMITS.skew
        fell = carries and f.significant and f.direction == "down" and coincides
        if fell and f.entity in case.needed and not case.topology.far_end(f.entity, f.port):
            yield Doubt("unlisted_port", f.entity, f.port)
            return

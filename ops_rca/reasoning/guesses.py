"""A topology is never complete: guess the edge that would explain harm that is left over. A guess confirms nothing."""

from dataclasses import replace

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import HARMS
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import Strength, ties
from ops_rca.reasoning.demand import links_to_maker
from ops_rca.reasoning.harm import Link, hurts, is_down, is_shown_to_use, looks_outward, onset_of, own_causes
from ops_rca.reasoning.sources import Source, link_from, scaled

_TINY = 1e-9
_MOSTLY = 0.9


def guessed_makers(entity: str, case: Case) -> list[Link]:
    """Links to a stranger whose demand rose with the entity's load."""
    links = links_to_maker(entity, case, strangers=True) if _is_open(entity, case) else []
    return [replace(link, is_guess=True) for link in links]


def guessed_sources(entity: str, left: float, case: Case) -> list[Link]:
    if not _is_open(entity, case):
        return []
    # On a map, only an entity that complains of something it uses is missing an edge.
    may_lack_one = not case.is_mapped or looks_outward(entity, case)
    return scaled(
        _to_backend(entity, case) or (_to_deeper(entity, case) or _to_held(entity, case) if may_lack_one else []), left
    )


def _is_open(entity: str, case: Case) -> bool:
    """Whether it shows something, and nothing that could only be its own."""
    found = case.by_entity.get(entity, [])
    is_tied = any(tie.is_timely and tie.strength > Strength.TIMING for tie in ties(entity, found, case))
    return bool(found) and not (is_tied or own_causes(entity, case) or case.has_no_telemetry(entity))


def _to_backend(entity: str, case: Case) -> list[Link]:
    """A proxy is known by its numbers: it uses nothing that we know of, and mirrors a service that its callers use."""
    topology, felt = case.topology, hurts(entity, case)
    is_declared = case.roles.is_proxy(entity)
    if not felt or topology.used_by(entity) or case.directory.products_of(entity):
        return []
    beside = {other for user in topology.users_of(entity) for other in topology.used_by(user)} - {entity}
    return [
        link
        for other in sorted(beside)
        if topology.used_by(other) and (is_declared or _is_as_fast(entity, other, case))
        if (link := link_from(Source(other, "calls", (entity, other)), entity, felt, case, is_guess=True))
        if link.share >= LIMITS.most and link.shown.nature == link.felt.nature
    ]


def _is_as_fast(entity: str, other: str, case: Case) -> bool:
    """Whether the same measure of time stands at about the same level at both, sample by sample."""
    theirs = {s.name: s for s in case.seen.signals.get(other, ()) if case.roles[s.role].harm == "delay"}
    for ours in case.seen.signals.get(entity, ()):
        if twin := theirs.get(ours.name):
            _, here, there = np.intersect1d(ours.times, twin.times, return_indices=True)
            apart = np.abs(np.log2((ours.values[here] + _TINY) / (twin.values[there] + _TINY)))
            if len(apart) and np.quantile(apart, _MOSTLY) < 1:
                return True
    return False


def _to_deeper(entity: str, case: Case) -> list[Link]:
    """Harm left over may come from what lies deeper: it has a cause, is complained of, is a store or came first."""
    felt = hurts(entity, case)
    return [
        link
        for other in case.by_entity
        if felt and other not in case.topology.routes_from(entity) and _lies_deeper(other, entity, case)
        if not is_shown_to_use(other, entity, case)
        if (link := link_from(Source(other, "calls", (entity, other)), entity, felt, case, is_guess=True))
        if link.share >= LIMITS.most
    ]


def _to_held(entity: str, case: Case) -> list[Link]:
    """With no map, calls that time out and name nobody may be those that pile up at a store."""
    felt = hurts(entity, case)
    if case.is_mapped or not felt or not looks_outward(entity, case) or case.directory.products_of(entity):
        return []
    return [
        link
        for other in case.by_entity
        if case.directory.products_of(other) and other not in case.topology.routes_from(entity)
        if (link := link_from(Source(other, "calls", (entity, other)), entity, felt, case, is_guess=True))
        if link.share >= LIMITS.most and link.shown.nature == "demand" and link.shown.severity >= LIMITS.harmed
    ]


def _lies_deeper(other: str, entity: str, case: Case) -> bool:
    def depth(one: str) -> tuple[bool, ...]:
        found = [f for f in case.by_entity.get(one, ()) if f.nature in (*HARMS, "fault")]
        blames_a_callee = any(f.is_line and f.role in case.roles.having("calls") for f in found)
        is_tied = not blames_a_callee and any(tie.is_timely for tie in ties(one, found, case))
        return (
            bool(own_causes(one, case, strained=True)) or is_down(one, case),
            any(f.is_line and f.is_testimony and f.observer != case.subject for f in found),
            is_tied,
            bool(case.directory.products_of(one)),
            one != case.subject,
        )

    theirs = [f for f in case.by_entity[other] if f.nature in (*HARMS, "fault") and f.severity >= LIMITS.harmed]
    if not theirs or other == case.subject:
        return False
    if case.is_mapped:
        is_loaded = any(f.nature in ("load", "demand") for f in case.by_entity[other])
        retries = any(f.nature == "retry" for f in case.by_entity[entity])
        return (is_loaded or depth(other)[2]) if retries else depth(other)[0] or (is_loaded and depth(other)[3])
    if depth(other) != depth(entity):
        return depth(other) > depth(entity)
    return onset_of(theirs)[1] <= onset_of(hurts(entity, case).values())[0]

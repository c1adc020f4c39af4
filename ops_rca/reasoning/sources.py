"""Where an entity's harm may come from: what it uses, where it runs, the way there, and who feeds or drains it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ops_rca.knowledge.weights import LIMITS, EdgeKind
from ops_rca.model.finding import Finding, Nature
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import strongest_tie, ties
from ops_rca.reasoning.harm import Link, covers, hurts, onset_of, own_causes


class Source(NamedTuple):
    entity: str
    edge: EdgeKind
    route: tuple[str, ...]
    weight: float = 1


def links_to_sources(entity: str, case: Case) -> list[Link]:
    """The shares add up to at most 1; the rest is the entity's own."""
    felt = hurts(entity, case)
    if not felt:
        return []
    passed_on = 1 - _own_share(entity, case)
    named, feeders = _named_shares(entity, case), list(_feeders(entity, felt, case))
    if any(_fails_apart(feeder.entity, entity, case) for feeder in feeders):
        passed_on = max(passed_on, 1 / 2)
    links = [
        link
        for source in (*_used(entity, case), *feeders)
        if (link := link_from(source._replace(weight=source.weight * _focus(source, named)), entity, felt, case))
    ]
    links = scaled(_by_coincidence(links), passed_on)
    left = 1 - sum(link.share for link in links)
    hosts = [link for host in _hosts(entity, case) if (link := _from_host(host, entity, felt, left, case))]
    return [*links, *scaled(hosts, left)]


def link_from(
    source: Source, entity: str, felt: dict[Nature, Finding], case: Case, *, is_guess: bool = False
) -> Link | None:
    # What the entity says of a queue, or a client says of it, does not show that it comes from there.
    shown = [f for f in case.by_entity.get(source.entity, ()) if f.nature != "stall" or f.observer != entity]
    if not shown:
        return None
    best = [
        max(
            ((covers(cause, effect, source.edge, case), cause, effect) for cause in shown),
            key=lambda c: _telling(c[0], c[1], c[2], case),
        )
        for effect in felt.values()
    ]
    share = (
        source.weight * sum(part * effect.severity for part, _, effect in best) / sum(f.severity for f in felt.values())
    )
    _, cause, effect = max(best, key=lambda c: (c[0] >= LIMITS.most, c[2] in case.symptoms, c[0] * c[2].severity))
    is_guess = is_guess or case.topology.is_guessed(source.route)
    sure = onset_of(f for f in (*felt.values(), effect) if f.source_kind == effect.source_kind)[1]
    is_late = (
        not effect.chronic and onset_of(shown)[0] > sure + LIMITS.slack and all(f.observer != entity for f in shown)
    )
    route = _over_its_port(source.route, cause, case)
    link = Link(source.entity, entity, source.edge, share, cause, effect, route, is_guess, is_late=is_late)
    return link if share else None


def _over_its_port(route: tuple[str, ...], cause: Finding, case: Case) -> tuple[str, ...]:
    """Of routes that are equally short, the one over the link that is at fault."""
    far = case.topology.far_end(cause.entity, cause.port)
    there = case.topology.routes_from(route[0]).get(far[0], []) if far else []
    return (*there, cause.entity) if len(there) + 1 == len(route) and cause.entity not in there else route


def _telling(part: float, cause: Finding, effect: Finding, case: Case) -> tuple[float, bool, float]:
    return part, cause.signal != effect.signal, cause.severity * case.roles[cause.role].prior


def scaled(links: list[Link], whole: float) -> list[Link]:
    """Causes that could each explain most of the harm share it; beside them, a faint one counts for next to nothing."""
    total = sum(link.share for link in links)
    squares = sum(link.share**2 for link in links)
    return [replace(link, share=min(total, 1) * whole * link.share**2 / squares) for link in links if whole > 0]


def _by_coincidence(links: list[Link]) -> list[Link]:
    """Slowness and failure cross a call at once. Beside one that began with the harm, an older cause is unlikely."""

    def is_older(link: Link) -> bool:
        cause, effect = link.shown, link.felt
        is_measured = cause.source_kind == effect.source_kind == "metrics" and cause.flow == effect.flow == "trouble"
        return is_measured and cause.onset.end + LIMITS.slack < effect.onset.start

    if all(is_older(link) or link.share < LIMITS.most for link in links):
        return links
    return [replace(link, share=link.share * LIMITS.weak) if is_older(link) else link for link in links]


def _own_share(entity: str, case: Case) -> float:
    """How much of its harm the entity's own errors and states claim, against the errors that name others."""
    own = [f for f in own_causes(entity, case) if f.ended is None or f.ended >= case.scope.noticed]
    if not own and _is_starved(entity, case):
        return LIMITS.most
    if not own or any(not finding.is_line or finding.nature == "fault" for finding in own):
        return float(bool(own))
    ours = sum(finding.rate or 0 for finding in own)
    theirs = sum(f.rate or 0 for f in case.by_observer.get(entity, ()) if f.is_line and f.is_testimony)
    most = 1 if strongest_tie(entity, own, case) else LIMITS.own_lines
    return min(ours / (ours + theirs), max(finding.severity for finding in own) / LIMITS.grave, most)


def _fails_apart(consumer: str, broker: str, case: Case) -> bool:
    """A consumer's own fault explains a backlog as well as the broker's error lines do, unless it blames the broker."""
    blames = any(f.observer == consumer and f.flow == "trouble" for f in case.by_entity.get(broker, ()))
    is_only_logged = all(finding.is_line for finding in own_causes(broker, case))
    return is_only_logged and not blames and any(finding.significant for finding in own_causes(consumer, case))


def _is_starved(entity: str, case: Case) -> bool:
    """Whether a resource of its own rose gravely with no more work to do."""
    found = case.by_entity.get(entity, ())
    is_busier = any(f.nature in ("load", "retry") for f in found)
    return not is_busier and any(f.nature == "resource" and f.severity >= LIMITS.grave for f in found)


def _named_shares(entity: str, case: Case) -> dict[str, float]:
    """Of the entity's errors that name somebody, the share that names each."""
    rates: dict[str, float] = defaultdict(float)
    for finding in case.by_observer.get(entity, ()):
        if finding.is_line and finding.is_testimony and finding.ended is None:
            rates[finding.entity] += finding.rate or 0
    return {peer: rate / max(rates.values()) for peer, rate in rates.items() if rate}


def _focus(source: Source, named: dict[str, float]) -> float:
    """An entity that names where its trouble lies makes the others less likely. The way there stays as likely."""
    if not named or source.edge == "link":
        return 1
    return max(min(1, LIMITS.fan_out * max(named.get(hop, 0) for hop in source.route)), LIMITS.weak)


def _used(entity: str, case: Case) -> Iterator[Source]:
    """What it uses, and what lies behind those that only forward or show nothing."""
    topology = case.topology
    frontier, reached = [Source(entity, "calls", (entity,))], {entity}
    for here in frontier:
        for other in topology.used_by(here.entity):
            if other in reached:
                continue
            reached.add(other)
            forwards = is_device(other, case)
            route = (*here.route, other)
            if other in topology.links and entity in topology.links and topology.link_hops(entity, other):
                route = tuple(topology.routes_from(entity)[other])
            yield Source(other, "link" if forwards else "calls", route, here.weight)
            harmed = [f for f in hurts(other, case).values() if f.severity >= LIMITS.harmed]
            if forwards or case.directory.is_pooler(other) or all(f.entity != other for f in harmed):
                is_measured = any(case.roles[s.role].up == "trouble" for s in case.signals(other))
                is_well = is_measured and not forwards and (case.directory.is_pooler(other) or not harmed)
                frontier.append(Source(other, "calls", route, here.weight * (LIMITS.weak if is_well else 1)))


def is_device(entity: str, case: Case) -> bool:
    """Whether it only forwards packets: it has links, and neither serves nor makes requests."""
    serves = case.roles.having("requests") | case.roles.having("work") | case.roles.having("probe")
    return entity in case.topology.links and (
        not case.subject or not any(signal.role in serves for signal in case.seen.signals.get(entity, ()))
    )


def _feeders(entity: str, felt: dict[Nature, Finding], case: Case) -> Iterator[Source]:
    """A queue's backlog comes from those who should drain it, and work that stopped from those who should send it."""
    is_queue = any(f.flow == "queue" for f in case.by_entity.get(entity, ())) and not case.topology.used_by(entity)
    is_starved = entity == case.subject and set(felt) == {"stall"}
    for user in case.topology.users_of(entity) if is_queue or is_starved else ():
        if not (is_queue and case.publishes(user) and not hurts(user, case)):
            yield Source(user, "feeds", (entity, user), LIMITS.weak if is_queue and case.publishes(user) else 1)


def _hosts(entity: str, case: Case) -> list[str]:
    return [other for other in case.topology.dependencies(entity) if case.topology.is_host(entity, other)]


def _from_host(host: str, entity: str, felt: dict[Nature, Finding], left: float, case: Case) -> Link | None:
    link = link_from(Source(host, "runs_on", (entity, host)), entity, felt, case)
    if not link or own_causes(entity, case):
        return None
    if link.shown.own:
        return link
    # A busy host slows all that runs on it, and owes nothing to a change of one of them.
    tenants = [one for one in case.topology.dependents(host) if not case.is_dark(one)]
    slowed = [one for one in tenants if "delay" in hurts(one, case) and not _has_a_sick_callee(one, case)]
    is_shared = len(slowed) >= min(2, len(tenants)) and not ties(entity, list(felt.values()), case)
    return replace(link, share=link.share * (1 if is_shared else LIMITS.faint))


def _has_a_sick_callee(entity: str, case: Case) -> bool:
    return any(hurts(other, case) for other in case.topology.used_by(entity))

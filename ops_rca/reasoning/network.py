"""On a network path, one state explains the loss around it, and one end of a link the other."""

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import best_tie, ties
from ops_rca.reasoning.harm import Link, hurts, own_causes
from ops_rca.reasoning.sources import is_device


def path_links(case: Case) -> list[Link]:
    """Links from everything on the path that suffers to the device that is most at fault."""
    topology = case.topology
    signs = {
        entity: found
        for entity in topology.links
        if entity in case.needed and (found := [f for f in case.by_entity.get(entity, ()) if _is_on_the_way(f, case)])
    }
    leads = {entity: max(found, key=lambda f: _claim(f, case)) for entity, found in signs.items()}
    standing = {
        entity: _claim(lead, case) + (tie.strength if (tie := best_tie(ties(entity, signs[entity], case))) else 0)
        for entity, lead in leads.items()
    }
    if not standing:
        return []
    worst = max(standing, key=lambda entity: (standing[entity], len(signs[entity]), -len(case.needed[entity]), entity))
    links = []
    for entity in topology.links:
        felt = leads.get(entity) or next(iter(hurts(entity, case).values()), None)
        if entity in (worst, case.subject) or not felt or not topology.link_hops(entity, worst):
            continue
        # A fault elsewhere is a fault of its own; so is a server's, but not the time that it waits on the path.
        is_open = not own_causes(entity, case) or (entity in signs and topology.links.has_edge(entity, worst))
        if is_open and (is_device(entity, case) or leads[worst].nature == "fault"):
            route = tuple(topology.link_route(entity, worst))
            links.append(Link(worst, entity, "link", 1, leads[worst], felt, route, case.topology.is_guessed(route)))
    return links


def _is_on_the_way(finding: Finding, case: Case) -> bool:
    is_of_a_link = finding.port is not None or is_device(finding.entity, case)
    lasts = finding.ended is None or finding.ended >= case.scope.noticed
    return is_of_a_link and lasts and finding.nature in ("fault", "loss")


def _claim(finding: Finding, case: Case) -> float:
    return (finding.nature == "fault") + case.roles[finding.role].prior * min(finding.severity / LIMITS.grave, 1)

"""A call can fail on the way to the entity that it names: at the resolver, at a relay, or at a host's filter."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ops_rca.model.finding import Finding
from ops_rca.reasoning.changes import Strength, strongest_tie, ties
from ops_rca.signals.lines import addresses_in

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case

_HEAD = 400  # characters of a relay's line, which hold the address that it passes a request to


def with_changed_ways(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Such an error is about what lies on the way, if that changed just then and the two ends have no better claim."""
    changed = {change.entity for change in case.seen.changes}
    alive = case.roles.of_being_up
    down = {f.entity for f in findings if f.significant and f.role in alive and f.ended is None}

    def about(finding: Finding) -> Finding:
        if not (finding.significant and finding.nature == "failure" and changed) or finding.entity in down:
            return finding
        ends = {finding.observer, finding.entity}
        between = {
            *_resolvers(finding, changed, case),
            *_relays(finding, changed, case),
            *_filters(finding, changed, case),
        }
        tied = [entity for entity in sorted(between - ends) if strongest_tie(entity, [finding], case)]
        if len(tied) != 1 or any(strongest_tie(end, [finding], case) > Strength.TIMING for end in ends):
            return finding
        return finding.but(entity=tied[0], other=finding.entity, own=True)

    return [about(finding) for finding in findings]


def _resolvers(finding: Finding, changed: set[str], case: "Case") -> list[str]:
    if finding.says != "unresolved":
        return []
    return [e for e in changed if any(case.roles.products[kind].resolves for kind in case.directory.products_of(e))]


def _relays(finding: Finding, changed: set[str], case: "Case") -> list[str]:
    """Those through which the observer reaches a third party: by the map, or since they log its requests to there."""
    callee = finding.entity
    if not finding.is_testimony or not finding.is_line or callee in case.seen.listed:
        return []
    if callee in case.given.used_by(finding.observer):
        return []
    hosts = {host for host, _ in addresses_in(finding.name)}
    logging = [
        entity
        for entity in changed
        for template in case.seen.templates.get(entity, ())
        if template.status and hosts.intersection(host for host, _ in addresses_in(template.lines[0].message[:_HEAD]))
    ]
    return [*logging, *changed.intersection(case.given.users_of(callee), case.given.used_by(finding.observer))]


def _filters(finding: Finding, changed: set[str], case: "Case") -> list[str]:
    """The hosts of either end whose change is of a setting that stops packets."""
    if finding.says not in ("unreachable", "timeout") and finding.role not in case.roles.having("probe"):
        return []
    stopping = case.roles.settings_of("loss")
    ends = (finding.observer, finding.entity)
    return [
        host
        for host in changed
        if any(case.topology.is_host(end, host) for end in ends)
        if any(stopping.intersection(case.change_roles(tie.change)) for tie in ties(host, [finding], case))
    ]

"""Whether a BGP session's policy lets a prefix through, and if not, which line stops it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ops_rca.reasoning.paths.net import Prefix, is_within, prefix_of
from ops_rca_connectors.devices.model import Device, Line, Neighbour, PrefixRule

Direction = Literal["in", "out"]


class Refusal(NamedTuple):
    line: Line
    name: str  # of the list or map
    is_explicit: bool  # the line denies it; otherwise no line permits it
    prefix_list: str | None = None  # where a line that permits it would go


def refusal(
    device: Device, neighbour: Neighbour, direction: Direction, prefix: Prefix, is_external: bool
) -> Refusal | None:
    listed, mapped, other = (
        neighbour.settings.get(name)
        for name in (
            ("prefix_list_in", "route_map_in", "other_policy_in")
            if direction == "in"
            else ("prefix_list_out", "route_map_out", "other_policy_out")
        )
    )
    if listed and listed.line and not _permits(device, listed.value, prefix):
        return _by_list(device, listed.value, prefix, listed.line)
    if mapped and mapped.line:
        return _by_map(device, mapped.value, prefix, mapped.line)
    if device.bgp and device.bgp.requires_policy and is_external and not (listed or other):
        return Refusal(device.bgp.line, "", is_explicit=False)
    return None


def denied_prefixes(device: Device, neighbour: Neighbour) -> Iterator[Prefix]:
    """Those that a line of the inbound policy names, for want of knowing what the neighbour announces."""
    listed, mapped = neighbour.settings.get("prefix_list_in"), neighbour.settings.get("route_map_in")
    clauses = device.route_maps.get(mapped.value, ()) if mapped else ()
    names = [*([listed.value] if listed else []), *(name for clause in clauses for name in clause.prefix_lists)]
    rules = [rule for name in names for rule in device.prefix_lists.get(name, ())]
    for rule in rules:
        prefix = prefix_of(rule.prefix)
        # A list of bogons denies what nothing else would permit.
        if any(
            other.permits and other.prefix != "0.0.0.0/0" and is_within(prefix, prefix_of(other.prefix))
            for other in rules
        ):
            yield prefix_of(f"{prefix.network_address}/{max(rule.shortest, prefix.prefixlen)}")


def _first_match(device: Device, name: str, prefix: Prefix) -> PrefixRule | None:
    rules = device.prefix_lists.get(name, ())
    return next(
        (r for r in rules if r.shortest <= prefix.prefixlen <= r.longest and is_within(prefix, prefix_of(r.prefix))),
        None,
    )


def _permits(device: Device, name: str, prefix: Prefix) -> bool:
    if name not in device.prefix_lists:
        return device.dialect != "frr"  # the others take a list that does not exist to permit everything
    rule = _first_match(device, name, prefix)
    return rule is not None and rule.permits


def _by_list(device: Device, name: str, prefix: Prefix, applied: Line) -> Refusal:
    if rule := _first_match(device, name, prefix):
        return Refusal(rule.line, name, is_explicit=True)
    rules = [rule for rule in device.prefix_lists.get(name, ()) if rule.permits]
    return Refusal(rules[0].line if rules else applied, name, is_explicit=False, prefix_list=name)


def _by_map(device: Device, name: str, prefix: Prefix, applied: Line) -> Refusal | None:
    missed: list[Refusal] = []
    for clause in device.route_maps.get(name, ()):
        matched = [one for one in clause.prefix_lists if _permits(device, one, prefix)]
        if clause.prefix_lists and not matched:
            missed += [_by_list(device, one, prefix, clause.line) for one in clause.prefix_lists if clause.permits]
        elif clause.permits:
            return None
        elif clause.is_understood:
            # A closing clause that denies everything only spells out what would happen anyway.
            if matched or not missed:
                rule = _first_match(device, matched[0], prefix) if matched else None
                return Refusal(clause.line, name, is_explicit=True, prefix_list=matched[0] if rule else None)
            break
    explicit = [one for one in missed if one.is_explicit]
    return next(iter(explicit or missed), Refusal(applied, name, is_explicit=False))

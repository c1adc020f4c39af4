"""The numbered and named access lists of IOS."""

from typing import Any

from ops_rca_connectors.devices.acl_terms import icmp_type, protocols, take_addresses, take_ports
from ops_rca_connectors.devices.cisco_policies import sequence
from ops_rca_connectors.devices.model import Filter, FilterRule, Line
from ops_rca_connectors.devices.outline import Node
from ops_rca_connectors.devices.policies import Numbered


def read_access_lists(top: list[Node]) -> tuple[Filter, ...]:
    lists = Numbered[FilterRule]()
    lines: dict[str, Line] = {}
    for node in top:
        match node.words:
            case ["access-list", name, *rest] if name.isdecimal() and _is_for_ip(node.integer(name)):
                entries = [(node, rest)]
            case ["ip", "access-list", "standard" | "extended", name]:
                entries = [(child, child.words) for child in node.children]
            case _:
                continue
        for entry, words in entries:
            number, words = sequence(entry, words)
            if rule := _rule(entry, list(words)):
                lines.setdefault(name, node.line)
                lists.add(name, number, rule)
    # A list with no entry is left out, as it lets everything through.
    return tuple(
        Filter(name=name, line=lines[name], rules=rules, drops_the_rest=True) for name, rules in lists.finish().items()
    )


def _is_for_ip(number: int) -> bool:
    return number < 200 or 1300 <= number < 2700


def _rule(node: Node, words: list[str]) -> FilterRule | None:
    if words[:1] == ["evaluate"]:
        return FilterRule(action="accept", line=node.line, is_for_replies=True)
    if len(words) < 2 or words[0] not in ("permit", "deny"):
        return None
    fields: dict[str, Any] = {"action": "accept" if words.pop(0) == "permit" else "drop"}
    if words[0] in ("any", "host") or "." in words[0]:
        return FilterRule(line=node.line, **fields, **take_addresses(node, words, "sources"))
    if (protocol := words.pop(0)) == "object-group":
        return FilterRule(line=node.line, is_understood=False, **fields)
    fields["protocols"] = protocols(protocol)
    fields |= take_addresses(node, words, "sources") | take_ports(words, "source_ports")
    # Naming the destination, even as `any`, marks the list as extended, which tests a route's mask with it.
    fields |= {"destinations": ("0.0.0.0/0",)} | take_addresses(node, words, "destinations")
    fields |= take_ports(words, "destination_ports")
    for word in words:
        if word in ("log", "log-input", "reflect"):
            break
        if word == "established":
            fields["is_for_replies"] = True
        elif fields["protocols"] == ("icmp",) and "icmp_types" not in fields:
            fields |= icmp_type(word)
        else:
            fields["is_understood"] = False
    return FilterRule(line=node.line, **fields)

"""The access lists of VRP, and the traffic policies that act on them. Packets that no rule matches pass."""

from collections.abc import Iterator
from typing import Any

from ops_rca_connectors.devices.acl_terms import icmp_type, protocols, take_addresses, take_ports
from ops_rca_connectors.devices.cisco_policies import sequence
from ops_rca_connectors.devices.model import Filter, FilterRule
from ops_rca_connectors.devices.outline import Node, after

_ADDRESSES = {"source": "sources", "destination": "destinations"}
_PORTS = {"source-port": "source_ports", "destination-port": "destination_ports"}


def read_acls(top: list[Node]) -> dict[str, Filter]:
    """By name and by number: a list may have both."""
    acls: dict[str, Filter] = {}
    for node in top:
        if node.words[0] != "acl" or len(node.words) < 2 or node.words[1] == "ipv6":
            continue
        number = next((word for word in node.words[1:] if word.isdecimal()), None)
        names = [name for name in (after(node.words, "name"), number) if name]
        is_advanced = "advance" in node.words or (number or "").startswith("3")
        rules = tuple(filter(None, (_rule(child, is_advanced) for child in node.children)))
        acls |= {name: Filter(name=names[0], line=node.line, rules=rules) for name in names}
    return acls


def _rule(node: Node, is_advanced: bool) -> FilterRule | None:
    actions = [at for at, word in enumerate(node.words[:5]) if word in ("permit", "deny")]
    if node.words[0] != "rule" or not actions or sequence(node, node.words[1:])[1][0] == "description":
        return None
    action, *words = node.words[actions[0] :]
    fields: dict[str, Any] = {"action": "accept" if action == "permit" else "drop"}
    if is_advanced and words:
        fields["protocols"] = protocols(words.pop(0))
    while words and (word := words.pop(0)) != "description":
        if word in _ADDRESSES:
            fields |= take_addresses(node, words, _ADDRESSES[word])
        elif word in _PORTS:
            fields |= take_ports(words, _PORTS[word])
        elif word == "icmp-type" and words:
            fields |= icmp_type(words.pop(0))
        elif word == "established":
            fields["is_for_replies"] = True
        elif word != "logging" and not (word == "tcp-flag" and words[:1] == ["established"]):
            fields["is_understood"] = False
    return FilterRule(line=node.line, **fields)


def policy_name(name: str) -> str:
    return f"traffic-policy {name}"


def read_traffic_policies(top: list[Node], acls: dict[str, Filter]) -> Iterator[Filter]:
    blocks = {(node.words[1], node.words[2]): node for node in top if node.words[0] == "traffic" and node.words[2:]}
    for (kind, name), policy in blocks.items():
        if kind != "policy":
            continue
        rules: list[FilterRule] = []
        for pair in policy.children:
            classifier = blocks.get(("classifier", after(pair.words, "classifier") or ""))
            behaviour = blocks.get(("behavior", after(pair.words, "behavior") or ""))
            if classifier and behaviour:
                rules += _classified(classifier, any(node.words == ["deny"] for node in behaviour.children), acls)
        yield Filter(name=policy_name(name), line=policy.line, rules=tuple(rules))


def _classified(classifier: Node, denies: bool, acls: dict[str, Filter]) -> Iterator[FilterRule]:
    """What an access list denies is dropped whatever the behaviour, which decides on what it permits."""
    matches = [node for node in classifier.children if node.words[0] == "if-match"]
    is_alone = len(matches) == 1 or after(classifier.words, "operator") != "and"
    for node in matches:
        if node.words[1:2] != ["acl"]:
            is_understood = is_alone and node.words[1:] == ["any"]
            yield FilterRule(action="drop" if denies else "accept", line=node.line, is_understood=is_understood)
        elif acl := acls.get(node.words[-1]):
            for rule in acl.rules:
                action = "drop" if denies else rule.action
                yield rule.model_copy(update={"action": action, "is_understood": rule.is_understood and is_alone})

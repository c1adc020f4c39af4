"""The tables, sets and chains of `nft list ruleset`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ops_rca_connectors.devices.model import Filter, FilterRule
from ops_rca_connectors.devices.nftables_rules import read_rule
from ops_rca_connectors.devices.outline import Node, Unreadable, after

_TOKEN = re.compile(r'"[^"]*"?|#[^\n]*|[{};,\n]|[^\s{};,"#]+')
_BLOCKS = ("table", "chain", "set", "map", "flowtable", "counter", "quota", "limit", "ct", "secmark", "synproxy")
_FAMILIES = ("ip", "ip6", "inet", "netdev", "arp", "bridge")


def read_nftables(text: str) -> tuple[Filter, ...]:
    top = _statements(text)
    tables = [node for node in top if node.words[0] == "table"]
    if top and not tables and any(node.words[0] != "flush" for node in top):
        raise Unreadable("is not what `nft list ruleset` prints: it has no table")
    noted = (re.search(r"# handle (\d{1,20})\s*$", line) for line in text.split("\n"))
    handles = {number: int(found[1]) for number, found in enumerate(noted, 1) if found}
    return tuple(_with_handles(chain, handles) for table in tables for chain in _chains(table))


def _with_handles(chain: Filter, handles: dict[int, int]) -> Filter:
    rules = tuple(rule.model_copy(update={"handle": handles.get(rule.line.number)}) for rule in chain.rules)
    return chain.model_copy(update={"rules": rules})


def _statements(text: str) -> list[Node]:
    """Braces open either a block or a set of values, which may run over several lines."""
    root = parent = Node([], 0)
    words: list[str] = []
    number = start = 1
    open_sets = 0
    for token in _TOKEN.findall(f"{text}\n"):
        start = start if words else number
        number += token.count("\n")
        is_in_rules = parent.words[:1] == ["chain"]
        if token[0] == "#" or (token == "\n" and open_sets):
            continue
        if token == "{" and not open_sets and not is_in_rules and words and words[0] in _BLOCKS:
            parent.children.append(Node(words, start, parent))
            parent, words = parent.children[-1], []
        elif token in ("\n", ";", "}") and not open_sets:
            if words:
                parent.children.append(Node(_without_text(words), start, parent))
            parent, words = (parent.parent or root) if token == "}" else parent, []
        else:
            open_sets += (token == "{") - (token == "}")
            words.append(token)
    if parent is not root or words:
        raise Unreadable("a brace or a quote is not closed; the ruleset seems to be cut off", number - 1)
    for node in root.children:
        node.parent = None
    return root.children


def _without_text(words: list[str]) -> list[str]:
    """Comments and the prefixes of log lines are free text, and a long hexadecimal value may spell a community."""
    words = ["..." if word.startswith("0x") and len(word) > 10 else word for word in words]
    return ['"..."' if at and words[at - 1] in ("comment", "prefix") else word for at, word in enumerate(words)]


def _chains(table: Node) -> Iterator[Filter]:
    family = table.words[1] if len(table.words) > 2 and table.words[1] in _FAMILIES else "ip"
    is_dormant = any(node.words[0] == "flags" and "dormant" in node.words for node in table.children)
    if family in ("arp", "bridge") or is_dormant:
        return
    scope = f"{family} {table.words[-1]}"
    sets = {f"@{node.words[-1]}": _elements(node) for node in table.children if node.words[0] in ("set", "map")}
    for chain in table.children:
        if chain.words[0] == "chain":
            yield _chain(chain, family, scope, sets)


def _elements(block: Node) -> list[str] | None:
    """None if packets add to the set as they pass."""
    if any(node.words[0] == "flags" and "dynamic" in node.words for node in block.children):
        return None
    return next((node.words[2:] for node in block.children if node.words[0] == "elements"), ["{", "}"])


def _chain(chain: Node, family: str, scope: str, sets: dict[str, list[str] | None]) -> Filter:
    rules: list[FilterRule] = []
    hook, policy = None, None
    limits: dict[str, tuple[str, ...]] = {}
    for node in chain.children:
        if node.words[0] == "type":
            hook = after(node.words, "hook")
            if hook in ("ingress", "egress"):
                names = tuple(word.strip('"') for word in node.words[5:])
                ports = tuple(name for name in takewhile("priority".__ne__, names) if name not in ("=", "{", "}", ","))
                limits, hook = (
                    ({"in_ports": ports}, "prerouting") if hook == "ingress" else ({"out_ports": ports}, "postrouting")
                )
        elif node.words[0] == "policy":
            policy = node if node.words[1:] == ["drop"] else None
        else:
            rules += read_rule(node, scope, sets)
    # A chain that sees only some packets says so in each rule, and its policy becomes the last of them.
    if family == "ip6":
        limits["destinations"] = ("::/0",)
    if policy and limits:
        rules.append(FilterRule(action="drop", line=policy.line))
    return Filter(
        name=f"{scope} {chain.words[-1]}",
        line=chain.line,
        rules=tuple(
            rule.model_copy(update={k: v for k, v in limits.items() if not getattr(rule, k)}) for rule in rules
        ),
        hook=hook,
        drops_the_rest=bool(policy) and not limits,
        is_nftables=True,
    )

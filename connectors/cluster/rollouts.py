"""The rollouts among a cluster's objects, as changes that show no environment value but numbers and addresses."""

import re
from typing import Any

from ops_rca_connectors.changes.kubernetes import add_history
from ops_rca_connectors.changes.source import History
from ops_rca_connectors.cluster.fields import Item
from ops_rca_connectors.cluster.model import Cluster
from ops_rca_connectors.cluster.objects import MALFORMED, Objects
from ops_rca_connectors.cluster.targets import addresses_in
from ops_rca_connectors.query import Window
from ops_rca_connectors.secrecy import withheld

_HARMLESS = re.compile(
    r"(?i)[0-9.]{1,5}(?:ms|[smh]|[kmg]i?b?)?|true|false|debug|info|warn(?:ing)?|error|--?[a-z-]{1,30}"
)


def history_of(objects: Objects, cluster: Cluster, window: Window, source: str) -> History:
    entities = {(one.namespace, one.name): one.entity for one in cluster.workloads}
    history = History(source, "kubectl get replicasets,controllerrevisions,events -A")
    revisions = [*objects.by_kind.get("ReplicaSet", ()), *objects.by_kind.get("ControllerRevision", ())]
    events = [event for event in objects.by_kind.get("Event", ()) if event.get("involvedObject")]
    try:
        add_history(
            history, revisions, events, window, lambda found: {w: entities.get(w, w[1]) for w in found}, _hidden
        )
    except MALFORMED:
        history.lacks("partial", "some revisions or Events lack their times")
    return history


def _hidden(old: Item, new: Item) -> tuple[Item, Item]:
    """Each value gets a pseudonym of its own, so that a diff still shows which of them changed."""

    def shown(value: str) -> str:
        flag, equals, rest = value.partition("=")
        if equals and flag.startswith("-") and _HARMLESS.fullmatch(flag):
            return f"{flag}={shown(rest)}"
        if _HARMLESS.fullmatch(value):
            return value
        addresses = [f"{host}:{port}".rstrip(":") for host, port in addresses_in(value)]
        return value if [value] == addresses else " ".join([*addresses, withheld(value, "value")])

    def walk(node: Any, is_hidden: bool) -> Any:
        if isinstance(node, dict):
            return {key: walk(inner, key in ("value", "args", "command")) for key, inner in node.items()}
        if isinstance(node, list):
            return [walk(inner, is_hidden) for inner in node]
        return shown(str(node)) if is_hidden else node

    return walk(old, False), walk(new, False)

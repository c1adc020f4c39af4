"""What several workloads suffer from together: a node, or their namespace's quota."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ops_rca.model.message import said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.trouble import Cause, Certainty, Extent, Trouble
from ops_rca.reasoning.cluster.view import View, is_live, matching
from ops_rca_connectors.cluster.model import Condition

_NODE_EVENTS = (
    r"^(?:NodeNotReady|NodeHas(?:Disk|Insufficient)|EvictionThresholdMet|SystemOOM|ContainerGCFailed|FreeDiskSpace)"
)
_SEVERAL = 3  # workloads that fail on one node alone, from which the node is suspected though it says that it is well


def with_shared_causes(troubles: list[Trouble], view: View) -> list[Trouble]:
    """The victims give way to what they are victims of."""
    by_node: dict[str, list[Trouble]] = defaultdict(
        list, {name: [] for name, one in view.nodes.items() if one.conditions}
    )
    by_namespace: dict[str, list[Trouble]] = defaultdict(list)
    rest = []
    for trouble in troubles:
        if trouble.cause.node:
            by_node[trouble.cause.node].append(trouble)
        elif trouble.cause.mechanism == "quota_exceeded":
            by_namespace[trouble.namespace].append(trouble)
        else:
            rest.append(trouble)
    for name, victims in _gathered_on_nodes(rest, view):
        by_node[name] += victims
        rest = [trouble for trouble in rest if trouble not in victims]
    nodes = [_node(name, victims, view) for name, victims in by_node.items()]
    return [*rest, *nodes, *(_quota(namespace, victims, view) for namespace, victims in by_namespace.items())]


def _gathered_on_nodes(troubles: list[Trouble], view: View) -> Iterator[tuple[str, list[Trouble]]]:
    """Vague troubles whose sick pods share a node: one under pressure, or one on which most pods are sick."""
    vague: dict[str, list[Trouble]] = defaultdict(list)
    for trouble in troubles:
        if trouble.workload and (trouble.cause.is_passive or trouble.cause.mechanism in (None, "stuck_rollout")):
            nodes = {pod.node for pod in trouble.workload.pods if is_live(pod) and not pod.is_ready}
            if len(nodes) == 1 and "" not in nodes:
                vague[nodes.pop()].append(trouble)
    pods = [pod for workload in view.cluster.workloads for pod in workload.pods if is_live(pod)] if vague else []
    for name, victims in vague.items():
        here = [pod.is_ready for pod in pods if pod.node == name]
        is_alone = any(pod.is_ready and pod.node != name for pod in pods)
        lack_sandboxes = sum(one.cause.mechanism is None for one in victims) >= 2
        is_pressed = name in view.nodes and bool(view.nodes[name].conditions) and len(victims) >= 2
        if is_pressed or (is_alone and (lack_sandboxes or (len(victims) >= _SEVERAL and sum(here) <= len(here) / 3))):
            yield name, victims


def _extent(victims: list[Trouble]) -> Extent:
    extents: tuple[Extent, ...] = ("outage", "rollout", "partial", "flapping")
    return next((extent for extent in extents if any(one.extent == extent for one in victims)), "job")


def _node(name: str, victims: list[Trouble], view: View) -> Trouble:
    node, look = view.nodes.get(name), view.kubectl("", "describe", "node", name)
    entity, conditions = (node.entity, node.conditions) if node else (name, ())
    events = [*matching(view.events_about("Node", "", name), _NODE_EVENTS)[:1]]
    events += [event for one in victims for event in one.cause.events if event.reason != "Unhealthy"][:1]
    # An agent that runs on every node is lost with each of them, and nobody misses it.
    harmed = [one for one in victims if one.workload and one.workload.kind != "DaemonSet" and one.extent != "job"]
    names = [one.entity for one in harmed or victims]
    has_evicted = any(pod.node == name and pod.reason == "Evicted" for w in view.cluster.workloads for pod in w.pods)
    is_felt = has_evicted or any(one.type == "Ready" for one in conditions)
    certainty: Certainty = "sure" if harmed else "unsure" if is_felt else "hint"
    doubt = None
    if conditions:
        gist = said("cluster.node.harms" if names else "cluster.node", what=_named(conditions[0]), victims=names)
        state = said("cluster.node.state", name=name, what=_named(conditions[0]), text=conditions[0].message)
        if not harmed:
            doubt = Question(entity, said("cluster.doubt.idle_node", entity=entity), said("cluster.run", command=look))
    else:
        gist = state = said("cluster.node.victims", name=name, victims=names)
        doubt = Question(entity, said("cluster.doubt.node", entity=entity), said("cluster.run", command=look))
    mend = said("cluster.node.mend", command=view.kubectl("", "drain", name, "--ignore-daemonsets"))
    since = min(filter(None, [one.since for one in conditions] or [one.since or 0 for one in victims]), default=None)
    verify = said("cluster.verify.shown", command=view.kubectl("", "get", "node", name))
    cause = Cause("node_failure", gist, mend, tuple(events), doubt=doubt)
    extent = _extent(harmed) if harmed else "partial"
    return Trouble(entity, "", cause, state, look, verify, extent, since, certainty, victims=tuple(harmed or victims))


def _named(condition: Condition) -> str:
    return "NotReady" if condition.type == "Ready" else condition.type


def _quota(namespace: str, victims: list[Trouble], view: View) -> Trouble:
    first = max(victims, key=lambda one: (one.cause.doubt is None, one.extent == "outage", one.since or 0))
    look = first.cause.look or view.kubectl(namespace, "describe", "resourcequota")
    cause = replace(
        first.cause, gist=said("cluster.quota.harms", what=first.cause.gist, victims=[one.entity for one in victims])
    )
    since = max(filter(None, (one.since for one in victims)), default=None)
    entity = view.cluster.namespaces.get(namespace, namespace)
    extent = _extent(victims)
    return Trouble(
        entity,
        namespace,
        cause,
        first.state,
        look,
        first.verify,
        extent,
        since,
        first.certainty,
        victims=tuple(victims),
    )

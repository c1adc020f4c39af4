"""Why no node takes a pod."""

import re
from dataclasses import replace

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.selectors import matches, spelt, spelt_terms
from ops_rca.reasoning.cluster.trouble import Cause
from ops_rca.reasoning.cluster.view import View, matching
from ops_rca.reasoning.cluster.volumes import unbound_claim
from ops_rca_connectors.cluster.model import Event, Node, Pod, Workload

_VOLUMES = re.compile(
    r"(?i)persistent ?volume|volume node affinity|volume zone|volume count|available disk|free storage"
)
_TAINT = re.compile(r"taint \{([^:}]+)")
_RESERVED = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master", "CriticalAddonsOnly")
_PATIENCE = 60  # seconds; a scheduler that runs answers in far less


def why_unscheduled(pod: Pod, workload: Workload, events: list[Event], view: View) -> Cause | None:
    if pod.node or pod.containers or pod.phase not in ("Pending", ""):
        return None
    failures = matching(events, "^FailedScheduling")
    quote = pod.unscheduled.message if pod.unscheduled else ""
    text = re.split(r"\.? (?:preemption:|no new claims)", quote or (failures[0].message if failures else ""))[0]
    if not text:
        return _unheeded(pod, workload, view)
    fitting = [node for node in view.nodes.values() if _suits(node, workload)]
    workers = [node for node in fitting if not any(taint.startswith(_RESERVED) for taint in node.taints)]
    node = _node_to_blame(text, pod, workload, workers)
    if _VOLUMES.search(text):
        cause = unbound_claim(pod, workload, text, failures, view)
        return replace(cause, node=node) if cause else None
    gist, mend, words = _obstacle(text, workload, workers, bool(fitting), view)
    return Cause("unschedulable", gist, mend, failures[:1], quote, words, node=node)


def _node_to_blame(text: str, pod: Pod, workload: Workload, workers: list[Node]) -> str:
    """A failed node turns the pod away by a taint. The others then give reasons that were always true of them."""
    lost = [node for node in workers if node.conditions]
    if not lost or not re.search(r"taint|unschedulable|not ready|pressure", text):
        return ""
    if len(lost) == len(workers):
        return lost[0].name
    changed = max(workload.edited, workload.rolled_out if workload.kind == "Deployment" else 0)
    asks_anew = changed >= pod.created - _PATIENCE
    just_lost = (node.name for node in lost if any(-60 <= pod.created - one.since <= 900 for one in node.conditions))
    return "" if asks_anew else next(just_lost, "")


def _suits(node: Node, workload: Workload) -> bool:
    template = workload.template
    is_wanted = not template.node_affinity or any(matches(term, node.labels) for term in template.node_affinity)
    return is_wanted and template.node_selector.items() <= node.labels.items()


def _obstacle(
    text: str, workload: Workload, workers: list[Node], has_a_fit: bool, view: View
) -> tuple[Message, Message, tuple[str, ...]]:
    """Each node reports the first filter that it fails, so the latest filter that is named stops the nearest fit."""
    template, edit = workload.template, view.edit(workload)
    if re.search(r"anti-affinity|pod affinity|topology spread", text):
        kind = "topology spread" if "spread" in text else "pod anti-affinity" if "anti-" in text else "pod affinity"
        words = ("podAntiAffinity", "podAffinity", "topologySpreadConstraints")
        return said("cluster.affinity", kind=kind), said("cluster.affinity.mend", kind=kind, command=edit), words
    if short := list(dict.fromkeys(re.findall(r"Insufficient ([\w./-]*\w)", text))):
        asked = [f"{c.requests[r]} {r}" for r in short for c in template.containers if r in c.requests] or short
        return said("cluster.too_large", asked=asked), said("cluster.too_large.mend", command=edit), ("requests",)
    if "Too many pods" in text or "free ports" in text:
        return said("cluster.refused", text=text), said("cluster.no_room.mend", command=edit), ("hostPort",)
    is_selective = bool(re.search(r"node affinity|node selector", text))
    taints = [taint for node in workers for taint in node.taints if "unschedulable" not in taint]
    named = [key for key in _TAINT.findall(text) if not key.startswith((*_RESERVED, "node.kubernetes.io/unsched"))]
    is_cordoned = "unschedulable" in text
    if is_selective and not workers and (view.nodes or not is_cordoned) and not (has_a_fit and "taint" in text):
        wanted = spelt(template.node_selector) or "; ".join(map(spelt_terms, template.node_affinity))
        kind = "node selector" if template.node_selector else "node affinity"
        gist = said("cluster.selector", kind=kind, wanted=wanted)
        return gist, said("cluster.selector.mend", kind=kind, command=edit), ("nodeSelector", "nodeAffinity")
    if is_cordoned:
        closed = [node.name for node in workers if node.is_cordoned] or ["NODE"]
        mend = said("cluster.cordoned.mend", command=view.kubectl("", "uncordon", *closed[:5]))
        return said("cluster.cordoned"), mend, ()
    if "taint" in text:
        taint = next((one for one in taints if not named or one.startswith(tuple(named))), "")
        taint = taint or next(iter([*named, *_TAINT.findall(text)]), "TAINT")
        nodes = [node.name for node in workers if taint in node.taints] or ["NODE"]
        command = view.kubectl("", "taint", "nodes", *nodes[:5], f"{taint}-")
        return said("cluster.tainted", taint=taint), said("cluster.tainted.mend", command=command), ("tolerations",)
    return said("cluster.refused", text=text), said("cluster.no_room.mend", command=edit), ()


def _unheeded(pod: Pod, workload: Workload, view: View) -> Cause | None:
    if not pod.phase or not pod.created or view.now - pod.created < _PATIENCE:
        return None
    scheduler = workload.template.scheduler or "default-scheduler"
    look = view.kubectl("kube-system", "get", "pods")
    gist = said("cluster.unheeded", scheduler=scheduler)
    mend = said("cluster.unheeded.mend", scheduler=scheduler, command=look)
    doubt = Question(workload.entity, said("cluster.doubt.scheduler"), said("cluster.run", command=look))
    return Cause("unschedulable", gist, mend, words=("schedulerName",), doubt=doubt)

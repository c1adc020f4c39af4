"""Whether a workload has the pods that it wants, and if not, why and since when."""

import math
import re
from dataclasses import replace

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.creation import full_quota, why_not_created
from ops_rca.reasoning.cluster.running import is_flapping, killed_at_birth, why_not_up
from ops_rca.reasoning.cluster.scheduling import why_unscheduled
from ops_rca.reasoning.cluster.starting import why_not_started
from ops_rca.reasoning.cluster.trouble import Cause, Certainty, Extent, Trouble
from ops_rca.reasoning.cluster.view import View, is_live, matching, path_of, ready_pods
from ops_rca_connectors.cluster.model import Pod, Workload

EXAMINED = 8  # pods of one workload
_OVERDUE = 600  # seconds; the default progress deadline
_BACKOFF = 300  # the longest wait between two restarts
_FRESH = 300  # an Event that is older says nothing of a pod that is ready now
_TOGETHER = 90  # seconds within which an installation makes its pods
_FEW = 5  # restarts while an application starts
_AFTER_A_NODE = ("unschedulable", "volume_unbound", None)  # what the replacement of a lost pod runs into


def pod_cause(pod: Pod, workload: Workload, view: View) -> Cause | None:
    events = view.events_about("Pod", pod.namespace, pod.name)
    # Events from before it was last ready belong to an earlier spell.
    if pod.is_ready and not any(is_flapping(state, view.now) for state in pod.containers):
        events = [event for event in events if event.last >= max(pod.since, view.now - _FRESH) and event.count > 1]
        events = list(matching(events, "Liveness"))
    cause = why_unscheduled(pod, workload, events, view) or why_not_started(pod, workload, events, view)
    if cause:
        return cause if cause.mechanism else killed_at_birth(pod, workload, events, view) or cause
    cause = why_not_up(pod, workload, events, view)
    # One exit is no loop, unless what ended the run is still there to end the next.
    is_once = pod.is_ready and max((state.restarts for state in pod.containers), default=0) == 1
    is_new = view.now - pod.created <= _OVERDUE  # a wrong probe would have ended it long ago
    is_set_to_recur = cause and (cause.mechanism == "out_of_memory" or (is_new and "livenessProbe" in cause.words))
    return None if is_once and not is_set_to_recur else cause


def _has_settled(pod: Pod, view: View) -> bool:
    """An application's parts start in no order, and crash or miss probes until the others are up."""
    installed = view.installed(pod.namespace)
    ends = [state.exit.finished for state in pod.containers if state.exit]
    is_first = abs(pod.created - installed) <= _TOGETHER and max(ends, default=math.inf) <= pod.created + _OVERDUE
    return is_first and all(state.restarts <= _FEW for state in pod.containers)


def _between_restarts(pod: Pod, workload: Workload, cause: Cause, view: View) -> tuple[Cause, Certainty]:
    has_settled = _has_settled(pod, view)
    is_once = all(state.restarts <= 1 for state in pod.containers)
    if not cause.is_passive and not (has_settled and is_once and cause.mechanism == "out_of_memory"):
        return cause, "sure"
    look = view.kubectl(pod.namespace, "get", "pod", pod.name)
    summary = said("cluster.doubt.recovered", entity=workload.entity)
    doubt = cause.doubt or Question(workload.entity, summary, said("cluster.doubt.starting.next", command=look))
    return replace(cause, doubt=doubt), "hint" if has_settled and cause.is_passive else "unsure"


def _on_a_failed_node(pod: Pod, view: View) -> Cause | None:
    node, events = view.nodes.get(pod.node), view.events_about("Pod", pod.namespace, pod.name)
    told = matching(events, "^(?:NodeNotReady|TaintManagerEviction: Marking|Evicted: .*node)")
    is_evicted = pod.reason in ("Evicted", "NodeLost") and bool(re.search(r"(?i)\bnode\b", pod.message))
    if node:
        is_down = any(one.type not in ("MemoryPressure", "DiskPressure", "PIDPressure") for one in node.conditions)
        is_victim = (is_down and pod.phase not in ("Succeeded", "Failed")) or (is_evicted and bool(node.conditions))
    else:
        is_victim = bool(pod.node) and not pod.is_ready and (is_evicted or bool(told))
    if not is_victim:
        return None
    gist = said("cluster.evicted" if is_evicted else "cluster.stranded", node=pod.node)
    return Cause(None, gist, gist, told[:1], pod.message, node=pod.node)


def short_of_pods(workload: Workload, view: View) -> Trouble | None:
    live = [pod for pod in workload.pods if is_live(pod)]
    wanted = len(live) if workload.wanted is None else workload.wanted
    lost = [(pod, cause) for pod in workload.pods if (cause := _on_a_failed_node(pod, view))]
    ready = ready_pods(workload) - sum(pod.is_ready and is_live(pod) for pod, _ in lost)
    sick = [
        pod for pod in live if not pod.is_ready or pod.containers or view.events_about("Pod", pod.namespace, pod.name)
    ]
    sick = sorted(sick or _known_by_events(workload, view), key=lambda pod: (pod.is_ready, pod.is_outdated))
    sick = [pod for pod in sick if not any(pod is gone for gone, _ in lost)]
    found = [(pod, cause) for pod in sick[:EXAMINED] if (cause := pod_cause(pod, workload, view))]
    found.sort(key=lambda pair: (pair[0].is_ready, pair[1].is_passive, pair[0].is_outdated))
    pod, cause = next(iter(found), (None, None))
    is_vague = not cause or cause.is_passive
    if lost and ready < wanted and (is_vague or (cause and cause.mechanism in _AFTER_A_NODE)):
        pod, cause = lost[0]
    elif (is_vague or (pod and pod.is_outdated)) and (refusal := _refusal(workload, live, ready, wanted, view)):
        pod, cause = None, refusal
    if cause and cause.mechanism == "volume_unbound" and "not found" in cause.quote:
        cause = full_quota(workload.namespace, "storage|persistentvolumeclaims", view) or cause
    certainty: Certainty = "sure"
    if not cause:
        pod = next((one for one in sick if not one.is_ready), None)
        cause, certainty = _unexplained(workload, pod, ready, wanted, view), "unsure"
    if not cause:
        return _paused(workload, view)
    extent: Extent = "outage" if ready <= 0 else "partial"
    if pod and pod.is_ready and not cause.node:
        extent, (cause, certainty) = "flapping", _between_restarts(pod, workload, cause, view)
    elif (
        ready > 0
        and (_is_refused(workload) or any(one.is_outdated and one.is_ready for one in live))
        and ready >= wanted * 0.75
    ):
        extent = "rollout"
    if workload.kind == "Pod" and not view.services_of(workload):
        extent = "job"
    state = _state(workload, pod, cause, max(ready, 0), wanted)
    return trouble_of(workload, pod, cause, state, extent, since_when(workload, pod, cause, view), certainty, view)


def _paused(workload: Workload, view: View) -> Trouble | None:
    if not workload.held:
        return None
    resume = view.kubectl(workload.namespace, "rollout", "resume", path_of(workload))
    history = view.kubectl(workload.namespace, "rollout", "history", path_of(workload))
    doubt = Question(
        workload.entity, said("cluster.doubt.paused", entity=workload.entity), said("cluster.run", command=history)
    )
    cause = Cause("stuck_rollout", said("cluster.paused"), said("cluster.paused.mend", command=resume), doubt=doubt)
    state = said("cluster.paused.state", name=workload.name)
    return trouble_of(workload, None, cause, state, "rollout", workload.held.since or None, "unsure", view)


def _is_refused(workload: Workload) -> bool:
    return any(one.type == "ReplicaFailure" for one in workload.conditions)


def _refusal(workload: Workload, live: list[Pod], ready: int, wanted: int, view: View) -> Cause | None:
    """It counts only while pods are lacking. In a rollout that goes well, the old ones make up the number."""
    if _is_refused(workload) or (len(live) if workload.pods else ready) < wanted:
        return why_not_created(workload, view)
    has_no_new_pod = bool(live) and all(pod.is_outdated for pod in live) and not workload.is_paused
    refusal = why_not_created(workload, view) if has_no_new_pod else None
    return refusal if refusal and refusal.events else None


def _known_by_events(workload: Workload, view: View) -> list[Pod]:
    """Where pods were not read, their Events stand in for them."""
    is_short = workload.ready is not None and workload.ready < (workload.wanted or 0)
    if workload.pods or view.cluster.lists("Pod", workload.namespace):
        return []
    events = [one for one in view.events_under(workload) if one.kind == "Pod" and one.reason != "Killing"]
    if not is_short and not workload.conditions:
        events = [one for one in events if one.last >= view.now - _FRESH and one.reason != "Unhealthy"]
    firsts = {one.name: min(e.first for e in events if e.name == one.name) for one in events[:EXAMINED]}
    return [Pod(name=name, namespace=workload.namespace, created=first) for name, first in firsts.items()]


def _unexplained(workload: Workload, pod: Pod | None, ready: int, wanted: int, view: View) -> Cause | None:
    evicted = next((one for one in reversed(workload.pods) if one.reason == "Evicted"), None)
    look = view.kubectl(workload.namespace, "describe", f"pod/{pod.name}" if pod else path_of(workload))
    doubt = Question(
        workload.entity, said("cluster.doubt.unexplained", entity=workload.entity), said("cluster.run", command=look)
    )
    if evicted and ready < wanted and re.search(r"exceed", evicted.message) and "node was low" not in evicted.message:
        events = matching(view.events_about("Pod", evicted.namespace, evicted.name), "^Evicted")
        gist, mend = (
            said("cluster.words", text=evicted.message),
            said("cluster.storage.mend", command=view.edit(workload)),
        )
        return Cause("disk_full", gist, mend, events[:1], evicted.message, ("ephemeral-storage", "sizeLimit"))
    is_stuck = any(one.reason == "ProgressDeadlineExceeded" for one in workload.conditions)
    began = max(pod.created, pod.since) if pod else max(workload.rolled_out, workload.edited, workload.created)
    is_short = bool(pod) or (ready < wanted and (bool(workload.pods) or workload.ready is not None))
    has_been_ready = pod is not None and pod.since > pod.created + _OVERDUE
    is_overdue = view.waited_until - began >= (_OVERDUE if ready > 0 else _OVERDUE / 5) or has_been_ready
    if not (is_short and is_overdue) and not (is_stuck and (pod or not workload.pods or ready < wanted)):
        return None
    gist = said("cluster.stuck" if is_stuck else "cluster.not_ready" if pod else "cluster.no_pods")
    mend = said("cluster.stuck.mend", command=view.kubectl(workload.namespace, "rollout", "undo", path_of(workload)))
    if not workload.earlier:
        mend = said("cluster.run", command=look)
    return Cause("stuck_rollout", gist, mend, is_passive=bool(pod and pod.phase == "Running"), doubt=doubt)


def _state(workload: Workload, pod: Pod | None, cause: Cause, ready: int, wanted: int) -> Message:
    count = said("cluster.ready", kind=workload.kind, name=workload.name, ready=ready, wanted=wanted)
    if pod and pod.phase:
        restarts = sum(state.restarts for state in pod.containers)
        idle = said("cluster.restarted" if restarts else "cluster.idle", phase=pod.phase, restarts=restarts)
        return said("cluster.ready.pod", count=count, pod=pod.name, text=cause.quote or idle)
    return said("cluster.ready.quoted", count=count, text=cause.quote) if cause.quote else count


def since_when(workload: Workload, pod: Pod | None, cause: Cause, view: View) -> float | None:
    times = [one.since for one in workload.conditions]
    if pod:
        ends = [one.exit.finished for one in pod.containers if one.exit and not pod.since]
        times.append(pod.created if pod.phase == "Pending" else max(pod.since, pod.created, *ends))
        # Readiness is lost anew with each restart, so it dates only the last of them.
        restarts = max((one.restarts for one in pod.containers if one.exit and one.running_since is None), default=0)
        if restarts and (not cause.events or restarts > 100):
            waits = sum(10 * 2**n for n in range(min(restarts, 5))) + _BACKOFF * max(restarts - 5, 0)
            times.append(max(pod.created, view.now - waits))
    if not pod or not pod.is_ready or pod.containers:
        times += [event.first for event in cause.events if not pod or pod.containers or event.first >= pod.since]
    since = min(filter(None, times), default=None)
    # A revision that fails in its own way is no older than itself.
    is_new = pod is not None and not pod.is_outdated and workload.earlier is not None
    is_first = not any(one.type == "Available" for one in workload.conditions)
    return max(since, workload.rolled_out) if since and is_new and is_first else since


def trouble_of(
    workload: Workload,
    pod: Pod | None,
    cause: Cause,
    state: Message,
    extent: Extent,
    since: float | None,
    certainty: Certainty,
    view: View,
) -> Trouble:
    look = view.kubectl(workload.namespace, "describe", f"pod/{pod.name}" if pod else path_of(workload))
    is_rolled = workload.kind in ("Deployment", "StatefulSet", "DaemonSet")
    verb = ("rollout", "status") if is_rolled else ("get",)
    command = view.kubectl(workload.namespace, *verb, path_of(workload))
    verify = said("cluster.verify.rollout" if is_rolled else "cluster.verify.shown", command=command)
    return Trouble(workload.entity, workload.namespace, cause, state, look, verify, extent, since, certainty, workload)

"""Workloads that are scaled to nothing, or cannot be scaled further."""

import re
from collections.abc import Iterator

from ops_rca.model.message import said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.trouble import Cause, Certainty, Trouble
from ops_rca.reasoning.cluster.view import View, matching, path_of
from ops_rca.reasoning.cluster.workloads import trouble_of
from ops_rca_connectors.cluster.model import Event, Workload


def scaled_to_zero(workload: Workload, view: View) -> Trouble | None:
    if workload.kind in ("DaemonSet", "ReplicaSet"):
        return None
    services, callers = view.services_of(workload), view.callers_of(workload)
    if services and all(map(view.is_served, services)):
        return None  # the idle half of a blue and green pair
    downs = matching(view.events_under(workload), r"Scaled down .* to 0\b|New size: 0\b|^SuccessfulDelete")
    downs = tuple(sorted(downs, key=lambda event: event.reason == "SuccessfulDelete"))
    since = max([workload.edited, *(event.last for event in downs)]) or None
    certainty: Certainty = "sure"
    doubt = None
    if not callers and not any(map(view.is_used, services)):
        is_unmapped = not view.knows_callers(workload.namespace)
        may_be_called = bool(services) or not view.cluster.lists("Service", workload.namespace)
        certainty = "unsure" if (is_unmapped or downs) and may_be_called else "hint"
        doubt = Question(
            workload.entity, said("cluster.doubt.callers", entity=workload.entity), said("cluster.doubt.callers.next")
        )
    if any(one.target == workload.name and one.name.startswith("keda-") for one in view.cluster.autoscalers):
        certainty = "hint"
    gist = said("cluster.zero.called", callers=[one.entity for one in callers]) if callers else said("cluster.zero")
    command = view.kubectl(workload.namespace, "scale", path_of(workload), f"--replicas={_replicas_before(downs)}")
    cause = Cause(
        "scaled_to_zero", gist, said("cluster.zero.mend", command=command), downs[:1], words=("to 0",), doubt=doubt
    )
    state = said("cluster.zero.state", kind=workload.kind, name=workload.name)
    return trouble_of(workload, None, cause, state, "outage", since, certainty, view)


def _replicas_before(events: tuple[Event, ...]) -> str:
    return next((found[1] for event in events if (found := re.search(r"from ([1-9]\d*)", event.message))), "1")


def limited_autoscalers(view: View) -> Iterator[Trouble]:
    for one in view.cluster.autoscalers:
        workload = view.workloads.get((one.namespace, one.target))
        if workload and one.limited and one.current >= one.most:
            events = matching(
                view.events_about("HorizontalPodAutoscaler", one.namespace, one.name), "^SuccessfulRescale"
            )
            patch = f'{{"spec":{{"maxReplicas":{2 * one.most}}}}}'
            mend = said(
                "cluster.autoscaler.mend", command=view.kubectl(one.namespace, "patch", "hpa", one.name, "-p", patch)
            )
            look = view.kubectl(one.namespace, "describe", "hpa", one.name)
            doubt = Question(
                workload.entity, said("cluster.doubt.load", entity=workload.entity), said("cluster.doubt.load.next")
            )
            gist = said("cluster.autoscaler", name=one.name, most=one.most)
            cause = Cause("autoscaler_at_maximum", gist, mend, events[:1], doubt=doubt, look=look)
            state = said("cluster.autoscaler.state", name=one.name, text=one.limited.message)
            yield trouble_of(workload, None, cause, state, "flapping", one.limited.since or None, "unsure", view)

"""Why a workload's pods are not even created."""

import re
from dataclasses import replace

from ops_rca.model.message import said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.starting import absent_reference, missing_in
from ops_rca.reasoning.cluster.trouble import Cause
from ops_rca.reasoning.cluster.view import View, matching, quantity
from ops_rca_connectors.cluster.model import Quota, Workload

_QUOTA = re.compile(r"(?:exceeded|failed) quota: ([^\s,:]+)")
_LIMIT_RANGE = re.compile(
    r"(?:maximum|minimum) \S+ usage per|limit to request ratio|must be less than or equal to \S+ limit"
)


def why_not_created(workload: Workload, view: View) -> Cause | None:
    events = matching(view.events_under(workload), "^FailedCreate:")
    quote = next((one.message for one in workload.conditions if one.type == "ReplicaFailure"), "")
    if not (text := quote or (events[0].message if events else "")):
        return absent_reference(workload, ("ServiceAccount",), view) or _presumed_quota(workload, view)
    reason = text.partition("forbidden: ")[2] or text
    events = matching(events, re.escape(reason[:25]))
    if found := _QUOTA.search(text):
        gist = said("cluster.quota", name=found[1], text=reason[reason.find(found[1]) + len(found[1]) :].lstrip(",: "))
        mend = said("cluster.quota.mend", command=view.kubectl(workload.namespace, "edit", "resourcequota", found[1]))
        return Cause("quota_exceeded", gist, mend, events[:1], quote)
    if _LIMIT_RANGE.search(text):
        mend = said("cluster.limit_range.mend", command=view.kubectl(workload.namespace, "edit", "limitrange"))
        look = view.kubectl(workload.namespace, "describe", "limitrange")
        return Cause("quota_exceeded", said("cluster.limit_range", text=reason), mend, events[:1], quote, look=look)
    if cause := missing_in(text, workload, events, quote, view):
        return cause
    mend = said("cluster.not_admitted.mend", command=view.edit(workload))
    cause = Cause(
        "stuck_rollout", said("cluster.not_admitted", text=reason), mend, events[:1], quote, ("securityContext",)
    )
    return replace(cause, is_passive=True) if "failed calling webhook" in text else cause


def full_quota(namespace: str, resources: str, view: View) -> Cause | None:
    """A quota that leaves no room for one of the resources that this pattern names."""
    for quota in (one for one in view.cluster.quotas if one.namespace == namespace):
        for name, hard in quota.hard.items():
            if re.search(resources, name) and name in quota.used and quantity(quota.used[name]) >= quantity(hard):
                return _used_up(quota, name, view)
    return None


def _used_up(quota: Quota, resource: str, view: View) -> Cause:
    gist = said(
        "cluster.quota.full", name=quota.name, resource=resource, used=quota.used[resource], hard=quota.hard[resource]
    )
    mend = said("cluster.quota.mend", command=view.kubectl(quota.namespace, "edit", "resourcequota", quota.name))
    step = said(
        "cluster.run", command=view.kubectl(quota.namespace, "get", "events", "--field-selector", "reason=FailedCreate")
    )
    return Cause("quota_exceeded", gist, mend, doubt=Question(quota.namespace, said("cluster.doubt.quota"), step))


def _presumed_quota(workload: Workload, view: View) -> Cause | None:
    containers = [one for one in workload.template.containers if not one.is_init]
    for quota in (one for one in view.cluster.quotas if one.namespace == workload.namespace):
        for name in quota.hard.keys() & quota.used.keys():
            part, _, resource = name.rpartition(".")
            needed = sum(quantity((c.limits if part == "limits" else c.requests).get(resource, "")) for c in containers)
            needed = 1 if name in ("pods", "count/pods") else needed
            if needed and quantity(quota.used[name]) + needed > quantity(quota.hard[name]):
                return _used_up(quota, name, view)
    return None

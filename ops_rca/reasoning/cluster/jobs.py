"""Jobs and CronJobs whose work is not done."""

from dataclasses import replace

from ops_rca.model.message import said
from ops_rca.reasoning.cluster.creation import why_not_created
from ops_rca.reasoning.cluster.trouble import Cause, Trouble
from ops_rca.reasoning.cluster.view import View, is_live, matching
from ops_rca.reasoning.cluster.workloads import EXAMINED, pod_cause, since_when, trouble_of
from ops_rca_connectors.cluster.model import Workload

_WEEK = 7 * 86_400


def failed_job(workload: Workload, view: View) -> Trouble | None:
    last_good = max((run.created for run in workload.runs if run.is_complete), default=-1)
    runs = [run for run in workload.runs if run.created > last_good]
    failed = [run for run in runs if run.failure]
    if workload.is_paused or (workload.runs and not runs):
        return None
    pods = [pod for pod in reversed(workload.pods) if pod.created >= last_good and not pod.is_ready]
    pods = [pod for pod in pods if is_live(pod) or (failed and pod.phase == "Failed")]
    found = [(pod, cause) for pod in pods[:EXAMINED] if (cause := pod_cause(pod, workload, view))]
    pod, cause = next(iter(found), (None, None))
    if runs and not failed and not pods and matching(view.events_under(workload), "^FailedCreate:"):
        cause = why_not_created(workload, view)
    since = since_when(workload, pod, cause, view) if cause else None
    state = (
        said("cluster.job.waits", kind=workload.kind, name=workload.name, text=cause.quote or "Pending")
        if cause
        else None
    )
    if failed and (failure := failed[-1].failure):
        events = matching(view.events_under(workload), "^(?:BackoffLimitExceeded|DeadlineExceeded|PodFailurePolicy)")
        state = said(
            "cluster.job.failed",
            name=failed[-1].name,
            text=f"{failure.reason}: {cause.quote if cause and cause.quote else failure.message}",
        )
        since = min(run.failure.since or run.created for run in failed if run.failure) or None
        if cause and cause.mechanism != "crash_loop":
            cause = replace(cause, events=(*cause.events, *events[:1]))
        else:
            logs = view.kubectl(workload.namespace, "logs", f"job/{failed[-1].name}")
            gist = said("cluster.job", reason=failure.reason, why=cause.gist if cause else failure.message)
            is_passive, quote = (cause.is_passive, cause.quote) if cause else (True, "")
            mend = said("cluster.job.mend", command=logs)
            cause = Cause(
                "job_failed",
                gist,
                mend,
                events[:1],
                quote,
                is_passive=is_passive,
                doubt=cause.doubt if cause else None,
                look=logs,
            )
    elif cause and cause.mechanism == "crash_loop" and pod and not any(one.restarts > 2 for one in pod.containers):
        return None  # it has retries left
    if not cause or not state:
        return None
    # Few failed Jobs are kept, so the last success is what dates a long run of failures.
    well_until = max(workload.succeeded, last_good, workload.created)
    if (
        workload.kind == "CronJob"
        and 0 < well_until < view.now - _WEEK
        and (workload.succeeded or failed[1:] or last_good < 0)
    ):
        since = well_until if workload.succeeded or last_good > 0 else since
    return trouble_of(workload, pod, cause, state, "job", since, "sure", view)

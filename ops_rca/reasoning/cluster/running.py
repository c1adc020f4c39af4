"""Why a container that started does not stay up, or never becomes ready."""

import re
from dataclasses import replace

from ops_rca.model.message import said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.probes import KILLED, failing_probe
from ops_rca.reasoning.cluster.starting import cannot_start
from ops_rca.reasoning.cluster.trouble import Cause
from ops_rca.reasoning.cluster.view import View, matching, path_of, quantity
from ops_rca_connectors.cluster.model import ContainerState, Event, Pod, Workload

NETWORK = re.compile(
    r"(?i)refused|timed? ?out|no such host|unreachable|unknown ?host|not known|resolve|ENOTFOUND|EAI_AGAIN|connect"
    r"|dial |unavailable|link failure|waiting for|no route"
)
_OUT_OF_MEMORY = re.compile(
    r"OOM-?[Kk]illed|memory limit too low|OutOfMemoryError|heap out of memory|[Mm]inimum memory limit"
)
_NOT_RUN = ("RunContainerError", "CreateContainerError", "StartError", "ContainerCannotRun", "PostStartHookError")
_LONG_INIT = 180  # seconds
_LATELY = 900


def is_flapping(state: ContainerState, now: float) -> bool:
    """Ready just now, though nothing shows that this run will outlast those before it."""
    ended = state.exit
    if not ended or not ended.finished or now - ended.finished > _LATELY or ended.reason == "Unknown":
        return False
    is_oom, lasted = ended.reason == "OOMKilled", ended.finished - (ended.started or ended.finished)
    uptime = now - (state.running_since or ended.finished)
    was_stopped = state.is_ready and ended.code in KILLED
    return (
        state.restarts >= (1 if is_oom or was_stopped else 2)
        and lasted <= (4 if is_oom else 1) * _LATELY
        and uptime < max(1.5 * lasted, 30)
    )


def killed_at_birth(pod: Pod, workload: Workload, events: list[Event], view: View) -> Cause | None:
    """A limit too low for the runtime's own process leaves no container state, only an Event."""
    told = () if pod.is_ready else matching(events, _OUT_OF_MEMORY)
    return _out_of_memory(ContainerState(name=told[0].container), workload, told, view) if told else None


def why_not_up(pod: Pod, workload: Workload, events: list[Event], view: View) -> Cause | None:
    states = [one for one in pod.containers if one.waiting not in ("PodInitializing", "ContainerCreating")]
    states = [one for one in states if not one.is_ready or is_flapping(one, view.now)]
    if not states and (cause := killed_at_birth(pod, workload, events, view)):
        return cause
    if not states and (not pod.phase or (pod.phase == "Running" and matching(events, "^Unhealthy"))):
        named = next((event.container for event in events if event.container), "")
        running_since = None if matching(events, "^BackOff") else pod.created
        states = [ContainerState(name=named, is_ready=pod.is_ready, running_since=running_since)]
    causes = [cause for state in states if (cause := _why(state, pod, workload, events, view))]
    return min(causes, key=lambda cause: cause.is_passive, default=None)


def _why(state: ContainerState, pod: Pod, workload: Workload, events: list[Event], view: View) -> Cause | None:
    ended = state.exit
    # An exit that is long past says nothing of why it is not ready now.
    is_telling = ended is not None and (ended.reason == "OOMKilled" or state.restarts > 2)
    is_fresh = is_telling and view.now - (state.running_since or 0) < _LONG_INIT
    if ended and state.running_since and not is_fresh and not is_flapping(state, view.now):
        state, ended = state.model_copy(update={"exit": None}), None
    words = f"{state.message} {ended.reason} {ended.message}" if ended else state.message
    backoffs = matching(events, "^BackOff: Back-off restarting")
    if _OUT_OF_MEMORY.search(words):
        return _out_of_memory(state, workload, (*matching(events, _OUT_OF_MEMORY), *backoffs), view)
    if state.waiting in _NOT_RUN or (ended and ended.reason in _NOT_RUN):
        text = (ended.message if ended else "") or state.message
        return cannot_start(text, workload, (*matching(events, "^Failed: "), *backoffs), state.waiting, view)
    if not state.is_init and (cause := failing_probe(pod, state, workload, events, view)):
        return cause
    logs = view.kubectl(pod.namespace, "logs", pod.name, *(["-c", state.name] if state.name else []))
    doubt = Question(
        workload.entity, said("cluster.doubt.waits", entity=workload.entity), said("cluster.run", command=logs)
    )
    if ended or state.waiting == "CrashLoopBackOff" or (backoffs and state.running_since is None):
        return _crash(state, workload, backoffs, f"{logs} --previous", doubt)
    if state.is_init and state.running_since and view.waited_until - state.running_since >= _LONG_INIT:
        gist, mend = said("cluster.init_waits", container=state.name), said("cluster.init_waits.mend", command=logs)
        return Cause("stuck_rollout", gist, mend, is_passive=True, doubt=doubt, look=logs)
    return None


def _crash(state: ContainerState, workload: Workload, events: tuple[Event, ...], logs: str, doubt: Question) -> Cause:
    ended = state.exit
    lines = [line.strip() for line in ended.message.splitlines() if line.strip()] if ended else []
    errors = [line for line in lines if re.search(r"(?i)error|exception|fatal|panic|denied|fail", line)] or lines
    # A panic names its cause first, and a traceback last.
    errors = [line for line in errors if line.startswith(("panic:", "fatal error:"))][:1] or errors
    gist = said(
        "cluster.crash",
        container=state.name or workload.name,
        code=ended.code if ended else "?",
        restarts=state.restarts,
    )
    if errors:
        gist = said("cluster.crash.quoted", crash=gist, line=errors[-1])
    names_a_peer = any(NETWORK.search(line) for line in lines)
    cause = Cause(
        "crash_loop",
        gist,
        said("cluster.crash.mend", command=logs),
        events[:1],
        quote="\n".join(dict.fromkeys([state.waiting, *errors[-1:], *lines[-4:]])).strip(),
        words=("image", "command", "args", "env"),
        is_passive=names_a_peer or not (lines or (ended and ended.code in (126, 127, 132, 139))),
        look=logs,
    )
    return replace(cause, doubt=doubt) if names_a_peer or (state.is_init and not lines) else cause


def _out_of_memory(state: ContainerState, workload: Workload, events: tuple[Event, ...], view: View) -> Cause:
    specs = [one for one in workload.template.containers if one.name == state.name] or workload.template.containers
    name, limit = (specs[0].name, specs[0].limits.get("memory")) if specs else (state.name, None)
    earlier = (
        [c.limits.get("memory", "") for c in workload.earlier.containers if c.name == name] if workload.earlier else []
    )
    raised = f"{max(2 * quantity(limit) / 2**20, 128):.0f}Mi" if limit else "SIZE"
    raised = next((one for one in earlier if quantity(one) > quantity(limit or "")), raised)
    command = view.kubectl(
        workload.namespace, "set", "resources", path_of(workload), "-c", name, f"--limits=memory={raised}"
    )
    gist = said("cluster.oom" if limit else "cluster.oom.unlimited", container=name, limit=limit)
    quote = f"{state.exit.reason} {state.exit.message}".strip() if state.exit else state.message
    return Cause("out_of_memory", gist, said("cluster.oom.mend", command=command), events[:1], quote, ("memory",))

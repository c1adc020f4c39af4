"""Whether a probe is at fault, or only reports that the program is."""

import re

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.trouble import Cause
from ops_rca.reasoning.cluster.view import View, matching, ready_pods
from ops_rca_connectors.cluster.model import Container, ContainerState, Event, Pod, Probe, Workload

_WRONG_PROTOCOL = re.compile(
    r"(?i)malformed HTTP|HTTP response to HTTPS|not look like a TLS|tls: |server preface|frame too large"
    r"|not implement the grpc health|Unimplemented|statuscode: (?:400|415|426|505)"
)
_WRONG_PATH = re.compile(r"statuscode: 40[1345]")
_WRONG_COMMAND = re.compile(r"executable file not found|no such file or directory|command not found")
_STARTING = 120  # seconds beyond its probes' own allowance that a new container may take to become ready
KILLED = (0, 2, 137, 143)  # how programs exit when they are told to stop
_FEW, _MANY = 3, 12  # failures


def listens_on(container: Container) -> set[str]:
    """The ports that its spec gives any reason to expect."""
    declared = {part for port in container.ports for part in (str(port.number), port.name) if part}
    return declared | set(map(str, container.told_ports))


def number_of(port: str, container: Container) -> str:
    return next((str(one.number) for one in container.ports if one.name == port), port)


def failing_probe(pod: Pod, state: ContainerState, workload: Workload, events: list[Event], view: View) -> Cause | None:
    specs = workload.template.containers
    spec = next((one for one in specs if one.name == state.name), specs[0] if specs else Container(name=""))
    own = [event for event in events if event.container in ("", state.name) or not state.name]
    kills = matching(own, r"failed (?:liveness|startup) probe")
    was_stopped = bool(state.exit and state.exit.code in KILLED and (state.exit.code > 128 or not state.exit.message))
    # A program that ends by itself fails its probes too.
    if state.exit and state.running_since is None and not kills and not was_stopped:
        return None
    for kind in ("startup", "liveness", "readiness"):
        failures = matching(own, rf"^Unhealthy: {kind.title()} probe (?:failed|errored)")
        probe = next((one for one in spec.probes if one.kind == kind), None)
        if probe is None and not failures:
            continue
        probe = probe or Probe.model_validate({"kind": kind, "action": ""})
        killed = matching(kills, f"failed {kind} probe")
        if kind == "readiness":
            applies = (state.running_since is not None or not state.name) and (bool(failures) or not state.is_ready)
        elif failures:
            is_signalled = was_stopped and state.exit is not None and state.exit.code > 128
            applies = bool(killed) or is_signalled or _ended_on_cue(state, probe, spec)
            applies = applies or (not state.exit and (kind == "startup" or state.is_ready))
        else:
            applies = bool(killed) or (not own and _ended_on_cue(state, probe, spec))
        if applies and (cause := _judged(probe, spec, pod, state, workload, (*failures[:1], *killed[:1]), view)):
            return cause
    return None


def _ended_on_cue(state: ContainerState, probe: Probe, spec: Container) -> bool:
    """With the Events gone, a run that lasted just as long as the probe allows shows what ended it."""
    ended = state.exit
    if not ended or ended.code not in KILLED or ended.reason == "OOMKilled":
        return False
    if not (ended.started and ended.finished):
        return _is_stray(probe, spec)
    lasted, allowed = ended.finished - ended.started, probe.delay + probe.period * (probe.failures - 1)
    grace = 35 if ended.code == 137 else 5
    is_on_cue = allowed - 1 <= lasted <= allowed + 2 * probe.period + probe.timeout + grace
    return is_on_cue or (lasted >= allowed and _is_stray(probe, spec))


def _is_stray(probe: Probe, spec: Container) -> bool:
    return bool(probe.port) and (bool(spec.ports) or not probe.port.isdecimal()) and probe.port not in listens_on(spec)


def _judged(
    probe: Probe,
    spec: Container,
    pod: Pod,
    state: ContainerState,
    workload: Workload,
    events: tuple[Event, ...],
    view: View,
) -> Cause | None:
    text = events[0].message if events else ""
    before = [c for c in workload.earlier.containers if c.name == spec.name] if workload.earlier else []
    was = next((one for c in before for one in c.probes if one.kind == probe.kind), None)
    is_changed = bool(before) and was != probe
    waited = view.waited_until - (state.running_since or pod.created)
    is_starting = not state.restarts and not state.is_ready and pod.since <= pod.created + _STARTING
    allowance = sum(
        p.delay + (p.period * p.failures if p.kind == "startup" else 0) for p in spec.probes if p.kind != "liveness"
    )
    is_early = is_starting and waited < allowance + _STARTING and sum(event.count for event in events) < _MANY
    # A port that the last revision probed with success is right, whatever the container declares.
    is_stray = _is_stray(probe, spec) and not (was and was.port == probe.port and before[0].ports == spec.ports)
    is_moved = bool(was and number_of(was.port, spec) != number_of(probe.port, spec) and before[0].ports == spec.ports)
    is_stray = is_stray and not any(
        port.target == probe.port for one in view.services_of(workload) for port in one.ports
    )
    is_answered = "statuscode" in text
    why: Message | None = None
    if (is_stray or is_moved) and not is_answered:
        ports = [str(port.number) for port in spec.ports] or ([was.port] if was else ["?"])
        why = said("cluster.probe.port", port=probe.port, ports=ports)
    elif _WRONG_PROTOCOL.search(text) or (was and was.action != probe.action and not is_answered and not is_early):
        why = said("cluster.probe.protocol", action=probe.action, port=probe.port)
    elif _WRONG_PATH.search(text) or (was and was.path != probe.path and not text and not is_early):
        why = said("cluster.probe.path", path=probe.path)
    elif _WRONG_COMMAND.search(text) and probe.action == "exec":
        why = said("cluster.probe.command")
    elif is_changed and not is_answered and (state.restarts or not is_early):
        why = _timing(probe)
    is_due = bool(events) or bool(state.restarts) or waited > probe.delay + probe.period
    # With no other pod to serve, a slow start is an outage, unless the whole application is starting.
    is_late = waited > allowance + probe.period * probe.failures or sum(event.count for event in events) >= _FEW
    is_missed = not ready_pods(workload) and pod.created > view.installed(pod.namespace) + _STARTING
    is_suspect = is_late and (is_missed or is_changed)
    if (why is None and ((is_early and not is_suspect) or (state.is_ready and not state.restarts))) or not is_due:
        return None
    words, logs = (f"{probe.kind}Probe",), view.kubectl(pod.namespace, "logs", pod.name, "-c", spec.name)
    mend = said("cluster.probe.mend", kind=probe.kind, container=spec.name, command=view.edit(workload))
    if why:
        # A program may listen on a port that it does not declare, once what it waits for is there.
        is_open = why.code == "cluster.probe.port" and not is_changed
        gist = said("cluster.probe", kind=probe.kind, why=why)
        return Cause("probe_failure", gist, mend, events, words=words, is_passive=is_open)
    is_hasty = probe.kind != "readiness" and bool(state.restarts) and not is_answered
    if is_hasty:
        why = _timing(probe)
    else:
        why = said("cluster.words", text=text.partition(": ")[2]) if text else said("cluster.probe.unexplained")
        mend = said("cluster.probe.unwell.mend", command=logs)
    doubt = Question(
        workload.entity, said("cluster.doubt.probe", entity=workload.entity), said("cluster.run", command=logs)
    )
    gist = said("cluster.probe", kind=probe.kind, why=why)
    return Cause("probe_failure", gist, mend, events, words=words, is_passive=True, doubt=None if is_hasty else doubt)


def _timing(probe: Probe) -> Message:
    return said(
        "cluster.probe.timing", delay=probe.delay, period=probe.period, timeout=probe.timeout, failures=probe.failures
    )

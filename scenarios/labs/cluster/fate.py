"""What becomes of a pod's containers, from its spec and the model of each program. It knows of no faults."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from ops_rca_scenarios.labs.cluster import admission, network, probes, wording
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.objects import amount, is_ready, namespace_of
from ops_rca_scenarios.labs.cluster.programs import Program, World
from ops_rca_scenarios.labs.cluster.view import View

PULL_SECONDS = 4


@dataclass(frozen=True)
class Outcome:
    state: Literal["queued", "refused", "ready", "unready", "exits"]
    reason: str = ""
    message: str = ""
    code: int = 0
    seconds: int = 0  # until it exits, or is ready
    probe: str = ""  # which one fails: Startup, Liveness or Readiness
    complaint: str = ""  # what that probe says
    errors: tuple[str, ...] = ()  # in its log

    @property
    def is_done(self) -> bool:
        return self.state == "exits" and self.code == 0


@dataclass
class Memory:
    """A container keeps the environment that it started with, and an init container runs once."""

    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    done: dict[str, Outcome] = field(default_factory=dict)


@dataclass(frozen=True)
class Surroundings:
    view: View
    world: World
    failing: Collection[str] = ()  # pods, by uid, that are ready and yet fail their requests


def fate(pod: Object, ip: str, age: float, around: Surroundings, memory: Memory) -> dict[str, Outcome]:
    """Each container's outcome, once the pod is `age` seconds old."""
    first, main = pod["spec"].get("initContainers", []), pod["spec"]["containers"]
    outcomes = {container["name"]: Outcome("queued") for container in first + main}
    try:
        if not memory.settings:
            admission.mount(pod, around.view)
    except admission.Refused as refusal:
        return dict.fromkeys(outcomes, Outcome("queued", refusal.reason, refusal.message))
    for container in first:
        name = container["name"]
        outcomes[name] = memory.done.get(name) or _outcome(pod, container, ip, age, around, memory)
        if not outcomes[name].is_done:
            return outcomes
        memory.done[name] = outcomes[name]
    return outcomes | {container["name"]: _outcome(pod, container, ip, age, around, memory) for container in main}


def _outcome(pod: Object, container: Object, ip: str, age: float, around: Surroundings, memory: Memory) -> Outcome:
    if container["name"] not in memory.settings:
        try:
            admission.pull(pod, container["image"], around.view, around.world)
            memory.settings[container["name"]] = admission.settings(pod, container, around.view)
        except admission.Refused as refusal:
            return Outcome("refused", refusal.reason, refusal.message)
    settings, program = memory.settings[container["name"]], around.world.images[container["image"]]
    if death := _death(container, program, settings):
        return death

    words = container.get("command", []) + container.get("args", [])
    errors, reactions = [], set()
    for need in program.needs:
        call = network.call(pod, *network.address(need, settings, words), around.view, around.world)
        if call.failure:
            errors.append(wording.connection(program.runtime, call))
            reactions.add(need.reaction)
        elif call.servers and all(server in around.failing for server in call.servers):
            errors.append(f"request to {call.host}:{call.port} failed: 503 Service Unavailable")
    if "blocks" in reactions:
        return Outcome("unready")
    if "exits" in reactions:
        return Outcome("exits", "Error", code=1, seconds=min(program.start_seconds, 8), errors=tuple(errors))
    if program.finishes:
        return Outcome("exits", "Completed", seconds=program.start_seconds)
    state = "unready" if "unready" in reactions else "well"
    if age < PULL_SECONDS + program.start_seconds:
        state = "starting"
    elif _is_overloaded(pod, container, program, around.view):
        state, errors = "busy", [*errors, "request queue is full, rejecting with 503"]
    return _probed(container, program, ip, state, tuple(errors))


def _death(container: Object, program: Program, settings: dict[str, str]) -> Outcome | None:
    """The ways in which a program ends before it serves anything."""
    command = container.get("command", [None])[0]
    if command and command not in program.commands:
        message = (
            "failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create "
            f'failed: unable to start container process: exec: "{command}": stat {command}: no such file or directory'
        )
        return Outcome("exits", "StartError", message, code=128)
    flags = [word.partition("=")[0] for word in container.get("args", ()) if word.startswith("--")]
    last_words = [
        *(
            wording.unknown_flag(program.runtime, f)
            for f in flags
            if program.flags is not None and f not in program.flags
        ),
        *(wording.unset(program.runtime, name) for name in program.settings if name not in settings),
        *filter(None, [program.bug]),
    ]
    if last_words:
        told = container.get("terminationMessagePolicy") == "FallbackToLogsOnError"
        code = 2 if last_words[0].startswith(("panic", "flag", "error: unrec")) else 1
        return Outcome("exits", "Error", last_words[0] if told else "", code, seconds=1, errors=(last_words[0],))
    limit = container.get("resources", {}).get("limits", {}).get("memory")
    if limit and program.memory * 2**20 > amount(limit):
        return Outcome("exits", "OOMKilled", code=137, seconds=min(program.start_seconds, 20))
    return None


def _is_overloaded(pod: Object, container: Object, program: Program, view: View) -> bool:
    if not program.cpu:
        return False
    peers = [p for p in view.all("Pod", namespace_of(pod)) if p["spec"]["containers"][0]["image"] == container["image"]]
    return program.cpu / max(sum(map(is_ready, peers)), 1) > 2 * amount(container["resources"]["requests"]["cpu"])


def _probed(container: Object, program: Program, ip: str, state: str, errors: tuple[str, ...]) -> Outcome:
    for kind in ("Startup", "Liveness"):
        if probe := container.get(f"{kind.lower()}Probe"):
            guarded = kind == "Liveness" and "startupProbe" in container
            early = not guarded and probes.patience(probe) < program.start_seconds
            if complaint := probes.failure(probe, container, program, ip, "starting" if early else "well"):
                code = 137 if program.runtime in ("node", "python") else 143  # those two ignore SIGTERM as process 1
                seconds = probes.patience(probe) + (30 if code == 137 else 0)
                return Outcome("exits", "Error", code=code, seconds=seconds, probe=kind, complaint=complaint)
    probe = container.get("readinessProbe")
    if probe and (complaint := probes.failure(probe, container, program, ip, state)):
        # A busy program misses a probe now and then, but seldom three in a row.
        ready = state == "busy" and not probes.failure(probe, container, program, ip)
        return Outcome(
            "ready" if ready else "unready", "", "", 0, program.start_seconds, "Readiness", complaint, errors
        )
    return Outcome("ready", seconds=program.start_seconds, errors=errors)

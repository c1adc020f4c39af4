"""The Events that a kubelet would have sent about a pod, with repeats counted as its recorder counts them."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from ops_rca_scenarios.labs.cluster import probes
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.history import Life, crash_loop
from ops_rca_scenarios.labs.cluster.objects import make, name_of, namespace_of, stamp
from ops_rca_scenarios.labs.cluster.programs import World
from ops_rca_scenarios.labs.cluster.status import describe


@dataclass(frozen=True)
class Note:
    type: str
    reason: str
    message: str
    first: float
    last: float = 0
    count: int = 1


def repeated(kind: str, reason: str, message: str, first: float, until: float, every: int) -> Note:
    repeats = max(int(until - first) // every, 0)
    return Note(kind, reason, message, first, first + repeats * every, repeats + 1)


def event(about: Object, note: Note, component: str, host: str = "", field: str = "") -> Object:
    subject = {"apiVersion": about["apiVersion"], "kind": about["kind"], "uid": about["metadata"]["uid"]}
    subject |= {"name": name_of(about), "namespace": namespace_of(about), "fieldPath": field}
    nanoseconds = int(note.first) * 10**9 + zlib.crc32(f"{field}{note.message}".encode()) % 10**9
    return make(
        "Event",
        f"{name_of(about)}.{nanoseconds:x}",
        namespace_of(about) or "default",
        involvedObject=subject,
        type=note.type,
        reason=note.reason,
        message=note.message,
        firstTimestamp=stamp(note.first),
        lastTimestamp=stamp(note.last or note.first),
        count=note.count,
        source={"component": component, "host": host},
        reportingComponent=component,
        reportingInstance=host,
    )


def pod_events(life: Life, world: World, now: float) -> Iterator[Object]:
    node, until = life.pod["spec"]["nodeName"], life.ended or now
    for key, container in life.containers():
        outcome = life.outcomes[container["name"]]
        if outcome.state == "queued" and outcome.reason:  # a volume holds up the whole pod
            if outcome.reason == "FailedAttachVolume":
                yield event(
                    life.pod, Note("Warning", outcome.reason, outcome.message, life.born), "attachdetach-controller"
                )
            else:
                note = repeated("Warning", outcome.reason, outcome.message, life.born, until, 122)
                yield event(life.pod, note, "kubelet", node)
            return
        for note in _notes(life, container, world, until):
            if note.first <= until:
                yield event(life.pod, note, "kubelet", node, f"spec.{key}{{{container['name']}}}")


def _notes(life: Life, container: Object, world: World, until: float) -> Iterator[Note]:
    name, image = container["name"], container["image"]
    outcome, since = life.outcomes[name], max(life.since[name], life.started)
    pulling, present = f'Pulling image "{image}"', f'Container image "{image}" already present on machine'
    if outcome.state == "queued":
        return
    if outcome.reason == "ErrImagePull":
        loop = crash_loop(life.born + 1, 1, until)
        tries = (life.born + 1, loop.began, loop.restarts + 1)
        yield Note("Normal", "Pulling", pulling, *tries)
        yield Note("Warning", "Failed", f'Failed to pull image "{image}": {outcome.message}', *tries)
        yield Note("Warning", "Failed", "Error: ErrImagePull", *tries)
        yield repeated("Normal", "BackOff", f'Back-off pulling image "{image}"', since, until, 14)
        yield repeated("Warning", "Failed", "Error: ImagePullBackOff", since, until, 14)
        return
    yield Note("Normal", "Pulling", pulling, life.born + 1)
    took = f"in 2.41s (2.41s including waiting). Image size: {zlib.crc32(image.encode()) % 10**8 + 10**7} bytes."
    yield Note("Normal", "Pulled", f'Successfully pulled image "{image}" {took}', life.started)
    if outcome.state == "refused":
        yield repeated("Normal", "Pulled", present, since + 1, until, 13)
        yield repeated("Warning", "Failed", f"Error: {outcome.message}", since, until, 13)
        return

    starts, complaint = (life.started, life.started, 1), f"{outcome.probe} probe failed: {outcome.complaint}"
    if outcome.state == "exits" and outcome.code and life.restarts_containers:
        loop = crash_loop(since, outcome.seconds, until)
        starts = (life.started, loop.running_since or loop.began, loop.restarts + 1)
        first_end, ends = since + outcome.seconds, (loop.finished, max(loop.restarts, 1))
        yield Note("Normal", "Pulled", present, first_end, starts[1], ends[1])
        backing_off = f"Back-off restarting failed container {name} in pod {describe(life.pod)}"
        yield repeated("Warning", "BackOff", backing_off, first_end + outcome.seconds, loop.running_since or until, 13)
        if outcome.probe:
            killing = f"Container {name} failed {outcome.probe.lower()} probe, will be restarted"
            yield Note("Warning", "Unhealthy", complaint, since + 10, loop.finished, ends[1] * 3)
            yield Note("Normal", "Killing", killing, first_end, *ends)
    elif outcome.probe:
        every = 47 if outcome.state == "ready" else container["readinessProbe"].get("periodSeconds", 10)
        yield repeated("Warning", "Unhealthy", complaint, since, until, every)
    yield Note("Normal", "Created", f"Created container: {name}", *starts)
    if outcome.reason == "StartError":
        yield Note("Warning", "Failed", f"Error: {outcome.message}", *starts)
    else:
        yield Note("Normal", "Started", f"Started container {name}", *starts)

    if (past := life.episode) and past.image == image and past.kind == "slow":
        slow = probes.failure(container["readinessProbe"], container, world.images[image], life.ip, "busy")
        yield Note("Warning", "Unhealthy", f"Readiness probe failed: {slow}", past.at, past.at + 130, 4)
    if "deletionTimestamp" in life.pod["metadata"] and outcome.state != "exits":
        yield Note("Normal", "Killing", f"Stopping container {name}", until)

"""The status that a kubelet would have written for a pod by a given time."""

import hashlib

from ops_rca_scenarios.labs.cluster.admission import full_name
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.history import Life, crash_loop
from ops_rca_scenarios.labs.cluster.objects import condition, name_of, namespace_of, stamp


def describe(pod: Object) -> str:
    return f"{name_of(pod)}_{namespace_of(pod)}({pod['metadata']['uid']})"


def pod_status(life: Life, host_ip: str, now: float) -> Object:
    pod, outcomes = life.pod, life.outcomes
    first = [container["name"] for container in pod["spec"].get("initContainers", ())]
    main = [container["name"] for container in pod["spec"]["containers"]]
    incomplete = [name for name in first if not outcomes[name].is_done]
    unready = [name for name in main if outcomes[name].state != "ready"]
    has_sandbox = any(outcome.state != "queued" for outcome in outcomes.values())

    phase = "Pending" if any(outcomes[name].state in ("queued", "refused") for name in main) else "Running"
    if not life.restarts_containers and all(outcomes[name].state == "exits" for name in main):
        phase = "Succeeded" if all(outcomes[name].is_done for name in main) else "Failed"
    finished = phase in ("Succeeded", "Failed")

    not_ready: tuple[str, str] | None = None
    if finished:
        not_ready = ("PodCompleted" if phase == "Succeeded" else "PodFailed", "")
    elif unready:
        not_ready = ("ContainersNotReady", f"containers with unready status: [{' '.join(unready)}]")
    gates = [gate["conditionType"] for gate in pod["spec"].get("readinessGates", ())]
    shut = [
        f'corresponding condition of pod readiness gate "{g}" does not exist.' for g in gates if not condition(pod, g)
    ]
    not_initialized = ("ContainersNotInitialized", f"containers with incomplete status: [{' '.join(incomplete)}]")
    if unready and not finished:
        changed = min(life.since[name] for name in unready)
    else:
        changed = max(max(life.since[name], life.started + outcomes[name].seconds) for name in main)

    status = {
        **pod.get("status", {}),
        "phase": phase,
        "observedGeneration": pod["metadata"].get("generation", 1),
        "startTime": stamp(life.born),
        "hostIP": host_ip,
        "hostIPs": [{"ip": host_ip}],
        "conditions": [
            _condition("PodReadyToStartContainers", None if has_sandbox and not finished else ("", ""), life.born + 1),
            _condition("Initialized", not_initialized if incomplete else None, life.born),
            _condition("Ready", not_ready or (("ReadinessGatesNotReady", ", ".join(shut)) if shut else None), changed),
            _condition("ContainersReady", not_ready, changed),
            _condition("PodScheduled", None, life.born),
        ],
    }
    if has_sandbox:
        status |= {"podIP": life.ip, "podIPs": [{"ip": life.ip}]}
    for key, field in (("initContainers", "initContainerStatuses"), ("containers", "containerStatuses")):
        if key in pod["spec"]:
            status[field] = [_container(life, item, key == "initContainers", now) for item in pod["spec"][key]]
    return status


def _condition(kind: str, trouble: tuple[str, str] | None, at: float) -> Object:
    why = {key: text for key, text in zip(("reason", "message"), trouble or ("", ""), strict=True) if text}
    return {"type": kind, "status": "False" if trouble else "True", "lastTransitionTime": stamp(at), **why}


def _container(life: Life, container: Object, is_init: bool, now: float) -> Object:
    name, image = container["name"], container["image"]
    outcome, since = life.outcomes[name], max(life.since[name], life.started)
    status: Object = {"name": name, "image": image, "imageID": "", "ready": False, "started": False, "restartCount": 0}
    if outcome.state == "queued":
        reason = "PodInitializing" if "initContainers" in life.pod["spec"] else "ContainerCreating"
        return status | {"state": {"waiting": {"reason": reason}}}
    if outcome.state == "refused":
        waiting = {"reason": outcome.reason, "message": outcome.message}
        if outcome.reason == "ErrImagePull":
            message = f'Back-off pulling image "{image}": ErrImagePull: {outcome.message}'
            waiting = {"reason": "ImagePullBackOff", "message": message}
        return status | {"state": {"waiting": waiting}}

    identity = f"containerd://{_digest(life.pod['metadata']['uid'] + name)}"
    digest = f"{full_name(image).rpartition(':')[0]}@sha256:{_digest(image)}"
    status |= {"image": full_name(image), "imageID": digest, "containerID": identity}

    def ended(began: float, finished: float, reason: str, code: int, message: str = "") -> Object:
        times = {"startedAt": stamp(0 if reason == "StartError" else began), "finishedAt": stamp(finished)}
        return {"terminated": {"containerID": identity, "exitCode": code, "reason": reason, "message": message} | times}

    if outcome.state != "exits":
        began = life.started
        if (past := life.episode) and past.image == image and past.kind != "slow":
            code, began = 137 if past.kind == "OOMKilled" else 1, past.at + 1
            status |= {"restartCount": 1, "lastState": ended(life.started, past.at, past.kind, code)}
        running = {"running": {"startedAt": stamp(began)}}
        return status | {"state": running, "started": True, "ready": outcome.state == "ready"}
    end = (outcome.reason, outcome.code, outcome.message)
    if not life.restarts_containers or (is_init and outcome.is_done):
        return status | {"state": ended(life.started, life.started + outcome.seconds, *end), "ready": is_init}

    loop = crash_loop(since, outcome.seconds, now)
    status |= {"restartCount": loop.restarts, "lastState": ended(loop.began, loop.finished, *end)}
    if loop.running_since:
        return status | {"state": {"running": {"startedAt": stamp(loop.running_since)}}, "started": True}
    delay = f"{loop.delay // 60}m{loop.delay % 60}s" if loop.delay >= 60 else f"{loop.delay}s"
    message = f"back-off {delay} restarting failed container={name} pod={describe(life.pod)}"
    return status | {"state": {"waiting": {"reason": "CrashLoopBackOff", "message": message}}}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

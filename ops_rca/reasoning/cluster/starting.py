"""Why a pod that has a node does not start: what it refers to, its volumes, its image, its sandbox."""

import re

from ops_rca.model.message import said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.trouble import Cause
from ops_rca.reasoning.cluster.view import View, matching, path_of
from ops_rca.reasoning.cluster.volumes import unbound_claim
from ops_rca_connectors.cluster.model import Event, Pod, Reference, Workload

_NOT_FOUND = re.compile(r'(?i)\b(secret|configmap|serviceaccount|priorityclass|runtimeclass)s? "([^"]+)" not found')
_NO_KEY = re.compile(r"(?i)couldn't find key (\S+) in (Secret|ConfigMap) (?:\S+/)?(\S+)")
_NO_MOUNTED_KEY = re.compile(r"references non-existent (?:config|secret) key:? ?(\S*)")
_KINDS = {kind.lower(): kind for kind in ("Secret", "ConfigMap", "ServiceAccount", "PriorityClass", "RuntimeClass")}
_NO_IMAGE = re.compile(r"ImagePull|ErrImage|InvalidImageName|ImageInspectError|RegistryUnavailable|SignatureValidation")
_PULL = r"Failed to pull image|Back-off pulling image|ErrImage|ImagePullBackOff|InvalidImageName|^InspectFailed"
_UNREACHABLE = (
    r"(?i)no such host|dial tcp|i/o timeout|deadline exceeded|server misbehaving|x509|tls:|lookup .*:53|\b50[234]\b"
)
_DENIED = r"(?i)unauthorized|denied|forbidden|authoriz|authenticat|credentials|\b40[13]\b"
_SETTLING = 90  # seconds in which a sandbox or a volume may fail and come right by itself


def missing_in(text: str, workload: Workload, events: tuple[Event, ...], quote: str, view: View) -> Cause | None:
    """The object or key that a message says is missing."""
    if found := _NO_KEY.search(text):
        return _missing(_KINDS[found[2].lower()], found[3], found[1], workload, events, quote, view)
    if found := _NO_MOUNTED_KEY.search(text):
        ref = next((one for one in workload.template.references if one.key == found[1]), None)
        kind = "Secret" if "secret key" in text else "ConfigMap"
        return _missing(kind, ref.name if ref else "NAME", found[1] or "?", workload, events, quote, view)
    if found := _NOT_FOUND.search(text):
        return _missing(_KINDS[found[1].lower()], found[2], "", workload, events, quote, view)
    if found := re.search(r"no PriorityClass with name (\S+)", text):
        return _missing("PriorityClass", found[1], "", workload, events, quote, view)
    return None


def _missing(
    kind: str, name: str, key: str, workload: Workload, events: tuple[Event, ...], quote: str, view: View
) -> Cause:
    if key:
        gist = said("cluster.missing_key", kind=kind, name=name, key=key)
        mend = said(
            "cluster.missing_key.mend", key=key, command=view.kubectl(workload.namespace, "edit", kind.lower(), name)
        )
    else:
        gist = said("cluster.missing", kind=kind, name=name)
        mend = said("cluster.missing.mend", kind=kind, name=name, command=view.edit(workload))
    return Cause("missing_reference", gist, mend, events[:1], quote, (key or name,))


def absent_reference(workload: Workload, kinds: tuple[str, ...], view: View) -> Cause | None:
    """By the objects that were read, where no message tells."""

    def lacks_key(ref: Reference) -> bool:
        found = view.present.get((ref.kind, workload.namespace, ref.name))
        return bool(found and ref.key and found.keys is not None and ref.key not in found.keys)

    for ref in (one for one in workload.template.references if one.kind in kinds):
        if view.lacks(ref.kind, workload.namespace, ref.name) or lacks_key(ref):
            return _missing(ref.kind, ref.name, ref.key if lacks_key(ref) else "", workload, (), "", view)
    return None


def why_not_started(pod: Pod, workload: Workload, events: list[Event], view: View) -> Cause | None:
    waiting = [one for one in pod.containers if one.waiting]
    for state in waiting:
        quote = f"{state.waiting}: {state.message}".rstrip(": ")
        if _NO_IMAGE.search(state.waiting):
            return _no_image(state.name, quote, workload, events, view)
        if state.waiting == "CreateContainerConfigError":
            told = matching(events, "^Failed: ")
            text = state.message or (told[0].message if told else "")
            named = missing_in(text, workload, matching(told, re.escape(text[-60:])), quote, view)
            absent = None if text else absent_reference(workload, ("Secret", "ConfigMap"), view)
            return named or absent or cannot_start(text or quote, workload, told, quote, view)
    # Events outlive what they report, so they count only while no container has got further.
    has_run = any(one.running_since is not None or one.exit for one in pod.containers)
    if pod.phase not in ("Pending", "") or has_run:
        return None
    if not waiting and matching(events, _PULL):
        return _no_image("", "", workload, events, view)
    quote = waiting[0].waiting if waiting else ""
    for event in matching(events, "^(?:FailedMount|Failed):"):
        if cause := missing_in(event.message, workload, (event,), quote, view):
            return cause
    if cause := absent_reference(workload, ("Secret", "ConfigMap"), view):
        return cause if view.waited_until - pod.created >= _SETTLING / 3 else None
    return _held_up(pod, workload, events, quote, view)


def _held_up(pod: Pod, workload: Workload, events: list[Event], quote: str, view: View) -> Cause | None:
    mounts = matching(events, "^Failed(?:AttachVolume|MapVolume)") or matching(events, "^FailedMount")
    is_young = view.now - pod.created < _SETTLING
    if mounts and not (is_young and matching(mounts[:1], "failed to sync|not registered")):
        explained = [one for one in mounts if "timed out waiting" not in one.message] or mounts
        return unbound_claim(pod, workload, explained[0].message, (explained[0],), view)
    sandboxes = matching(events, "^(?:FailedCreatePodSandBox|NetworkNotReady|FailedCreatePodContainer)")
    if sandboxes and (not is_young or sum(one.count for one in sandboxes) >= 3):
        look = view.kubectl("", "describe", "node", pod.node or "NODE")
        doubt = Question(workload.entity, said("cluster.doubt.sandbox"), said("cluster.run", command=look))
        gist = said("cluster.sandbox", text=sandboxes[0].message)
        return Cause(None, gist, said("cluster.sandbox.mend", command=look), sandboxes[:1], quote, doubt=doubt)
    return None


def cannot_start(text: str, workload: Workload, events: tuple[Event, ...], quote: str, view: View) -> Cause:
    mend = said("cluster.cannot_start.mend", command=view.edit(workload))
    gist = said("cluster.cannot_start", text=text.rpartition("unable to start container process: ")[2])
    return Cause("crash_loop", gist, mend, events[:1], quote, ("command", "args", "securityContext", "image"))


def _no_image(container: str, quote: str, workload: Workload, events: list[Event], view: View) -> Cause:
    pulls = sorted(matching(events, _PULL), key=lambda event: "Failed to pull" not in event.message)
    text = " ".join([quote, *(event.message for event in pulls[:1])])
    spec = next((one for one in workload.template.containers if one.name == container), None)
    named = re.search(r'image \\?"([^"\\]+)', text)
    image = named[1] if named else spec.image if spec else ""
    text = text.replace(image, "") if image else text
    container = container or next((one.name for one in workload.template.containers if one.image == image), "*")
    command = view.kubectl(workload.namespace, "set", "image", path_of(workload), f"{container}=IMAGE")
    before = [one.image for one in workload.earlier.containers if one.name == container] if workload.earlier else []
    if before and spec and before[0] != spec.image:
        command = view.kubectl(workload.namespace, "set", "image", path_of(workload), f"{container}={before[0]}")
    mend = said("cluster.image.mend", command=command)
    secrets = [name for name in workload.template.pull_secrets if view.lacks("Secret", workload.namespace, name)]
    secrets += [
        name for one in matching(events, "ImagePullSecret")[:1] for name in re.findall(r"\((.+?)\)", one.message)
    ]
    if re.search(r"(?i)toomanyrequests|\b429\b", text):
        why, mend = said("cluster.image.limited"), said("cluster.image.denied.mend", command=view.edit(workload))
    elif re.search(_UNREACHABLE, text):
        why, mend = said("cluster.image.unreachable"), said("cluster.image.unreachable.mend", command=command)
    elif "repository does not exist" in text and not secrets:
        why = said("cluster.image.unknown_or_denied")
    elif re.search(_DENIED, text):
        why = said("cluster.image.no_secret", name=secrets[0]) if secrets else said("cluster.image.denied")
        mend = said("cluster.image.denied.mend", command=view.edit(workload))
    elif re.search(r"(?i)not ?found|manifest unknown|invalid ?(?:reference|image)|no match for platform", text):
        why = said("cluster.image.unknown")
    else:
        why = said("cluster.image.unexplained")
    words = (spec.image if spec else image, "imagePullSecrets")
    return Cause(
        "image_pull_failure", said("cluster.image", image=image, why=why), mend, tuple(pulls[:1]), quote, words
    )

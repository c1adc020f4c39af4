"""Kubernetes rollouts, from the revisions that the cluster keeps, and the events that record an action."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ops_rca_connectors.changes.diffs import changes_image, diff, settings_of_tree
from ops_rca_connectors.changes.names import Names, Naming
from ops_rca_connectors.changes.options import KubernetesOptions
from ops_rca_connectors.changes.source import History, ServedChanges, seconds_of
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.identity import Scope, workload_of
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change

PAGE = 500
MAX_PAGES = 20
ROLLOUT_SECONDS = 600  # the default progress deadline of a Deployment
RESOURCES = {"replicasets": "/apis/apps/v1", "controllerrevisions": "/apis/apps/v1", "events": "/api/v1"}
# Failed probes and back-offs are left out: they are effects, and would pass for a change at the victim.
ACTIONS = {
    "ScalingReplicaSet": "scale",
    "SuccessfulRescale": "autoscale",
    "Evicted": "eviction",
    "Preempted": "eviction",
    "TaintManagerEviction": "eviction",
    "NodeNotSchedulable": "cordon",
    "NodeSchedulable": "uncordon",
    "Rebooted": "reboot",
    "RemovingNode": "node_removal",
    "ScaleDown": "node_removal",
}
Item = dict[str, Any]
Workload = tuple[str, str]  # namespace and name
Hiding = Callable[[Item, Item], tuple[Item, Item]]


@dataclass(frozen=True)
class Revision:
    number: int
    holder: str  # the ReplicaSet or ControllerRevision
    kind: str
    template: Item
    cause: str
    time: float
    is_reuse: bool = False  # a rollback revives an old object, so `time` is only when that was last written


class KubernetesChanges(ServedChanges):
    def __init__(self, options: KubernetesOptions, names: Names) -> None:
        super().__init__("kubernetes", options, names)
        self._options = options

    def fetch(self, window: Window, naming: Naming) -> History:
        namespaces = self._options.namespaces
        scopes = [f"-n {namespace}" for namespace in namespaces] or ["-A"]
        history = History(self.name, "\n".join(f"kubectl get {','.join(RESOURCES)} {scope}" for scope in scopes))
        jobs = [(resource, namespace) for resource in RESOURCES for namespace in namespaces or [""]]
        answers = self.http.each(lambda job: self._list(*job), jobs)
        if all(trouble and not items for items, trouble in answers):
            raise SourceError(answers[0][1])
        found: dict[str, list[Item]] = defaultdict(list)
        for (resource, _), (items, trouble) in zip(jobs, answers, strict=True):
            found[resource] += items
            if trouble:
                history.lacks("partial", f"{resource} were not all read: {trouble}")
        revisions = [*found["replicasets"], *found["controllerrevisions"]]
        add_history(history, revisions, found["events"], window, lambda workloads: _entities(workloads, naming))
        reason = f"Kubernetes keeps events for {self._options.event_ttl / 60:g} minutes; before that only rollouts show"
        history.lacks("partial", reason, window.start, time.time() - self._options.event_ttl)
        return history

    def _list(self, resource: str, namespace: str) -> tuple[list[Item], str]:
        """The items, and why there may be more."""
        path = f"{RESOURCES[resource]}{namespace and f'/namespaces/{namespace}'}/{resource}"
        items: list[Item] = []
        token = None
        for _ in range(MAX_PAGES):
            try:
                page = self.http.json("GET", path, params={"limit": PAGE, "continue": token})
            except SourceError as error:
                return items, f"the account may not list {resource} (HTTP 403)" if error.status == 403 else str(error)
            items += page["items"] or ()
            if not (token := page["metadata"].get("continue")):
                return items, ""
        return items, f"there are more than {len(items):,}; name the namespaces"


def add_history(
    history: History,
    items: Sequence[Item],
    events: Sequence[Item],
    window: Window,
    name: Callable[[Sequence[Workload]], dict[Workload, str]],
    hide: Hiding = lambda old, new: (old, new),
) -> None:
    """`items` are ReplicaSets and ControllerRevisions. `hide` may blank values in two templates that are compared."""
    revisions = _revisions(items)
    actions: dict[Workload, list[Item]] = defaultdict(list)
    for event in events:
        if event.get("reason") in ACTIONS:
            actions[_subject(event)].append(event)
    entities = name([*revisions, *actions])
    history.covered = set(entities.values())
    for workload, kept in revisions.items():
        own = actions.get(workload, ())
        revisions[workload] = _add_rollouts(workload, entities[workload], kept, own, window, history, hide)
    for workload, own in actions.items():
        for event in own:
            history.changes += _actions(event, entities[workload], revisions.get(workload, ()))


def _differing(old: Any, new: Any) -> tuple[Any, Any]:
    """Without the branches that are equal, which are nearly all of a template."""
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = {key: _differing(old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}
        names = {"name": old["name"]} if "name" in old and "name" not in pairs else {}
        before = {key: pair[0] for key, pair in pairs.items() if key in old}
        after = {key: pair[1] for key, pair in pairs.items() if key in new}
        return before and names | before, after and names | after
    is_named = isinstance(old, list) and isinstance(new, list) and all(isinstance(one, dict) for one in (*old, *new))
    if is_named and [one.get("name", 0) for one in old] == [one.get("name", 1) for one in new]:
        edited = [_differing(one, other) for one, other in zip(old, new, strict=True) if one != other]
        return [one for one, _ in edited], [other for _, other in edited]
    return old, new


def _revisions(items: Sequence[Item]) -> dict[Workload, list[Revision]]:
    revisions: dict[Workload, list[Revision]] = defaultdict(list)
    for item in items:
        metadata = item["metadata"]
        notes = metadata.get("annotations") or {}
        owner = next((each for each in metadata.get("ownerReferences") or () if each.get("controller")), None)
        number = item.get("revision") or next((value for key, value in notes.items() if key.endswith("/revision")), 0)
        template = (item.get("spec") or (item.get("data") or {}).get("spec") or {}).get("template")
        if not owner or not number or not template:
            continue
        labels = template.get("metadata", {}).get("labels", {})
        for name in [name for name in labels if name.endswith("pod-template-hash")]:
            del labels[name]
        created = seconds_of(metadata["creationTimestamp"])
        writes = [
            each["time"]
            for each in metadata.get("managedFields") or ()
            if each.get("time") and not each.get("subresource")
        ]
        cause = notes.get("kubernetes.io/change-cause", "")
        latest = Revision(int(number), metadata["name"], owner["kind"], template, cause, created)
        kept = revisions[metadata["namespace"], owner["name"]]
        earlier = next((value for key, value in notes.items() if key.endswith("/revision-history")), "")
        written = max(map(seconds_of, writes), default=created)
        if earlier:
            kept.append(replace(latest, number=int(earlier.partition(",")[0]), cause=""))
        if earlier or ("revision" in item and written > created + 1):
            latest = replace(latest, time=written, is_reuse=True)
        kept.append(latest)
    return {workload: sorted(kept, key=lambda each: each.number) for workload, kept in revisions.items()}


def _add_rollouts(
    workload: Workload,
    entity: str,
    kept: Sequence[Revision],
    events: Sequence[Item],
    window: Window,
    history: History,
    hide: Hiding,
) -> list[Revision]:
    """Returns the revisions with the best times that are known."""
    dated: list[Revision] = []
    for revision in kept:
        previous = dated[-1] if dated else None
        since = previous.time if previous else window.start
        remark = ""
        if revision.is_reuse and revision.kind not in ("StatefulSet", "DaemonSet"):
            revived = rf"Scaled up replica set {re.escape(revision.holder)} (?:to \d+ )?from 0\b"
            times = [
                at for event in events if re.search(revived, event["message"]) for at in _times(event) if at > since
            ]
            if times:
                revision = replace(revision, time=max(times))
            else:
                remark = " (at this time or before)"
                reason = f"the time of the rollback to revision {revision.number} is not recorded"
                history.lacks("partial", reason, since, revision.time, entity)
        if revision.number > (previous.number if previous else 0) + 1:
            history.lacks(
                "partial", f"revisions before {revision.number} are no longer kept", since, revision.time, entity
            )
        text = ""
        if previous and revision.time >= window.start:
            text = diff(*map(settings_of_tree, hide(*_differing(previous.template, revision.template))))
        edited = [line for line in text.splitlines() if line.startswith(("+", "-"))]
        kind = "config" if edited and not changes_image(text) else "deploy"
        if edited and all("restartedAt" in line for line in edited):
            kind = "restart"
        summary = f"{revision.kind} {workload[1]} rolled {'back as' if revision.is_reuse else 'out'} revision"
        history.changes.append(
            Change(
                timestamp=revision.time,
                entity=entity,
                kind="rollback" if revision.is_reuse else kind,
                summary=f"{summary} {revision.number}{remark}{revision.cause and ': '}{revision.cause[:200]}",
                diff=text or None,
                native=f"kubectl -n {workload[0]} rollout history {revision.kind.lower()}/{workload[1]}",
            )
        )
        dated.append(revision)
    return dated


def _actions(event: Item, entity: str, revisions: Sequence[Revision]) -> Iterator[Change]:
    namespace, name = _subject(event)[0], event["involvedObject"]["name"]
    scope = f"-n {namespace}" if namespace else "-A"
    for moment in _times(event):
        current = next((each for each in reversed(revisions) if each.time <= moment), None)
        step = re.search(r"Scaled (up|down) replica set (\S+)", event.get("message", ""))
        in_rollout = current and moment - current.time <= ROLLOUT_SECONDS
        if current and step and in_rollout and (step[1] == "up") == (step[2] == current.holder):
            continue  # a step of the rollout itself
        yield Change(
            timestamp=moment,
            entity=entity,
            kind=ACTIONS[event["reason"]],
            summary=f"{event['reason']}: {event.get('message', '')[:240]}",
            native=f"kubectl get events {scope} --field-selector involvedObject.name={name}",
        )


def _times(event: Item) -> list[float]:
    """Repeats are folded into one event, which keeps the first and the last. Any of these fields may be null."""
    first = event.get("firstTimestamp") or event.get("eventTime") or event["metadata"]["creationTimestamp"]
    last = (event.get("series") or {}).get("lastObservedTime") or event.get("lastTimestamp") or first
    return sorted({seconds_of(first), seconds_of(last)})


def _subject(event: Item) -> Workload:
    subject = event["involvedObject"]
    name = workload_of(subject["name"]) if subject["kind"] == "Pod" else subject["name"]
    return subject.get("namespace", ""), name.removesuffix("-hpa")


def _entities(workloads: Sequence[Workload], naming: Naming) -> dict[Workload, str]:
    """Named by the rule that names them in the metrics, so that namesakes in other namespaces stay apart."""
    placed = {workload: (naming.entity(workload[1]), Scope(namespace=workload[0])) for workload in workloads}
    names = naming.identity.entity_names(placed.values())
    return {
        workload: naming.placed(*place) if f"{place[1]}/{place[0]}" in naming.known else names[place]
        for workload, place in placed.items()
    }

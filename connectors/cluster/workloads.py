"""Gather pods, revisions and Jobs under the workload that they belong to."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from ops_rca_connectors.cluster.fields import (
    Item,
    at,
    conditions_in,
    edited,
    key_of,
    last_applied,
    moment,
    named,
    owner_of,
)
from ops_rca_connectors.cluster.model import Condition, Pod, Reference, Run, Target, Template, Workload
from ops_rca_connectors.cluster.objects import MALFORMED, Objects
from ops_rca_connectors.cluster.pods import Templates, pod_of
from ops_rca_connectors.identity import workload_of

_OWNERS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob")
_TROUBLE = {("ReplicaFailure", "True"), ("Progressing", "False"), ("Available", "False")}
_REVISION = "deployment.kubernetes.io/revision"
Key = tuple[str, str, str]  # namespace, kind and name


@dataclass
class _Family:
    item: Item | None = None  # None if only what it owns was read
    revisions: list[tuple[tuple[int, float], Item]] = field(default_factory=list)  # ReplicaSets, with their order
    runs: list[Run] = field(default_factory=list)
    pods: list[Item] = field(default_factory=list)


class Workloads:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._families: dict[Key, _Family] = defaultdict(_Family)
        self._owners: dict[Key, Key] = {}
        self.uids: dict[tuple[str, str], str | None] = {}  # of pods
        for kind in _OWNERS:
            list(objects.each(kind, partial(self._add_owner, kind)))
        for kind, add in (("ReplicaSet", self._add_revision), ("Job", self._add_job), ("Pod", self._add_pod)):
            list(objects.each(kind, add))

    def _add_owner(self, kind: str, item: Item) -> None:
        namespace, name = key_of(item)
        self._families[namespace, kind, name].item = item

    def _family_of(self, kind: str, item: Item) -> _Family:
        namespace, name = key_of(item)
        owner = owner_of(item)
        # A Job that an operator made is still known by its own name.
        is_owned = owner and (kind == "ReplicaSet" or owner[0] == "CronJob")
        key = (namespace, *owner) if owner and is_owned else self._by_name(namespace, kind, name)
        self._owners[namespace, kind, name] = key
        if key[1] == kind:
            self._families[key].item = item
        return self._families[key]

    def _add_revision(self, item: Item) -> None:
        order = int(at(item, "metadata", "annotations", _REVISION) or 0), named(item)["created"]
        self._family_of("ReplicaSet", item).revisions.append((order, item))

    def _add_job(self, item: Item) -> None:
        failure = next(iter(conditions_in(item, {("Failed", "True"), ("FailureTarget", "True")})), None)
        run = Run(**named(item), failure=failure, is_complete=bool(conditions_in(item, {("Complete", "True")})))
        self._family_of("Job", item).runs.append(run)

    def _add_pod(self, item: Item) -> None:
        (namespace, name), owner = key_of(item), owner_of(item)
        if owner is None:
            key = self._by_name(namespace, "Pod", name)
            if key[1] == "Pod" and at(item, "metadata", "labels", "pod-template-hash"):
                key = namespace, "Deployment", workload_of(name)
        elif owner[0] == "Node":
            key = namespace, "Pod", name.removesuffix(f"-{owner[1]}")
        elif known := self._owners.get((namespace, *owner)):
            key = known
        elif owner[0] == "ReplicaSet" and (hashed := at(item, "metadata", "labels", "pod-template-hash")):
            key = namespace, "Deployment", owner[1].removesuffix(f"-{hashed}")
        else:
            key = self._by_name(namespace, *owner)
        self._owners[namespace, "Pod", name] = key
        self.uids[namespace, name] = item["metadata"].get("uid")
        self._families[key].pods.append(item)

    def _by_name(self, namespace: str, kind: str, name: str) -> Key:
        """Where no owner is recorded, the name that a controller gave it tells."""
        stem = name.rpartition("-")[0]
        if kind == "Job" and re.fullmatch(r".+-\d{8,10}", name):
            return namespace, "CronJob", stem
        guesses = {"ReplicaSet": [("Deployment", stem)]}.get(kind, [])
        if kind == "Pod" and (short := workload_of(name)) != name:
            guesses = [(owner, one) for one in (short, stem, stem.rpartition("-")[0]) for owner in (*_OWNERS, "Job")]
        return next((key for one in guesses if (key := (namespace, *one)) in self._families), (namespace, kind, name))

    def owner_name(self, namespace: str, kind: str, name: str) -> str:
        """The workload of an object that an Event is about, even if the object is gone."""
        if kind not in ("Pod", "ReplicaSet", "Job"):
            return name if kind in _OWNERS else ""
        key = self._owners.get((namespace, kind, name)) or self._by_name(namespace, kind, name)
        if key in self._families or key[1] == "CronJob":
            return key[2]
        return workload_of(name) if kind == "Pod" else name.rpartition("-")[0] if kind == "ReplicaSet" else name

    def read(self, templates: dict[str, Templates]) -> list[Workload]:
        found = list(self._objects.each("Ingress", _ingress))
        for key, family in self._families.items():
            try:
                found.append(self._workload(key, family, templates[key[0]]))
            except MALFORMED:
                self._objects.malformed[key[1]] += 1
        return found

    def _workload(self, key: Key, family: _Family, templates: Templates) -> Workload:
        (namespace, kind, name), item = key, family.item
        ordered = sorted(family.revisions, key=lambda pair: pair[0])
        revisions = [raw for _, raw in ordered]
        raws = sorted(family.pods, key=lambda raw: str(raw["metadata"].get("creationTimestamp") or ""))
        spec, status = at(item, "spec") or {}, at(item, "status") or {}
        raw_template = at(spec, "jobTemplate", "spec", "template") or spec.get("template")
        raw_template = raw_template or (revisions and at(revisions[-1], "spec", "template")) or (raws and raws[-1])
        template = templates.read(raw_template or {})
        pods = self._pods(raws, revisions, status)
        before = at(revisions[-2], "spec", "template") if revisions[1:] else None
        before = before or next(
            (raw for raw in reversed(raws) if _is_outdated(raw, _current(raws, revisions, status))), None
        )
        if not before and item and item["metadata"].get("generation", 2) > 1:
            before = last_applied(item).get("template")
        if kind == "StatefulSet":
            claims = [at(one, "metadata", "name") for one in spec.get("volumeClaimTemplates") or ()]
            own = [Reference(kind="PersistentVolumeClaim", name=f"{c}-{pod.name}") for c in claims for pod in pods]
            template = template.model_copy(update={"references": (*template.references, *own)})
        wanted, ready = _counts(kind, item, revisions)
        starts = [*(created for (_, created), _ in ordered), *(pod.created for pod in pods)]
        created = named(item)["created"] if item else min(starts, default=0)
        return Workload(
            kind=kind,
            name=name,
            namespace=namespace,
            created=created,
            template=template,
            earlier=templates.read(before) if before else None,
            rolled_out=ordered[-1][0][1] if ordered else min((p.created for p in pods if not p.is_outdated), default=0),
            edited=(created if item["metadata"].get("generation") == 1 else edited(item)) if item else 0,
            wanted=wanted,
            ready=ready,
            is_paused=bool(spec.get("paused") or spec.get("suspend")),
            held=_held(item),
            conditions=_conditions(item, revisions),
            pods=pods,
            succeeded=moment(status.get("lastSuccessfulTime")),
            runs=tuple(sorted(family.runs, key=lambda run: run.created)),
        )

    def _pods(self, raws: list[Item], revisions: list[Item], status: Item) -> tuple[Pod, ...]:
        current, pods = _current(raws, revisions, status), []
        for raw in raws:
            try:
                pods.append(pod_of(raw, _is_outdated(raw, current)))
            except MALFORMED:
                self._objects.malformed["Pod"] += 1
        return tuple(pods)


def _hash_of(item: Item) -> str | None:
    labels = item["metadata"].get("labels") or {}
    return labels.get("pod-template-hash") or labels.get("controller-revision-hash")


def _current(pods: list[Item], revisions: list[Item], status: Item) -> str | None:
    newest = revisions or pods
    return status.get("updateRevision") or (_hash_of(newest[-1]) if newest else None)


def _is_outdated(pod: Item, current: str | None) -> bool:
    return bool(current) and _hash_of(pod) not in (current, None)


def _counts(kind: str, item: Item | None, revisions: list[Item]) -> tuple[int | None, int | None]:
    """How many pods it wants, and how many its status says are ready."""
    if kind in ("Job", "CronJob"):
        return None, None
    if item is None:
        wanted = max((int(at(one, "spec", "replicas") or 0) for one in revisions), default=None)
        return wanted, sum(at(one, "status", "readyReplicas") or 0 for one in revisions) if revisions else None
    status = item.get("status")
    if kind == "DaemonSet":
        return at(status, "desiredNumberScheduled"), at(status, "numberReady")
    wanted = at(item, "spec", "replicas")
    ready = (status.get("readyReplicas") or status.get("availableReplicas") or 0) if status else None
    return 1 if wanted is None else wanted, ready


def _conditions(item: Item | None, revisions: list[Item]) -> tuple[Condition, ...]:
    live = [one for one in revisions if at(one, "spec", "replicas") != 0]
    found = [one for holder in (*live, *filter(None, [item])) for one in conditions_in(holder, _TROUBLE)]
    return tuple({one.type: one for one in found}.values())


def _held(item: Item | None) -> Condition | None:
    if not item or (at(item, "status", "updatedReplicas") or 0) >= (at(item, "status", "replicas") or 0):
        return None
    found = conditions_in(item, {("Progressing", "Unknown")})
    return next((one for one in found if one.reason == "DeploymentPaused"), None)


def _ingress(item: Item) -> Workload:
    spec = item.get("spec") or {}
    backends = [("default", spec.get("defaultBackend") or spec.get("backend"))]
    for rule in spec.get("rules") or ():
        paths = at(rule, "http", "paths") or ()
        backends += [(f"{rule.get('host') or ''}{path.get('path') or '/'}", path.get("backend")) for path in paths]
    targets = []
    for place, backend in backends:
        port = at(backend, "service", "port", "number") or at(backend, "service", "port", "name")
        port = str(port or at(backend, "servicePort") or "")
        # A load balancer's own actions are written as backends with this port.
        if (host := at(backend, "service", "name") or at(backend, "serviceName")) and port != "use-annotation":
            targets.append(Target(host=host, port=port, place=place, origin="rule"))
    written = edited(item) or (
        moment(item["metadata"].get("creationTimestamp")) * (item["metadata"].get("generation") == 1)
    )
    return Workload(kind="Ingress", **named(item), template=Template(targets=tuple(targets)), edited=written)

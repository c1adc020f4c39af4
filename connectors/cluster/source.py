"""A cluster, from a file or from its API server, as a source of state and a source of changes."""

import gc
import shlex
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ops_rca_connectors.base import Connector
from ops_rca_connectors.changes.names import Names, Naming
from ops_rca_connectors.changes.source import ChangeSource, History
from ops_rca_connectors.cluster.condensing import condensed
from ops_rca_connectors.cluster.model import Cluster
from ops_rca_connectors.cluster.naming import entities_of, with_entities
from ops_rca_connectors.cluster.needs import unmet_needs
from ops_rca_connectors.cluster.objects import KINDS, Objects
from ops_rca_connectors.cluster.rollouts import history_of
from ops_rca_connectors.cluster.snapshot import read_snapshot
from ops_rca_connectors.cluster.wiring import Wiring
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.query import Query, SourceKind, States, Window
from ops_rca_connectors.reading import Gap, Reading

NAME = "kubernetes"
_EVENTS_LAST = 3600.0
Loaded = tuple[Objects, Sequence[Cluster]]


def open_cluster_file(path: Path, options: ReadOptions = DEFAULTS) -> list[Connector]:
    """Raises `InputError` if the file holds no Kubernetes objects."""
    with _without_collection():
        objects, clusters = read_snapshot(path)
        if objects.by_kind or not clusters:
            clusters.insert(0, with_entities(condensed(objects), options))
    # Only revisions and Events are needed again.
    objects.by_kind = {kind: objects.by_kind.get(kind, []) for kind in ("ReplicaSet", "ControllerRevision", "Event")}
    state = ClusterState(lambda: (objects, clusters), f"file {path.name}", local=True)
    has_revisions = objects.by_kind["ReplicaSet"] or objects.by_kind["ControllerRevision"]
    return [state, ClusterRollouts(state)] if has_revisions else [state]


def open_cluster_context(
    context: str, *, namespaces: tuple[str, ...] = (), options: ReadOptions = DEFAULTS
) -> list[Connector]:
    """Raises `InputError` if the kubeconfig has no such context. The server is asked once, at the first read."""
    from ops_rca_connectors.cluster.live import ApiServer

    server = ApiServer(context, namespaces)

    def load() -> Loaded:
        objects = server.objects()
        return objects, [with_entities(condensed(objects, server.context), options)]

    kinds = ",".join(resource for _, resource, _ in KINDS.values() if resource != "secrets")
    scopes = [f"-n {shlex.quote(namespace)}" for namespace in namespaces] or ["-A"]
    commands = [f"kubectl --context {shlex.quote(server.context)} get {kinds} {scope} -o json" for scope in scopes]
    state = ClusterState(load, "\n".join(commands), local=False)
    return [state, ClusterRollouts(state)]


@contextmanager
def _without_collection() -> Iterator[None]:
    """The collector would walk a million new objects again and again, and none of them is garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class ClusterState:
    name = NAME
    kind: SourceKind = "state"

    def __init__(self, load: Callable[[], Loaded], native: str, *, local: bool) -> None:
        self.local, self._load, self._native = local, load, native
        self._lock = threading.Lock()
        self._loaded: Loaded | None = None

    def loaded(self) -> Loaded:
        with self._lock:
            self._loaded = self._loaded or self._load()
            return self._loaded

    def read(self, query: Query) -> Reading:
        if not isinstance(query, States):
            return Reading.lacking(query, self.name, "blind", f"{self.name} holds only state")
        try:
            objects, clusters = self.loaded()
        except SourceError as error:
            return Reading.lacking(query, self.name, "failed", str(error))
        # The role that is shipped leaves Secrets out, and a pod that lacks one says so itself.
        reasons = [reason for kind, reason in objects.unread.items() if kind != "Secret"]
        reasons += [
            f"{count} of kind {kind} are not in the form of the API, and were left out"
            for kind, count in objects.malformed.items()
            if count
        ]
        gaps = (Gap(status="partial", reason="; ".join(dict.fromkeys(reasons)), source=self.name),) if reasons else ()
        taken = max(cluster.taken for cluster in clusters)
        needs = [edge for cluster in clusters for edge in unmet_needs(cluster)]
        # What the state lists is no blind spot, though it has no telemetry.
        entities = [*(one for cluster in clusters for one in entities_of(cluster)), *(edge.target for edge in needs)]
        return Reading(
            query=query,
            source=self.name,
            status="partial" if gaps else "complete",
            gaps=gaps,
            native=self._native,
            span=Window(start=taken - _EVENTS_LAST, end=taken) if taken and self.local else None,
            entities=tuple(dict.fromkeys(entities)),
            edges=(*(edge for cluster in clusters for edge in Wiring(cluster).edges()), *needs),
            clusters=tuple(clusters),
        )


class ClusterRollouts(ChangeSource):
    def __init__(self, state: ClusterState) -> None:
        super().__init__(f"{NAME} rollouts", Names(Identity(), lambda _: ()))
        self.local, self._state = state.local, state

    def fetch(self, window: Window, naming: Naming) -> History:
        objects, clusters = self._state.loaded()
        return history_of(objects, clusters[0], window, self.name)

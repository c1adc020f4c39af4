"""What is kept of a cluster's objects. Of environments, arguments and ConfigMaps, only addresses are among it.

Times are seconds since the epoch, and 0 where the object does not say.
"""

from typing import Literal

from ops_rca_connectors.query import Frozen

Labels = dict[str, str]


class Named(Frozen):
    name: str
    namespace: str = ""
    created: float = 0


class Condition(Frozen):
    type: str
    status: str
    reason: str = ""
    message: str = ""
    since: float = 0


class Requirement(Frozen):
    """One term of a label selector."""

    key: str
    operator: str = "In"
    values: tuple[str, ...] = ()


Selector = tuple[Requirement, ...]


class Target(Frozen):
    """An address that a workload is given."""

    host: str
    port: str = ""
    place: str  # the variable or the Ingress rule that holds it, or else `args` or the name of a file
    origin: Literal["env", "args", "file", "rule"] = "env"
    config_map: str = ""  # where its value is kept, if not in the workload itself


class Reference(Frozen):
    """An object without which a pod cannot start."""

    kind: Literal["Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim"]
    name: str
    key: str = ""


class Port(Frozen):
    number: int
    name: str = ""
    protocol: str = "TCP"
    target: str = ""  # of a Service: the pod's port, by number or name


class Probe(Frozen):
    kind: Literal["liveness", "readiness", "startup"]
    action: str  # HTTP, HTTPS, TCP, gRPC or exec
    port: str = ""
    path: str = ""
    delay: int = 0
    period: int = 10
    timeout: int = 1
    failures: int = 3


class Container(Frozen):
    name: str
    image: str = ""
    is_init: bool = False
    ports: tuple[Port, ...] = ()
    told_ports: tuple[int, ...] = ()  # that its environment or arguments may tell it to listen on
    probes: tuple[Probe, ...] = ()
    requests: dict[str, str] = {}
    limits: dict[str, str] = {}


class Template(Frozen):
    labels: Labels = {}
    containers: tuple[Container, ...] = ()
    targets: tuple[Target, ...] = ()
    references: tuple[Reference, ...] = ()
    pull_secrets: tuple[str, ...] = ()
    node_selector: Labels = {}
    node_affinity: tuple[Selector, ...] = ()  # a node must match one of them
    node_name: str = ""
    scheduler: str = ""
    on_host_network: bool = False


class Exit(Frozen):
    code: int
    reason: str = ""
    message: str = ""
    started: float = 0
    finished: float = 0


class ContainerState(Frozen):
    name: str
    is_init: bool = False
    is_ready: bool = False
    restarts: int = 0
    running_since: float | None = None
    waiting: str = ""  # the reason
    message: str = ""
    exit: Exit | None = None  # the latest


class Pod(Named):
    labels: Labels = {}
    node: str = ""
    phase: str = ""
    reason: str = ""
    message: str = ""
    is_ready: bool = False
    since: float = 0  # when it last became ready, or ceased to be
    is_leaving: bool = False
    is_outdated: bool = False  # it belongs to an earlier revision
    unscheduled: Condition | None = None
    containers: tuple[ContainerState, ...] = ()  # only those that are not ready, or have restarted
    version: int = 0  # resourceVersion, which orders the writes to a cluster


class Run(Named):
    """A Job, on its own or of a CronJob."""

    failure: Condition | None = None
    is_complete: bool = False


class Workload(Named):
    """Whatever owns pods, a pod that nothing owns, or an Ingress, which has only targets."""

    kind: str
    entity: str = ""
    template: Template = Template()
    earlier: Template | None = None  # of the revision before
    rolled_out: float = 0
    edited: float = 0  # the last write to its spec, where that is known
    wanted: int | None = None
    ready: int | None = None  # by its status
    is_paused: bool = False
    held: Condition | None = None  # that it is paused, if pods of an earlier spec are left by that
    conditions: tuple[Condition, ...] = ()  # only those that report trouble
    pods: tuple[Pod, ...] = ()
    runs: tuple[Run, ...] = ()  # the oldest first
    succeeded: float = 0  # when a CronJob last did


class Service(Named):
    entity: str = ""
    type: str = "ClusterIP"
    selector: Labels = {}
    ports: tuple[Port, ...] = ()
    address: str = ""  # `None` if it is headless
    external_name: str = ""
    endpoints: int | None = None  # ready addresses; None if they were not read
    edited: float = 0
    drifted: tuple[Literal["selector", "ports"], ...] = ()  # what differs from the manifest that was last applied
    version: int = 0


class Node(Named):
    entity: str = ""
    labels: Labels = {}
    taints: tuple[str, ...] = ()
    is_cordoned: bool = False
    allocatable: dict[str, str] = {}
    conditions: tuple[Condition, ...] = ()  # only those that report trouble


class Claim(Named):
    phase: str = ""
    storage_class: str | None = None
    size: str = ""
    modes: tuple[str, ...] = ()
    volume: str = ""
    selector: Selector = ()


class Volume(Named):
    phase: str = ""
    storage_class: str = ""
    size: str = ""
    modes: tuple[str, ...] = ()
    labels: Labels = {}
    claim: str = ""


class Quota(Named):
    hard: dict[str, str] = {}
    used: dict[str, str] = {}


class Autoscaler(Named):
    target: str
    most: int
    current: int = 0
    limited: Condition | None = None  # it wants more replicas than it may have


class Peer(Frozen):
    """With neither selector, it is a block of addresses."""

    pods: Selector | None = None
    namespaces: Selector | None = None
    is_outside: bool = False  # the block is seen to hold no pod


class PolicyRule(Frozen):
    peers: tuple[Peer, ...] = ()
    ports: tuple[tuple[str, int], ...] = ()  # a port by number or name, and the end of its range or 0


class Policy(Named):
    """A NetworkPolicy. A direction that it does not restrict is None."""

    pods: Selector = ()
    ingress: tuple[PolicyRule, ...] | None = None
    egress: tuple[PolicyRule, ...] | None = None
    edited: float = 0


class Present(Named):
    """An object of which it matters only that it exists: a Secret, ConfigMap, account, class or namespace."""

    kind: str
    keys: tuple[str, ...] | None = None
    labels: Labels = {}  # of a namespace


class Event(Frozen):
    kind: str
    namespace: str = ""
    name: str
    owner: str = ""  # the workload that the object belongs to
    container: str = ""
    reason: str
    message: str = ""
    count: int = 1
    first: float = 0
    last: float = 0


class Cluster(Frozen):
    context: str = ""
    taken: float = 0  # when it was read; for a file, the latest time in it
    listed: dict[str, tuple[str, ...]] = {}  # for each kind, the namespaces that were read whole; `*` is all of them
    workloads: tuple[Workload, ...] = ()
    services: tuple[Service, ...] = ()
    nodes: tuple[Node, ...] = ()
    claims: tuple[Claim, ...] = ()
    volumes: tuple[Volume, ...] = ()
    quotas: tuple[Quota, ...] = ()
    autoscalers: tuple[Autoscaler, ...] = ()
    policies: tuple[Policy, ...] = ()
    present: tuple[Present, ...] = ()
    events: tuple[Event, ...] = ()
    namespaces: dict[str, str] = {}  # the entity of each
    withheld: tuple[str, ...] = ()  # entities whose objects the guard took out

    def lists(self, kind: str, namespace: str = "") -> bool:
        """Whether an object of this kind that is not here does not exist."""
        where = self.listed.get(kind, ())
        return "*" in where or namespace in where

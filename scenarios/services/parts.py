"""The dynamics of request-serving parts, as a fluid model.

Each tick, load is offered from the callers down, and then latency and failure come back up. A fault only changes a
setting; queues, timeouts, retries and pools make the symptoms.
"""

import math
from dataclasses import dataclass

from ops_rca_scenarios.recording import Traced, Values

LATENCY_SPREAD = 0.4  # of the logarithm of one request's time


def late_share(typical: float, timeout: float) -> float:
    """The share of log-normal latencies that exceed the timeout."""
    return 0.5 * math.erfc(math.log(timeout / max(typical, 1e-6)) / (LATENCY_SPREAD * math.sqrt(2)))


def approach(value: float, target: float, dt: float, seconds: float) -> float:
    # Capped so that the feedback loops stay stable at the long ticks of multi-day runs.
    return value + (target - value) * min(0.5, dt / seconds)


class Part(Traced):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.offered = 0.0  # requests a second, summed over the callers during this tick
        self.latency = 0.0
        self.failing = 0.0

    def offer(self, tick: int, dt: float) -> None:
        """Pass load on to the dependencies."""

    def respond(self, dt: float) -> None:
        raise NotImplementedError


class Resolver(Part):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.upstream_lost = False

    def respond(self, dt: float) -> None:
        # Cached answers run out one by one.
        self.failing = approach(self.failing, 0.85 if self.upstream_lost else 0, dt, 30)
        self.note(rate=self.offered + 15, failing=self.failing, latency=0.002 + 2 * self.failing)


class Node(Part):
    CORES = 8

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.runnable = 2.5  # threads that want a core

    @property
    def speed(self) -> float:
        return min(1, self.CORES / self.runnable)

    def respond(self, dt: float) -> None:
        self.note(runnable=self.runnable, busy=min(0.995, self.runnable / self.CORES))


class Cache(Part):
    STEADY_HITS = 0.95
    SECONDS_TO_FILL = 1_500  # if every request missed and was then stored

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.hits = self.STEADY_HITS
        self.stored = 1.0  # the share of misses whose value came back from the database
        self.running = True

    def respond(self, dt: float) -> None:
        expired = self.hits * (1 - self.STEADY_HITS) / self.STEADY_HITS
        self.hits += ((1 - self.hits) * self.stored - expired) * dt / self.SECONDS_TO_FILL
        self.hits *= self.running
        self.note(rate=self.offered, hits=self.hits, running=self.running)


class Database(Part):
    """Active queries share the cores, so each slows down all the others."""

    CORES = 4
    DISK = 200e9
    LOCK_TIMEOUT = 10.0

    def __init__(self, name: str, query_time: float, max_connections: int, reserved: int) -> None:
        super().__init__(name)
        self.query_time = self.latency = query_time
        self.max_connections = max_connections
        self.reserved = reserved
        self.pools: list[Pool] = []
        self.refusing = 0.0
        self.locked = 0.0  # the share of queries that need rows which one transaction holds
        self.lock_age = 0.0
        self.disk_free = 0.4 * self.DISK
        self.disk_growth = 2e4
        self.running = True

    def respond(self, dt: float) -> None:
        wanted = 2 + sum(pool.connections for pool in self.pools)
        usable = self.max_connections - self.reserved
        self.refusing = max(0, 1 - usable / wanted) if self.running else 1
        self.lock_age = self.lock_age + dt if self.locked else 0
        lock_wait = self.locked * min(self.lock_age / 10, self.LOCK_TIMEOUT)
        busy = sum(pool.busy for pool in self.pools) * (1 - self.refusing)
        blocked = busy * min(1, lock_wait / self.latency)
        working = self.query_time * math.hypot(1, (busy - blocked) / self.CORES)
        self.latency = approach(self.latency, working + lock_wait, dt, 10)
        self.disk_free = max(0, self.disk_free - self.disk_growth * dt)
        self.failing = 0.9 if self.disk_free == 0 else self.locked * (self.lock_age > self.LOCK_TIMEOUT)
        served = sum(pool.served for pool in self.pools)
        work = sum(pool.served * pool.cost for pool in self.pools) * self.query_time
        self.note(rate=served, busy=busy, cpu=min(work, self.CORES), latency=self.latency, failing=self.failing)
        self.note(connections=min(wanted, usable), limit=self.max_connections, running=self.running)
        self.note(refused=self.refusing * sum(pool.rate for pool in self.pools), disk_free=self.disk_free)
        self.note(blocked=blocked, lock_age=self.lock_age)


class Pool(Traced):
    """A client's connections to a database. `cost` is its queries' work, in ordinary queries."""

    def __init__(self, database: Database, size: int, idle: int, cost: float, timeout: float) -> None:
        super().__init__()
        self.database, self.size, self.idle, self.cost, self.timeout = database, size, idle, cost, timeout
        self.rate = self.served = self.busy = self.wait = self.latency = self.failing = 0.0
        database.pools.append(self)

    @property
    def connections(self) -> float:
        return max(self.idle, self.busy)

    def offer(self, rate: float) -> None:
        self.rate = rate
        self.busy = min(self.size, rate * self.cost * self.database.latency)

    def settle(self, dt: float) -> None:
        database = self.database
        held = self.cost * database.latency
        load = self.rate * held / self.size
        starved = 1 - 1 / max(1, load)
        unserved = 1 - (1 - starved) * (1 - database.refusing)
        wait = 0.001 + held * min(load, 1) ** 3 / self.size + self.timeout * min(1, 1.5 * unserved)
        self.wait = approach(self.wait, min(wait, self.timeout), dt, 20)
        self.served = self.rate * (1 - unserved)
        self.latency = self.wait + held
        self.failing = 1 - (1 - unserved) * (1 - database.failing)
        self.note(rate=self.rate, busy=self.busy * (1 - database.refusing), wait=self.wait, held=held)
        self.note(timeouts=self.rate * unserved, refused=self.rate * database.refusing)
        self.note(errors=self.served * database.failing)


class Call(Traced):
    """Requests from one service to another. A failed one is tried again `retries` times, none or one."""

    def __init__(self, target: "Service", share: float, timeout: float, retries: int = 0) -> None:
        super().__init__()
        self.target, self.share, self.timeout, self.retries = target, share, timeout, retries
        self.resolver: Resolver | None = None
        self.rate = self.latency = self.failing = self._attempt_failing = 0.0

    def offer(self, rate: float) -> None:
        self.rate = rate * self.share * (1 + self.retries * self._attempt_failing)
        self.target.offered += self.rate * (1 - self._unresolved)
        if self.resolver:
            self.resolver.offered += self.rate * (0.1 + self._unresolved)

    @property
    def _unresolved(self) -> float:
        return self.resolver.failing if self.resolver else 0

    def settle(self) -> None:
        target = self.target
        shares = {"unresolved": self._unresolved}
        left = 1 - self._unresolved
        for reason, share in (("refused", target.refusing), ("untrusted", target.untrusted)):
            shares[reason] = left * share
            left *= 1 - share
        late = sum(pod.share * late_share(pod.latency, self.timeout) for pod in target.pods)
        shares |= {"timeouts": left * late, "errors": left * (1 - late) * target.failing}
        self._attempt_failing = min(1, sum(shares.values()))
        attempt = 0.001 + left * min(target.latency, self.timeout) + 2 * self._unresolved
        self.latency = self.share * attempt * (1 + self.retries * self._attempt_failing)
        # What failed once mostly fails again.
        self.failing = self.share * self._attempt_failing * (0.7 + 0.3 * self._attempt_failing) ** self.retries
        self.note(rate=self.rate, latency=attempt, failing=self._attempt_failing)
        self.note(**{reason: self.rate * share for reason, share in shares.items()})


class Pod(Traced):
    HEAP = 1024 * 2**20
    FRESH_HEAP = 0.35 * HEAP
    LONGEST_QUEUE = 6.0  # seconds

    def __init__(self, name: str, version: str, node: Node | None = None) -> None:
        super().__init__()
        self.name, self.node = name, node
        self.versions = [version]
        self.cores = 2.0
        self.extra_time = 0.0
        self.bug_share = 0.0
        self.leak = 0.0  # bytes a request
        self.starts_broken = False
        self.clock_drift = self.clock_offset = 0.0
        self.heap = self.FRESH_HEAP
        self.down_for = self.backoff = self.queue = self.share = self.latency = self.failing = 0.0

    def deploy(self, version: str) -> None:
        self.versions.append(version)

    def serve(self, rate: float, service: "Service", waited: float, failed: float, dt: float) -> None:
        running = self.down_for <= 0
        self.down_for -= dt
        self.heap += self.leak * rate * dt
        collecting = min(0.95, max(0, self.heap / self.HEAP - 0.75) * 5)
        speed = (self.node.speed if self.node else 1) * (1 - collecting)
        wanted = rate * service.cpu_time
        load = wanted / (self.cores * speed)
        self.queue = min(self.LONGEST_QUEUE, max(0, self.queue + (load - 1) * dt / 10))
        shed = (1 - 1 / max(1, load)) * (self.queue == self.LONGEST_QUEUE)
        own = service.own_time / speed / (1 - min(load, 0.9)) + self.queue + self.extra_time
        self.clock_offset += self.clock_drift * dt
        rejected = min(0.8, max(0, abs(self.clock_offset) - 30) / 120)  # tokens look as if issued in the future
        self.latency = own + waited
        self.failing = 1 - (1 - failed) * (1 - shed) * (1 - self.bug_share) * (1 - rejected) * (1 - service.flaky)
        killed, crashed = running and self.heap >= self.HEAP, running and self.starts_broken
        if killed or crashed:
            self.backoff = min(300, max(20, 2 * self.backoff))
            self.down_for, self.heap, self.queue = self.backoff, self.FRESH_HEAP, 0
        self.note(rate=rate, latency=self.latency, own=own, failing=self.failing, heap=self.heap, cores=self.cores)
        self.note(running=running and not crashed, killed=killed, crashed=crashed, collecting=collecting, load=load)
        self.note(cpu=min(self.cores, wanted + collecting * self.cores), version=len(self.versions) - 1)
        self.note(bugs=rate * self.bug_share, rejected=rate * rejected, clock_offset=self.clock_offset)


@dataclass
class Runtime:
    """How a program names its metrics and words its logs."""

    metrics: str
    logs: str


class Service(Part):
    def __init__(self, name: str, runtime: Runtime, pods: list[Pod], own_time: float) -> None:
        super().__init__(name)
        self.runtime, self.pods, self.own_time = runtime, pods, own_time
        self.cpu_time = 0.004
        self.flaky = 0.0005
        self.visitors: Values | None = None  # requests a second from outside
        self.calls: list[Call] = []
        self.pool: Pool | None = None
        self.cache: Cache | None = None
        self.certificate_expired = False
        self.untrusted = self.refusing = self.accepted = 0.0

    def offer(self, tick: int, dt: float) -> None:
        if self.visitors is not None:
            self.offered += float(self.visitors[tick])
        # Open connections outlive the certificate for a while.
        self.untrusted = approach(self.untrusted, self.certificate_expired, dt, 40)
        ready = [pod.down_for <= 0 and not pod.starts_broken for pod in self.pods]
        for pod, is_ready in zip(self.pods, ready, strict=True):
            pod.share = is_ready / max(1, sum(ready))
        self.refusing = float(not any(ready))
        self.accepted = self.offered * (1 - self.untrusted) * (1 - self.refusing)
        for call in self.calls:
            call.offer(self.accepted)
        if self.cache:
            self.cache.offered += self.accepted
        if self.pool:
            self.pool.offer(self.accepted * self._misses)

    @property
    def _misses(self) -> float:
        return 1 - self.cache.hits if self.cache else 1

    def respond(self, dt: float) -> None:
        waited, succeeded = 0.0, 1.0
        for call in self.calls:
            call.settle()
            waited += call.latency
            succeeded *= 1 - call.failing
        if self.pool:
            self.pool.settle(dt)
            waited += self.pool.latency * self._misses
            succeeded *= 1 - self.pool.failing * self._misses
            if self.cache:
                self.cache.stored = 1 - self.pool.failing
        for pod in self.pods:
            pod.serve(self.accepted * pod.share, self, waited, 1 - succeeded, dt)
        self.latency = sum(pod.share * pod.latency for pod in self.pods)
        self.failing = sum(pod.share * pod.failing for pod in self.pods)
        self.note(rate=self.accepted, latency=self.latency, failing=self.failing)
        self.note(handshakes_failed=self.offered * self.untrusted, untrusted=self.untrusted)

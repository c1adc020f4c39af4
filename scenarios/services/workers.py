"""The dynamics of background work: a queue with its producer and consumer, and a job that must keep up."""

import random

from ops_rca_scenarios.recording import Values
from ops_rca_scenarios.services.parts import Call, Part, Pool, Runtime, approach, late_share


class Queue(Part):
    def __init__(self, name: str, product: str, topic: str) -> None:
        super().__init__(name)
        self.product, self.topic = product, topic
        self.backlog = 0.0

    def respond(self, dt: float) -> None:
        self.note(published=self.offered, backlog=self.backlog)


class Producer(Part):
    def __init__(self, name: str, runtime: Runtime, queue: Queue, orders: Values) -> None:
        super().__init__(name)
        self.runtime, self.queue, self.orders = runtime, queue, orders
        self.backfill = 0.0  # messages a second

    def offer(self, tick: int, dt: float) -> None:
        self.offered = float(self.orders[tick])
        self.queue.offered += self.offered + self.backfill

    def respond(self, dt: float) -> None:
        self.note(published=self.offered + self.backfill, backfill=self.backfill)


class Consumer(Part):
    """Each attempt queries the database and then calls a partner. One that fails goes back on the queue.

    The database finishes a query that the consumer has given up on, which is what lets retries feed themselves.
    """

    MEMBERS = 6
    REBALANCE_SECONDS = 25

    def __init__(self, name: str, runtime: Runtime, queue: Queue, pool: Pool, call: Call, rng: random.Random) -> None:
        super().__init__(name)
        self.runtime, self.queue, self.pool, self.call, self._rng = runtime, queue, pool, call, rng
        self.slots = 200.0  # attempts in flight
        self.timeout = 2.0
        self.backoff = 0.2
        self.poisoned = False
        self.poll_records = 50
        self.poll_interval = 300.0
        self.paused_for = 0.0
        self.attempts = self._stuck = 0.0
        self.latency = 0.1

    def offer(self, tick: int, dt: float) -> None:
        # Order is kept, so nothing passes a message that always fails, and the other partitions soon wait for it too.
        self._stuck = approach(self._stuck, self.poisoned, dt, 20)
        capacity = self.slots / (min(self.latency, self.timeout) + self.failing * self.backoff)
        waiting = self.queue.offered + self.queue.backlog / dt
        self.attempts = 0 if self.paused_for > 0 else min(capacity * (1 - self._stuck) ** 3, waiting)
        self.pool.offer(self.attempts)
        self.call.offer(self.attempts * (1 - self.pool.failing))

    def respond(self, dt: float) -> None:
        self.pool.settle(dt)
        self.call.settle()
        self.latency = self.pool.latency + self.call.latency
        late = late_share(self.latency, self.timeout)
        self.failing = 1 - (1 - late) * (1 - self.pool.failing) * (1 - self.call.failing)
        overrun, evicted = self._poll(dt)
        done = self.attempts * (1 - self.failing) * (1 - overrun)
        self.queue.backlog = max(0, self.queue.backlog + (self.queue.offered - done) * dt)
        rejected = self._stuck / (self.backoff + 0.05)
        self.note(done=done, retries=self.attempts * self.failing + rejected, timeouts=self.attempts * late)
        self.note(attempts=self.attempts + rejected, rejected=rejected, latency=min(self.latency, self.timeout))
        self.note(evicted=evicted, members=self.MEMBERS - (self.paused_for > 0), timeout=self.timeout)

    def _poll(self, dt: float) -> tuple[float, bool]:
        """A member whose batch outlasts the poll interval is evicted, loses its work and stops the whole group."""
        self.paused_for -= dt
        batch = min(self.poll_records, 1 + self.queue.backlog / self.MEMBERS)
        overrun = late_share(batch * min(self.latency, self.timeout), self.poll_interval)
        evicted = self.paused_for <= 0 and self._rng.random() < overrun * dt / self.poll_interval
        if evicted:
            self.paused_for = self.REBALANCE_SECONDS
        return overrun, evicted


class SyncJob(Part):
    """Copies rows as they arrive, and hurries when it is behind."""

    PERIOD = 10.0

    def __init__(self, name: str, runtime: Runtime, pool: Pool, batches: Values) -> None:
        super().__init__(name)
        self.runtime, self.pool, self.batches = runtime, pool, batches
        self.behind = 0.0  # seconds
        self._due = 1.0

    def offer(self, tick: int, dt: float) -> None:
        self._due = float(self.batches[tick])
        self.pool.offer(self._due * (1 + min(0.25, self.behind / dt)))

    def respond(self, dt: float) -> None:
        self.pool.settle(dt)
        done = self.pool.rate * (1 - self.pool.failing)
        self.behind = max(0, self.behind + (1 - done / self._due) * dt)
        self.note(lag=self.behind + self.PERIOD / 2 + self.pool.latency, done=done, duration=self.pool.latency)

"""A randomly named and shaped company in which the service faults happen.

gateway -> 0 to 2 proxies -> api -> backend, second backend, cache, resolver, database
producer -> queue <- consumer -> partner, database
job -> database
"""

import random
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ops_rca_scenarios.recording import Recording, Values
from ops_rca_scenarios.services import applications, infrastructure
from ops_rca_scenarios.services.parts import Cache, Call, Database, Node, Part, Pod, Pool, Resolver, Runtime, Service
from ops_rca_scenarios.services.workers import Consumer, Producer, Queue, SyncJob
from ops_rca_scenarios.timeline import Timeline

Symptom = Literal["late_job", "backlog", "failing_requests", "slow_requests"]

RUNTIMES = (
    Runtime("micrometer", "java"),
    Runtime("micrometer", "chinese"),
    Runtime("client_golang", "go"),
    Runtime("opentelemetry", "python"),
)
SUBJECTS = ("order", "invoice", "booking", "coupon", "ledger", "parcel", "claim", "ticket")
BACKENDS = ("pricing", "tax", "geo", "risk", "stock", "quota", "rates", "profile", "loyalty", "identity")
BYSTANDERS = ("media", "mailer", "reviews", "reports", "banner", "survey", "avatar", "wishlist", "faq", "sitemap")
HARMLESS = ("update translations", "new empty-state text", "bump base image", "rename a dashboard link", "fix a typo")


@dataclass(frozen=True)
class Shape:
    """What a scenario needs of the system; the rest is left to chance."""

    broker: str | None = None
    replicas: int = 1
    nodes: int = 0
    bystanders: int | None = None
    days: int = 0
    tick: int = 5


class SimulatedSystem:
    def __init__(self, seed: int, shape: Shape, recording: Recording | None = None) -> None:
        self.rng = rng = random.Random(seed)
        self.seed, self.shape = seed, shape
        self.onset = shape.days * 86_400 + rng.uniform(2_100, 2_900)
        scrape = max(rng.choice((15, 30, 30)), 5 * shape.tick if shape.days else 0)
        seconds = self.onset + rng.uniform(1_000, 1_300) * (2 if shape.days else 1)
        own = Recording(random.Random(rng.random()), seconds, shape.tick, scrape)
        self.recording = recording or own
        self.timeline = Timeline()
        self.decoys: list[str] = []
        self.unmonitored: list[str] = []
        self.certificate_ends: dict[str, float] = {}
        self.nodes = [Node(f"node-{number}") for number in rng.sample(range(10, 99), shape.nodes)]
        self._subject = rng.choice(SUBJECTS)
        self._backend_names = rng.sample(BACKENDS, 3)
        self._build_stores()
        self._build_request_path()
        self._build_background_work()
        self._build_bystanders()

    def _build_stores(self) -> None:
        rng = self.rng
        self.engine = rng.choice(("postgres", "mysql"))
        name = rng.choice((f"{self.engine}-{rng.choice('abc')}", f"{self._subject}-db", f"{self.engine}-main"))
        reserved = 3 if self.engine == "postgres" else 0
        self.database = Database(name, rng.uniform(0.008, 0.012), rng.choice((100, 120, 150)), reserved)
        self.cache = Cache(rng.choice(("redis-1", "redis-main", f"{self._subject}-cache")))
        self.resolver = Resolver(rng.choice(("coredns", "kube-dns", "resolver-a")))

    def _build_request_path(self) -> None:
        rng = self.rng
        self.gateway = self._service(rng.choice(("gateway", "edge", "storefront", "web")), 0.004)
        proxies = [self._service(name, 0.006) for name in rng.sample(("bff", "checkout", "router"), rng.randint(0, 2))]
        self.api = self._service(f"{self._subject}-api", 0.015)
        self.backend, self.second_backend = (
            self._service(name + rng.choice(("", "-svc", "-api")), rng.uniform(0.015, 0.04), self.shape.replicas)
            for name in self._backend_names[:2]
        )
        self.front = [self.gateway, *proxies, self.api]
        visitors = rng.uniform(120, 200)
        self.gateway.visitors = self._demand(visitors)
        for depth, (caller, callee) in enumerate(zip(self.front, self.front[1:], strict=False)):
            caller.calls.append(Call(callee, 1, timeout=10 - depth))
        self.api.calls = [
            Call(self.backend, rng.uniform(0.6, 1), timeout=2.5, retries=rng.randint(0, 1)),
            Call(self.second_backend, rng.uniform(0.3, 0.6), timeout=2.5),
        ]
        self.api.calls[0].resolver = self.resolver
        self.api.cache = self.cache
        cost = self._cost(0.13, visitors * (1 - Cache.STEADY_HITS))
        self.api.pool = Pool(self.database, size=20, idle=10, cost=cost, timeout=3)

    def _build_background_work(self) -> None:
        rng, subject = self.rng, self._subject
        product = rng.choice(("rabbitmq", "kafka"))
        product = self.shape.broker or product
        self.queue = Queue(f"{product}-{rng.randint(1, 4)}", product, f"{subject}s")
        self.orders = rng.uniform(15, 25)
        name = f"{subject}-{rng.choice(('intake', 'ingest', 'publisher'))}"
        self.producer = Producer(name, rng.choice(RUNTIMES), self.queue, self._demand(self.orders))
        self.partner = self._service(f"{self._backend_names[2]}-{rng.choice(('partner', 'provider'))}", 0.05)
        self.partner.cpu_time = 0.001
        pool = Pool(self.database, rng.choice((32, 36, 40)), 12, self._cost(0.22, self.orders), timeout=1)
        name = f"{rng.choice(('settle', 'fulfil', 'enrich', 'dispatch'))}-{rng.choice(('svc', 'worker', 'consumer'))}"
        # Only the Java client has the consumer-group metrics and wording that a Kafka consumer is given here.
        runtime = rng.choice(RUNTIMES[:2] if product == "kafka" else RUNTIMES)
        call = Call(self.partner, 1, timeout=2)
        self.consumer = Consumer(name, runtime, self.queue, pool, call, random.Random(rng.random()))
        self.consumer.slots = 14 * self.orders
        pool = Pool(self.database, size=2, idle=2, cost=self._cost(0.15, 2), timeout=rng.choice((10, 20, 30)))
        name = f"{subject}-{rng.choice(('sync', 'sync', 'export'))}"
        self.job = SyncJob(name, rng.choice(RUNTIMES), pool, 2 * self.recording.drift(0.04))

    def _build_bystanders(self) -> None:
        rng = self.rng
        count = self.shape.bystanders or rng.randint(2, 5)
        names = rng.sample(BYSTANDERS, len(BYSTANDERS))
        names += [f"{name}-{team}" for team in range(2, 2 + count // len(names)) for name in BYSTANDERS]
        self.bystanders = [self._service(name, rng.uniform(0.01, 0.15)) for name in names[:count]]
        for index, service in enumerate(self.bystanders):
            service.visitors = self._demand(rng.uniform(2, 20))
            if index == 0 or rng.random() < 0.25:
                service.flaky = rng.uniform(0.02, 0.12)
                self.decoys.append(service.name)
            if later := self.bystanders[index + 1 :]:
                service.calls.append(Call(rng.choice(later), rng.uniform(0.05, 0.3), timeout=3))
        self.gateway.calls.append(Call(self.bystanders[-1], 0.01, timeout=3))

    def _service(self, name: str, own_time: float, replicas: int = 1) -> Service:
        rng = self.rng
        version = f"{rng.randint(1, 7)}.{rng.randint(0, 40)}.0"
        replica_set = f"{name}-{rng.getrandbits(36):09x}"
        pods = [
            Pod(
                f"{replica_set}-{''.join(rng.choices('bcdfghjklmnpqrstvwxz2456789', k=5))}",
                version,
                self.nodes[index % len(self.nodes)] if self.nodes and replicas > 1 else None,
            )
            for index in range(replicas)
        ]
        for pod in pods:
            pod.cores = max(0.5, pod.cores / replicas)
        return Service(name, rng.choice(RUNTIMES), pods, own_time)

    def _cost(self, database_share: float, rate: float) -> float:
        return database_share * Database.CORES / (rate * self.database.query_time)

    def _demand(self, mean: float) -> Values:
        """Wanders by the minute, and peaks each day at about the hour of the fault."""
        daily: Values = 1 + 0.2 * (np.cos((self.recording.times - self.onset) * 2 * np.pi / 86_400) - 1)
        return mean * daily * self.recording.drift(0.05)

    @property
    def services(self) -> list[Service]:
        return [*self.front, self.backend, self.second_backend, self.partner, *self.bystanders]

    def path_from(self, *entities: str) -> list[str]:
        """These entities, then the request path from the api up to the gateway."""
        return [*entities, *(service.name for service in reversed(self.front))]

    def deploy(self, at: float, service: Service, summary: str, pods: list[Pod] | None = None) -> None:
        old = service.pods[0].versions[0]
        major, minor, _ = old.split(".")
        new = f"{major}.{int(minor) + 1}.0"
        diff = f"-image: {service.name}:{old}\n+image: {service.name}:{new}"
        self.recording.change(at, service.name, "deploy", f"{service.name} {new}: {summary}", diff)
        for pod in pods or service.pods:
            self.timeline.at(at, lambda pod=pod: pod.deploy(new))  # type: ignore[misc]

    def add_decoys(self) -> None:
        """Harmless changes close to the onset, one of them on the request path."""
        rng = self.rng
        changed = [rng.choice(self.front), *rng.sample(self.bystanders, max(1, len(self.bystanders) // 6))]
        for service in changed:
            self.deploy(self.onset + rng.uniform(-600, 60), service, rng.choice(HARMLESS))
            self.decoys.append(service.name)
        summary = f"{self.job.name} 1.{rng.randint(2, 40)}.2: {rng.choice(HARMLESS)}"
        self.recording.change(self.onset - rng.uniform(900, 2_000), self.job.name, "deploy", summary)

    def run(self) -> None:
        recording = self.recording
        callers_first: list[Part] = [self.producer, self.queue, self.consumer, self.job, *self.services]
        callers_first += [self.cache, self.resolver, self.database, *self.nodes]
        for tick, now in enumerate(recording.times.tolist()):
            self.timeline.advance(now)
            for part in callers_first:
                part.offered = 0
            for part in callers_first:
                part.offer(tick, recording.tick)
            for part in reversed(callers_first):
                part.respond(recording.tick)
        self._export()

    def _export(self) -> None:
        recording = self.recording
        for service in self.services:
            applications.export_service(recording, service, self.engine, brief=service in self.bystanders)
        for service in (self.backend, self.second_backend):
            ends = self.certificate_ends.get(service.name, self.onset + self.rng.randint(20, 80) * 86_400)
            infrastructure.export_probe(recording, service, ends)
        applications.export_producer(recording, self.producer)
        applications.export_consumer(recording, self.consumer, self.engine)
        applications.export_job(recording, self.job, self.engine)
        infrastructure.export_database(recording, self.database, self.engine)
        infrastructure.export_queue(recording, self.queue, self.consumer)
        infrastructure.export_cache(recording, self.cache)
        infrastructure.export_resolver(recording, self.resolver)
        for node in self.nodes:
            infrastructure.export_node(recording, node)

    def alert(self, symptom: Symptom, *, false_alarm: bool = False) -> None:
        gateway = self.gateway
        title, entity, firing = {
            "late_job": (f"{self.job.name} is running late", self.job.name, self.job["lag"] > 45),
            "backlog": (f"Backlog of {self.queue.topic} is growing", self.backlog_owner, self.queue["backlog"] > 1_500),
            "failing_requests": (f"{gateway.name} error rate is high", gateway.name, gateway["failing"] > 0.03),
            "slow_requests": (f"{gateway.name} is slow", gateway.name, gateway["latency"] > 2 * gateway["latency"][20]),
        }[symptom]
        self.recording.alert(title, entity, None if false_alarm else firing, self.onset)

    @property
    def backlog_owner(self) -> str:
        """A Kafka consumer measures its own lag; with RabbitMQ only the broker knows."""
        return self.consumer.name if self.queue.product == "kafka" else self.queue.name

"""Single faults in services and queues. Each changes a setting at the onset and says what is then true."""

from ops_rca_scenarios.services.parts import Database, Pod, Service
from ops_rca_scenarios.services.system import SimulatedSystem
from ops_rca_scenarios.truth import Cause, Truth


def behind_the_job(system: SimulatedSystem, route: list[str], mechanism: str, actions: list[str]) -> Truth:
    """The truth of a fault that reaches the job through the shared database."""
    path = [*route, system.database.name, system.job.name]
    return Truth([Cause(path[:1], [mechanism], path, actions)], innocent=path[1:])


def behind_the_gateway(system: SimulatedSystem, route: list[str], mechanism: str, actions: list[str]) -> Truth:
    path = system.path_from(*route)
    return Truth([Cause(path[:1], [mechanism], path, actions)], innocent=path[1:])


def _behind_the_backlog(system: SimulatedSystem, mechanism: str, actions: list[str]) -> Truth:
    path = list(dict.fromkeys([system.consumer.name, system.backlog_owner]))
    return Truth([Cause(path[:1], [mechanism], path, actions)], innocent=[system.producer.name, system.database.name])


def tighten_timeout(system: SimulatedSystem, at: float, timeout: float) -> None:
    consumer = system.consumer
    diff = (
        f"-handler_timeout_ms = {consumer.timeout * 1e3:.0f}\n+handler_timeout_ms = {timeout * 1e3:.0f}\n"
        f"-retry_backoff_ms = {consumer.backoff * 1e3:.0f}\n+retry_backoff_ms = 0"
    )
    system.recording.change(at, consumer.name, "config", "Tune message handling", diff)
    system.timeline.set(at, consumer, timeout=timeout, backoff=0)


def retry_storm(system: SimulatedSystem) -> Truth:
    """A consumer's timeout is cut too far; its retries load the database that a sync job shares."""
    tighten_timeout(system, system.onset, system.rng.choice((0.075, 0.08, 0.085)))
    return behind_the_job(system, [system.consumer.name], "retry_storm", ["rollback", "limit_retries"])


def pool_exhaustion(system: SimulatedSystem) -> Truth:
    """The database's connection limit is set below what its clients keep open."""
    database, limit = system.database, system.rng.choice((12, 15, 16))
    diff = f"-max_connections = {database.max_connections}\n+max_connections = {limit}"
    system.recording.change(system.onset, database.name, "config", "Apply sizing template", diff)
    system.timeline.set(system.onset, database, max_connections=limit)
    truth = behind_the_job(system, [], "pool_exhaustion", ["rollback", "raise_limit"])
    truth.innocent.append(system.consumer.name)
    return truth


def traffic_surge(system: SimulatedSystem) -> Truth:
    """A backfill floods the queue, and the consumer passes the load on to the database."""
    system.timeline.set(system.onset, system.producer, backfill=system.orders * system.rng.uniform(5, 9))
    route = [system.producer.name, system.queue.name, system.consumer.name]
    return behind_the_job(system, route, "traffic_surge", ["throttle"])


def slow_dependency(system: SimulatedSystem) -> Truth:
    """A partner slows down; the consumer's retries follow, and load the database."""
    if system.rng.random() < 0.6:
        system.deploy(system.onset, system.partner, "load rules on each request")
    system.timeline.set(system.onset, system.partner.pods[0], extra_time=system.rng.uniform(3, 6))
    route = [system.partner.name, system.consumer.name]
    return behind_the_job(system, route, "slow_dependency", ["restore_dependency", "rollback"])


def lock_contention(system: SimulatedSystem) -> Truth:
    """A transaction is left open on rows that many queries need."""
    system.timeline.set(system.onset, system.database, locked=system.rng.uniform(0.03, 0.08))
    return behind_the_job(system, [], "lock_contention", ["release_lock"])


def disk_full(system: SimulatedSystem) -> Truth:
    """Write-ahead logs stop being archived and fill the database's disk."""
    seconds = system.rng.uniform(900, 1_500)
    system.database.disk_free = 0.12 * Database.DISK
    system.timeline.set(system.onset - seconds, system.database, disk_growth=system.database.disk_free / seconds)
    return behind_the_job(system, [], "disk_full", ["free_disk"])


def poison_message(system: SimulatedSystem) -> Truth:
    """One message cannot be decoded, is redelivered for ever and holds up the rest."""
    system.timeline.set(system.onset, system.consumer, poisoned=True)
    return _behind_the_backlog(system, "poison_message", ["quarantine_message"])


def rebalance_storm(system: SimulatedSystem) -> Truth:
    """Larger batches outlast the poll interval, so the consumer group keeps evicting its members."""
    diff = "-max.poll.records=50\n+max.poll.records=2000\n-max.poll.interval.ms=300000\n+max.poll.interval.ms=10000"
    system.recording.change(system.onset, system.consumer.name, "config", "Raise consumer throughput", diff)
    system.consumer.slots = system.consumer.MEMBERS  # each member handles one record at a time
    # The restart that applies the change leaves the backlog that fills the first large batch.
    system.timeline.set(system.onset, system.consumer, poll_records=2_000, poll_interval=10, paused_for=45)
    return _behind_the_backlog(system, "rebalance_storm", ["stabilise_consumers", "rollback"])


def cache_stampede(system: SimulatedSystem) -> Truth:
    """The cache restarts empty, and the misses overload the database that would refill it."""
    cache = system.cache
    system.recording.change(system.onset, cache.name, "restart", "Restart for a security patch")
    system.timeline.set(system.onset, cache, running=False)
    system.timeline.set(system.onset + 10, cache, running=True)
    truth = behind_the_gateway(system, [cache.name], "cache_stampede", ["warm_cache"])
    truth.innocent.append(system.database.name)
    return truth


def _set_pods(system: SimulatedSystem, service: Service, **settings: object) -> None:
    for pod in service.pods:
        system.timeline.set(system.onset, pod, **settings)


def cpu_saturation(system: SimulatedSystem) -> Truth:
    """A backend's CPU limit is cut below what its traffic needs."""
    backend, millicores = system.backend, system.rng.choice((150, 200))
    diff = f" resources:\n   limits:\n-    cpu: 2000m\n+    cpu: {millicores}m"
    system.recording.change(system.onset, backend.name, "config", "Apply cost recommendations", diff)
    _set_pods(system, backend, cores=millicores / 1e3)
    return behind_the_gateway(system, [backend.name], "cpu_saturation", ["add_capacity", "raise_limit", "rollback"])


def memory_leak(system: SimulatedSystem) -> Truth:
    """A backend keeps a little of every request, stalls in garbage collection and is killed."""
    backend, visitors = system.backend, system.gateway.visitors
    assert visitors is not None
    seconds = system.rng.uniform(1_400, 1_800)
    leak = (Pod.HEAP - Pod.FRESH_HEAP) / (seconds * float(visitors.mean()) * system.api.calls[0].share)
    system.timeline.set(system.onset - 0.65 * seconds, backend.pods[0], leak=leak)
    return behind_the_gateway(system, [backend.name], "memory_leak", ["restart", "rollback"])


def crash_loop(system: SimulatedSystem) -> Truth:
    """A key is renamed in a backend's secret, and the backend can no longer start."""
    backend = system.backend
    diff = "-  name: SIGNING_KEY\n+  name: SIGNING_KEY_V2"
    system.recording.change(system.onset, backend.name, "config", "Rotate secrets", diff)
    _set_pods(system, backend, starts_broken=True)
    return behind_the_gateway(system, [backend.name], "crash_loop", ["rollback", "restart"])


def bad_deploy(system: SimulatedSystem) -> Truth:
    """A new version of a backend fails on part of its requests."""
    system.deploy(system.onset, system.backend, "look up the region once")
    _set_pods(system, system.backend, bug_share=system.rng.uniform(0.2, 0.5))
    return behind_the_gateway(system, [system.backend.name], "bad_deploy", ["rollback"])


def certificate_expiry(system: SimulatedSystem, service: Service | None = None) -> Truth:
    """A backend's certificate runs out. Nothing was changed."""
    service = service or system.backend
    system.certificate_ends[service.name] = system.onset
    system.timeline.set(system.onset, service, certificate_expired=True)
    return behind_the_gateway(system, [service.name], "certificate_expiry", ["renew_certificate"])


def dns_failure(system: SimulatedSystem) -> Truth:
    """The resolver loses its upstream, so a healthy backend cannot be found."""
    resolver = system.resolver
    if system.rng.random() < 0.5:
        diff = " corp.internal:53 {\n-    forward . 10.0.0.2\n+    forward . 10.0.0.53"
        system.recording.change(system.onset, resolver.name, "config", "Update Corefile", diff)
    system.timeline.set(system.onset, resolver, upstream_lost=True)
    truth = behind_the_gateway(system, [resolver.name], "dns_failure", ["restore_dns", "rollback"])
    truth.innocent.append(system.backend.name)
    return truth

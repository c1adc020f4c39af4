"""Single faults in services and queues. Each changes a setting at the onset and says what is then true."""

from scenarios.services.estate import Estate
from scenarios.services.parts import Database, Pod, Service
from scenarios.truth import Cause, Truth


def behind_the_job(estate: Estate, route: list[str], mechanism: str, actions: list[str]) -> Truth:
    """The truth of a fault that reaches the job through the shared database."""
    path = [*route, estate.database.name, estate.job.name]
    return Truth([Cause(path[:1], [mechanism], path, actions)], innocent=path[1:])


def behind_the_gateway(estate: Estate, route: list[str], mechanism: str, actions: list[str]) -> Truth:
    path = estate.path_from(*route)
    return Truth([Cause(path[:1], [mechanism], path, actions)], innocent=path[1:])


def _behind_the_backlog(estate: Estate, mechanism: str, actions: list[str]) -> Truth:
    path = list(dict.fromkeys([estate.consumer.name, estate.backlog_owner]))
    return Truth([Cause(path[:1], [mechanism], path, actions)], innocent=[estate.producer.name, estate.database.name])


def tighten_timeout(estate: Estate, at: float, timeout: float) -> None:
    consumer = estate.consumer
    diff = (
        f"-handler_timeout_ms = {consumer.timeout * 1e3:.0f}\n+handler_timeout_ms = {timeout * 1e3:.0f}\n"
        f"-retry_backoff_ms = {consumer.backoff * 1e3:.0f}\n+retry_backoff_ms = 0"
    )
    estate.recording.change(at, consumer.name, "config", "Tune message handling", diff)
    estate.timeline.set(at, consumer, timeout=timeout, backoff=0)


def retry_storm(estate: Estate) -> Truth:
    """A consumer's timeout is cut too far; its retries load the database that a sync job shares."""
    tighten_timeout(estate, estate.onset, estate.rng.choice((0.075, 0.08, 0.085)))
    return behind_the_job(estate, [estate.consumer.name], "retry_storm", ["rollback", "limit_retries"])


def pool_exhaustion(estate: Estate) -> Truth:
    """The database's connection limit is set below what its clients keep open."""
    database, limit = estate.database, estate.rng.choice((12, 15, 16))
    diff = f"-max_connections = {database.max_connections}\n+max_connections = {limit}"
    estate.recording.change(estate.onset, database.name, "config", "Apply sizing template", diff)
    estate.timeline.set(estate.onset, database, max_connections=limit)
    truth = behind_the_job(estate, [], "pool_exhaustion", ["rollback", "raise_limit"])
    truth.innocent.append(estate.consumer.name)
    return truth


def traffic_surge(estate: Estate) -> Truth:
    """A backfill floods the queue, and the consumer passes the load on to the database."""
    estate.timeline.set(estate.onset, estate.producer, backfill=estate.orders * estate.rng.uniform(5, 9))
    route = [estate.producer.name, estate.queue.name, estate.consumer.name]
    return behind_the_job(estate, route, "traffic_surge", ["throttle"])


def slow_dependency(estate: Estate) -> Truth:
    """A partner slows down; the consumer's retries follow, and load the database."""
    if estate.rng.random() < 0.6:
        estate.deploy(estate.onset, estate.partner, "load rules on each request")
    estate.timeline.set(estate.onset, estate.partner.pods[0], extra_time=estate.rng.uniform(3, 6))
    route = [estate.partner.name, estate.consumer.name]
    return behind_the_job(estate, route, "slow_dependency", ["restore_dependency", "rollback"])


def lock_contention(estate: Estate) -> Truth:
    """A transaction is left open on rows that many queries need."""
    estate.timeline.set(estate.onset, estate.database, locked=estate.rng.uniform(0.03, 0.08))
    return behind_the_job(estate, [], "lock_contention", ["release_lock"])


def disk_full(estate: Estate) -> Truth:
    """Write-ahead logs stop being archived and fill the database's disk."""
    seconds = estate.rng.uniform(900, 1_500)
    estate.database.disk_free = 0.12 * Database.DISK
    estate.timeline.set(estate.onset - seconds, estate.database, disk_growth=estate.database.disk_free / seconds)
    return behind_the_job(estate, [], "disk_full", ["free_disk"])


def poison_message(estate: Estate) -> Truth:
    """One message cannot be decoded, is redelivered for ever and holds up the rest."""
    estate.timeline.set(estate.onset, estate.consumer, poisoned=True)
    return _behind_the_backlog(estate, "poison_message", ["quarantine_message"])


def rebalance_storm(estate: Estate) -> Truth:
    """Larger batches outlast the poll interval, so the consumer group keeps evicting its members."""
    diff = "-max.poll.records=50\n+max.poll.records=2000\n-max.poll.interval.ms=300000\n+max.poll.interval.ms=10000"
    estate.recording.change(estate.onset, estate.consumer.name, "config", "Raise consumer throughput", diff)
    estate.consumer.slots = estate.consumer.MEMBERS  # each member handles one record at a time
    # The restart that applies the change leaves the backlog that fills the first large batch.
    estate.timeline.set(estate.onset, estate.consumer, poll_records=2_000, poll_interval=10, paused_for=45)
    return _behind_the_backlog(estate, "rebalance_storm", ["stabilise_consumers", "rollback"])


def cache_stampede(estate: Estate) -> Truth:
    """The cache restarts empty, and the misses overload the database that would refill it."""
    cache = estate.cache
    estate.recording.change(estate.onset, cache.name, "restart", "Restart for a security patch")
    estate.timeline.set(estate.onset, cache, running=False)
    estate.timeline.set(estate.onset + 10, cache, running=True)
    truth = behind_the_gateway(estate, [cache.name], "cache_stampede", ["warm_cache"])
    truth.innocent.append(estate.database.name)
    return truth


def _set_pods(estate: Estate, service: Service, **settings: object) -> None:
    for pod in service.pods:
        estate.timeline.set(estate.onset, pod, **settings)


def cpu_saturation(estate: Estate) -> Truth:
    """A backend's CPU limit is cut below what its traffic needs."""
    backend, millicores = estate.backend, estate.rng.choice((150, 200))
    diff = f" resources:\n   limits:\n-    cpu: 2000m\n+    cpu: {millicores}m"
    estate.recording.change(estate.onset, backend.name, "config", "Apply cost recommendations", diff)
    _set_pods(estate, backend, cores=millicores / 1e3)
    return behind_the_gateway(estate, [backend.name], "cpu_saturation", ["add_capacity", "raise_limit", "rollback"])


def memory_leak(estate: Estate) -> Truth:
    """A backend keeps a little of every request, stalls in garbage collection and is killed."""
    backend, visitors = estate.backend, estate.gateway.visitors
    assert visitors is not None
    seconds = estate.rng.uniform(1_400, 1_800)
    leak = (Pod.HEAP - Pod.FRESH_HEAP) / (seconds * float(visitors.mean()) * estate.api.calls[0].share)
    estate.timeline.set(estate.onset - 0.65 * seconds, backend.pods[0], leak=leak)
    return behind_the_gateway(estate, [backend.name], "memory_leak", ["restart", "rollback"])


def crash_loop(estate: Estate) -> Truth:
    """A key is renamed in a backend's secret, and the backend can no longer start."""
    backend = estate.backend
    diff = "-  name: SIGNING_KEY\n+  name: SIGNING_KEY_V2"
    estate.recording.change(estate.onset, backend.name, "config", "Rotate secrets", diff)
    _set_pods(estate, backend, starts_broken=True)
    return behind_the_gateway(estate, [backend.name], "crash_loop", ["rollback", "restart"])


def bad_deploy(estate: Estate) -> Truth:
    """A new version of a backend fails on part of its requests."""
    estate.deploy(estate.onset, estate.backend, "look up the region once")
    _set_pods(estate, estate.backend, bug_share=estate.rng.uniform(0.2, 0.5))
    return behind_the_gateway(estate, [estate.backend.name], "bad_deploy", ["rollback"])


def certificate_expiry(estate: Estate, service: Service | None = None) -> Truth:
    """A backend's certificate runs out. Nothing was changed."""
    service = service or estate.backend
    estate.certificate_ends[service.name] = estate.onset
    estate.timeline.set(estate.onset, service, certificate_expired=True)
    return behind_the_gateway(estate, [service.name], "certificate_expiry", ["renew_certificate"])


def dns_failure(estate: Estate) -> Truth:
    """The resolver loses its upstream, so a healthy backend cannot be found."""
    resolver = estate.resolver
    if estate.rng.random() < 0.5:
        diff = " corp.internal:53 {\n-    forward . 10.0.0.2\n+    forward . 10.0.0.53"
        estate.recording.change(estate.onset, resolver.name, "config", "Update Corefile", diff)
    estate.timeline.set(estate.onset, resolver, upstream_lost=True)
    truth = behind_the_gateway(estate, [resolver.name], "dns_failure", ["restore_dns", "rollback"])
    truth.innocent.append(estate.backend.name)
    return truth

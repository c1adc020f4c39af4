"""What applications export and log, in the manner of Micrometer, client_golang or OpenTelemetry."""

from dataclasses import dataclass

import numpy as np

from ops_rca_scenarios.recording import Recording, Signal, Values
from ops_rca_scenarios.services.parts import Call, Pod, Pool, Runtime, Service, late_share
from ops_rca_scenarios.services.workers import Consumer, Producer, SyncJob
from ops_rca_scenarios.wording import phrasebook

BUCKETS = (0.025, 0.1, 0.25, 1, 2.5, 10)


@dataclass(frozen=True)
class Names:
    server: str
    client: str
    status: str
    peer: str
    published: str
    processed: str
    retries: str
    handling: str
    lag: str


NAMES = {
    "micrometer": Names(
        "http_server_requests_seconds",
        "http_client_requests_seconds",
        "status",
        "client_name",
        "app_messages_published_total",
        "app_messages_processed_total",
        "resilience4j_retry_calls_total",
        "app_message_handling_seconds",
        "sync_lag_seconds",
    ),
    "client_golang": Names(
        "http_request_duration_seconds",
        "http_client_request_duration_seconds",
        "code",
        "host",
        "events_published_total",
        "worker_jobs_completed_total",
        "worker_job_retries_total",
        "worker_job_duration_seconds",
        "replication_delay_seconds",
    ),
    "opentelemetry": Names(
        "http_server_request_duration_seconds",
        "http_client_request_duration_seconds",
        "http_response_status_code",
        "server_address",
        "messaging_client_sent_messages_total",
        "celery_task_succeeded_total",
        "celery_task_retried_total",
        "celery_task_runtime",
        "export_lag_seconds",
    ),
}


def say(event: str, dialect: str) -> str:
    return phrasebook(__package__)[event][dialect]


def timer(
    recording: Recording, entity: str, metric: str, rates: Values, seconds: Values, alive: Signal = 1, /, **labels: str
) -> Values:
    counts = recording.events(rates)
    recording.total(entity, f"{metric}_count", counts, alive, **labels)
    recording.total(entity, f"{metric}_sum", counts * seconds * recording.drift(0.05, 30), alive, **labels)
    return counts


def export_service(recording: Recording, service: Service, engine: str, *, brief: bool) -> None:
    name, dialect = service.name, service.runtime.logs
    for pod in service.pods:
        _export_requests(recording, service, pod, histogram=not brief and len(service.pods) == 1)
        if not brief:
            _export_container(recording, service, pod)
            _log_pod_trouble(recording, service, pod)
        for at in recording.moments(np.diff(pod["version"], prepend=0) + (np.diff(pod["running"], prepend=1) > 0)):
            version = pod.versions[int(pod["version"][int(at // recording.tick)])]
            recording.log(at, name, say("started", dialect), name=name, version=version)
    succeeded = service["rate"] * (1 - service["failing"])
    recording.logs(name, say("request", dialect), succeeded / 50, 0.02 if brief else 0.06, ms=service["latency"] * 1e3)
    recording.logs(name, say("flaky", dialect), service["rate"] * service.flaky / 20, 0.05)
    recording.logs(name, say("handshake_failed", dialect), service["handshakes_failed"])
    for call in service.calls:
        _export_call(recording, name, service.runtime, call, brief=brief)
    if service.pool:
        _export_pool(recording, name, service.runtime, service.pool, engine)
    if service.cache:
        recording.edge(name, service.cache.name)


def _export_requests(recording: Recording, service: Service, pod: Pod, *, histogram: bool) -> None:
    name, names = service.name, NAMES[service.runtime.metrics]
    for index, version in enumerate(pod.versions):
        labels = _pod_labels(pod) | ({"version": version} if len(service.pods) > 1 else {})
        alive = pod["running"] * (pod["version"] == index)
        recording.gauge(name, "app_build_info", 1, 0, alive, **(labels | {"version": version}))
        if "version" not in labels:
            if index:
                continue
            alive = pod["running"]
        failed = pod["rate"] * pod["failing"]
        for status, rates in (("200", pod["rate"] - failed), ("500", failed)):
            each = labels | {names.status: status}
            counts = timer(recording, name, names.server, rates, pod["latency"], alive, **each)
            if histogram and service.runtime.metrics != "micrometer":
                _export_buckets(recording, name, f"{names.server}_bucket", counts, pod["latency"], alive, each)


def _export_buckets(
    recording: Recording, name: str, metric: str, counts: Values, latency: Values, alive: Values, labels: dict[str, str]
) -> None:
    chance = recording.noise.random(len(counts))  # one draw for all bounds keeps the buckets cumulative
    for bound in BUCKETS:
        within = 1 - np.array([late_share(typical, bound) for typical in latency.tolist()])
        recording.total(name, metric, np.floor(counts * within + chance), alive, **labels, le=f"{bound:g}")
    recording.total(name, metric, counts, alive, **labels, le="+Inf")


def _pod_labels(pod: Pod) -> dict[str, str]:
    return {"pod": pod.name} | ({"node": pod.node.name} if pod.node else {})


def _export_container(recording: Recording, service: Service, pod: Pod) -> None:
    name, labels, alive = service.name, _pod_labels(pod), pod["running"]
    used = np.minimum(pod["cpu"] * recording.drift(0.04, 30), pod["cores"]) * recording.tick
    throttled = np.clip((np.maximum(pod["cpu"] / pod["cores"], 0) - 0.7) / 0.32, 0, 1)
    heap = np.minimum(pod["heap"] * recording.drift(0.02), Pod.HEAP)
    recording.gauge(name, "up", alive, **labels)
    recording.total(name, "container_cpu_usage_seconds_total", used, alive, **labels)
    recording.total(name, "container_cpu_cfs_periods_total", np.full_like(used, 10 * recording.tick), alive, **labels)
    periods = np.round(10 * recording.tick * throttled)
    recording.total(name, "container_cpu_cfs_throttled_periods_total", periods, alive, **labels)
    recording.gauge(name, "container_memory_working_set_bytes", heap.round(), 0, alive, **labels)
    recording.gauge(name, "kube_pod_container_resource_limits", pod["cores"], **labels, resource="cpu")
    recording.gauge(name, "kube_pod_container_resource_limits", Pod.HEAP, **labels, resource="memory")
    recording.total(name, "kube_pod_container_status_restarts_total", pod["killed"] + pod["crashed"], **labels)
    recording.gauge(name, "kube_pod_container_status_ready", alive, **labels)
    # kube-state-metrics has these series only while they apply.
    waiting = "kube_pod_container_status_waiting_reason"
    recording.gauge(name, waiting, 1, 0, 1 - alive, **labels, reason="CrashLoopBackOff")
    for reason, deaths in (("OOMKilled", pod["killed"]), ("Error", pod["crashed"])):
        terminated = "kube_pod_container_status_last_terminated_reason"
        recording.gauge(name, terminated, 1, 0, np.cumsum(deaths), **labels, reason=reason)
    if service.runtime.metrics == "micrometer":
        pauses = (0.003 + pod["collecting"]) * recording.tick * recording.drift(0.1, 30)
        recording.total(name, "jvm_gc_pause_seconds_sum", pauses, alive, **labels)
    if pod.node:
        recording.edge(name, pod.node.name, relation="runs_on")
    else:
        offset = pod["clock_offset"] + recording.noise.normal(0, 0.0004, len(used))
        recording.gauge(name, "node_timex_offset_seconds", offset)


def _log_pod_trouble(recording: Recording, service: Service, pod: Pod) -> None:
    name, dialect = service.name, service.runtime.logs
    recording.logs(name, say("slow_request", dialect), pod["rate"] * (pod["own"] > 1) / 20, ms=pod["latency"] * 1e3)
    recording.logs(name, say("starved", dialect), (pod["load"] > 1) * (pod["collecting"] == 0) * 0.05)
    recording.logs(name, say("collecting", dialect), pod["collecting"] / 5, ms=pod["collecting"] * 4e3)
    recording.logs(name, say("bug", dialect), pod["bugs"])
    recording.logs(name, say("token_rejected", dialect), pod["rejected"])
    for event, deaths in (("out_of_memory", pod["killed"]), ("start_failed", pod["crashed"])):
        for at in recording.moments(deaths):
            recording.log(at, name, say(event, dialect), name=name)
            recording.log(at + 2, name, say("back_off", "kubelet"), name=name, pod=pod.name)


def _export_call(recording: Recording, name: str, runtime: Runtime, call: Call, *, brief: bool = False) -> None:
    names, target = NAMES[runtime.metrics], call.target.name
    recording.edge(name, target)
    if call.resolver:
        recording.edge(name, call.resolver.name)
    if not brief:
        failed = call["rate"] * call["failing"]
        for status, rates in (("200", call["rate"] - failed), ("503", failed)):
            timer(recording, name, names.client, rates, call["latency"], **{names.peer: target, names.status: status})
    for reason in ("unresolved", "refused", "untrusted", "timeouts", "errors"):
        line = say(f"call_{reason}", runtime.logs)
        recording.logs(name, line, call[reason] / 20, 0.2, target=target, ms=round(call.timeout * 1e3))


def _export_pool(recording: Recording, name: str, runtime: Runtime, pool: Pool, engine: str) -> None:
    recording.edge(name, pool.database.name)
    busy = np.minimum(pool.size, np.round(pool["busy"] * recording.drift(0.1, 10) + 0.2))
    pending = np.floor(pool["rate"] * pool["wait"])
    if runtime.metrics == "micrometer":
        recording.gauge(name, "hikaricp_connections_active", busy)
        recording.gauge(name, "hikaricp_connections_max", pool.size)
        recording.gauge(name, "hikaricp_connections_pending", pending)
        recording.counter(name, "hikaricp_connections_timeout_total", pool["timeouts"])
        timer(recording, name, "hikaricp_connections_acquire_seconds", pool["rate"], pool["wait"])
        timer(recording, name, "hikaricp_connections_usage_seconds", pool["rate"] - pool["timeouts"], pool["held"])
    elif runtime.metrics == "client_golang":
        recording.gauge(name, "go_sql_in_use_connections", busy)
        recording.gauge(name, "go_sql_max_open_connections", pool.size)
        recording.counter(name, "go_sql_wait_count_total", pool["rate"] * (pool["busy"] / pool.size) ** 3)
        waited = pool["rate"] * pool["wait"] * recording.tick * recording.drift(0.1, 30)
        recording.total(name, "go_sql_wait_duration_seconds_total", waited)
    else:
        recording.gauge(name, "db_client_connection_count", busy, state="used")
        recording.gauge(name, "db_client_connection_max", pool.size)
        recording.gauge(name, "db_client_connection_pending_requests", pending)
        recording.counter(name, "db_client_connection_timeouts_total", pool["timeouts"])
        timer(recording, name, "db_client_connection_wait_time_seconds", pool["rate"], pool["wait"])
    database, failed = pool.database, say("query_failed", runtime.logs)
    limit = round(pool.timeout * 1e3)
    recording.logs(name, say("pool_timeout", runtime.logs), pool["timeouts"], ms=limit, size=pool.size)
    for reason, rates in (
        ("client_refused", pool["refused"] * database["running"]),
        ("client_lock_timeout", pool["errors"] * (database["lock_age"] > 0)),
        ("client_disk_full", pool["errors"] * (database["disk_free"] == 0)),
    ):
        recording.logs(name, failed, rates, 0.15, reason=say(reason, engine))


def _export_process(recording: Recording, name: str, cores: Values) -> None:
    recording.gauge(name, "up", 1)
    recording.total(name, "process_cpu_seconds_total", (0.02 + cores) * recording.tick * recording.drift(0.06, 30))
    recording.gauge(name, "process_resident_memory_bytes", (3e8 * recording.drift(0.02, 300)).round())


def export_producer(recording: Recording, producer: Producer) -> None:
    name, dialect, topic = producer.name, producer.runtime.logs, producer.queue.topic
    recording.edge(name, producer.queue.name)
    _export_process(recording, name, producer["published"] * 0.002)
    recording.counter(name, NAMES[producer.runtime.metrics].published, producer["published"])
    recording.logs(name, say("published", dialect), 0.05, topic=topic)
    recording.logs(name, say("backfill", dialect), producer["backfill"] / 1_000, topic=topic)


def export_consumer(recording: Recording, consumer: Consumer, engine: str) -> None:
    name, dialect, queue = consumer.name, consumer.runtime.logs, consumer.queue
    names = NAMES[consumer.runtime.metrics]
    recording.edge(name, queue.name)
    _export_process(recording, name, consumer["attempts"] * 0.002)
    _export_pool(recording, name, consumer.runtime, consumer.pool, engine)
    _export_call(recording, name, consumer.runtime, consumer.call)
    recording.counter(name, names.processed, consumer["done"])
    recording.counter(name, names.retries, consumer["retries"])
    timer(recording, name, names.handling, consumer["attempts"], consumer["latency"])
    recording.logs(name, say("handled", dialect), consumer["done"] / 200, 0.1, ms=consumer["latency"] * 1e3)
    recording.logs(name, say("retrying", dialect), consumer["timeouts"] / 10, 0.5, ms=consumer["timeout"] * 1e3)
    poison = {"topic": queue.topic, "offset": recording.rng.randint(10**6, 10**7)}
    recording.logs(name, say("poison", dialect), consumer["rejected"], **poison)
    if queue.product == "kafka":
        lag = np.round(queue["backlog"] / consumer.MEMBERS + recording.events(3 / recording.tick))
        recording.gauge(name, "kafka_consumer_fetch_manager_records_lag_max", lag)
        recording.total(name, "kafka_consumer_coordinator_rebalance_total", consumer["evicted"])
        for at in recording.moments(consumer["evicted"]):
            for delay, event in enumerate(("poll_timeout", "revoked", "commit_failed", "rejoining")):
                recording.log(at + delay, name, say(event, "kafka"), group=name, topic=queue.topic)


def export_job(recording: Recording, job: SyncJob, engine: str) -> None:
    name, dialect = job.name, job.runtime.logs
    _export_process(recording, name, job["done"] * 0.02)
    _export_pool(recording, name, job.runtime, job.pool, engine)
    recording.gauge(name, NAMES[job.runtime.metrics].lag, job["lag"] + recording.noise.uniform(-2, 2, len(job["lag"])))
    recording.counter(name, "sync_batches_completed_total", job["done"])
    recording.logs(name, say("batch_done", dialect), job["done"] / 25, ms=job["duration"] * 1e3)
    recording.logs(name, say("behind", dialect), (job["lag"] > 45) / 20, seconds=job["lag"])

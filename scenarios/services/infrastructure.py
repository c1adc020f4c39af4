"""What the usual exporters show of databases, brokers, caches, resolvers and nodes, and what those log."""

import numpy as np

from ops_rca_scenarios.recording import Recording
from ops_rca_scenarios.services.applications import say, timer
from ops_rca_scenarios.services.parts import Cache, Database, Node, Resolver, Service
from ops_rca_scenarios.services.workers import Consumer, Queue


def export_database(recording: Recording, database: Database, engine: str) -> None:
    name, alive = database.name, database["running"]
    usable = database["limit"] - database.reserved
    connections = database["connections"]
    wobble = recording.noise.integers(-1, 2, len(usable)) * (connections < usable)
    connections = np.minimum(usable, connections.round() + wobble)
    active = np.minimum(connections, (database["busy"] * recording.drift(0.12, 10)).round())
    failed = database["rate"] * database["failing"]
    locked, full = database["lock_age"] > 0, database["disk_free"] == 0
    if engine == "postgres":
        recording.gauge(name, "pg_up", alive)
        recording.gauge(name, "pg_settings_max_connections", database["limit"], 0, alive)
        recording.gauge(name, "pg_stat_database_numbackends", connections, 0, alive)
        recording.gauge(name, "pg_stat_activity_count", active, 0, alive, state="active")
        longest = np.maximum(database["lock_age"], database["latency"] * 30)
        recording.gauge(name, "pg_stat_activity_max_tx_duration", longest, 0.02, alive)
        recording.gauge(name, "pg_locks_count", database["blocked"].round(), 0, alive, mode="sharelock")
        recording.counter(name, "pg_stat_database_xact_commit", database["rate"] - failed, alive)
        recording.counter(name, "pg_stat_database_xact_rollback", failed + 0.01, alive)
    else:
        recording.gauge(name, "mysql_up", alive)
        recording.gauge(name, "mysql_global_variables_max_connections", database["limit"], 0, alive)
        recording.gauge(name, "mysql_global_status_threads_connected", connections, 0, alive)
        recording.gauge(name, "mysql_global_status_threads_running", active, 0, alive)
        waiting = database["blocked"].round()
        recording.gauge(name, "mysql_global_status_innodb_row_lock_current_waits", waiting, 0, alive)
        recording.counter(name, "mysql_global_status_innodb_row_lock_waits", failed * locked + 0.01, alive)
        recording.counter(name, "mysql_global_status_questions", database["rate"], alive)
        errors = "mysql_global_status_connection_errors_total"
        recording.counter(name, errors, database["refused"] * alive, alive, error="max_connections")
    used = np.minimum(database["cpu"] * recording.drift(0.04, 30), Database.CORES) * recording.tick
    recording.total(name, "process_cpu_seconds_total", used, alive)
    recording.gauge(name, "node_filesystem_avail_bytes", database["disk_free"].round(), mountpoint="/data")
    recording.gauge(name, "node_filesystem_size_bytes", Database.DISK, mountpoint="/data")
    slow = database["rate"] * (database["latency"] > 5 * database.query_time) / 500
    recording.logs(name, say("routine", engine), alive / 40)
    recording.logs(name, say("slow_query", engine), slow, ms=database["latency"] * 2e4)
    recording.logs(name, say("refused", engine), database["refused"] * alive)
    recording.logs(name, say("lock_wait", engine), database["blocked"] / 20, holder=recording.rng.randint(999, 9_999))
    recording.logs(name, say("disk_full", engine), failed * full)
    for at in recording.moments(np.diff(alive, prepend=1) > 0):
        recording.log(at, name, say("started", engine))


def export_queue(recording: Recording, queue: Queue, consumer: Consumer) -> None:
    name = queue.name
    backlog = queue["backlog"].round() + recording.events(6 / recording.tick)
    if queue.product == "rabbitmq":
        labels = {"queue": queue.topic}
        recording.gauge(name, "rabbitmq_queue_messages_ready", backlog, **labels)
        in_flight = np.minimum(consumer["attempts"] * consumer["latency"] * recording.drift(0.1, 10), consumer.slots)
        recording.gauge(name, "rabbitmq_queue_messages_unacked", in_flight.round(), **labels)
        recording.gauge(name, "rabbitmq_queue_consumers", consumer["members"], **labels)
        recording.counter(name, "rabbitmq_queue_messages_published_total", queue["published"], **labels)
        recording.counter(name, "rabbitmq_channel_messages_acked_total", consumer["done"], **labels)
        recording.counter(name, "rabbitmq_channel_messages_redelivered_total", consumer["retries"], **labels)
    else:
        group = {"consumergroup": consumer.name, "topic": queue.topic}
        recording.gauge(name, "kafka_consumergroup_lag", backlog, **group)
        recording.gauge(name, "kafka_consumergroup_members", consumer["members"], consumergroup=consumer.name)
        recording.counter(name, "kafka_consumergroup_current_offset", consumer["done"], **group)
        recording.counter(name, "kafka_topic_partition_current_offset", queue["published"], topic=queue.topic)
        for at in recording.moments(consumer["evicted"]):
            recording.log(at + 1, name, say("rebalancing", "kafka"), group=consumer.name)
    recording.logs(name, say("routine", queue.product), 1 / 40, topic=queue.topic)


def export_cache(recording: Recording, cache: Cache) -> None:
    name, alive = cache.name, cache["running"]
    recording.gauge(name, "redis_up", alive)
    recording.counter(name, "redis_keyspace_hits_total", cache["rate"] * cache["hits"], alive)
    recording.counter(name, "redis_keyspace_misses_total", cache["rate"] * (1 - cache["hits"]), alive)
    recording.gauge(name, "redis_db_keys", (cache["hits"] * 240_000 * recording.drift(0.003)).round(), 0, alive)
    recording.total(name, "redis_uptime_in_seconds", alive * recording.tick, alive)
    recording.logs(name, say("routine", "redis"), alive / 60)
    for at in recording.moments(np.diff(alive, prepend=1) < 0):
        recording.log(at, name, say("stopping", "redis"))
    for at in recording.moments(np.diff(alive, prepend=1) > 0):
        recording.log(at, name, say("started", "redis"))


def export_resolver(recording: Recording, resolver: Resolver) -> None:
    name, failed = resolver.name, resolver["rate"] * resolver["failing"]
    recording.counter(name, "coredns_dns_responses_total", resolver["rate"] - failed, rcode="NOERROR")
    recording.counter(name, "coredns_dns_responses_total", failed, rcode="SERVFAIL")
    recording.counter(name, "coredns_dns_responses_total", 4, rcode="NXDOMAIN")
    timer(recording, name, "coredns_dns_request_duration_seconds", resolver["rate"], resolver["latency"])
    recording.logs(name, say("routine", "coredns"), 1 / 30)
    recording.logs(name, say("upstream_lost", "coredns"), failed)


def export_node(recording: Recording, node: Node) -> None:
    name = node.name
    busy = np.minimum(node["busy"] * recording.drift(0.05, 60) ** (1 - node["busy"]), 1)
    for mode, share in (("idle", 1 - busy), ("user", 0.8 * busy), ("system", 0.2 * busy)):
        recording.total(name, "node_cpu_seconds_total", share * Node.CORES * recording.tick, mode=mode)
    recording.gauge(name, "node_load1", node["runnable"], 0.1)
    waiting = (1.005 - np.minimum(1, Node.CORES / node["runnable"])) * recording.tick * recording.drift(0.03, 30)
    recording.total(name, "node_pressure_cpu_waiting_seconds_total", waiting)
    recording.gauge(name, "node_memory_MemAvailable_bytes", (2e10 * recording.drift(0.02, 300)).round())
    recording.logs(name, say("routine", "kernel"), 1 / 40)
    recording.logs(name, say("starved", "kernel"), (node["runnable"] > 2 * Node.CORES) / 25)


def export_probe(recording: Recording, service: Service, certificate_ends: float) -> None:
    """A blackbox probe opens a new connection each time, and reads no expiry from a handshake that fails."""
    valid = (recording.times + recording.tick < certificate_ends).astype(np.float64)
    answered = valid * np.max([pod["running"] for pod in service.pods], axis=0)
    recording.gauge(service.name, "probe_success", answered)
    expiry = round(recording.start + certificate_ends)
    recording.gauge(service.name, "probe_ssl_earliest_cert_expiry", expiry, 0, answered)

"""What the few series that each scrape target has once say of it: what it is, and where it listens."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ops_rca_connectors.addresses import is_loopback, is_numeric, split_address
from ops_rca_connectors.identity import is_pod_key, stem_of, workload_of
from ops_rca_connectors.prometheus.api import Api
from ops_rca_connectors.prometheus.promql import by, matcher, selector, whole
from ops_rca_connectors.query import Window

LOOK_BACK_SECONDS = 6 * 3600


class Product(NamedTuple):
    marker: str  # metrics that its exporter has, and its clients have not
    kind: str
    ports: tuple[str, ...] = ()  # where it listens unless its series say otherwise
    fronts: str = ""


PRODUCTS = {
    "postgres": Product("pg_up|pg_settings_max_connections|pg_stat_database_numbackends", "database", ("5432",)),
    "pgbouncer": Product("pgbouncer_.*", "pooler", ("6432",), fronts="postgres"),
    "mysql": Product("mysql_up|mysql_global_variables_max_connections", "database", ("3306",)),
    "proxysql": Product("proxysql_up|proxysql_uptime_seconds_total", "pooler", ("6033",), fronts="mysql"),
    "mongodb": Product("mongodb_up", "database", ("27017",)),
    "redis": Product("redis_up|redis_instance_info", "cache", ("6379",)),
    "memcached": Product("memcached_up", "cache", ("11211",)),
    "rabbitmq": Product("rabbitmq_up|rabbitmq_build_info", "broker", ("5672",)),
    "kafka": Product("kafka_brokers", "broker", ("9092",)),
    "nginx": Product("nginx(?:plus)?_up|nginx_vts_info|nginx_ingress_controller_build_info", "proxy", ("80", "443")),
    "haproxy": Product("haproxy_up|haproxy_process_start_time_seconds", "proxy", ("80", "443")),
    "traefik": Product("traefik_config_reloads_total", "proxy", ("80", "443")),
    "caddy": Product("caddy_config_last_reload_successful", "proxy", ("80", "443")),
}
_PROBE, _HOST, _PROCESSES = "probe_success", "node_uname_info|node_load1", "namedprocess_scrape_errors"
_MARKERS = ("up", "target_info", "kube_(?:pod|service)_info", _PROBE, _HOST, _PROCESSES)
_TELLING = ("instance", "server", "tcp_port", "nodename", "pod_ip", "cluster_ip")


class Target(NamedTuple):
    metric: str
    labels: Mapping[str, str]

    @property
    def instance(self) -> str:
        return self.labels.get("instance", "")

    @property
    def is_probe(self) -> bool:
        return self.metric == _PROBE

    @property
    def is_host(self) -> bool:
        return bool(re.fullmatch(_HOST, self.metric))

    @property
    def product(self) -> str | None:
        return next((name for name, one in PRODUCTS.items() if re.fullmatch(one.marker, self.metric)), None)


def read_targets(api: Api, labels: Iterable[str], base: Iterable[str], window: Window) -> list[Target]:
    recent = Window(start=max(window.start, window.end - LOOK_BACK_SECONDS), end=window.end)
    names = matcher("__name__", "=~", "|".join((*_MARKERS, *(one.marker for one in PRODUCTS.values()))))
    seen = f"last_over_time({selector([names, *base])}{whole(recent)})"
    rows = api.instant(f"count {by(('__name__', *labels, *_TELLING))} ({seen})", window.end)
    return [Target(row["metric"].get("__name__", ""), row["metric"]) for row in rows]


def collecting_jobs(targets: Iterable[Target]) -> tuple[str, ...]:
    """Jobs that gather the series of several entities, whatever they are called."""
    jobs: set[str] = set()
    gathered: dict[str, set[str]] = defaultdict(set)
    for target in targets:
        if not (job := target.labels.get("job")):
            continue
        host = split_address(target.instance)[0]
        is_forwarded = target.metric == "target_info" and "exported_job" in target.labels
        if target.metric == _PROCESSES or is_forwarded or (target.is_probe and "://" in target.instance):
            jobs.add(job)
        elif target.product and "://" in target.instance and not is_numeric(host):
            gathered[job].add(workload_of(host.partition(".")[0]))  # one exporter, asked about several servers
        elif target.metric == "up":
            pods = (value for label, value in target.labels.items() if is_pod_key(label))
            workloads = {workload_of(pod) for pod in pods if workload_of(pod) != pod}
            gathered[job] |= {name for name in workloads if stem_of(job.rpartition("/")[2]) not in stem_of(name)}
    return tuple(sorted(jobs | {job for job, names in gathered.items() if len(names) > 1}))


def homes_of(targets: list[Target]) -> Iterator[tuple[Target, str, str]]:
    """Hosts and ports. For an exporter they are those of the server that it measures, as far as they can be told."""
    told = {one.instance for one in targets if one.product and {"server", "tcp_port"} & set(one.labels)}
    elsewhere = {one.instance for one in targets if one.is_probe or one.product or one.metric == _PROCESSES}
    for target in targets:
        labels, (host, port) = target.labels, split_address(target.instance)
        if target.metric.startswith("kube_"):
            if (ip := labels.get("pod_ip") or labels.get("cluster_ip", "")) and is_numeric(ip):
                yield target, ip, ""
        elif target.is_host:
            yield from ((target, name.casefold(), "") for name in (host, labels.get("nodename")) if name)
        elif product := target.product:
            if stated := re.search(r":([0-9]+)$", labels.get("server", "")):
                server = split_address(labels["server"])[0]
                yield target, host if not server or is_loopback(server) else server, stated[1]
            elif "://" in target.instance or "tcp_port" in labels:
                yield target, host, labels.get("tcp_port", port)
            elif target.instance not in told:
                yield from ((target, host, usual) for usual in PRODUCTS[product].ports)
        elif target.metric == "up" and target.instance not in elsewhere:
            yield target, host, port

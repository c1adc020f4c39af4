"""Series as real exporters name them, from samples to signals, limits and holes."""

import numpy as np
import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.coverage import metric_holes
from ops_rca.signals.limits import headroom
from ops_rca.signals.series import signals_of
from tests.support.telemetry import NOTICED, ONSET, SCOPE, STEP, TIMES, counter, curve, series

ROLES = Roles()
KUBELET = {"job": "kubelet", "instance": "10.0.0.4:10250", "namespace": "shop", "image": "api:3"}
STATE = {"job": "kube-state-metrics", "instance": "10.0.7.1:8080", "namespace": "shop", "uid": "7f"}


def flat(metric, value, **labels):
    return series(metric, curve(value, noise=0), **labels)


def total(metric, rate, **labels):
    return series(metric, rate * STEP * np.arange(len(TIMES), dtype=float), **labels)


def room(role, *raw):
    found = headroom(role, signals_of(raw, ROLES), NOTICED, ROLES)
    return found and (pytest.approx(found.high), found.limit)


@pytest.mark.parametrize(
    ("metric", "value", "is_capped"),
    [
        ("system_cpu_load_average_1m_ratio", 8.37, False),
        ("system_cpu_load_average_1m_ratio", 0.95, False),
        ("cpu_pressure_ratio", 0.95, False),
        ("cpu_usage_ratio", 8.37, False),
        ("cpu_usage_ratio", 0.95, True),
        ("process_cpu_usage", 0.95, True),
        ("cpu_percent", 340, False),
    ],
)
def test_only_a_share_is_capped_at_its_whole(metric, value, is_capped):
    assert room("cpu", flat(metric, value)) == ((value, 1) if is_capped else None)


def test_connections_ever_made_are_not_held_against_the_limit():
    limit = flat("mysql_global_variables_max_connections", 151)
    lifetime, now = total("mysql_global_status_connections", 200), flat("mysql_global_status_threads_connected", 12)
    assert room("connections", lifetime, now, limit) == (12, 151)
    assert not room("connections", series("acme_connections", 811_000 + counter(2)), flat("acme_max_connections", 151))


def test_a_pack_pairs_a_usage_with_its_own_limit():
    others = flat("node_memory_MemTotal_bytes", 8e9), flat("jvm_memory_max_bytes", 1e9)
    assert not room("memory", flat("redis_memory_used_bytes", 9e8), *others)
    assert room("memory", flat("redis_memory_used_bytes", 9e8), flat("redis_memory_max_bytes", 2e9), *others) == (
        9e8,
        2e9,
    )


def test_a_containers_usage_meets_the_limit_that_kube_state_metrics_reports():
    limits = [
        flat("kube_pod_container_resource_limits", value, resource=resource, pod=pod, container=container, **STATE)
        for pod, container, resource, value in [
            ("api-0", "app", "memory", 1e8),
            ("api-1", "app", "cpu", 2),
            ("api-1", "app", "memory", 5e8),
            ("api-1", "a-sidecar", "memory", 2e8),
        ]
    ]
    place = {"pod": "api-1", "container": "app", **KUBELET}
    whole_pod = flat("container_memory_working_set_bytes", 9e8, pod="api-1", id="/kubepods/pod7f")
    used = flat("container_memory_working_set_bytes", 4.9e8, **place)
    assert room("memory", used, whole_pod, *limits) == (4.9e8, 5e8)
    assert room("cpu", total("container_cpu_usage_seconds_total", 1.9, **place), *limits) == (1.9, 2)


def test_a_cpu_quota_is_read_in_cores():
    used, quota = total("container_cpu_usage_seconds_total", 0.4), flat("container_spec_cpu_quota", 50_000)
    assert room("cpu", used, quota, flat("container_spec_cpu_period", 100_000)) == (0.4, 0.5)
    assert not room("cpu", used, quota)


@pytest.mark.parametrize(
    ("metric", "rate", "level", "unit"),
    [
        ("pgbouncer_stats_waiting_duration_microseconds_total", 500, 500, "µs/s"),
        ("acme_job_time_microseconds_total", 500, 500, "µs/s"),
        ("acme_lag_ms_total", 500, 500, "ms/s"),
        ("acme_cpu_usage_usec", 500_000, 0.5, "cores"),
        ("process_cpu_time_ns_total", 5e8, 0.5, "cores"),
    ],
)
def test_a_counter_of_time_is_a_rate_in_any_unit(metric, rate, level, unit):
    (signal,) = signals_of([total(metric, rate)], ROLES)
    assert (np.median(signal.values), signal.unit) == (pytest.approx(level), unit)


def test_a_counter_of_time_over_its_count_is_a_mean():
    raw = total("mongodb_ss_opLatencies_latency", 8000), total("mongodb_ss_opLatencies_ops", 20)
    (mean,) = (signal for signal in signals_of(raw, ROLES) if signal.role == "latency")
    assert (np.median(mean.values), mean.unit) == (400, "µs")


def test_the_servers_type_comes_before_the_shape_and_a_packs_before_the_servers():
    def unit(metric, type):
        return signals_of([total(metric, 2).model_copy(update={"type": type})], ROLES)[0].unit

    assert [unit("acme_widgets", None), unit("acme_widgets", "gauge")] == ["/s", ""]
    assert unit("kafka_topic_partition_current_offset", "gauge") == "/s"


def stuck(values):
    return np.where(TIMES < ONSET, values, values[TIMES < ONSET][-1])


def holes(*raw):
    return [hole.reason for hole in metric_holes("api", signals_of(raw, ROLES), SCOPE)]


def test_an_exporter_is_frozen_only_if_a_restless_level_stands_still_with_all_else():
    idle = series("http_requests_total", stuck(counter(20))), series("jobs_processed_total", stuck(counter(5)))
    memory = series("process_resident_memory_bytes", stuck(curve(1e8)))
    assert holes(*idle, memory) == ["frozen"]
    assert holes(*idle, flat("process_max_fds", 1024)) == []
    assert holes(*idle, series("http_requests_in_flight", curve(8, 0))) == []
    assert holes(*idle, memory, series("process_cpu_seconds_total", (TIMES - TIMES[0]) // 200 / 100)) == []

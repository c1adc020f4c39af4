"""The cases, their truth, and the order in which each copy of the stack goes through them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

import faults
from changes import bad_release, bad_setting
from stack import Stack


@dataclass(frozen=True)
class Case:
    name: str
    causes: tuple[str, ...] = ()  # Empty for a healthy window.
    inject: Callable[[Stack], AbstractContextManager[None]] = lambda _: nullcontext()
    quote: str | None = None
    harmless: dict[int, str] = field(default_factory=dict)  # Seconds from the injection: change.
    alert: str = "apache"
    gradual: bool = False  # The onset is the first failed request, not the injection.
    long: bool = False
    topology: bool = True
    traffic: float = 1.0
    aftermath: bool = False  # A healthy window that follows the previous case's repair at once.


LANES = [
    [
        Case("healthy"),
        Case(
            "service_killed",
            ("scheduling",),
            lambda s: faults.killed(s, "scheduling"),
            "Connection refused",
            {-35: "deploy portal"},
        ),
        Case(
            "wrong_db_user",
            ("records",),
            lambda s: bad_setting(s, "records", "Use the per-environment database account", DB_USER="records_prod"),
            "Access denied",
            {-20: "mariadb"},
            topology=False,
        ),
        Case("worker_hung", ("notifier",), lambda s: faults.hung(s, "notifier"), alert="notifier", long=True),
        Case("table_locked", ("mariadb",), faults.table_locked, harmless={-25: "scheduling"}),
        Case("healthy_after_recovery", aftermath=True),
        Case(
            "third_party_slow",
            ("coverhub",),
            lambda s: faults.third_party(s, LATENCY="3.2"),
            harmless={-50: "deploy notifier"},
        ),
        Case(
            "deploy_throws",
            ("scheduling",),
            lambda s: bad_release(s, "scheduling", "null_pointer", ": book by referral"),
            "NullPointerException",
            {-15: "portal", 20: "deploy reports"},
            long=True,
        ),
        Case("healthy_traffic_doubled", traffic=2.0, topology=False),
        Case("replica_stale_address", ("portal",), faults.stale_replica, "Name or service not known", {-40: "records"}),
        Case(
            "sibling_takes_all_connections",
            ("reports",),
            lambda s: faults.job(s, "statements"),
            "Too many connections",
            gradual=True,
        ),
        Case(
            "flag_multiplies_calls",
            ("portal",),
            lambda s: bad_setting(s, "portal", "Enable alternative slots", FEATURE_ALTERNATIVE_SLOTS="true"),
            harmless={-30: "scheduling"},
            topology=False,
        ),
        Case(
            "disk_full",
            ("records", "vm-clinic-1"),
            faults.volume_full,
            "No space left on device",
            {-20: "apache"},
            long=True,
        ),
        Case("queue_killed", ("beanstalkd",), lambda s: faults.killed(s, "beanstalkd"), "Connection refused"),
        Case(
            "descriptor_leak",
            ("records",),
            lambda s: bad_release(s, "records", "file_leak"),
            "Too many open files",
            {-45: "deploy portal"},
            gradual=True,
        ),
        Case("replica_hung", ("portal",), lambda s: faults.hung(s, "portal-1"), topology=False),
    ],
    [
        Case("healthy_deploy", harmless={0: "deploy portal"}),
        Case("index_lost", ("mariadb",), faults.index_lost, harmless={-30: "records"}),
        Case("service_hung", ("records",), lambda s: faults.hung(s, "records"), topology=False),
        Case(
            "pool_leak",
            ("scheduling",),
            lambda s: bad_release(s, "scheduling", "pool_leak"),
            "Connection is not available",
            {-25: "mariadb"},
            gradual=True,
            long=True,
        ),
        Case(
            "worker_wrong_tube",
            ("notifier",),
            lambda s: bad_setting(s, "notifier", "Namespace queue names", restart=True, TUBE="clinic.notifications"),
            harmless={-40: "deploy portal"},
            alert="notifier",
        ),
        Case(
            "healthy_batch_job",
            inject=lambda s: faults.job(s, "visit_export", "Run the quarterly visit export", guilty=False),
            long=True,
        ),
        Case(
            "backfill_holds_row_locks",
            ("reports",),
            lambda s: faults.job(s, "room_backfill", "Run one-off job room_backfill"),
            "Lock wait timeout exceeded",
            {-20: "portal"},
        ),
        Case(
            "third_party_rate_limits",
            ("coverhub",),
            lambda s: faults.third_party(s, THROTTLED_SHARE="0.7"),
            "rate limit exceeded",
            {-30: "scheduling"},
            long=True,
        ),
        Case("wrong_backend_port", ("apache",), faults.wrong_backend_port, "Connection refused", {-35: "records"}),
        Case("healthy_after_rollback", aftermath=True, topology=False),
        Case(
            "deploy_slows",
            ("records",),
            lambda s: bad_release(s, "records", "serial_audit", ": durable audit trail"),
            harmless={-20: "apache", 15: "notifier"},
        ),
        Case("database_read_only", ("mariadb",), faults.read_only, "read-only", topology=False),
        Case(
            "sibling_floods_queue",
            ("reports",),
            faults.queue_flooded,
            harmless={-45: "deploy notifier"},
            alert="notifier",
        ),
        Case(
            "timeout_too_low",
            ("portal",),
            lambda s: bad_setting(s, "portal", "Fail fast on slow backends", HTTP_TIMEOUT="0.1"),
            "ReadTimeout",
            {-50: "deploy reports"},
        ),
        Case(
            "database_killed",
            ("mariadb",),
            lambda s: faults.killed(s, "mariadb"),
            "Connection refused",
            {-15: "records"},
            long=True,
        ),
    ],
]

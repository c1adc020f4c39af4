"""The cases, in the order in which each copy of the stack records them."""

from dataclasses import dataclass, field

import build
import faults
from harmless import Action, deploy, extend_hsts, raise_margin, raise_prefetch, reprice, widen_sample

ERRORS = ("traefik", "Error rate at the front door is high")
LATENCY = ("traefik", "Latency at the front door is high")
LABELS = ("labeler", "Labels are late")


@dataclass(frozen=True)
class Case:
    name: str
    alert: tuple[str, str]
    causes: tuple[str, ...] = ()
    inject: faults.Injection = field(default_factory=faults.nothing)
    harmless: dict[int, Action] = field(default_factory=dict)  # by seconds from the onset
    must_quote: str | None = None
    traffic: float = 1.0
    long: bool = False
    topology: bool = True
    quiet_seconds: int = 160  # from the previous repair to this onset


LANES = (
    (
        Case(
            "process_killed",
            ERRORS,
            ("rates",),
            faults.killed("rates", 8080),
            {-35: deploy("shipments", "reword validation messages")},
            must_quote="connection refused",
        ),
        Case(
            "poison_message",
            LABELS,
            ("labeler",),
            faults.poison_message(),
            {-50: widen_sample},
            must_quote="slice bounds out of range",
        ),
        Case(
            "store_quota_full",
            ERRORS,
            ("etcd",),
            faults.store_quota_full(),
            {-20: raise_prefetch},
            must_quote="database space exceeded",
            topology=False,
        ),
        Case(
            "deploy_slows",
            LATENCY,
            ("rates",),
            faults.released(build.SLEEPS, "exponential backoff for carrier calls", show_code=True),
            {-25: extend_hsts},
            long=True,
        ),
        Case("healthy_deploy", ERRORS, harmless={0: deploy("shipments", "update dependencies")}),
        Case(
            "third_party_rate_limit",
            ERRORS,
            ("postlink",),
            faults.carrier_set("seconds_between_calls", 2.0),
            {-45: raise_margin},
            must_quote="429 Too Many Requests",
            quiet_seconds=140,
        ),
        Case(
            "wrong_port",
            ERRORS,
            ("shipments",),
            faults.configured("shipments", "RATES_URL", "http://rates:8008", "Take service URLs from shared values"),
            {-15: deploy("tracking", "update base image")},
            must_quote="connection refused",
            topology=False,
        ),
        Case("consumer_hung", LABELS, ("labeler",), faults.hung("labeler"), long=True),
        Case("healthy_batch_job", LATENCY, harmless={0: lambda _: reprice(rows=500, workers=1)}, topology=False),
    ),
    (
        Case(
            "fd_limit",
            LABELS,
            ("labeler",),
            faults.descriptors_exhausted("labeler"),
            {-60: deploy("tracking", "add a security.txt link")},
            must_quote="too many open files",
        ),
        Case(
            "channel_leak",
            ERRORS,
            ("shipments",),
            faults.released(build.LEAKS, "make the publisher safe under concurrency"),
            {-40: raise_prefetch},
            must_quote="channel id space exhausted",
        ),
        Case("sibling_backfill", LATENCY, ("reports",), faults.backfill(), {-70: extend_hsts}),
        Case(
            "broker_memory_alarm",
            ERRORS,
            ("rabbitmq",),
            faults.broker_memory_alarm(),
            {-30: deploy("shipments", "tidy request logging")},
            must_quote="memory resource limit alarm",
            long=True,
        ),
        Case(
            "deploy_panics",
            ERRORS,
            ("tracking",),
            faults.released(build.PANICS, "show parcel contents to the recipient"),
            {-12: raise_margin, 20: widen_sample},
            must_quote="nil pointer dereference",
            topology=False,
        ),
        Case("store_hung", ERRORS, ("etcd",), faults.hung("etcd"), {-55: deploy("tracking", "update dependencies")}),
        Case("healthy_after_recovery", ERRORS, long=True, quiet_seconds=45),
        Case(
            "disk_full",
            LABELS,
            ("labeler", "node-1"),
            faults.spool_full(),
            {-30: deploy("shipments", "update base image")},
            must_quote="no space left on device",
            quiet_seconds=140,
        ),
        Case(
            "timeout_too_short",
            ERRORS,
            ("shipments",),
            faults.configured("shipments", "RATES_TIMEOUT", "120ms", "Align client timeouts with the SLO"),
            {-22: deploy("rates", "update base image")},
            must_quote="Client.Timeout exceeded",
        ),
        Case("healthy", LABELS),
    ),
    (
        Case(
            "flag_multiplies_calls",
            LATENCY,
            ("shipments",),
            faults.configured("shipments", "FEATURE_FLEXIBLE_PICKUP", "true", "Enable flexible pickup for everyone"),
            {-48: deploy("rates", "update dependencies")},
        ),
        Case(
            "wrong_broker_password",
            LABELS,
            ("labeler",),
            faults.wrong_secret(
                "labeler", "AMQP_URL", "amqp://labeler:wrong@rabbitmq:5672/", "Rotate the labeler's broker secret"
            ),
            {15: extend_hsts},
            must_quote="username or password not allowed",
            topology=False,
        ),
        Case(
            "broker_killed",
            ERRORS,
            ("rabbitmq",),
            faults.killed("rabbitmq", 5672),
            {-40: deploy("labeler", "update base image")},
            must_quote="connection refused",
        ),
        Case("replica_starved", LATENCY, ("shipments",), faults.starved("shipments-2"), {-28: raise_margin}, long=True),
        Case("healthy_doubled_traffic", LATENCY, traffic=2.0),
        Case(
            "third_party_slow",
            LATENCY,
            ("postlink",),
            faults.carrier_set("extra_seconds", 1.2),
            {-33: deploy("tracking", "fix a typo in the status page")},
            quiet_seconds=150,
        ),
        Case(
            "front_door_rate_limit",
            ERRORS,
            ("traefik",),
            faults.routed("period: 1s", "period: 1m", "State rate limits per minute, as the API docs do"),
            {-18: deploy("shipments", "rename internal helpers")},
            long=True,
        ),
        Case(
            "unrecorded_deploy_slows_consumer",
            LABELS,
            ("labeler",),
            faults.released(build.LAGS, None),
            {-65: widen_sample},
            topology=False,
        ),
        Case("healthy_config_changes", LATENCY, harmless={-20: extend_hsts, 0: raise_prefetch, 10: widen_sample}),
    ),
)

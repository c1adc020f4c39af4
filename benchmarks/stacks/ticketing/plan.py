"""The cases, their truth, and the order in which each copy of the stack plays them."""

from collections.abc import Callable
from dataclasses import dataclass

import faults as f
import harmless as h
from changes import Operator, Undo
from layout import FRONT_DOOR, HOST, THIRD_PARTY, WORKER

LONG = 620


@dataclass(frozen=True)
class Case:
    name: str
    inject: Callable[[Operator], Undo] | None = None
    causes: tuple[str, ...] = ()
    quote: str | None = None
    harmless: tuple[tuple[int, Callable[[Operator], None]], ...] = ()  # seconds from the onset, and what happens
    alert_on: str = FRONT_DOOR
    quiet: int = 140  # seconds to wait before the onset
    history: int = 140  # seconds exported before the onset
    traffic: float = 1
    topology: bool = True


def fault(inject: Callable[[Operator], Undo], *causes: str, **options: object) -> Case:
    return Case(inject.__name__, inject, causes, **options)


COPIES = [
    [
        fault(f.deploy_throws, "orders", quote="Cannot read properties of undefined", harmless=((-50, h.banner),)),
        fault(f.dropped_index, "mariadb", harmless=((-55, h.web_release),)),
        fault(f.replica_stalls, "web", history=LONG),
        Case("healthy_deploy", harmless=((0, h.orders_release),)),
        fault(f.disk_full, WORKER, HOST, quote="no space left on device", alert_on=WORKER),
        fault(f.third_party_rate_limits, THIRD_PARTY, quote="status code 429", harmless=((-70, h.cache_ttl),)),
        fault(f.wrong_port, "web", quote="ECONNREFUSED", topology=False, harmless=((-40, h.worker_release),)),
        fault(f.pool_leak, "inventory", history=LONG, harmless=((-30, h.orders_dependencies),)),
        fault(f.proxy_timeout_unit, "haproxy", harmless=((-60, h.new_table),)),
        fault(f.rows_locked, "mariadb", quote="Lock wait timeout exceeded", harmless=((-25, h.inventory_release),)),
        Case("healthy", history=LONG),
        fault(f.orders_hung, "orders", topology=False, harmless=((-15, h.web_release),)),
    ],
    [
        fault(f.flag_multiplies_queries, "web", harmless=((-45, h.cache_ttl),)),
        fault(f.descriptor_limit, "orders", quote="EMFILE", topology=False),
        fault(f.connection_leak, WORKER, quote="Too many connections", harmless=((-35, h.orders_release),)),
        fault(f.cache_killed, "memcached", history=LONG, harmless=((-20, h.banner),)),
        Case("healthy_traffic_doubled", traffic=2),
        Case("healthy_batch_job", harmless=((0, h.sales_report),), topology=False),
        fault(f.deploy_slows, "inventory", topology=False, harmless=((20, h.worker_release),)),
        fault(f.third_party_slow, THIRD_PARTY, history=LONG, harmless=((-90, h.orders_dependencies),)),
        fault(f.poison_job, WORKER, quote="in JSON at position", alert_on=WORKER, harmless=((-65, h.new_table),)),
        fault(f.inventory_killed, "inventory", harmless=((-40, h.proxy_client_timeout),)),
        Case("healthy_after_recovery", quiet=5, history=240),
        fault(f.wrong_password, "orders", quote="Access denied for user", quiet=60),
        fault(f.database_read_only, "mariadb", quote="--read-only option", history=LONG, topology=False),
    ],
]

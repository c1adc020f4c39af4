"""Everyday faults, most of them built so that they are confirmed. A test adds or takes away one thing."""

from tests.support.built import System
from tests.support.telemetry import ONSET

KEY_ERROR = """Traceback (most recent call last):
  File "/app/cart.py", line 41, in total
    price = item["unit_price"]
KeyError: 'unit_price'"""
RENAMED_FIELD = '-    price = item["price"]\n+    price = item["unit_price"]'
MORE_RETRIES = "-max_retries: 2\n+max_retries: 50"
HARMLESS = ("Raise log retention", "-retention_days: 7\n+retention_days: 14")


def healthy():
    return System("web>api>store").well("web", "api", "store")


def slow_store():
    """The store is slow and says so, and its callers wait for it."""
    return healthy().slow("web").slow("api").slow("store").says("store", "slow request {n}", level="WARN")


def failing_api():
    """Half of the requests fail at api, and so at web. Nothing says why."""
    system = System("web>api>store", title="requests fail").well("web", "api", "store")
    return system.failing("web").failing("api")


def bad_deploy():
    return failing_api().says("api", KEY_ERROR).changed("api", "Release 2.1", RENAMED_FIELD)


def dead_store():
    system = failing_api().without("store").gauge("store", "up", 1, 0, noise=0)
    return system.says("api", "dial tcp store:7000: connect: connection refused")


def full_database(at=ONSET):
    """web is refused by db, which has five times its usual load. Nothing yet shows that worker sends it."""
    system = System("web>db", "worker>db", title="requests fail").well("web", "worker").failing("web", at=at)
    system.postgres("db", connections=100, queries=500, at=at)
    return system.says("db", "FATAL: sorry, too many clients already", at)


def retrying(system, at=ONSET):
    system.counter("worker", "task_retries_total", 0.1, 80, at)
    return system.says("worker", "task {n} failed, retrying", at, level="WARN")


def retry_storm():
    return retrying(full_database()).changed("worker", "Retry harder", MORE_RETRIES)


def network():
    """Transfers from host over r1 to r2 time out. Nothing yet shows why, and r2 has no telemetry."""
    system = System("host", title="transfers time out").counter("host", "timeouts_total", 0.01, 5)
    return system.link("host", "eth0", "r1", "eth0").link("r1", "eth1", "r2", "eth0")

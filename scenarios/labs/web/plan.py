"""The windows of a run, in order, with the truth about each."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from ops_rca_scenarios.labs.web import faults, host

# A program may be named as its job, its scraped address or the address that its callers use.
STOREFRONT_1 = ("storefront-1", "localhost:8001", "127.0.0.1:8001")
STOREFRONT_2 = ("storefront-2", "localhost:8002", "127.0.0.1:8002")
CATALOG = ("catalog", "localhost:8010", "127.0.0.1:8010")
ORDERS = ("orders", "localhost:8020", "127.0.0.1:8020")
REDIS = ("redis", "redis-server", "localhost:9121", "127.0.0.1:6379")
PGBOUNCER = ("pgbouncer", "localhost:9127", "127.0.0.1:6432")
POSTGRES = ("postgres", "postgresql", "localhost:9187", "127.0.0.1:5432")
HOST = (host.NAME, "node", "localhost:9100")
PROVIDER = (host.PROVIDER, f"{host.PROVIDER}:443", "paylane")

_LOOKUP = '    if cached := products.get(f"product:{number}"):\n'
_HISTORY = '    with database() as db:\n        return db.execute(query, [request.args["email"]]).fetchall()\n'
THROWS = [
    ("    charge = answer.json()\n", '    charge = answer.json()\n    order["coupon"] = order["coupon"].upper()\n')
]
SLOWS = [("import json\n", "import json\nimport time\n"), (_LOOKUP, f"    time.sleep(1.2)\n{_LOOKUP}")]
LEAKS_MEMORY = [
    ("products = cache()\n", "products = cache()\nimages = []\n"),
    (_LOOKUP, f"    images.append(bytearray(4096 * 3072 * 4))\n{_LOOKUP}"),
]
LEAKS_CONNECTIONS = [
    ("app = create_app(__name__)\n", "app = create_app(__name__)\ncursors = []\n"),
    (
        _HISTORY,
        '    cursors.append(cursor := database().execute(query, [request.args["email"]]))\n'
        "    return cursor.fetchall()\n",
    ),
]


@dataclass(frozen=True)
class Case:
    name: str
    fault: str
    inject: Callable[[faults.Shop], AbstractContextManager[None]]
    culprits: tuple[str, ...] = ()  # none for a healthy window
    quote: str | None = None
    gradual: bool = False  # harm begins some time after the injection


CASES = {
    case.name: case
    for case in (
        Case(
            "killed",
            "catalog is killed",
            partial(faults.killed, service="catalog"),
            CATALOG,
            "Connection refused",
        ),
        Case(
            "provider-slow",
            "the payment provider takes about 2.5 s",
            partial(faults.provider_misbehaves, seconds=2.5),
            PROVIDER,
            "Read timed out",
        ),
        Case(
            "cache-full",
            "keys that never expire fill Redis to maxmemory",
            faults.cache_full,
            REDIS,
            "command not allowed when used memory",
        ),
        Case(
            "deploy-throws",
            "a release of orders throws at checkout",
            partial(faults.bad_release, service="orders", edits=THROWS),
            ORDERS,
            "KeyError",
        ),
        Case(
            "lock-held",
            "an uncommitted ALTER TABLE holds the lock on products",
            faults.lock_held,
            (*POSTGRES, "backoffice"),
            "still waiting for AccessShareLock",
        ),
        Case("harmless-deploy", "a rolling release of storefront", faults.harmless_release),
        Case(
            "sick-replica",
            "storefront-2 restarts without its template",
            partial(faults.template_missing, replica="storefront-2"),
            (*STOREFRONT_2, "storefront"),
            "TemplateNotFound",
        ),
        Case(
            "disk-full",
            "the volume for invoices fills up",
            faults.disk_full,
            (*ORDERS, *HOST),
            "No space left on device",
        ),
        Case(
            "deploy-slows",
            "a release of catalog adds 1.2 s to each product",
            partial(faults.bad_release, service="catalog", edits=SLOWS),
            CATALOG,
        ),
        Case(
            "certificate-expired",
            "the payment provider's certificate expires",
            faults.certificate_expired,
            PROVIDER,
            "certificate has expired",
        ),
        Case(
            "descriptor-limit",
            "PgBouncer's limit of open files falls below what it uses",
            partial(faults.descriptors_exhausted, name="pgbouncer"),
            PGBOUNCER,
            "Too many open files",
        ),
        Case(
            "hung",
            "orders is stopped with SIGSTOP",
            partial(faults.hung, service="orders"),
            ORDERS,
            "Read timed out",
        ),
        Case("doubled-traffic", "twice as many visitors", faults.traffic_doubled),
        Case(
            "wrong-password",
            "catalog is deployed with a wrong database password",
            partial(
                faults.bad_release,
                service="catalog",
                env={"DATABASE_URL": "postgresql://catalog:outdated@127.0.0.1:6432/shop"},
            ),
            CATALOG,
            "password authentication failed",
        ),
        Case(
            "index-lost",
            "the index for a customer's purchases becomes invalid",
            faults.index_lost,
            POSTGRES,
            "FROM purchases",
        ),
        Case(
            "wrong-port",
            "storefront is deployed with a wrong port for orders",
            partial(faults.bad_release, service="storefront", env={"ORDERS_URL": "http://127.0.0.1:8200"}),
            ("storefront", *STOREFRONT_1, *STOREFRONT_2),
            "Connection refused",
        ),
        Case(
            "rate-limit",
            "the payment provider answers most charges with 429",
            partial(faults.provider_misbehaves, throttled=0.8),
            PROVIDER,
            "429",
        ),
        Case("backup", "pg_dump and a Redis snapshot", faults.backup),
        Case(
            "memory-limit",
            "a release of catalog leaks memory up to its limit",
            partial(faults.bad_release, service="catalog", edits=LEAKS_MEMORY),
            CATALOG,
            "MemoryError",
            gradual=True,
        ),
        Case(
            "connection-leak",
            "a release of orders leaks connections until its PgBouncer pool is empty",
            partial(faults.bad_release, service="orders", edits=LEAKS_CONNECTIONS),
            ORDERS,
            "query_wait_timeout",
            gradual=True,
        ),
    )
}

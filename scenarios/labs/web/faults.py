"""The injections. Each is a context manager: entering it starts the trouble, leaving it repairs the shop."""

import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from pathlib import Path

import psycopg
import redis

from ops_rca_scenarios.labs.processes import as_user, program, run
from ops_rca_scenarios.labs.servers import postgres_binaries
from ops_rca_scenarios.labs.web import host
from ops_rca_scenarios.labs.web.load import Load
from ops_rca_scenarios.labs.web.stack import ADMIN_URL, REDIS_URL, Edit, Stack, sql


@dataclass(frozen=True)
class Shop:
    stack: Stack
    load: Load


@contextmanager
def killed(shop: Shop, service: str) -> Iterator[None]:
    shop.stack.send(service, signal.SIGKILL)
    shop.stack.processes[service].wait()
    yield
    shop.stack.launch(service, service)


@contextmanager
def hung(shop: Shop, service: str) -> Iterator[None]:
    shop.stack.send(service, signal.SIGSTOP)
    yield
    shop.stack.send(service, signal.SIGKILL)
    shop.stack.processes[service].wait()
    shop.stack.launch(service, service)


@contextmanager
def template_missing(shop: Shop, replica: str) -> Iterator[None]:
    (host.ROOT / replica / "shop/templates/page.html").unlink()
    shop.stack.restart("storefront", replica)
    yield
    shop.stack.install("storefront", replica)
    shop.stack.restart("storefront", replica)


@contextmanager
def bad_release(
    shop: Shop, service: str, edits: Sequence[Edit] = (), env: Mapping[str, str] | None = None
) -> Iterator[None]:
    shop.stack.deploy(service, edits, env)
    yield
    shop.stack.deploy(service)


@contextmanager
def provider_misbehaves(shop: Shop, **conduct: float) -> Iterator[None]:
    shop.stack.set_provider(**conduct)
    yield
    shop.stack.set_provider()


@contextmanager
def certificate_expired(_: Shop) -> Iterator[None]:
    # gunicorn reads the certificate again for each connection.
    host.issue_certificate(host.PROVIDER, timedelta(seconds=-1))
    yield
    host.issue_certificate(host.PROVIDER)


@contextmanager
def disk_full(_: Shop) -> Iterator[None]:
    archive = host.INVOICES / "archive.tar"
    with suppress(OSError), archive.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))
            time.sleep(0.05)
    yield
    archive.unlink()


@contextmanager
def descriptors_exhausted(shop: Shop, name: str) -> Iterator[None]:
    pid = shop.stack.processes[name].pid
    prlimit = [*as_user("nobody"), program("prlimit"), f"--pid={pid}"]
    usual = run(*prlimit, "--nofile", "--output=SOFT", "--noheadings").strip()
    # The limit is on a descriptor's number, so it must lie below every gap that closed connections have left.
    run(*prlimit, "--nofile=8:")
    yield
    run(*prlimit, f"--nofile={usual}:")


def _cache() -> redis.Redis:
    """On a busy machine, Redis can take longer to answer than its client waits by default."""
    return redis.Redis.from_url(REDIS_URL, socket_timeout=60)


@contextmanager
def cache_full(_: Shop) -> Iterator[None]:
    with _cache() as cache:
        with suppress(redis.ResponseError):
            for number in count():
                cache.setrange(f"feed:{number}", 1_500_000, "x")
                time.sleep(0.15)
        yield
        cache.delete(*cache.scan_iter("feed:*"))


@contextmanager
def index_lost(_: Shop) -> Iterator[None]:
    # The state that a failed concurrent build leaves. Unlike a dropped index, it is repaired at once.
    mark = "UPDATE pg_index SET indisvalid = {} WHERE indexrelid = 'purchases_email_idx'::regclass"
    sql(mark.format("false"))
    yield
    sql(mark.format("true"))


@contextmanager
def lock_held(_: Shop) -> Iterator[None]:
    with closing(psycopg.connect(ADMIN_URL, application_name="psql")) as session:
        session.execute("ALTER TABLE products ADD COLUMN brand text")
        yield


@contextmanager
def harmless_release(shop: Shop) -> Iterator[None]:
    shop.stack.deploy("storefront", [('"Welcome"', '"Welcome back"')])
    yield


@contextmanager
def traffic_doubled(shop: Shop) -> Iterator[None]:
    shop.load.rate *= 2
    yield
    shop.load.rate /= 2


@contextmanager
def backup(_: Shop) -> Iterator[None]:
    command: list[str | Path] = [postgres_binaries() / "pg_dump", "-f", host.ROOT / "run/shop.sql", ADMIN_URL]
    with subprocess.Popen(command), _cache() as cache:
        cache.bgsave()
        yield

"""Start, stop and deploy the shop's programs, as its service manager and deploy script would."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ops_rca_scenarios.labs.processes import as_user, hand_over, program, run, wait_until
from ops_rca_scenarios.labs.servers import postgres_binaries
from ops_rca_scenarios.labs.web.host import ETC, INVOICES, LOGS, NAME, PROVIDER, ROOT, SITE, TLS

APPS = Path(__file__).with_name("apps")
REPLICAS = {
    "storefront": {"storefront-1": 8001, "storefront-2": 8002},
    "catalog": {"catalog": 8010},
    "orders": {"orders": 8020},
}
REDIS_URL = "redis://127.0.0.1:6379/0"
ADMIN_URL = "postgresql://backoffice@127.0.0.1:5432/shop"
ENVIRONMENT = {
    "storefront": {
        "CATALOG_URL": "http://127.0.0.1:8010",
        "ORDERS_URL": "http://127.0.0.1:8020",
        "REDIS_URL": REDIS_URL,
    },
    "catalog": {"DATABASE_URL": "postgresql://catalog:catalog-lab@127.0.0.1:6432/shop", "REDIS_URL": REDIS_URL},
    "orders": {
        "DATABASE_URL": "postgresql://orders:orders-lab@127.0.0.1:6432/shop",
        "PAYMENTS_URL": f"https://{PROVIDER}",
        "REQUESTS_CA_BUNDLE": str(TLS / "ca.crt"),
        "INVOICE_DIR": str(INVOICES),
    },
}
MEMORY_LIMIT = 768 << 20
CONDUCT = ROOT / "run/provider.json"
SPANS = ROOT / "run/spans.jsonl"  # every replica appends to it, a batch in one write
_COLLECTORS = ("cpu", "diskstats", "filefd", "filesystem", "loadavg", "meminfo", "netdev", "netstat", "uname", "vmstat")
EXPORTERS = {
    "nginx": "-web.listen-address=127.0.0.1:9113 -nginx.scrape-uri=http://127.0.0.1:8080/stub_status",
    "redis": "-web.listen-address=127.0.0.1:9121 -redis.addr=redis://127.0.0.1:6379",
    # Debian's exporter asks for a column of SHOW STATS that PgBouncer no longer has. Naming no real database
    # leaves it the totals of SHOW LISTS.
    "pgbouncer": "--host=127.0.0.1 --pgbouncer-host=127.0.0.1 --pgbouncer-user=monitor --database=none",
    "postgres": "--web.listen-address=127.0.0.1:9187",
    "node": "--web.listen-address=127.0.0.1:9100 --collector.disable-defaults "
    "--collector.filesystem.mount-points-exclude=^/([^s]|sys|srv$) "
    + " ".join(f"--collector.{name}" for name in _COLLECTORS),
    "blackbox": f"--web.listen-address=127.0.0.1:9115 --config.file={ETC}/blackbox.yml",
    "process": f"-web.listen-address=127.0.0.1:9256 -config.path={ETC}/process-exporter.yml -threads=false "
    "-gather-smaps=false -children=false",
}
_EXPORTER_LOGINS = {
    "PGPASSWORD": "monitor-lab",
    "DATA_SOURCE_NAME": "postgresql://monitor@127.0.0.1:5432/shop?sslmode=disable",
}
_GUNICORN = (sys.executable, "-m", "gunicorn", "--preload", "--threads=16", "--graceful-timeout=3")

Edit = tuple[str, str]  # in a service's source: the old text and the new


def check_installed() -> None:
    postgres_binaries()
    for name in ("nginx", "redis-server", "pgbouncer", "prometheus", "openssl", "unshare", "prlimit", "ip"):
        program(name)
    for name in EXPORTERS:
        program(f"prometheus-{name}-exporter")


def edited(service: str, edits: Sequence[Edit]) -> str:
    source = (APPS / f"{service}.py").read_text()
    for old, new in edits:
        if source.count(old) != 1:
            raise ValueError(f"{service}.py does not hold {old!r} exactly once")
        source = source.replace(old, new)
    return source


def sql(statements: str, url: str = ADMIN_URL) -> None:
    run(postgres_binaries() / "psql", "-qX", "-v", "ON_ERROR_STOP=1", url, text=statements)


class Stack:
    """Nothing needs stopping at the end: every process ends with the lab's process namespace."""

    def __init__(self) -> None:
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._releases: Counter[str] = Counter()

    def start(self, tsdb: Path) -> None:
        self._start_postgres()
        self._run("redis", [program("redis-server"), ETC / "redis.conf"], "redis/redis-server.log", port=6379)
        pooler: list[str | Path] = [*as_user("nobody"), program("pgbouncer"), ETC / "pgbouncer.ini"]
        self._run("pgbouncer", pooler, "postgresql/pgbouncer.log", port=6432)
        self._start_provider()
        for service, replicas in REPLICAS.items():
            for replica in replicas:
                self.install(service, replica)
                self.launch(service, replica)
        self._run("nginx", [program("nginx"), "-c", ETC / "nginx.conf"], "nginx/error.log", port=443, host=SITE)
        for name, flags in EXPORTERS.items():
            command = [program(f"prometheus-{name}-exporter"), *flags.split()]
            self._run(f"{name}-exporter", command, f"prometheus/{name}-exporter.log", _EXPORTER_LOGINS)
        storage = [f"--config.file={ETC}/prometheus.yml", f"--storage.tsdb.path={tsdb}"]
        command = [program("prometheus"), *storage, "--web.listen-address=127.0.0.1:9090"]
        self._run("prometheus", command, "prometheus/prometheus.log", port=9090)

    def deploy(self, service: str, edits: Sequence[Edit] = (), env: Mapping[str, str] | None = None) -> None:
        """A new release, replica by replica. With neither argument it is the healthy one."""
        self._releases[service] += 1
        for replica in REPLICAS[service]:
            self.install(service, replica, edits)
            self.restart(service, replica, env)

    def install(self, service: str, replica: str, edits: Sequence[Edit] = ()) -> None:
        package = ROOT / replica / "shop"
        shutil.copytree(APPS, package, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        (package / f"{service}.py").write_text(edited(service, edits))

    def restart(self, service: str, replica: str, env: Mapping[str, str] | None = None) -> None:
        """A replica behind nginx is drained first."""
        server = f"server 127.0.0.1:{REPLICAS[service][replica]}"
        self._edit_nginx(f"{server};", f"{server} down;")
        self.stop(replica)
        self.launch(service, replica, env)
        self._edit_nginx(f"{server} down;", f"{server};")

    def launch(self, service: str, replica: str, env: Mapping[str, str] | None = None) -> None:
        port = REPLICAS[service][replica]
        flags = [f"--bind=127.0.0.1:{port}", f"--chdir={ROOT / replica}", "--access-logfile=-", "--no-control-socket"]
        command = [program("prlimit"), f"--as={MEMORY_LIMIT}", "--nofile=1024", *_GUNICORN, *flags]
        version = f"2.{14 + self._releases[service]}.0"
        # Without a cap on arenas, each thread reserves 64 MB of the address space that is limited.
        release = {"VERSION": version, "MALLOC_ARENA_MAX": "2"}
        tracing = {
            "OTEL_SERVICE_NAME": service,
            "OTEL_RESOURCE_ATTRIBUTES": f"service.instance.id={replica},service.version={version},host.name={NAME}",
            "SPANS_FILE": str(SPANS),
        }
        settings = {**ENVIRONMENT[service], **release, **tracing, **(env or {})}
        self._run(replica, [*command, f"shop.{service}:app"], f"shop/{replica}.log", settings, port)

    def send(self, name: str, number: int) -> None:
        os.killpg(self.processes[name].pid, number)

    def stop(self, name: str) -> None:
        self.processes[name].terminate()
        self.processes[name].wait(60)

    def flush_spans(self) -> None:
        """A service exports its last batch as it ends. Callers end first, so that no call fails."""
        for replicas in REPLICAS.values():
            for replica in replicas:
                self.stop(replica)

    def set_provider(self, **conduct: float) -> None:
        CONDUCT.with_suffix(".new").write_text(json.dumps(conduct))
        CONDUCT.with_suffix(".new").replace(CONDUCT)

    def _start_postgres(self) -> None:
        binaries, user, home = postgres_binaries(), as_user("nobody"), ROOT / "postgresql"
        hand_over(home, "nobody")
        options = ("-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        run(*user, binaries / "initdb", "-D", home / "data", *options, folder=home)
        shutil.copyfile(ETC / "postgresql.conf", home / "data/postgresql.conf")
        log = LOGS / "postgresql/postgresql-main.log"
        self._run("postgres", [*user, binaries / "postgres", "-D", home / "data"], str(log))
        wait_until(lambda: b"ready to accept connections" in log.read_bytes(), self.processes["postgres"], log)
        sql("CREATE DATABASE shop", "postgresql://postgres@127.0.0.1/postgres")
        sql((ETC / "schema.sql").read_text(), "postgresql://postgres@127.0.0.1/shop")

    def _start_provider(self) -> None:
        self.set_provider()
        tls = [f"--certfile={TLS / PROVIDER}.crt", f"--keyfile={TLS / PROVIDER}.key"]
        command = [*_GUNICORN, f"--bind={PROVIDER}:443", f"--chdir={APPS}", "--no-control-socket", *tls, "payments:app"]
        self._run("provider", command, "provider.log", {"CONDUCT": str(CONDUCT)}, 443, PROVIDER)

    def _edit_nginx(self, old: str, new: str) -> None:
        path = ETC / "nginx.conf"
        if old in (text := path.read_text()):
            path.write_text(text.replace(old, new))
            self.processes["nginx"].send_signal(signal.SIGHUP)
            time.sleep(0.5)

    def _run(
        self,
        name: str,
        command: Sequence[str | Path],
        log_name: str,
        env: Mapping[str, str] | None = None,
        port: int | None = None,
        host: str = "127.0.0.1",
    ) -> None:
        log = LOGS / log_name
        log.parent.mkdir(exist_ok=True)
        with log.open("ab") as output:
            self.processes[name] = process = subprocess.Popen(
                command, stdout=output, stderr=output, cwd=ROOT, env={**os.environ, **(env or {})}, process_group=0
            )
        if port:
            wait_until(lambda: _listens(host, port), process, log)


def _listens(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), 1):
        return True
    return False

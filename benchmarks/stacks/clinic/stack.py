"""Start, stop and reconfigure one copy of the stack. Runs inside that copy's own namespaces."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from journal import Journal
from releases import JARS

ROOT = Path("/srv")
ETC = ROOT / "etc"
CLIENT = ["mariadb", "--no-defaults", "--socket=/srv/run/mysqld.sock", "--batch", "--skip-column-names"]

DATABASE = {"DB_HOST": "mariadb", "DB_PASSWORD": "example"}
QUEUE = {"QUEUE_HOST": "beanstalkd"}
SETTINGS = {
    "portal": {
        **QUEUE,
        "SCHEDULING_URL": "http://scheduling:8080",
        "RECORDS_URL": "http://records:8000",
        "HTTP_TIMEOUT": "4",
        "NOTICE": "Welcome",
        "FEATURE_ALTERNATIVE_SLOTS": "false",
    },
    "scheduling": {
        "JDBC_URL": "jdbc:mariadb://mariadb:3306/clinic",
        "DB_USER": "scheduling",
        "DB_PASSWORD": "example",
        "COVERAGE_URL": "http://api.coverhub.example",
        "MAX_SLOTS": "12",
    },
    "records": {
        **DATABASE,
        "DB_USER": "records",
        "DOCUMENT_DIR": "/srv/documents",
        "AUDIT_FILE": "/srv/run/audit",
        "PAGE_SIZE": "20",
    },
    "notifier": {**DATABASE, **QUEUE, "DB_USER": "notifier", "TUBE": "notifications", "RETRY_DELAY": "10"},
    "reports": {**DATABASE, **QUEUE, "DB_USER": "reports", "SPOOL_DIR": "/srv/spool"},
    "coverhub": {"LATENCY": "0.12", "THROTTLED_SHARE": "0"},
    "beanstalkd_exporter": QUEUE,
}
VERSIONS = {"portal": "3.12.0", "scheduling": "5.4.2", "records": "2.3.1", "notifier": "1.7.4", "reports": "0.14.0"}

# In starting order.
ADDRESSES = {
    "mariadb": "mariadb:3306",
    "beanstalkd": "beanstalkd:11300",
    "coverhub": "api.coverhub.example:80",
    "scheduling": "scheduling:8080",
    "records": "records:8000",
    "portal-1": "portal-1:8000",
    "portal-2": "portal-2:8000",
    "notifier": "notifier:9400",
    "reports": "reports:9400",
    "apache": "clinic.example.org:80",
    "beanstalkd_exporter": "beanstalkd:8080",
    "apache_exporter": "clinic.example.org:9117",
    "mysqld_exporter": "mariadb:9104",
    "node_exporter": "vm-clinic-1:9100",
    "blackbox_exporter": "vm-clinic-1:9115",
    "prometheus": "localhost:9090",
}
COMMANDS = {
    "mariadb": "mariadbd --defaults-file=/srv/etc/my.cnf",
    "beanstalkd": "beanstalkd -l 127.0.13.31 -p 11300",
    "apache": "apache2 -f /srv/etc/httpd.conf -DFOREGROUND",
    "scheduling": "java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData"
    " -Dsun.net.httpserver.nodelay=true -Dorg.slf4j.simpleLogger.showDateTime=true"
    " -Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSX"
    f" -cp classes:{JARS} org.example.scheduling.Main",
    "apache_exporter": "prometheus-apache-exporter --telemetry.address={address}"
    " --scrape_uri=http://clinic.example.org/server-status?auto",
    "mysqld_exporter": "prometheus-mysqld-exporter --web.listen-address={address} --config.my-cnf=/srv/etc/exporter.cnf"
    " --no-collect.slave_status --collect.info_schema.processlist",
    "node_exporter": "prometheus-node-exporter --web.listen-address={address} --collector.disable-defaults"
    " --collector.cpu --collector.meminfo --collector.loadavg --collector.filesystem"
    " --collector.filesystem.mount-points-exclude=^/($|[^s]|s[^r]|srv$)",
    "blackbox_exporter": "prometheus-blackbox-exporter --web.listen-address={address}"
    " --config.file=/srv/etc/blackbox.yml",
    "prometheus": "prometheus --web.listen-address={address} --config.file=/srv/etc/prometheus.yml"
    " --storage.tsdb.path=/srv/prometheus",
}


def shell(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def sql(statements: str) -> str:
    return subprocess.run(CLIENT, input=statements, text=True, check=True, stdout=subprocess.PIPE).stdout


def prepare(folder: Path) -> None:
    """Make `folder` this copy's /srv, with its own host names, documents volume and empty database."""
    shell("mount", "--bind", folder, ROOT)
    shutil.copytree(Path(__file__).parent / "config", ETC)
    for name in ("app", "documents", "log", "run", "spool"):
        (ROOT / name).mkdir()
        (ROOT / name).chmod(0o777)
    shell("ip", "link", "set", "lo", "up")
    socket.sethostname("vm-clinic-1")
    for name in ("hosts", "nsswitch.conf"):
        shell("mount", "--bind", ETC / name, f"/etc/{name}")
    shell("mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", ROOT / "documents")
    (ROOT / "documents" / "archive.tar").write_bytes(bytes(25 << 20))
    shell("mariadb-install-db", "--defaults-file=/srv/etc/my.cnf", "--skip-test-db")


class Stack:
    def __init__(self, builds: Path, journal: Journal) -> None:
        self.builds = builds
        self.journal = journal
        self.settings = {service: dict(values) for service, values in SETTINGS.items()}
        self.versions = dict(VERSIONS)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def up(self) -> None:
        for service in self.settings:
            self.configure(service)
            self.install(service, "stable")
        for name in ADDRESSES:
            self.start(name)
            if name == "mariadb":
                sql((ETC / "schema.sql").read_text())

    def down(self) -> None:
        for name in reversed(ADDRESSES):
            if name in self.processes:
                self.stop(name)

    def configure(self, service: str, **values: str) -> None:
        self.settings[service].update(values)
        draft = ETC / "draft"
        draft.write_text("".join(f"{key}={value}\n" for key, value in self.settings[service].items()))
        draft.replace(ETC / f"{service}.env")

    def install(self, service: str, build: str) -> None:
        shutil.copytree(self.builds / build, ROOT / "app" / service, dirs_exist_ok=True)

    def start(self, name: str, **overrides: str) -> None:
        """Start a process and wait until it listens."""
        service, address = name.split("-")[0], ADDRESSES[name]
        command = COMMANDS[name].format(address=address).split() if name in COMMANDS else None
        command = command or [sys.executable, f"{service}.py"]
        if name == "records":
            command = ["prlimit", "--nofile=256", *command]
        environment = {
            "PATH": os.environ["PATH"],
            "TZ": "UTC",
            "LISTEN": address,
            "SETTINGS_FILE": f"{ETC}/{service}.env",
            "APP_VERSION": self.versions.get(service, "1"),
            **overrides,
        }
        folder = ROOT / "app" / service if service in self.settings else ROOT
        with (ROOT / "log" / f"{name}.out").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        host, port = address.split(":")
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.processes[name].poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex((host, int(port))) == 0:
                    return
            time.sleep(0.2)
        raise RuntimeError(f"{name} did not start; see log/{name}.out")

    def send(self, name: str, number: signal.Signals) -> None:
        self.processes[name].send_signal(number)

    def stop(self, name: str, number: signal.Signals = signal.SIGTERM) -> None:
        process = self.processes.pop(name)
        process.send_signal(number)
        try:
            process.wait(8)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

    def restart(self, service: str) -> None:
        """Restart a service, one replica at a time."""
        for index, name in enumerate(name for name in ADDRESSES if name.split("-")[0] == service):
            time.sleep(5 if index else 0)
            self.stop(name)
            self.start(name)

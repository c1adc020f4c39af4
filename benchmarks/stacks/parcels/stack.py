"""One running copy of the stack. It needs network, mount, UTS and PID namespaces of its own."""

import json
import secrets
import shutil
import socket
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from carrier import Carrier
from process import Process

CONFIG = Path("/srv/app/config")
SPOOL = Path("/srv/spool")
PROBED_SHIPMENT = "PX0000001"
RABBITMQ_ENV = {
    "HOME": "/srv/data",
    "RABBITMQ_NODENAME": "rabbit@localhost",
    "RABBITMQ_CONFIG_FILE": f"{CONFIG}/rabbitmq.conf",
    "RABBITMQ_ENABLED_PLUGINS_FILE": f"{CONFIG}/enabled_plugins",
    "RABBITMQ_MNESIA_BASE": "/srv/data/rabbitmq",
    "RABBITMQ_LOG_BASE": "/srv/data/log",
    "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none "
    "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
    "RABBITMQ_ALLOW_INPUT": "true",  # makes the start script exec the server, so that signals reach it
    "ERL_FLAGS": "-noinput",
}
SERVERS = {
    "epmd": "epmd -address 127.0.0.1",
    "rabbitmq": "/usr/lib/rabbitmq/bin/rabbitmq-server",
    "etcd": "etcd --name etcd-1 --data-dir /srv/data/etcd --logger zap --quota-backend-bytes 33554432 "
    "--listen-client-urls http://127.0.12.30:2379 --advertise-client-urls http://etcd:2379",
    "traefik": f"traefik --configFile={CONFIG}/traefik.yml",
    "node": "prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --collector.disable-defaults "
    "--collector.cpu --collector.loadavg --collector.meminfo --collector.sockstat --collector.filesystem",
    "blackbox": f"prometheus-blackbox-exporter --web.listen-address=127.0.0.1:9115 --config.file={CONFIG}/blackbox.yml",
    "prometheus": f"prometheus --web.listen-address=127.0.0.1:9090 --config.file={CONFIG}/prometheus.yml "
    "--storage.tsdb.path=/srv/prometheus",
}


@dataclass(frozen=True)
class Change:
    timestamp: float
    entity: str
    kind: str
    summary: str
    diff: str | None


def run(command: str, stdin: bytes = b"", check: bool = True) -> bytes:
    return subprocess.run(command.split(), input=stdin, stdout=subprocess.PIPE, check=check).stdout


def etcdctl(arguments: str, stdin: bytes = b"", check: bool = True) -> bytes:
    return run(f"etcdctl --endpoints=http://etcd:2379 {arguments}", stdin, check)


def rabbitmqctl(*arguments: str) -> None:
    env = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"} | RABBITMQ_ENV
    subprocess.run(["/usr/lib/rabbitmq/bin/rabbitmqctl", "-q", *arguments], env=env, check=True)


def wait_for(host: str, port: int) -> None:
    for _ in range(900):
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"nothing listens on {host}:{port}")


def furnish_namespaces(binaries: Path) -> None:
    run("ip link set lo up")
    socket.sethostname("node-1")
    run("mount -t tmpfs tmpfs /srv")
    for folder, size in (("/srv/data", "2g"), (SPOOL, "16m")):
        run(f"mount --mkdir -t tmpfs -o size={size} tmpfs {folder}")
    shutil.copytree(Path(__file__).parent / "config", CONFIG)
    shutil.copytree(binaries, "/srv/app/bin")
    run(f"mount --bind {CONFIG}/hosts /etc/hosts")


def define_broker(password: str) -> None:
    users = ("shipments", "labeler")
    definitions = {
        "vhosts": [{"name": "/"}],
        "users": [{"name": user, "password": password, "tags": ""} for user in users],
        "permissions": [{"user": user, "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"} for user in users],
        "queues": [{"name": "labels", "vhost": "/", "durable": True, "auto_delete": False, "arguments": {}}],
    }
    (CONFIG / "definitions.json").write_text(json.dumps(definitions))


def empty_spool() -> None:
    """Play the printer, which takes the labels away."""
    while True:
        time.sleep(20)
        for label in SPOOL.glob("*.zpl"):
            if label.stat().st_size and not (SPOOL / "printer.log").exists():
                label.unlink()


class Stack:
    def __init__(self, binaries: Path) -> None:
        furnish_namespaces(binaries)
        self.changes: list[Change] = []
        self.carrier = Carrier()
        self.processes = {name: Process(name, command.split()) for name, command in SERVERS.items()}
        self.processes["rabbitmq"].env = RABBITMQ_ENV
        self.processes["node"].command.append("--collector.filesystem.mount-points-exclude=^/($|[^s]|sys|srv$)")
        password = secrets.token_hex(8)
        define_broker(password)
        for process in self.processes.values():
            process.start()
        wait_for("rabbitmq", 5672)
        wait_for("etcd", 2379)
        probed = {"id": PROBED_SHIPMENT, "postcode": "10115", "grams": 500, "status": "labelled"}
        etcdctl(f"put /shipments/{PROBED_SHIPMENT}", json.dumps(probed).encode())
        self._start_services(password)
        threading.Thread(target=empty_spool, daemon=True).start()

    def _start_services(self, password: str) -> None:
        shared = {"ETCD_ENDPOINT": "etcd:2379", "RATES_URL": "http://rates:8080"}
        settings = {
            "shipments": {"IMAGE_TAG": "3.12.0", "RATES_TIMEOUT": "3s", "FEATURE_FLEXIBLE_PICKUP": "false"},
            "tracking": {"IMAGE_TAG": "1.7.2"},
            "rates": {
                "IMAGE_TAG": "2.4.1",
                "CARRIER_URL": "http://api.postlink.example",
                "CARRIER_TOKEN": self.carrier.token,
                "CARRIER_TIMEOUT": "2s",
                "CARRIER_MAX_CONNS": "3",
                "MARGIN_PERCENT": "12",
            },
            "labeler": {"IMAGE_TAG": "0.19.3", "SPOOL_DIR": str(SPOOL), "PREFETCH": "5"},
            "reports": {"IMAGE_TAG": "0.6.0", "SAMPLE_ROWS": "4"},
        }
        for host in ("rates", "tracking", "labeler", "reports", "shipments-1", "shipments-2"):
            service = host.partition("-")[0]
            own = {"LISTEN_ADDR": f"{host}:8080", "AMQP_URL": f"amqp://{service}:{password}@rabbitmq:5672/"}
            env = shared | own | settings[service]
            self.processes[host] = Process(service, [f"/srv/app/bin/{service}"], env, max_files=256)
            self.processes[host].start()
            wait_for(host, 8080)

    def replicas(self, service: str) -> list[Process]:
        return [process for process in self.processes.values() if process.entity == service]

    def setting(self, service: str, name: str) -> str:
        return self.replicas(service)[0].env.get(name, "")

    def note(self, entity: str, kind: str, summary: str, diff: str | None = None) -> None:
        self.changes.append(Change(time.time(), entity, kind, summary, diff))

    def roll(self, service: str, settings: dict[str, str], binary: str | None = None) -> None:
        """Restart the replicas one by one, with new settings or a new binary."""
        for index, replica in enumerate(self.replicas(service)):
            time.sleep(2 if index else 0)
            replica.env |= settings
            if binary:
                replica.command = [f"/srv/app/bin/{binary}"]
            replica.restart()

    def configure(self, service: str, name: str, value: str, summary: str) -> None:
        old = self.setting(service, name)
        self.note(service, "config", summary, (f"-{name}={old}\n" if old else "") + f"+{name}={value}")
        self.roll(service, {name: value})

    def edit_routes(self, old: str, new: str, summary: str) -> None:
        routes = CONFIG / "routes.yml"
        text = routes.read_text()
        line = next(line for line in text.splitlines() if old in line)
        self.note("traefik", "config", summary, f"-{line}\n+{line.replace(old, new)}")
        draft = CONFIG.parent / "routes.draft"  # Traefik would load a half-written file
        draft.write_text(text.replace(old, new))
        draft.replace(routes)

"""Set up, start and stop one copy of the stack."""

import json
import secrets
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from string import Template

from layout import addresses
from process import Process

HERE = Path(__file__).parent
REPLICAS = {"web": ["web_1", "web_2"], "inventory": ["inventory"], "orders": ["orders"], "fulfilment": ["fulfilment"]}
VERSIONS = {"web": "5.12.0", "inventory": "2.7.3", "orders": "3.4.1", "fulfilment": "1.9.2"}


def install_libraries(work: Path) -> None:
    shutil.copy(HERE / "app/package.json", work)
    subprocess.run(["npm", "install", "--silent", "--no-package-lock", "--no-audit"], cwd=work, check=True)


class Stack(ExitStack):
    def __init__(self, work: Path, copy: int) -> None:
        super().__init__()
        self.root = work / f"copy{copy}"
        self.spool = self.root / "spool"
        self.at = addresses(copy)
        self.password = secrets.token_hex(12)
        self.processes: dict[str, Process] = {}
        self.settings = {service: self.default_settings(service) for service in REPLICAS}

    def default_settings(self, service: str) -> dict[str, str]:
        at = self.at
        database = {
            "DB_HOST": at["mariadb"].host,
            "DB_PORT": str(at["mariadb"].port),
            "DB_USER": service,
            "DB_PASSWORD_FILE": f"{self.root}/secrets/db.v3",
        }
        cache = {"MEMCACHED_SERVERS": str(at["memcached"])}
        inventory = {"INVENTORY_URL": f"http://{at['inventory']}"}
        web = {"ORDERS_URL": f"http://{at['orders']}", "FEATURE_LIVE_AVAILABILITY": "false", "BANNER": "Winter season"}
        own = {
            "web": inventory | cache | web,
            "inventory": database | cache | {"CACHE_TTL_SECONDS": "30"},
            "orders": database | inventory | {"PAYMENTS_URL": f"http://{at['cardhub']}"},
            "fulfilment": database | inventory | {"SPOOL_DIR": str(self.spool)},
        }
        return {"VERSION": VERSIONS[service], "NODE_ENV": "production", **own[service]}

    def write_files(self) -> None:
        for name in ("log", "secrets", "spool", "tmp"):
            (self.root / name).mkdir(parents=True)
        shutil.copytree(HERE / "app", self.root / "app")
        values = {"root": str(self.root), "password": self.password}
        for name, address in self.at.items():
            values |= {name: str(address), f"{name}_host": address.host, f"{name}_port": str(address.port)}
        for template in (HERE / "config").iterdir():
            (self.root / template.name).write_text(Template(template.read_text()).substitute(values))
        (self.root / "secrets/db.v3").write_text(self.password)
        self.set_provider()

    def set_provider(self, **behaviour: float) -> None:
        draft = self.root / "cardhub.tmp"
        draft.write_text(json.dumps(behaviour))
        draft.replace(self.root / "cardhub.json")

    def sql(self, statements: str, database: str = "ticketing") -> None:
        client = ["mariadb", "--no-defaults", f"--socket={self.root}/mysql.sock", database]
        subprocess.run(client, input=statements, text=True, check=True, stdout=subprocess.DEVNULL)

    def backoffice(self, statements: str) -> subprocess.Popen[bytes]:
        """Run statements in the background, as a client that has no telemetry."""
        host, port = self.at["mariadb"]
        client = ["mariadb", "--no-defaults", f"-h{host}", f"-P{port}", "-ubackoffice", "ticketing", "-e", statements]
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(client, env={"MYSQL_PWD": self.password}, stdout=quiet, stderr=quiet)
        self.callback(child.kill)
        return child

    def launch(self, name: str, command: str, env: dict[str, str] | None = None) -> None:
        log = self.root / f"log/{name}.log"
        process = Process(command.split(), log, self.at[name], env or {}, pass_socket=command.startswith("node "))
        self.processes[name] = process
        self.callback(process.stop)
        process.start()

    def start(self) -> None:
        root, at = self.root, self.at
        self.write_files()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", self.spool], check=True)
        self.callback(subprocess.run, ["umount", self.spool])
        options = f"--defaults-file={root}/my.cnf"
        subprocess.run(["mariadb-install-db", options, "--skip-test-db"], check=True, capture_output=True)
        self.launch("mariadb", f"mariadbd {options}")
        self.sql((root / "schema.sql").read_text(), "mysql")
        self.launch("memcached", f"memcached -u nobody -t 1 -l {at['memcached'].host} -p {at['memcached'].port}")
        self.launch("cardhub", f"node {root}/app/cardhub.js", {"BEHAVIOUR_FILE": f"{root}/cardhub.json"})
        for service, replicas in REPLICAS.items():
            for replica in replicas:
                self.launch(replica, f"node {root}/app/{service}.js", self.settings[service])
        self.launch("haproxy", f"haproxy -W -db -f {root}/haproxy.cfg")
        self.start_monitoring()

    def start_monitoring(self) -> None:
        root = self.root

        def web_server(name: str, command: str, env: dict[str, str] | None = None) -> None:
            self.launch(name, f"{command} --web.listen-address={self.at[name]}", env)

        self.launch("collectd", f"collectd -f -C {root}/collectd.conf")
        source = {"DATA_SOURCE_NAME": f"exporter:{self.password}@tcp({self.at['mariadb']})/"}
        web_server("mysqld_exporter", "prometheus-mysqld-exporter --no-collect.slave_status", source)
        collectors = " ".join(f"--collector.{name}" for name in ("cpu", "loadavg", "meminfo", "filesystem"))
        only_pseudo = "--collector.filesystem.mount-points-exclude=^/(dev|proc|run|sys)"
        web_server("node_exporter", f"prometheus-node-exporter --collector.disable-defaults {collectors} {only_pseudo}")
        web_server("blackbox", f"prometheus-blackbox-exporter --config.file={root}/blackbox.yml")
        web_server("prometheus", f"prometheus --config.file={root}/prometheus.yml --storage.tsdb.path={root}/tsdb")

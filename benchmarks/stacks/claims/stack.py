"""Starts, supervises and reconfigures one copy of the stack. It runs inside the namespaces that record.sh makes."""

import asyncio
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import minio
import nats
import psycopg

STATE, OUT, CONFIG = Path("/srv/state"), Path("/srv/out"), Path("/srv/claims/config")
PG = "/usr/lib/postgresql/15/bin"
VENDOR = "api.lossregister.example"
HOSTS = "gateway claims-api-1 claims-api-2 documents policy-1 policy-2 ledger fraud assessor postgres nats minio"
ADDRESS = {name: f"10.40.0.{10 + n}" for n, name in enumerate([*HOSTS.split(), "claims-host-1"])}
ADDRESS["lossregister"] = "203.0.113.40"
BASE_ENV = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "NODE_PATH")}
BASE_ENV |= {"HOME": str(STATE), "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
RESTART_SECONDS = 5


def sh(command):
    subprocess.run(command, shell=True, check=True, cwd=STATE, stdout=subprocess.DEVNULL)


def append(name, /, **record):
    with (OUT / f"{name}.jsonl").open("a") as out:
        out.write(json.dumps({"timestamp": round(time.time(), 3), **record}) + "\n")


def put(name, text):
    (STATE / f"{name}.new").write_text(text)
    (STATE / f"{name}.new").replace(STATE / name)


def connect():
    return psycopg.connect(f"host={STATE}/pg user=postgres dbname=claims", autocommit=True)


def sql(*statements):
    with connect() as db:
        for statement in statements:
            db.execute(statement)


class Program:
    """One process, with its own CPU cgroup. It is restarted after any exit that was not asked for."""

    def __init__(self, name, entity, command, port=None, user=None, restarts=True, **env):
        self.name, self.entity, self.command, self.port, self.user = name, entity, command, port, user
        self.restarts, self.process, self.wanted = restarts, None, False
        self.address = ADDRESS.get(name, ADDRESS["claims-host-1"])
        self.env = {"BIND": self.address, **env}
        self.cgroup = Path(os.environ["CGROUP"]) / name
        self.cgroup.mkdir(exist_ok=True)

    def start(self):
        user = f"setpriv --reuid={self.user} --regid={self.user} --clear-groups " if self.user else ""
        self.wanted = True
        # Start-up is the costly part, so it yields to the programs that are serving.
        (self.cgroup / "cpu.shares").write_text("250" if self.entity else "1024")
        self.process = subprocess.Popen(
            ["sh", "-c", f"echo $$ >{self.cgroup}/cgroup.procs; exec {user}{self.command}"],
            env=BASE_ENV | self.env,
            cwd=STATE,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        threading.Thread(target=self.follow, args=[self.process], daemon=True).start()
        return self

    def follow(self, process):
        for line in process.stdout:
            if self.entity:
                append("logs", entity=self.entity, program=self.name, message=line.rstrip("\n"))
        process.wait()
        time.sleep(RESTART_SECONDS)
        if self.restarts and self.wanted and self.process is process:
            self.start().ready()

    def ready(self, seconds=90):
        deadline = time.monotonic() + seconds
        while self.port and time.monotonic() < deadline and self.process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection((self.address, self.port), 1):
                break
            time.sleep(0.2)
        (self.cgroup / "cpu.shares").write_text("1024")

    def stop(self, how=signal.SIGTERM):
        self.wanted = False
        self.process.send_signal(how)
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def limit_cpu(self, cores):
        (self.cgroup / "cpu.cfs_quota_us").write_text(str(int(cores * 100_000) if cores else -1))


def service(name, script, version, **env):
    entity = script.split(".")[0]
    runner = "node --max-old-space-size=96" if script.endswith(".js") else "/usr/bin/python3"
    if entity in ("policy", "ledger", "assessor", "reserves"):
        env["DATABASE_URL"] = f"postgresql://{entity}:example@postgres/claims?application_name={entity}"
    command = f"{runner} /srv/claims/app/{script} --name {name}"
    return Program(name, entity, command, 8080 if script.endswith(".js") else 9464, VERSION=version, **env)


def write_routes(documents="/v1/documents/", per_second=200, header="1"):
    always = {"default_value": {"numerator": 100}, "runtime_key": "ratelimit"}
    limit = {
        "@type": "type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit",
        "stat_prefix": "public",
        "token_bucket": {"max_tokens": per_second, "tokens_per_fill": per_second, "fill_interval": "1s"},
        "filter_enabled": always,
        "filter_enforced": always,
    }
    retry = {
        "retry_on": "connect-failure,reset",
        "num_retries": 2,
        "retry_host_predicate": [
            {
                "name": "envoy.retry_host_predicates.previous_hosts",
                "typed_config": {
                    "@type": "type.googleapis.com/envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate"
                },
            }
        ],
    }
    prefixes = {documents: "documents", "/v1/claims": "claims-api", "/v1/policies/": "claims-api"}
    host = {
        "name": "public",
        "domains": ["*"],
        "typed_per_filter_config": {"envoy.filters.http.local_ratelimit": limit},
        "response_headers_to_add": [{"header": {"key": "x-api-revision", "value": header}}],
        "routes": [
            {"match": {"prefix": prefix}, "route": {"cluster": cluster, "timeout": "4s", "retry_policy": retry}}
            for prefix, cluster in prefixes.items()
        ],
    }
    table = {"@type": "type.googleapis.com/envoy.config.route.v3.RouteConfiguration", "name": "public"}
    put("routes.json", json.dumps({"resources": [table | {"virtual_hosts": [host]}]}))


def prepare():
    sh("ip link set lo up; hostname claims-host-1; mkdir pg nats minio textfile; chown postgres pg")
    for address in ADDRESS.values():
        sh(f"ip addr add {address}/32 dev lo")
    aliases = {"policy-1": "policy", "policy-2": "policy", "lossregister": VENDOR}
    put("hosts", "127.0.0.1 localhost\n" + "".join(f"{a} {n} {aliases.get(n, '')}\n" for n, a in ADDRESS.items()))
    sh("mount --bind hosts /etc/hosts; mount -t tmpfs -o size=200m minio minio")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    sh(f"openssl req -x509 {key} -keyout ca.key -out ca.pem -subj /CN=Example-CA 2>&1")
    sh(f"openssl req {key} -keyout vendor.key -out csr -subj /CN={VENDOR} -addext subjectAltName=DNS:{VENDOR} 2>&1")
    for name, days in (("valid", 30), ("expired", 0)):
        sign = "openssl x509 -req -in csr -CA ca.pem -CAkey ca.key -copy_extensions copy"
        sh(f"{sign} -days {days} -out {name}.pem 2>&1")
    put("vendor", "well")
    put("rate", "1.7")
    write_routes()
    auth = "--auth-local=trust --auth-host=scram-sha-256"
    sh(f"setpriv --reuid=postgres {PG}/initdb -D pg/data {auth} --locale=C -E UTF8")
    shutil.copy(CONFIG / "postgresql.conf", STATE / "pg/data")
    sh("echo 'host all all all scram-sha-256' >>pg/data/pg_hba.conf")


async def create_stream():
    connection = await nats.connect("nats://nats:4222")
    await connection.jetstream().add_stream(name="CLAIMS", subjects=["claims.>"])
    await connection.close()


class Stack(dict):
    """The programs, by name."""

    def launch(self, *programs):
        for program in programs:
            self[program.name] = program.start()
        for program in programs:
            program.ready()

    def roll(self, entity, **env):
        """Restart the replicas one by one with new settings, and return the settings they had."""
        replicas = [program for program in self.values() if program.entity == entity]
        before = {key: replicas[0].env[key] for key in env}
        for program in replicas:
            if program is not replicas[0]:
                time.sleep(5)
            program.stop()
            program.env |= env
            program.start().ready(25)
        return before

    def schedule(self):
        job = self["reserves"]
        while True:
            if job.process is None or job.process.poll() is not None:
                job.start()
            time.sleep(60)

    def up(self):
        prepare()
        host = ADDRESS["claims-host-1"]
        self.launch(
            Program("postgres", "postgres", f"{PG}/postgres -D {STATE}/pg/data", 5432, "postgres"),
            Program("nats", "nats", f"nats-server -a {ADDRESS['nats']} -m 8222 -js -sd nats", 4222),
            Program(
                "minio",
                "minio",
                f"/srv/deps/minio/bin/minio server --address {ADDRESS['minio']}:9000 {STATE}/minio",
                9000,
                MINIO_ROOT_USER="documents",
                MINIO_ROOT_PASSWORD="example-secret",
                MINIO_PROMETHEUS_AUTH_TYPE="public",
                MINIO_BROWSER="off",
                MINIO_UPDATE="off",
            ),
            Program("lossregister", None, "/usr/bin/python3 /srv/claims/app/lossregister.py", 443),
        )
        time.sleep(2)
        psql = f"{PG}/psql -q -h {STATE}/pg -U postgres"
        sh(f"{psql} -c 'CREATE DATABASE claims' && {psql} -d claims -f {CONFIG}/schema.sql -c CHECKPOINT")
        self["postgres"].limit_cpu(0.15)
        asyncio.run(create_stream())
        minio.Minio("minio:9000", "documents", "example-secret", secure=False).make_bucket("claim-documents")
        self.launch(
            *(service(f"policy-{n}", "policy.py", "2.8.0") for n in (1, 2)),
            service("ledger", "ledger.py", "3.4.2"),
            service("fraud", "fraud.py", "4.1.0", REGISTER_KEY="live-example", SIMULATIONS="4000"),
            service("assessor", "assessor.py", "1.7.0"),
        )
        peers = {f"{name.upper()}_ADDR": f"{name}:50051" for name in ("policy", "fraud", "ledger")}
        store = {"S3_ACCESS_KEY": "documents", "S3_SECRET_KEY": "example-secret", "S3_BUCKET": "claim-documents"}
        self.launch(
            *(service(f"claims-api-{n}", "claims-api.js", "5.2.0", **peers) for n in (1, 2)),
            service("documents", "documents.js", "1.3.4", **peers, **store),
        )
        collectors = " ".join(f"--collector.{name}" for name in ("cpu", "meminfo", "loadavg", "filesystem", "netstat"))
        self.launch(
            Program(
                "gateway",
                "gateway",
                f"/srv/deps/python/envoy/_bin/envoy -c {CONFIG}/envoy.yaml --concurrency 1 --disable-hot-restart"
                " --file-flush-interval-msec 200",
                80,
            ),
            Program(
                "postgres-exporter",
                None,
                f"prometheus-postgres-exporter --web.listen-address={ADDRESS['postgres']}:9187",
                DATA_SOURCE_NAME=f"host={STATE}/pg user=postgres dbname=claims sslmode=disable",
            ),
            Program(
                "node-exporter",
                None,
                f"prometheus-node-exporter --web.listen-address={host}:9100 --collector.disable-defaults {collectors}"
                f" --collector.textfile --collector.textfile.directory={STATE}/textfile --web.disable-exporter-metrics"
                " --collector.filesystem.mount-points-exclude='^/($|[^s]|sys|srv/[^s])'",
            ),
            Program(
                "process-exporter",
                None,
                f"prometheus-process-exporter -web.listen-address {host}:9256 -config.path {CONFIG}/processes.yml"
                " -threads=false -children=false -gather-smaps=false -recheck",
            ),
            Program(
                "blackbox-exporter",
                None,
                f"prometheus-blackbox-exporter --web.listen-address={host}:9115 --config.file={CONFIG}/blackbox.yml",
            ),
            Program(
                "prometheus",
                None,
                f"prometheus --web.listen-address={host}:9090 --config.file={CONFIG}/prometheus.yml"
                " --storage.tsdb.path=prometheus",
                9090,
            ),
        )
        self["reserves"] = service("reserves", "reserves.py", "1.1.0", restarts=False, MODE="totals")
        threading.Thread(target=self.schedule, daemon=True).start()
        self.launch(Program("load", None, "/usr/bin/python3 /srv/claims/load.py"))

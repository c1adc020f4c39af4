"""One copy of the system, on its own loopback address."""

import json
import os
import random
import shutil
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

import pymongo
from lockcloud import LockCloud
from supervisor import Program

HERE = Path(__file__).resolve().parent
MEMBERS, STATIONS, PAST_RIDES = 20_000, 120, 700_000
HISTORY_INDEX = [("member", 1), ("started", -1)]
TEMPLATES = {"caddy": "Caddyfile", "varnish": "default.vcl"}
REPLICAS = {"rides-1": 24030, "rides-2": 24031}
TARGETS = {
    "caddy": [24001],
    "varnish": [24012],
    "stations": [24020],
    "rides": list(REPLICAS.values()),
    "accounts": [24040],
    "billing": [24050],
    "mongodb": [24061],
    "process": [24091],
    "node": [24092],
}


class Stack:
    def __init__(self, folder, number):
        self.dir, self.ip = folder, f"127.0.14.{number}"
        self.volume = folder / "accounts/data"
        self.programs, self.journal_lock = {}, threading.Lock()
        ip = self.ip
        mongo = {"MONGO_URL": f"mongodb://{ip}:24060"}
        token = {"SERVICE_TOKEN": "token-2026-06"}
        client = {**mongo, **token, "ACCOUNTS_URL": f"http://{ip}:24040", "BEANSTALK": f"{ip}:24070"}
        locks = {"LOCKS_URL": f"https://{ip}:24080", "LOCKS_TIMEOUT": "2", "FLAG_BEST_BATTERY": "off"}
        self.settings = {
            "caddy": {"MAX_BODY": "1MB", "REFERRER_POLICY": "origin", "UPSTREAMS": self.upstreams()},
            "varnish": {"PROBE_URL": "/health", "TTL": "30s"},
            "stations": {"VERSION": "3.4.1", **mongo},
            "accounts": {"VERSION": "2.8.2", "DATABASE": f"{self.volume}/accounts.db", **token},
            "rides": {"VERSION": "7.1.0", **client, **locks},
            "billing": {"VERSION": "1.6.0", "LISTEN": f"{ip}:24050", **client},
        }
        self.mongo = pymongo.MongoClient(mongo["MONGO_URL"], connect=False)

    def upstreams(self, without=None):
        return " ".join(f"{self.ip}:{port}" for name, port in REPLICAS.items() if name != without)

    def note(self, journal, **row):
        with self.journal_lock, (self.dir / f"{journal}.jsonl").open("a") as file:
            print(json.dumps({"timestamp": time.time(), **row}), file=file)

    def render(self, name, values=None):
        text = (HERE / "config" / name).read_text()
        for key, value in {"IP": self.ip, "DIR": str(self.dir), **(values or {})}.items():
            text = text.replace(f"@{key}@", value)
        return text

    def write_settings(self, entity):
        values = self.settings[entity]
        if entity in TEMPLATES:
            text = self.render(TEMPLATES[entity], values)
        else:
            text = "".join(f"{key}={value}\n" for key, value in values.items())
        (self.dir / entity / TEMPLATES.get(entity, "env")).write_text(text)
        return text

    def run(self, name, command, entity=None, port=None, **options):
        """Start a program. Its lines go to the log of `entity`; an exporter has none."""
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.dir),
            "LANG": "C.UTF-8",
            "ENV_FILE": f"{self.dir}/{entity}/env",
            "SSL_CERT_FILE": f"{self.dir}/ca.pem",
        }
        self.programs[name] = Program(
            command, self.dir / "app", env, lambda line: self.note("logs", entity=entity, message=line), **options
        )
        self.programs[name].start()
        if port:
            self.wait_for(port)

    def wait_for(self, port):
        for _ in range(600):
            try:
                return socket.create_connection((self.ip, port), 1).close()
            except OSError:
                time.sleep(0.2)
        raise TimeoutError(f"nothing listens on {self.ip}:{port}")

    def seed(self):
        db = self.mongo.bikes
        db.stations.insert_many({"_id": n, "x": n / 1.2, "bikes": random.randrange(14)} for n in range(STATIONS))
        for first in range(0, PAST_RIDES, 10_000):
            rides = range(first, first + 10_000)
            db.rides.insert_many({"_id": n, "member": n % MEMBERS, "bike": n % 900, "started": n} for n in rides)
        db.rides.create_index(HISTORY_INDEX)
        with closing(sqlite3.connect(self.volume / "accounts.db")) as sql, sql:
            sql.executescript("create table members (id integer primary key, plan); create table holds (member, cents)")
            plans = ((n, random.choice(["annual", "monthly", "daypass"])) for n in range(MEMBERS))
            sql.executemany("insert into members values (?, ?)", plans)

    def start(self):
        ip, home = self.ip, self.dir
        for name in (*self.settings, "mongodb", "beanstalkd", "accounts/data"):
            (home / name).mkdir(parents=True)
        shutil.copytree(HERE / "app", home / "app")
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", self.volume], check=True)
        for entity in self.settings:
            self.write_settings(entity)
        self.locks = LockCloud(home, ip, 24080)
        mongod = f"mongod --dbpath {home}/mongodb --bind_ip {ip} --port 24060 --nounixsocket --wiredTigerCacheSizeGB 1"
        self.run("mongodb", mongod, "mongodb", 24060)
        self.seed()
        self.run("beanstalkd", f"beanstalkd -l {ip} -p 24070 -b {home}/beanstalkd", "beanstalkd", 24070)
        for name, port in ("stations", 24020), ("accounts", 24040):
            command = f"gunicorn -b {ip}:{port} --threads 6 --worker-tmp-dir {home}/{name} {name}"
            self.run(name, command, name, port, memory_limit=300e6)
        for name, port in REPLICAS.items():
            self.run(name, f"puma -e production -t 2:8 -b tcp://{ip}:{port} --tag {home}/rides rides.ru", "rides", port)
        self.run("billing", f"ruby billing.rb {home}/billing", "billing", 24050)
        state = f"-n {home}/varnish/state"
        varnishd = f"varnishd -F -j none {state} -a {ip}:24010 -T {ip}:24011 -f {home}/varnish/default.vcl"
        self.run("varnish", f"{varnishd} -s malloc,32m -p thread_pool_min=10", "varnish", 24010)
        self.run("varnishncsa", f"varnishncsa {state}", "varnish")
        self.run("caddy", f"caddy run --config {home}/caddy/Caddyfile", "caddy", 24000)
        self.monitor()

    def monitor(self):
        ip, home = self.ip, self.dir
        jobs = [
            {"job_name": job, "static_configs": [{"targets": [f"{ip}:{port}" for port in ports]}]}
            for job, ports in TARGETS.items()
        ]
        probe = {"module": ["http_2xx"], "target": [f"http://{ip}:24000/stations/nearby?x=50"]}
        targets = [{"targets": [f"{ip}:24093"]}]
        jobs.append({"job_name": "blackbox", "metrics_path": "/probe", "params": probe, "static_configs": targets})
        (home / "prometheus.yml").write_text(json.dumps({"global": {"scrape_interval": "5s"}, "scrape_configs": jobs}))
        (home / "process.yml").write_text(self.render("process-exporter.yml"))
        collectors = " ".join(
            f"--collector.{name}" for name in ["disable-defaults", "cpu", "loadavg", "meminfo", "filesystem"]
        )
        for port, command in {
            24012: f"prometheus-varnish-exporter -n {home}/varnish/state",
            24061: f"prometheus-mongodb-exporter -mongodb.uri mongodb://{ip}:24060",
            24091: f"prometheus-process-exporter -config.path {home}/process.yml -threads=false -gather-smaps=false",
            24092: f"prometheus-node-exporter {collectors}",
            24093: f"prometheus-blackbox-exporter --config.file {HERE}/config/blackbox.yml",
            24090: f"prometheus --config.file {home}/prometheus.yml --storage.tsdb.path {home}/tsdb",
        }.items():
            self.run(command.split()[0], f"{command} --web.listen-address={ip}:{port}", port=port)

    def change(self, entity, kind, summary, **values):
        """Record and roll out new settings. Return the old ones."""
        old = {key: self.settings[entity][key] for key in values}
        before = self.write_settings(entity).splitlines()
        self.settings[entity].update(values)
        pairs = zip(before, self.write_settings(entity).splitlines(), strict=True)
        diff = "\n".join(f"-{a.strip()}\n+{b.strip()}" for a, b in pairs if a != b)
        self.note("changes", entity=entity, kind=kind, summary=summary, diff=diff)
        self.reload(entity)
        return old

    def reload(self, entity):
        home = self.dir / entity
        if entity == "caddy":
            subprocess.run(["caddy", "reload", "--config", home / "Caddyfile"], check=True, capture_output=True)
        elif entity == "varnish":
            name = f"reload_{int(time.time())}"
            for words in ["vcl.load", name, home / "default.vcl"], ["vcl.use", name]:
                subprocess.run(
                    ["varnishadm", "-t", "30", "-n", home / "state", *words], check=True, capture_output=True
                )
        elif entity in ("stations", "accounts"):
            self.programs[entity].child.send_signal(signal.SIGHUP)
        elif entity == "rides":
            # Caddy cannot replay a POST on the other replica, so each leaves the pool before it restarts.
            for name, port in REPLICAS.items():
                self.balance(without=name)
                self.restart(name, port)
            self.balance()
        else:
            self.restart("billing", 24050)

    def balance(self, without=None):
        self.settings["caddy"]["UPSTREAMS"] = self.upstreams(without)
        self.write_settings("caddy")
        self.reload("caddy")
        time.sleep(1)

    def restart(self, name, port):
        self.programs[name].stop()
        self.programs[name].start()
        self.wait_for(port)

    def stop(self):
        for program in reversed(self.programs.values()):
            program.stop(signal.SIGKILL)
        subprocess.run(["umount", "--lazy", self.volume], check=False)

"""One copy of the stack. Expects to be root in network, mount, process and host-name namespaces of its own."""

import difflib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from pathlib import Path
from urllib.request import urlopen

HERE = Path(__file__).resolve().parent
HOST = "ev-host-1"
SERVERS = {
    "influxdb": "influxd run -config influxdb.conf",
    "nats": "nats-server -c nats.conf",
    "mosquitto": "mosquitto -c mosquitto.conf",
    "h2o": "h2o -c h2o.conf",
}
SERVICES = {
    "tariffs": "prlimit --nofile=64 /usr/bin/python3 -B app/tariffs.py",
    **{
        name: f"node --max-old-space-size=128 app/{name}.js"
        for name in ["billing", "meter-ingest", "stations", "charges", "driver-api"]
    },
}
UNRECORDED = {
    "outside": "node app/outside.js",
    "mtail": "mtail -progs mtail -logs h2o.log,influxdb.log -address 127.0.0.1 -emit_prog_label=false -logtostderr",
    "blackbox": "prometheus-blackbox-exporter --config.file=blackbox.yml --web.listen-address=127.0.0.1:9115",
    "processes": "prometheus-process-exporter -config.path processes.yml -threads=false -gather-smaps=false"
    " -web.listen-address 127.0.0.1:9256",
    "node": "prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --collector.disable-defaults --collector.cpu"
    " --collector.meminfo --collector.loadavg --collector.netstat --collector.filesystem"
    " --collector.filesystem.mount-points-exclude=^/($|[^s]|sys) --collector.filesystem.fs-types-exclude=^proc$",
    "prometheus": "prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb"
    " --web.listen-address=127.0.0.1:9090",
}
COMMANDS = SERVERS | SERVICES | UNRECORDED


def shell(command):
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


class Stack:
    def __init__(self, out):
        self.out = out
        self.running = {}
        self.lock = threading.Lock()

    def note(self, file, **row):
        with self.lock, (self.out / f"{file}.jsonl").open("a") as stream:
            stream.write(json.dumps({"timestamp": time.time(), **row}) + "\n")

    def boot(self):
        shell(f"ip link set lo up && hostname {HOST} && mount -t tmpfs -o size=512m,mode=755 ev /srv")
        shutil.copytree(HERE / "config", "/srv/ev")
        shutil.copytree(HERE / "app", "/srv/ev/app", ignore=shutil.ignore_patterns("node_modules"))
        os.chdir("/srv/ev")
        modules = os.environ.get("NODE_MODULES", HERE / "app/node_modules")
        shell(f"mkdir node_modules jetstream mtail && mount --bind '{modules}' node_modules && mv *.mtail mtail")
        shell("mount --bind hosts /etc/hosts && mount -t tmpfs -o size=80m streams jetstream")
        shell("touch h2o.log influxdb.log mosquitto.passwd")
        for user in ["fleet", "charges", "meter-ingest"]:
            shell(f"mosquitto_passwd -b mosquitto.passwd {user} example")
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        shell(f"openssl req -x509 {key} -keyout ca.key -out ca.crt -subj /CN=Example-CA")
        shell(f"openssl req {key} -keyout paygate.key -out paygate.csr -subj /CN=paygate.example.net")
        self.certify(30)
        self.sql(
            "CREATE TABLE tariff (station INTEGER PRIMARY KEY, price REAL);"
            + "".join(f"INSERT INTO tariff VALUES ({n}, {0.4 + n / 100});" for n in range(1, 13))
        )
        for name in SERVERS:
            self.start(name)
        for _ in range(60):
            try:
                urlopen("http://influxdb.internal:8086/query", b"q=CREATE DATABASE meters").close()
                break
            except OSError:
                time.sleep(1)
        for name in [*SERVICES, *UNRECORDED]:
            ready = self.start(name)
            if name in SERVICES and not ready.wait(90):
                raise RuntimeError(f"{name} did not start")

    def certify(self, days):
        shell(f"openssl x509 -req -in paygate.csr -CA ca.crt -CAkey ca.key -days {days} -out paygate.crt")

    def sql(self, script):
        database = sqlite3.connect("tariffs.db")
        database.executescript(script)
        database.close()

    def start(self, name):
        """Start a program, and return an event that is set once it says that it listens."""
        environment = {"PATH": os.environ["PATH"], "SERVICE": name, "NODE_EXTRA_CA_CERTS": "ca.crt", "HOME": "/srv/ev"}
        with socket.socket() as listener:
            if name in SERVICES:
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
                listener.bind((f"{name}.internal", 8000))
            process = subprocess.Popen(
                COMMANDS[name].split(),
                env=environment | {"LISTEN_FD": str(listener.fileno())},
                pass_fds=[listener.fileno()] if name in SERVICES else [],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        self.running[name] = process
        ready = threading.Event()
        threading.Thread(target=self.watch, args=(name, process, ready), daemon=True).start()
        return ready

    def watch(self, name, process, ready):
        """Keep a program's output, and restart it 10 s after it crashes."""
        with Path(f"{name}.log").open("a", buffering=1) as copy:
            for line in process.stdout:
                copy.write(line)
                self.note("unrecorded" if name in UNRECORDED else "logs", entity=name, message=line.rstrip("\n"))
                if "listening" in line:
                    ready.set()
        if process.wait() not in (0, -signal.SIGKILL, -signal.SIGTERM):
            time.sleep(10)
            if self.running[name] is process:
                self.start(name)

    def send(self, name, number):
        self.running[name].send_signal(number)

    def apply(self, name):
        """Make a program read its settings again: by signal, by restart, or by an overlapping replacement."""
        old = self.running[name]
        if name == "mosquitto":
            old.send_signal(signal.SIGHUP)
        elif name in SERVERS or name == "billing":
            old.terminate()
            old.wait()
            self.start(name)
        else:
            self.start(name).wait(30)
            old.terminate()

    def change(self, entity, kind, summary, **more):
        self.note("changes", entity=entity, kind=kind, summary=summary, **more)

    def edit(self, entity, file, old, new, kind, summary):
        path = Path(file)
        before = path.read_text()
        if old not in before:
            raise ValueError(f"{old!r} is not in {file}")
        after = before.replace(old, new)
        path.write_text(after)
        diff = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{file}", f"b/{file}", n=1)
        self.change(entity, kind, summary, diff="".join(diff))
        self.apply(entity)

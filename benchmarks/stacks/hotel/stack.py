"""One copy of the stack: its programs, their logs and the guests who use it. Runs inside fresh namespaces."""

import http.client
import json
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

HOME = Path("/srv/hotel")
CITIES = ["lisbon", "porto", "madrid", "seville", "lyon", "turin", "ghent", "graz"]
SERVICES = {
    "storefront": ("127.0.10.11:8080", "5.2.0"),
    "search": ("127.0.10.12:8080", "1.8.2"),
    "rates": ("127.0.10.13:8080", "3.2.1"),
    "booking": ("127.0.10.14:8080", "4.0.3"),
    "confirmer": ("127.0.10.15:8080", "2.0.4"),
    "statusexporter": ("127.0.0.1:9418", "1.0.0"),
    "cardgate": ("127.0.99.1:443", "1.0.0"),
}
SERVERS = {
    "coredns": "coredns -conf Corefile",
    "tarantool": "tarantool tarantool.lua",
    "sphinx": "searchd --nodetach -c sphinx.conf",
    "gearmand": "gearmand -L 127.0.10.23 -t 1 --log-file=stderr --verbose=WARNING",
    "nghttpx": "nghttpx --conf=/srv/hotel/nghttpx.conf",
}
MONITORING = [
    "mtail --progs nghttpx.mtail --logs access.log --address 127.0.10.10 --emit_prog_label=false --poll_interval 1s"
    " --poll_log_interval 1s --logtostderr",
    "prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --web.disable-exporter-metrics"
    " --collector.disable-defaults --collector.cpu --collector.meminfo --collector.loadavg --collector.netstat"
    " --collector.filesystem --collector.filesystem.mount-points-exclude=^/($|[^s]|s[^r])",
    "prometheus-process-exporter -config.path process.yml -web.listen-address 127.0.0.1:9256 -threads=false"
    " -children=false -gather-smaps=false",
    "prometheus-blackbox-exporter --config.file=blackbox.yml --web.listen-address=127.0.0.1:9115",
    "prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb --web.listen-address=127.0.0.1:9090",
]


def shell(command):
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)


def background(function, *args):
    threading.Thread(target=function, args=args, daemon=True).start()


class Stack:
    def __init__(self, run):
        self.logs, self.changes, self.visits, self.running = [], [], [], {}
        self.rate = 2.6
        shell("hostname hotel-host-1 && ip link set lo up && mount -t tmpfs tmpfs /srv")
        shutil.copytree(Path(__file__).parent / "config", HOME)
        os.chdir(HOME)
        shell("mkdir data && mount -t tmpfs -o size=64m tmpfs data && touch access.log query.log city-tax.csv")
        shell("echo nameserver 127.0.10.53 >resolv.conf && mount --bind resolv.conf /etc/resolv.conf")
        Path("hotels.tsv").write_text("".join(f"{i}\thotel in {CITIES[i % 8]}\t{i % 5}\n" for i in range(1, 201)))
        key = "openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        shell(f"{key} -x509 -subj /CN=root -keyout ca.key -out ca.crt 2>&1 && indexer -c sphinx.conf --all")
        shell(f"{key} -subj /CN=cardgate -addext subjectAltName=DNS:api.cardgate.example -keyout a.key -out a.csr 2>&1")
        self.issue_certificate(days=30)
        self.settings = {}
        for name, (address, version) in SERVICES.items():
            shutil.copy(run / "app", name)
            user = "monitor" if name == "statusexporter" else name
            self.settings[name] = {
                **{f"{to.upper()}_URL": f"http://{to}.hotel.internal:8080" for to in ("search", "rates", "booking")},
                "LISTEN": address,
                "VERSION": version,
                "HTTP_TIMEOUT": "4s" if name == "storefront" else "3s",
                "DB_USER": user,
                "DB_PASSWORD": f"{user}-example",
                "TARANTOOL": "tarantool.hotel.internal:3301",
                "GEARMAND": "gearmand.hotel.internal:4730",
                "SSL_CERT_FILE": "ca.crt",
                "SSL_CERT_DIR": "/srv/none",
            }
        self.settings["statusexporter"] |= {"TARANTOOL": "127.0.10.21:3301", "GEARMAND": "127.0.10.23:4730"}
        self.settings["cardgate"]["CERT"] = "a.crt"
        for name in SERVERS:
            self.start(name)
        time.sleep(2)
        for name in SERVICES:
            self.start(name)
        for command in MONITORING:
            self.start(command.split()[0], command)
        for name, file in (("nghttpx", "access.log"), ("sphinx", "query.log")):
            background(self.follow, name, subprocess.Popen(["tail", "-F", file], stdout=subprocess.PIPE))
        time.sleep(3)
        background(self.arrive)

    def issue_certificate(self, days):
        shell(f"openssl x509 -req -in a.csr -CA ca.crt -CAkey ca.key -copy_extensions copy -days {days} >a.crt 2>a.err")

    def start(self, name, command=None):
        command = command or SERVERS.get(name) or f"prlimit --nofile=256:256 ./{name}"
        env = {"PATH": os.environ["PATH"], "GOMAXPROCS": "1", **self.settings.get(name, {})}
        self.running[name] = process = subprocess.Popen(
            command.split(), env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0
        )
        background(self.follow, name, process)

    def follow(self, name, process):
        """Keep a program's lines, and restart a service 5 s after it exits with an error."""
        for line in process.stdout:
            self.logs.append((time.time(), name, line.decode(errors="replace").rstrip()))
        if process.wait() > 0 and name in SERVICES:
            time.sleep(5)
            if self.running[name] is process:
                self.start(name)

    def signal(self, name, number):
        os.killpg(self.running[name].pid, number)

    def restart(self, name):
        self.signal(name, signal.SIGTERM)
        self.running[name].wait()
        self.start(name)

    def replace(self, name, **settings):
        """Start a service anew before stopping the old process. Returns what undoes the settings."""
        old, before = self.running[name], {key: self.settings[name].get(key, "") for key in settings}
        self.settings[name] |= settings
        self.start(name)
        time.sleep(0.7)
        old.terminate()
        return lambda: self.replace(name, **before)

    def change(self, entity, kind, summary, diff=None):
        record = {"timestamp": time.time(), "entity": entity, "kind": kind, "summary": summary}
        self.changes.append(record | ({"diff": diff} if diff else {}))

    def lua(self, code):
        script = f"require('net.box').connect('ops:ops-example@127.0.10.21:3301'):eval([[{code}]]) os.exit(0)"
        subprocess.run(["tarantool", "-e", script], check=True)

    def arrive(self):
        while True:
            time.sleep(random.expovariate(self.rate))
            background(self.visit)

    def visit(self):
        record = {"time": time.time(), "failed": False, "slow": False}

        def ask(path, method="GET", expected=200):
            began, connection = time.time(), http.client.HTTPConnection("127.0.10.10", timeout=6)
            try:
                connection.request(method, path)
                response = connection.getresponse()
                body = response.read()
            finally:
                connection.close()
            if response.status != expected:
                raise ValueError(response.status)
            record["slow"] |= time.time() - began > 0.6
            return json.loads(body) if expected == 200 else None

        dice, hotel = random.random(), random.randint(1, 200)
        try:
            if dice < 0.02:
                ask("/apple-touch-icon.png", expected=404)
            elif dice < 0.04:
                ask("/search?q=", expected=400)
            elif dice < 0.46:
                ask(f"/search?q={random.choice(CITIES)}")
            elif dice < 0.70:
                ask(f"/hotel?hotel={hotel}")
            else:
                made = ask(f"/book?hotel={hotel}&guest=g{random.randint(1000, 9999)}", "POST")
                time.sleep(2)
                record["failed"] = ask(f"/reservation?id={made['id']}")["state"] != "confirmed"
        except (OSError, ValueError, http.client.HTTPException):
            record["failed"] = True
        self.visits.append(record)

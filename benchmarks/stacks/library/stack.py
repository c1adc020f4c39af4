"""One copy of the library. It needs namespaces of its own, which record.sh makes."""

import difflib
import json
import random
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from load import BOOKS, CARDS, WORDS

ROOT = Path("/srv/library")
ETC = ROOT / "etc"
ENV = {"PATH": "/usr/sbin:/usr/bin", "PYTHONDONTWRITEBYTECODE": "1", "LDAPTLS_CACERT": f"{ETC}/ca.pem"}
UNPRIVILEGED = "setpriv --reuid=nobody --regid=nogroup --clear-groups prlimit --nofile=128 python3"
SERVICES = {
    "bind": f"named -g -4 -n 1 -c {ETC}/named.conf",
    "openldap": f"slapd -d stats -f {ETC}/slapd.conf -h ldaps://127.0.20.40",
    "squid": f"squid -N -f {ETC}/squid.conf",
    "catalog": f"{UNPRIVILEGED} app/catalog.py",
    "circulation": f"{UNPRIVILEGED} app/circulation.py",
    "opac": f"php-fpm8.2 -y {ETC}/php-fpm.conf",
    "lighttpd": f"lighttpd -D -f {ETC}/lighttpd.conf",
}
LOG_FILES = {"access": "lighttpd", "lighttpd": "lighttpd", "opac": "opac", "squid": "squid"}
UNLOGGED = [
    "python3 app/coverart.py",
    f"lighttpd -D -f {ETC}/status.conf",
    f"mtail -progs {ETC}/lighttpd.mtail -logs log/access.log -address 127.0.20.10 -logtostderr -emit_prog_label=false",
    "prometheus-squid-exporter -squid-hostname 127.0.20.50 -listen 127.0.20.50:9301",
    "prometheus-bind-exporter --bind.stats-url=http://127.0.20.53:8053/ --bind.timeout=3s --bind.stats-groups=server"
    " --bind.pid-file=run/named.pid --web.listen-address=127.0.20.53:9119",
    "prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --collector.disable-defaults --collector.cpu"
    " --collector.meminfo --collector.loadavg --collector.netstat --collector.filesystem"
    " --collector.filesystem.mount-points-exclude=^/($|[^s]|s[^r])",
    f"prometheus-process-exporter -config.path {ETC}/process.yml -web.listen-address 127.0.0.1:9256 -threads=false"
    " -gather-smaps=false",
    f"prometheus-blackbox-exporter --config.file={ETC}/blackbox.yml --web.listen-address=127.0.0.1:9115",
    f"prometheus --config.file={ETC}/prometheus.yml --storage.tsdb.path=tsdb --web.listen-address=127.0.0.1:9090",
]
RELOAD = {"bind": signal.SIGHUP, "squid": signal.SIGHUP, "opac": signal.SIGUSR2, "lighttpd": signal.SIGUSR1}


def shell(command):
    subprocess.run(command, shell=True, check=True, cwd=ROOT, env=ENV, stdout=subprocess.DEVNULL)


class Stack:
    def __init__(self, journal):
        self.journal, self.lock, self.running = journal, threading.Lock(), {}
        self.ca_key = ec.generate_private_key(ec.SECP256R1())

    def note(self, name, /, **row):
        with self.lock, (self.journal / f"{name}.jsonl").open("a") as file:
            file.write(json.dumps({"timestamp": time.time(), **row}) + "\n")

    def spawn(self, entity, command):
        settings = ETC / f"{entity}.env"
        env = ENV | dict(line.split("=") for line in (settings.read_text().splitlines() if settings.exists() else []))
        child = subprocess.Popen(
            command.split(), cwd=ROOT, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0
        )

        def read():
            for line in child.stdout:
                self.note("logs", entity=entity, message=line.decode(errors="replace").rstrip())

        threading.Thread(target=read, daemon=True).start()
        return child

    def start(self, name):
        """Start a service, and again 5 s after it exits with an error."""
        self.running[name] = child = self.spawn(name, SERVICES[name])

        def watch():
            if child.wait() > 0:
                time.sleep(5)
                if self.running[name] is child:
                    self.start(name)

        threading.Thread(target=watch, daemon=True).start()

    def send(self, name, number):
        self.running[name].send_signal(number)

    def restart(self, name):
        child, self.running[name] = self.running[name], None
        child.terminate()
        child.wait()
        self.start(name)

    def apply(self, name):
        """Reload a service. The two Python services are replaced with an overlap instead."""
        if name in RELOAD:
            self.send(name, RELOAD[name])
        elif name == "openldap":
            self.restart(name)
        else:
            old = self.running[name]
            self.start(name)
            time.sleep(3)
            old.terminate()

    def edit(self, entity, kind, summary, file, old, new):
        path = ETC / file
        before = path.read_text()
        assert before.count(old) == 1, (file, old)
        after = before.replace(old, new)
        diff = difflib.unified_diff(before.splitlines(), after.splitlines(), file, file, n=1, lineterm="")
        self.note("changes", entity=entity, kind=kind, summary=summary, diff="\n".join(diff))
        draft = path.with_suffix(".new")
        draft.write_text(after)
        draft.replace(path)
        if file != "opac.ini":  # read on every request
            self.apply(entity)

    def certificate(self, subject, key, seconds):
        issuer, name = (x509.Name.from_rfc4514_string(f"CN={text}") for text in ("Library CA", subject))
        now = datetime.now(UTC).replace(tzinfo=None)
        builder = x509.CertificateBuilder(
            issuer, name, key.public_key(), x509.random_serial_number(), now - timedelta(days=90)
        )
        builder = builder.not_valid_after(now + timedelta(seconds=seconds))
        builder = builder.add_extension(x509.BasicConstraints(key is self.ca_key, None), critical=True)
        return builder.sign(self.ca_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    def issue_ldap_certificate(self, seconds=90 * 86400):
        key = ec.generate_private_key(ec.SECP256R1())
        pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (ETC / "ldap.pem").write_bytes(self.certificate("ldap.library.internal", key, seconds) + pem)

    def boot(self):
        subprocess.run("mount -t tmpfs -o size=1g root /srv && mount -t tmpfs shm /dev/shm", shell=True, check=True)
        here = Path(__file__).parent
        shutil.copytree(here / "config", ETC)
        shutil.copytree(here / "app", ROOT / "app")
        (ETC / "resolv.conf").write_text("nameserver 127.0.20.53\noptions timeout:1 attempts:2\n")
        (ETC / "hosts").write_text("127.0.0.1 localhost lib-host-1\n127.0.20.10 library.example.org\n")
        shell(
            "hostname lib-host-1 && ip link set lo up && ip address add 127.0.20.53/32 dev lo"
            " && mount --bind etc/resolv.conf /etc/resolv.conf && mount --bind etc/hosts /etc/hosts"
            " && mkdir -m 777 run log ldap catalog loans sessions && echo 0.11 > run/vendor-seconds"
            " && mount -t tmpfs -o size=64m,nr_inodes=4000 sessions sessions"
        )
        (ETC / "ca.pem").write_bytes(self.certificate("Library CA", self.ca_key, 900 * 86400))
        self.issue_ldap_certificate()
        seed()
        for file, entity in LOG_FILES.items():
            shell(f"install -m 666 /dev/null log/{file}.log")
            self.spawn(entity, f"tail -F -s 0.2 log/{file}.log")
        for name in SERVICES:
            self.start(name)
        for command in UNLOGGED:
            self.spawn(None, command)


def seed():
    with closing(sqlite3.connect(ROOT / "catalog/index.db")) as db, db:
        db.execute("CREATE VIRTUAL TABLE books USING fts5(title, author)")
        rows = [(" ".join(random.sample(WORDS, 4)), f"Author {number % 900}") for number in range(BOOKS)]
        db.executemany("INSERT INTO books VALUES (?, ?)", rows)
    with closing(sqlite3.connect(ROOT / "loans/loans.db")) as db, db:
        db.execute("CREATE TABLE loans (card INTEGER, book INTEGER, due REAL)")
        db.executemany("INSERT INTO loans VALUES (?, ?, 0)", [(c, random.randint(1, BOOKS)) for c in [*CARDS] * 3])
    shutil.chown(ROOT / "loans/loans.db", "nobody")
    person = "dn: {0}={1},dc=library\nobjectClass: inetOrgPerson\nuid: {1}\ncn: {1}\nsn: {1}\nuserPassword: {2}\n"
    entries = ["dn: dc=library\nobjectClass: domain\ndc: library\n", person.format("cn", "opac", "example-one")]
    entries += [person.format("uid", card, f"pin{card}") for card in CARDS]
    (ETC / "seed.ldif").write_text("\n".join(entries))
    shell("slapadd -q -f etc/slapd.conf -l etc/seed.ldif")

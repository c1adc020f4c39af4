"""Faults and harmless events. Each is a context manager: entering injects, leaving repairs."""

import signal
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from stack import HISTORY_INDEX

SERVICE_CATALOGUE = "Take addresses from the service catalogue"


@contextmanager
def changed(entity, kind, summary, values, stack):
    old = stack.change(entity, kind, summary, **values)
    yield
    stack.change(entity, "rollback", f"Roll back the last {entity} {kind}", **old)


def wrong_port(stack):
    return changed("billing", "config", SERVICE_CATALOGUE, {"ACCOUNTS_URL": f"http://{stack.ip}:24041"}, stack)


@contextmanager
def frozen(name, stack):
    stack.programs[name].send(signal.SIGSTOP)
    yield
    stack.programs[name].send(signal.SIGCONT)


@contextmanager
def killed(name, port, stack):
    stack.programs[name].stop(signal.SIGKILL)
    yield
    stack.programs[name].start()
    stack.wait_for(port)


@contextmanager
def migrated(summary, diff, apply, undo, stack):
    stack.note("changes", entity="mongodb", kind="migration", summary=summary, diff=diff)
    apply(stack.mongo.bikes)
    yield
    stack.note("changes", entity="mongodb", kind="rollback", summary="Roll back the last migration")
    undo(stack.mongo.bikes)


@contextmanager
def backup_lock(stack):
    stack.mongo.admin.command("fsync", lock=True)
    yield
    stack.mongo.admin.command("fsyncUnlock")


@contextmanager
def sqlite_lock(stack):
    with closing(sqlite3.connect(stack.volume / "accounts.db")) as sql:
        sql.execute("begin immediate")
        yield


@contextmanager
def volume_full(stack):
    dump = stack.volume / "export.csv"
    with suppress(OSError), dump.open("wb", buffering=0) as file:
        while True:
            file.write(b"0" * 2**20)
            time.sleep(0.15)
    yield
    dump.unlink()


@contextmanager
def volume_read_only(stack):
    # The kernel refuses while a request has the database open.
    while subprocess.run(["mount", "-o", "remount,ro", stack.volume], capture_output=True, check=False).returncode:
        time.sleep(0.1)
    yield
    subprocess.run(["mount", "-o", "remount,rw", stack.volume], check=True)


@contextmanager
def vendor_errors(stack):
    stack.locks.failing_share = 0.5
    yield
    stack.locks.failing_share = 0


@contextmanager
def vendor_certificate(stack):
    stack.locks.present("expired")
    yield
    stack.locks.present("valid")


@contextmanager
def draining(stack):
    stack.programs["beanstalkd"].send(signal.SIGUSR1)
    yield
    stack.restart("beanstalkd", 24070)
    stack.reload("billing")


@contextmanager
def poison_job(stack):
    with socket.create_connection((stack.ip, 24070)) as queue, queue.makefile("rw", newline="") as wire:

        def say(text):
            print(text, end="\r\n", file=wire, flush=True)
            return wire.readline().split()

        say("use receipts")
        body = '{"ride":"R-20417","member":77}'
        number = say(f"put 0 0 30 {len(body)}\r\n{body}")[1]
        yield
        while say(f"delete {number}") != ["DELETED"]:
            time.sleep(0.5)


@contextmanager
def nothing(stack):
    yield


@contextmanager
def more_traffic(stack):
    stack.load.factor = 2.2
    yield
    stack.load.factor = 1


@contextmanager
def usage_report(stack):
    done = threading.Event()

    def report():
        while not done.wait(6):
            list(stack.mongo.bikes.rides.aggregate([{"$group": {"_id": "$bike", "rides": {"$sum": 1}}}]))

    stack.note("changes", entity="mongodb", kind="job", summary="Start the fleet usage report")
    threading.Thread(target=report, daemon=True).start()
    yield
    done.set()


@dataclass
class Scenario:
    inject: object
    culprits: tuple = ()
    guilty: str | None = None
    quote: str | None = None


def bad_change(entity, kind, summary, quote=None, **values):
    return Scenario(partial(changed, entity, kind, summary, values), (entity,), summary, quote)


def bad_migration(summary, diff, apply, undo, quote=None):
    return Scenario(partial(migrated, summary, diff, apply, undo), ("mongodb",), summary, quote)


SCENARIOS = {
    "deploy_raises": bad_change(
        "accounts", "deploy", "Deploy accounts 2.9.0: new deposits", "KeyError", VERSION="2.9.0"
    ),
    "deploy_leaks": bad_change("stations", "deploy", "Deploy stations 3.5.0: map previews", VERSION="3.5.0"),
    "token_rotated": bad_change("accounts", "config", "Half-yearly secret rotation", SERVICE_TOKEN="token-2026-12"),
    "probe_path": bad_change("varnish", "config", "Align the VCL with the platform template", PROBE_URL="/healthz"),
    "body_limit": bad_change("caddy", "config", "Apply the edge hardening checklist", MAX_BODY="1KB"),
    "tight_timeout": bad_change(
        "rides", "config", "Tune outbound HTTP clients", "Net::ReadTimeout", LOCKS_TIMEOUT="0.045"
    ),
    "chatty_flag": bad_change("rides", "flag", "Turn on best-battery for everyone", FLAG_BEST_BATTERY="on"),
    "index_dropped": bad_migration(
        "Migration 31: tidy up the rides collection",
        "+db.rides.dropIndex('member_1_started_-1')",
        lambda db: db.rides.drop_index(HISTORY_INDEX),
        lambda db: db.rides.create_index(HISTORY_INDEX),
    ),
    "validator_added": bad_migration(
        "Migration 32: prepare for a second city",
        "+db.runCommand({collMod: 'rides', validator: {city: {$exists: true}}})",
        lambda db: db.command("collMod", "rides", validator={"city": {"$exists": True}}),
        lambda db: db.command("collMod", "rides", validator={}),
        "Document failed validation",
    ),
    "worker_wrong_port": Scenario(wrong_port, ("billing",), SERVICE_CATALOGUE, "Connection refused"),
    "volume_read_only": Scenario(volume_read_only, ("accounts", "bike-host-1"), quote="readonly database"),
    "mongodb_killed": Scenario(partial(killed, "mongodb", 24060), ("mongodb",)),
    "varnish_killed": Scenario(partial(killed, "varnish", 24010), ("varnish",)),
    "backup_lock": Scenario(backup_lock, ("mongodb",)),
    "sqlite_lock": Scenario(sqlite_lock, ("accounts",), quote="database is locked"),
    "volume_full": Scenario(volume_full, ("accounts", "bike-host-1"), quote="database or disk is full"),
    "replica_hung": Scenario(partial(frozen, "rides-2"), ("rides",)),
    "queue_draining": Scenario(draining, ("beanstalkd",), quote="DRAINING"),
    "poison_job": Scenario(poison_job, ("billing",), quote="invalid ObjectId"),
    "vendor_errors": Scenario(vendor_errors, ("lockcloud",)),
    "vendor_certificate": Scenario(vendor_certificate, ("lockcloud",), quote="certificate has expired"),
    "healthy_plain": Scenario(nothing),
    "healthy_deploy": Scenario(nothing),
    "healthy_config": Scenario(nothing),
    "healthy_traffic": Scenario(more_traffic),
    "healthy_batch": Scenario(usage_report),
    "healthy_after_recovery": Scenario(nothing),
}

HARMLESS = {
    "rides": ("deploy", "Deploy rides 7.2.0: reword the receipt", {"VERSION": "7.2.0"}),
    "billing": ("deploy", "Deploy billing 1.6.1: update gems", {"VERSION": "1.6.1"}),
    "stations": ("deploy", "Deploy stations 3.4.2: fix station names", {"VERSION": "3.4.2"}),
    "caddy": ("config", "Tighten the referrer policy", {"REFERRER_POLICY": "same-origin"}),
    "varnish": ("config", "Cache station pages a little longer", {"TTL": "40s"}),
}

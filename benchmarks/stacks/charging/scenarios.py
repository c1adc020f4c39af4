"""The faults, healthy windows and harmless changes. Each action takes the stack and may return its own repair."""

import json
import signal
import sqlite3
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stack import HOST, shell


def setting(entity, old, new, summary, file=None, kind="config"):
    def act(stack):
        path = file or f"{entity}.json"
        stack.edit(entity, path, old, new, kind, summary)
        return lambda: stack.edit(entity, path, new, old, "rollback", f'Revert "{summary}"')

    return act


def deploy(entity, version, notes):
    def act(stack):
        path = f"{entity}.json"
        old = json.loads(Path(path).read_text())["version"]
        stack.edit(entity, path, old, version, "deploy", f"Deploy {entity} {version}: {notes}")
        return lambda: stack.edit(entity, path, version, old, "rollback", f"Roll back {entity} to {old}")

    return act


def operation(entity, kind, summary, do, undo=None, **more):
    def act(stack):
        stack.change(entity, kind, summary, **more)
        do(stack)

        def repair():
            stack.change(entity, "rollback", f'Revert "{summary}"')
            undo(stack)

        return repair if undo else None

    return act


def kill(name):
    def act(stack):
        stack.send(name, signal.SIGKILL)
        return lambda: stack.start(name)

    return act


def freeze(name):
    def act(stack):
        stack.send(name, signal.SIGSTOP)
        return lambda: stack.send(name, signal.SIGCONT)

    return act


def paygate(**mood):
    def act(_):
        path = Path("paygate.json")
        before = json.loads(path.read_text())

        def write(values):
            Path("paygate.new").write_text(json.dumps(values))
            Path("paygate.new").replace(path)

        write(before | mood)
        return lambda: write(before)

    return act


def expire_certificate(stack):
    def issue(days):
        stack.certify(days)
        stack.send("outside", signal.SIGHUP)

    issue(-1)
    return lambda: issue(30)


def fill_disk(_):
    subprocess.run(["dd", "if=/dev/zero", "of=jetstream/export.tar", "bs=4k", "status=none"], capture_output=True)
    return Path("jetstream/export.tar").unlink


def lock_tariffs(stack):
    stack.change("tariffs", "job", "Import the roaming partners' price list")
    database = sqlite3.connect("tariffs.db")
    database.execute("BEGIN EXCLUSIVE")
    return database.close


def limit_stream(messages):
    script = (
        "require('nats').connect({servers: 'nats.internal'}).then(async (c) => {"
        f"await (await c.jetstreamManager()).streams.update('FINISHED', {{max_msgs: {messages}, discard: 'new'}});"
        "await c.close()})"
    )
    return lambda _: subprocess.run(["node", "-e", script], check=True)


def double_traffic(stack):
    stack.rate *= 2
    return lambda: setattr(stack, "rate", stack.rate / 2)


HARMLESS = {
    "page_size": setting("driver-api", '"page_size": 20', '"page_size": 30', "Show more stations on the map"),
    "vat_footer": setting("billing", "Thank you", "Prices include VAT", "Mention VAT on receipts"),
    "queue_limit": setting(
        "mosquitto", "messages 1000", "messages 2000", "Queue more messages for offline chargers", "mosquitto.conf"
    ),
    "api_patch": deploy("driver-api", "5.1.1", "Dutch translations"),
    "stations_patch": deploy("stations", "2.8.1", "bump dependencies"),
    "charges_patch": deploy("charges", "4.2.1", "tidy the command code"),
    "tariffs_patch": deploy("tariffs", "3.2.1", "new base image"),
    "billing_patch": deploy("billing", "1.7.1", "round amounts in one place"),
    "price_update": operation(
        "tariffs", "job", "Load the winter prices", lambda stack: stack.sql("UPDATE tariff SET price = price + 0.02")
    ),
}


@dataclass
class Scenario:
    title: str
    entity: str
    act: Callable
    causes: tuple = ()
    quote: str | None = None
    builds_up: bool = False


FRONT_5XX = ("High 5xx rate at the front door", "h2o")
API_5XX = ("driver-api error ratio above 5%", "driver-api")
PROBE = ("Probe of charge.example.com is failing", "charge.example.com")
STATIONS_5XX = ("stations error ratio above 5%", "stations")
CHARGES_5XX = ("charges error ratio above 5%", "charges")
LATENCY = ("driver-api p95 latency is high", "driver-api")
RULE = "ip daddr 127.0.1.5 tcp dport 8000 drop"
RENAME = "ALTER TABLE tariff RENAME COLUMN price TO energy_price"

SCENARIOS = {
    "quiet": Scenario(*API_5XX, lambda _: None),
    "after_repair": Scenario(*FRONT_5XX, lambda _: None),
    "harmless_deploy": Scenario(*CHARGES_5XX, HARMLESS["charges_patch"]),
    "harmless_config": Scenario(*LATENCY, HARMLESS["page_size"]),
    "doubled_traffic": Scenario(*LATENCY, double_traffic),
    "harmless_job": Scenario(
        *STATIONS_5XX,
        operation(
            "influxdb",
            "job",
            "Back up the meter readings",
            lambda _: shell("influxd backup -portable -host 127.0.1.8:8088 backup"),
        ),
    ),
    "influxdb_killed": Scenario(*PROBE, kill("influxdb"), ("influxdb",), "ECONNREFUSED"),
    "mosquitto_killed": Scenario(*API_5XX, kill("mosquitto"), ("mosquitto",), "ECONNREFUSED"),
    "charges_killed": Scenario(*FRONT_5XX, kill("charges"), ("charges",), "ECONNREFUSED"),
    "nats_frozen": Scenario(*CHARGES_5XX, freeze("nats"), ("nats",), "TIMEOUT"),
    "ingest_frozen": Scenario(*STATIONS_5XX, freeze("meter-ingest"), ("meter-ingest",), "availability is stale", True),
    "nats_disk_full": Scenario(*CHARGES_5XX, fill_disk, ("nats", HOST), "TIMEOUT", True),
    "paygate_slow": Scenario(*LATENCY, paygate(delay_ms=2400), ("paygate",), "timeout of 2000ms exceeded"),
    "paygate_errors": Scenario(*API_5XX, paygate(unavailable=0.6), ("paygate",), "service_unavailable"),
    "paygate_expired": Scenario(*CHARGES_5XX, expire_certificate, ("paygate",), "certificate has expired"),
    "stations_bad_deploy": Scenario(
        *FRONT_5XX, deploy("stations", "2.9.0", "mark roaming stations"), ("stations",), "Cannot read properties"
    ),
    "stations_leak": Scenario(
        *API_5XX, deploy("stations", "2.10.0", "precompute map tiles"), ("stations",), "heap out of memory", True
    ),
    "tariffs_fd_leak": Scenario(
        *API_5XX, deploy("tariffs", "3.3.0", "audit every quote"), ("tariffs",), "unable to open database file", True
    ),
    "tariffs_new_shape": Scenario(
        *CHARGES_5XX, deploy("tariffs", "3.4.0", "OCPI price components"), ("tariffs",), "Cannot read properties"
    ),
    "billing_crash_loop": Scenario(
        "Drivers report missing receipts",
        "driver-api",
        deploy("billing", "1.8.0", "PDF receipts"),
        ("billing",),
        "Cannot find module",
    ),
    "h2o_wrong_port": Scenario(
        *PROBE,
        setting("h2o", "internal:8000", "internal:8080", "Use the standard upstream template", "h2o.conf"),
        ("h2o",),
        "connection failure",
    ),
    "mosquitto_acl": Scenario(
        *CHARGES_5XX,
        setting("mosquitto", "+/command", "+/commands", "Regenerate broker access rules", "mosquitto.acl"),
        ("mosquitto",),
        "Not authorized",
    ),
    "charges_wrong_key": Scenario(
        *FRONT_5XX,
        setting("charges", "example-live-key", "example-test-key", "Rotate the payment credentials"),
        ("charges",),
        "invalid_api_key",
    ),
    "api_hash_rounds": Scenario(
        "Front door p95 latency is high",
        "h2o",
        setting("driver-api", 'rounds": 1000', 'rounds": 600000', "Follow the new token hashing policy"),
        ("driver-api",),
    ),
    "influxdb_series_limit": Scenario(
        *STATIONS_5XX,
        setting("influxdb", "series = 0", "series = 10", "Guard against runaway dashboard queries", "influxdb.conf"),
        ("influxdb",),
        "max-select-series limit exceeded",
    ),
    "ingest_wrong_topic": Scenario(
        *PROBE,
        setting("meter-ingest", "chargers/+/meter", "chargers/v2/+/meter", "Prepare for the new charger firmware"),
        ("meter-ingest",),
        "availability is stale",
        True,
    ),
    "tariffs_locked": Scenario(*LATENCY, lock_tariffs, ("tariffs",), "database is locked"),
    "tariffs_migration": Scenario(
        *FRONT_5XX,
        operation(
            "tariffs",
            "migration",
            "Migration 0014: make room for parking fees",
            lambda stack: stack.sql(RENAME),
            lambda stack: stack.sql("ALTER TABLE tariff RENAME COLUMN energy_price TO price"),
            diff=f"+{RENAME};\n",
        ),
        ("tariffs",),
        "no such column",
    ),
    "stream_limit": Scenario(
        *API_5XX,
        operation(
            "nats",
            "config",
            "Cap the size of the FINISHED stream",
            limit_stream(10),
            limit_stream(-1),
            diff="-max_msgs: -1\n-discard: old\n+max_msgs: 10\n+discard: new\n",
        ),
        ("nats",),
        "NatsError",
    ),
    "firewall_rule": Scenario(
        *FRONT_5XX,
        operation(
            HOST,
            "config",
            "Close unused ports in the host firewall",
            lambda _: shell(
                "nft 'add table ip ev; add chain ip ev input { type filter hook input priority 0; };"
                f" add rule ip ev input {RULE}'"
            ),
            lambda _: shell("nft delete table ip ev"),
            diff=f"+{RULE}\n",
        ),
        (HOST, "tariffs"),
        "ms exceeded",
    ),
}

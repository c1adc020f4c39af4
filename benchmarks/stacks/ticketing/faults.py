"""The faults. Each function injects one, returns once it bites, and gives back the repair."""

import errno
import resource
import secrets
import signal
import threading
import time
from pathlib import Path

from changes import Operator, Undo


def kill(op: Operator, name: str) -> Undo:
    process = op.stack.processes[name]
    process.stop(signal.SIGKILL)
    return process.start


def inventory_killed(op: Operator) -> Undo:
    return kill(op, "inventory")


def cache_killed(op: Operator) -> Undo:
    return kill(op, "memcached")


def orders_hung(op: Operator) -> Undo:
    process = op.stack.processes["orders"]
    process.send(signal.SIGSTOP)
    return lambda: process.send(signal.SIGCONT)


def replica_stalls(op: Operator) -> Undo:
    """Let one replica run a tenth of the time, which its health check still passes."""
    process = op.stack.processes["web_2"]
    repaired = threading.Event()

    def throttle() -> None:
        while not repaired.wait(0.15):
            process.send(signal.SIGSTOP)
            repaired.wait(1.4)
            process.send(signal.SIGCONT)

    threading.Thread(target=throttle, daemon=True).start()
    return repaired.set


def deploy_throws(op: Operator) -> Undo:
    patch = ("order.promo ? 0.9 : 1;", "order.promo.code.startsWith('VIP') ? 0.8 : 0.9;")
    return op.deploy("orders", "tiered promo codes", patch)


def deploy_slows(op: Operator) -> Undo:
    old = "[eventId]);\n  return rows;"
    new = """[eventId]);
  for (const row of rows) {
    await require('timers/promises').setTimeout(180);
    row.fewLeft = row.remaining < 20;
  }
  return rows;"""
    return op.deploy("inventory", "few-seats-left badge", (old, new), show_code=False)


def pool_leak(op: Operator) -> Undo:
    undo = op.deploy("inventory", "tidy up hold handling", ("conn.release();", "if (!res.headersSent) conn.release();"))
    time.sleep(6)
    return undo


def connection_leak(op: Operator) -> Undo:
    patch = ("const db = pool;", "const db = await mysql.createConnection(dbOptions());")
    undo = op.deploy("fulfilment", "poll outside the job pool", patch)
    time.sleep(14)
    return undo


def wrong_password(op: Operator) -> Undo:
    secret = op.stack.root / "secrets/db.v4"
    secret.write_text(secrets.token_hex(12))
    return op.configure("orders", "Quarterly rotation of database credentials", "DB_PASSWORD_FILE", str(secret))


def wrong_port(op: Operator) -> Undo:
    url = f"http://{op.stack.at['orders'].host}:21302"
    return op.configure("web", "Regenerate environment from the service list", "ORDERS_URL", url)


def flag_multiplies_queries(op: Operator) -> Undo:
    return op.configure("web", "Show live availability on the listing", "FEATURE_LIVE_AVAILABILITY", "true", "flag")


def proxy_timeout_unit(op: Operator) -> Undo:
    return op.reload_proxy("Raise the server timeout to 60", "timeout server 10s", "timeout server 60")


def dropped_index(op: Operator) -> Undo:
    index = "INDEX idx_orders_customer ON orders"
    return op.migrate("Migration 0058: remove unused indexes", f"DROP {index}", f"CREATE {index} (customer_id)")


def rows_locked(op: Operator) -> Undo:
    client = op.stack.backoffice("BEGIN; UPDATE sections SET price_cents = price_cents + 100; DO SLEEP(600)")

    def repair() -> None:
        op.stack.sql("KILL USER backoffice")
        client.wait()

    return repair


def database_read_only(op: Operator) -> Undo:
    op.stack.sql("SET GLOBAL read_only = ON")
    return lambda: op.stack.sql("SET GLOBAL read_only = OFF")


def third_party_slow(op: Operator) -> Undo:
    op.stack.set_provider(delayMs=3600)
    return op.stack.set_provider


def third_party_rate_limits(op: Operator) -> Undo:
    op.stack.set_provider(limitedShare=0.75)
    return op.stack.set_provider


def disk_full(op: Operator) -> Undo:
    filler = op.stack.spool / "export.tar"
    with filler.open("wb", buffering=0) as out:
        try:
            while True:
                out.write(bytes(1 << 20))
                time.sleep(0.7)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    return filler.unlink


def descriptor_limit(op: Operator) -> Undo:
    pid = op.stack.processes["orders"].pid
    before = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    in_use = len(list(Path(f"/proc/{pid}/fd").iterdir()))
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (in_use - 3, before[1]))
    return lambda: resource.prlimit(pid, resource.RLIMIT_NOFILE, before)


def poison_job(op: Operator) -> Undo:
    op.stack.sql("""INSERT INTO jobs (order_id, payload) VALUES (1042, '{"eventId":7,"quantity":2,}')""")
    return lambda: op.stack.sql("DELETE FROM jobs WHERE order_id = 1042")

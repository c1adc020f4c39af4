"""The scheduled job: totals the money set aside for claims. MODE=restate also revalues them, product by product."""

import os
import time

import psycopg
import runtime
from prometheus_client import CollectorRegistry, Gauge, write_to_textfile

log = runtime.logger("reserves", "plain")
mode, began = os.environ["MODE"], time.time()
log.info("run started, mode=%s", mode)
with psycopg.connect(os.environ["DATABASE_URL"]) as db:
    if mode == "restate":
        db.execute("LOCK TABLE claims IN SHARE MODE")
    batches = {"totals": 1, "extract": 12, "restate": 40}[mode]
    for batch in range(batches):
        (total,) = db.execute("SELECT sum(amount) FROM claims WHERE id %% %s = %s", [batches, batch]).fetchone()
        log.info("batch %d of %d: reserve %d", batch + 1, batches, total)
        if batches > 1:
            time.sleep(4)
registry = CollectorRegistry()
Gauge("reserves_last_success_timestamp_seconds", "End of the last good run", registry=registry).set_to_current_time()
Gauge("reserves_duration_seconds", "Length of the last good run", registry=registry).set(time.time() - began)
write_to_textfile("/srv/state/textfile/reserves.prom", registry)
log.info("run finished in %.2fs", time.time() - began)
